// A draft as the text of a steward.yaml, with a comment for each choice.

#include <cctype>

#include "import/draft.hpp"

namespace steward {
namespace {

using Entry = PolicyDraft::Entry;

constexpr std::size_t kWidth = 100;

/// Quoted, unless every YAML reader takes it for the same text.
std::string scalar(const std::string& word) {
  const auto is_plain = [](unsigned char c) {
    return c < 0x80 && (std::isalnum(c) != 0 || c == '_' || c == '-' || c == '.');
  };
  if (!word.empty() && std::isalpha(static_cast<unsigned char>(word.front())) != 0 &&
      std::all_of(word.begin(), word.end(), is_plain) &&
      !has(split("y n yes no on off true false null", ' '), lower(word)))
    return word;
  std::string quoted = "'";
  for (const char c : word) quoted.append(c == '\'' ? 2 : 1, c);
  return quoted + "'";
}

std::string list_of(Names words) {
  std::ranges::transform(words, words.begin(), scalar);
  return text("[{}]", join(words, ", "));
}

/// Whatever bytes a name has, a comment stays one valid line.
std::string ascii(std::string words) {
  std::replace_if(
      words.begin(), words.end(), [](unsigned char c) { return c < ' ' || c > '~'; }, '?');
  return words;
}

std::string comment(const std::string& sentences, std::string_view bullet = "") {
  std::string lines;
  std::string line = "#" + std::string(bullet);
  const std::string clean = ascii(sentences);
  for (const std::string_view word : split(clean, ' ')) {
    if (line.size() + word.size() >= kWidth && line.size() > 1 + bullet.size())
      lines += std::exchange(line, "#" + std::string(bullet.size(), ' ')) + '\n';
    line += text(" {}", word);
  }
  return lines + line + '\n';
}

std::string duration(Minutes time) {
  constexpr int kDay = 24 * 60;
  if (time >= kUnlimited) return "UNLIMITED";
  if (time.count() % kDay == 0) return text("{}d", time.count() / kDay);
  return time.count() % 60 == 0 ? text("{}h", time.count() / 60) : text("{}m", time.count());
}

std::string hosts(const Partition& partition, const NodeTable& nodes) {
  const std::string list =
      partition.open_terms.empty() ? nodes.hostlist(partition.nodes) : join(partition.open_terms);
  return list.empty() ? "no nodes yet" : printable(list, 60);
}

std::string longest(const Partition& partition) {
  return partition.max_time >= kUnlimited ? "no time limit"
                                          : "up to " + duration(partition.max_time);
}

/// Lines whose comments start in one column.
std::string aligned(const std::vector<std::pair<std::string, std::string>>& lines) {
  std::size_t width = 0;
  for (const auto& [line, remark] : lines) width = std::max(width, line.size());
  std::string block;
  for (const auto& [line, remark] : lines)
    block += text("  {:<{}}  # {}\n", line, width, ascii(remark));
  return block;
}

std::string owners_part(const PolicyDraft& draft, const NodeTable& nodes) {
  if (draft.owners.empty()) {
    return comment(
               "No partition is closed to groups or accounts in a way that marks an owner. "
               "This is how to add one:") +
           "#   owners:\n#     physics: {groups: [physics], nodes: \"p[1-4]\"}\n";
  }
  std::vector<std::pair<std::string, std::string>> lines;
  for (const Entry& owner : draft.owners) {
    const Partition& partition = *owner.partition;
    if (!owner.accounts.empty()) {
      lines.emplace_back(
          text("{}: {{partition: {}, accounts: {}}}", scalar(owner.name), scalar(partition.name),
               list_of(owner.accounts)),
          text("{}; closed by associations; {}", hosts(partition, nodes), longest(partition)));
      continue;
    }
    const auto [kind, members] = !partition.groups.empty() ? std::pair("group", partition.groups)
                                 : !partition.accounts.empty()
                                     ? std::pair("account", partition.accounts)
                                     : std::pair("QOS", partition.allowed_qos);
    lines.emplace_back(text("{}: {{partition: {}}}", scalar(owner.name), scalar(partition.name)),
                       text("{}; {} {}; {}", hosts(partition, nodes), kind,
                            printable(join(members), 40), longest(partition)));
  }
  return comment(
             "Each partition that is closed to groups, accounts or QOSs is an owner, and goes on "
             "giving "
             "that owner's nodes, members and time limit. Delete any that is closed for another "
             "reason, such as the staff's.") +
         "owners:\n" + aligned(lines);
}

std::string default_part(const PolicyDraft& draft, const NodeTable& nodes) {
  const Partition* pool = draft.default_partition;
  if (pool == nullptr) {
    return comment(
        "There is no default partition, and so no pool. A job that names no partition gets its "
        "owner's, and is refused if its user has no owner.");
  }
  if (draft.owners.empty() && draft.pools.size() == 1) return "";
  Names names;
  for (const Partition* partition : draft.pools) names.push_back(partition->name);
  std::string part =
      comment(text(
          "A job that names no partition may run {}in the first of these pools that takes it. The "
          "default partition, {} ({}), comes first.{}",
          draft.owners.empty() ? "" : "on its owner's nodes, or ", pool->name, hosts(*pool, nodes),
          names.size() == 1 ? ""
                            : " The others have GPUs or memory that it lacks, but also get jobs "
                              "that it refuses for "
                              "another reason. Delete any that users should have to name.")) +
      text("pools: {}\n", list_of(names));
  if (draft.default_time)
    part += comment(text("If it names no time either, it gets what {} gives it.", pool->name)) +
            text("default_time: {}\n", duration(*draft.default_time));
  return part;
}

std::string classes_part(const PolicyDraft& draft) {
  std::string part;
  if (!draft.classes.empty())
    part = comment("Jobs in these partitions give way to others.") + "classes:\n";
  for (const Entry& entry : draft.classes) {
    const Partition& partition = *entry.partition;
    const bool has_grace = entry.qos.empty() && partition.grace.count() > 0;
    part += text("  {}: {{partition: {}, max_time: {}, runs_on: any, preempt: {}{}{}}}\n",
                 scalar(entry.name), scalar(partition.name), duration(partition.max_time),
                 lower(name_of(entry.preempt)),
                 has_grace ? text(", grace: {}s", partition.grace.count()) : "",
                 entry.qos.empty() ? "" : ", qos: " + scalar(entry.qos));
  }
  if (draft.owners.empty()) return part;
  const bool has_guest = std::ranges::any_of(
      draft.classes, [](const Entry& entry) { return same_word(entry.name, "guest"); });
  return part +
         comment(
             "To lend idle owned nodes to everyone's short jobs, which nobody can then "
             "preempt, remove the # from these lines:") +
         (draft.classes.empty() ? "#classes:\n" : "") +
         (has_guest ? "#  visit:  " : "#  guest:  ") +
         "{max_time: 4h, runs_on: any}\n"
         "#  member: {max_time: UNLIMITED, runs_on: affiliated}\n";
}

std::string guarantees_part(const PolicyDraft& draft) {
  if (draft.guarantees.empty()) return "";
  std::vector<std::pair<std::string, std::string>> lines;
  for (const PolicyDraft::Holder& holder : draft.guarantees) {
    lines.emplace_back(
        text("{}: {{{}: {}{}, mode: audit}}", scalar(holder.name),
             holder.limit.kind == kWithQos ? "qos" : "accounts", scalar(holder.limit.name),
             holder.lend_to.empty() ? "" : ", lend_to: " + list_of(holder.lend_to)),
        describe(holder.amount));
  }
  return comment(
             "Each of these adopts a GrpTRES, and follows it when it changes. As an audit it holds "
             "nothing, and `steward status` shows what it would hold. Delete any whose GrpTRES is "
             "only a "
             "limit. Remove `mode: audit` to keep that amount free for its holder.") +
         "guarantees:\n" + aligned(lines);
}

std::string overlaps_part(const PolicyDraft& draft, const NodeTable& nodes) {
  if (draft.overlaps.empty()) return "";
  std::vector<std::pair<std::string, std::string>> lines;
  for (const Partition* partition : draft.overlaps) {
    lines.emplace_back("- " + scalar(partition->name),
                       text("{}; {}{}", hosts(*partition, nodes), longest(*partition),
                            partition->allowed_qos.empty()
                                ? ""
                                : "; QOS " + printable(join(partition->allowed_qos), 40)));
  }
  return comment(
             "These partitions let users of any group or account run on owners' nodes, as "
             "they do today.") +
         "ignore_partitions:\n" + aligned(lines);
}

std::string rest_part(const PolicyDraft& draft) {
  Names others;
  for (const Partition* partition : draft.others) others.push_back(partition->name);
  std::string part;
  if (!others.empty())
    part =
        comment(text("Steward leaves these partitions, and jobs that name them, as they are: {}.",
                     join(others, ", ")));
  if (!draft.not_expressed.empty()) part += comment("What this draft could not express:");
  for (const std::string& remark : draft.not_expressed) part += comment(remark, " -");
  return part;
}

}  // namespace

std::string write_draft(const PolicyDraft& draft, const NodeTable& nodes) {
  Names parts{comment("Drafted by `steward import`. Jobs fare as they do today, except that "
                      "members gain their own nodes. To see what becomes of past jobs, run "
                      "`steward replay --policy FILE "
                      "--start now-30days`.") +
                  "version: 1\n",
              owners_part(draft, nodes),
              default_part(draft, nodes),
              classes_part(draft),
              guarantees_part(draft),
              overlaps_part(draft, nodes),
              rest_part(draft)};
  std::erase(parts, "");
  return join(parts, "\n");
}

}  // namespace steward
