#include "report/chapters.hpp"

#include "model/hostlist.hpp"
#include "policy/loader.hpp"
#include "slurm/policy_file.hpp"

namespace steward {
namespace {

Chapter chapter_of_file(const Context& context, UnixTime since) {
  return {since, std::nullopt,
          [&context] { return std::pair(context.site->policy, context.roster); }};
}

Result<Policy> recorded_policy(const PolicyHistory& history, const HistoryRecord& record) {
  if (record.digest.empty()) return Policy();
  return history.source_of(record.number).and_then([&](const std::string& source) {
    return parse_policy(source, "the policy of " + format_moment(record.since));
  });
}

/// A policy is parsed again when it is needed, since a year can have hundreds.
Chapter chapter_of_record(const PolicyHistory& history, const HistoryRecord& record) {
  return {
      record.since, record,
      [history, known = HistoryRecord{record.since, record.digest, {}, {}, {}, {}, record.number}] {
        auto policy =
            std::make_shared<const Policy>(recorded_policy(history, known).value_or(Policy()));
        return std::pair(policy, look_up_roster(policy->named(&Members::users),
                                                policy->named(&Members::groups)));
      }};
}

/// Those that reach into the period, or else the first.
Result<std::vector<Chapter>> recorded_chapters(const TimeSpan& period,
                                               std::optional<HistoryRecord>& last, Names& notes) {
  const PolicyHistory history(history_path());
  const auto numbers = history.numbers();
  if (!numbers) return failure_of(numbers);
  std::vector<Chapter> chapters;
  Names unread;
  for (const std::uint64_t number : *numbers) {
    Result<HistoryRecord> record = history.read(number);
    if (!record) {
      unread.push_back(record.error().message);
      continue;
    }
    if (record->since <= period.start) chapters.clear();
    // What came before the first policy is no part of the history.
    if ((record->since < period.end || chapters.empty()) && (last || !record->digest.empty()))
      chapters.push_back(chapter_of_record(history, *record));
    if (!chapters.empty()) last = std::move(*record);
  }
  if (!unread.empty() && chapters.empty()) return fail("{}", unread.front());
  if (!unread.empty())
    notes.push_back(text("the history lacks {}, so an earlier one counts for longer: {}",
                         counted(unread.size(), "record"), unread.front()));
  std::set<std::string> sound;
  for (const Chapter& chapter : chapters) {
    const HistoryRecord& record = chapter.record.value();
    if (!sound.insert(record.digest).second) continue;
    if (const Result<Policy> policy = recorded_policy(history, record); !policy)
      return failure_of(policy);
  }
  return chapters;
}

/// Only slurmdbd's jobs still tell which nodes a partition had that slurm.conf has lost.
Result<void> find_lost_partitions(const PastJobs& past, Chapters& chapters) {
  const Site& site = *past.context.site;
  std::map<std::string, std::set<std::string>, std::less<>> lost;
  for (const OwnerEntry& owner : site.policy->owners) {
    for (const std::string& name : owner.partitions) {
      if (site.cluster->find_partition(name) == nullptr) lost[name];
    }
  }
  if (lost.empty()) return {};
  Result<void> read = read_past_jobs(past.history, past.period, [&](const PastJob& job) {
    const auto found = lost.find(job.partition);
    if (found == lost.end() || !job.has_started) return;
    for (std::string& node : expand_hostlist(job.nodes).value_or(Names()))
      found->second.insert(std::move(node));
  });
  HistoryRecord& record = chapters.all.front().record.emplace();
  record.adopted = past.context.roster.amounts;
  for (const auto& [name, nodes] : lost) {
    record.cluster.partitions[name] = {join({nodes.begin(), nodes.end()}),
                                       {{"AllowGroups", std::string(kNobodysGroup)}}};
    chapters.policy_notes.push_back(
        text("partition {} is gone, so its owner counts with the {} that its jobs used, and with "
             "those jobs alone",
             printable(name), counted(nodes.size(), "node")));
  }
  return read;
}

bool has_all_dates(const Policy& policy) {
  const auto are_dated = [](const auto& entry) {
    return !entry.purchases.empty() &&
           std::ranges::all_of(entry.purchases, [](const auto& purchase) {
             return purchase.dates.since != kAlways;
           });
  };
  return std::ranges::all_of(
             policy.owners,
             [&](const OwnerEntry& owner) { return !owner.has_nodes() || are_dated(owner); }) &&
         std::ranges::all_of(policy.guarantees, are_dated);
}

UnixTime last_edit_of(const std::filesystem::path& file) {
  return arrival_of(file).value_or(std::time(nullptr)) - kEditArrivesIn.count();
}

}  // namespace

Result<Chapters> find_chapters(const Common& common, const PastJobs& past) {
  const Context& context = past.context;
  std::optional<HistoryRecord> last;
  Names notes;
  const auto recorded =
      common.policy.empty() ? recorded_chapters(past.period, last, notes) : std::vector<Chapter>();
  Chapters chapters{recorded.value_or(std::vector<Chapter>()), {}, notes};
  if (chapters.all.empty() || !last) {
    chapters.all = {chapter_of_file(context, kAlways)};
    if (!has_all_dates(*context.site->policy)) {
      const UnixTime edited =
          std::max(last_edit_of(context.policy_path), last_edit_of(context.conf_path));
      chapters.doubts.push_back(
          {edited, "ownership is taken from the policy and the partitions as they are today"});
    }
    if (!recorded)
      chapters.policy_notes.push_back(text(
          "the policy's history is not used: {}; run this on the controller, as root or SlurmUser",
          recorded.error().message));
    return find_lost_partitions(past, chapters).map([&] { return std::move(chapters); });
  }
  const Chapter& first = chapters.all.front();
  if (first.since > past.period.start && !has_all_dates(*first.load().first))
    chapters.doubts.push_back(
        {first.since, "ownership is taken from the first policy that the controller recorded"});
  // A controller without the plugins records nothing more.
  if (!context.controller && context.digest && context.digest != last->digest &&
      context.site->findings.errors.empty())
    chapters.all.push_back(
        chapter_of_file(context, std::max(last->since, last_edit_of(context.policy_path))));
  return chapters;
}

}  // namespace steward
