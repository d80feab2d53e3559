#include "policy/section.hpp"

#include <cctype>

namespace steward {
namespace {

constexpr std::size_t kLongestName = 48;

std::vector<Field> with_keys(std::vector<Field> entries, const Names& keys) {
  for (const Field& entry : entries) {
    if (!keys.empty()) entry.allow(keys);
  }
  return entries;
}

}  // namespace

std::vector<Field> Section::entries(const Field& field, std::size_t most) const {
  return with_keys(field.entries(most), keys);
}

std::vector<Field> Section::items(const Field& field, std::size_t most) const {
  return with_keys(field.items(most), keys);
}

/// Names become partitions and filter terms, so they hold nothing that either syntax uses.
std::string name_of(const Field& entry) {
  const std::string& name = entry.key();
  const bool is_plain = std::all_of(name.begin(), name.end(), [](unsigned char c) {
    return (c < 0x80 && std::isalnum(c) != 0) || c == '_' || c == '-' || c == '.';
  });
  if (!is_plain || name.empty() || name.size() > kLongestName) {
    entry.refuse(text("a name has up to {} letters, digits, '_', '-' and '.'", kLongestName));
  }
  return name;
}

Members read_members(const Field& entry) {
  Members members;
  if (const auto users = entry.find("users")) members.users = sorted(users->names());
  if (const auto groups = entry.find("groups")) members.groups = sorted(groups->names());
  if (const auto accounts = entry.find("accounts")) {
    members.accounts = sorted(split_list(lower(join(accounts->names()))));
  }
  if (const auto qos = entry.find("qos"))
    members.qos = sorted(split_list(lower(join(qos->names()))));
  // Slurm reads AllowGroups=all as everyone too, in any letter case.
  const auto is_all = [](const std::string& name) { return same_word(name, "ALL"); };
  if (std::any_of(members.groups.begin(), members.groups.end(), is_all) ||
      has(members.accounts, "all")) {
    return {.everyone = members.qos.empty(), .qos = members.qos};
  }
  return members;
}

Selector read_selector(const Field& entry, bool is_required) {
  const auto nodes = entry.find("nodes");
  const auto match = entry.find("match");
  if (nodes && match) match->refuse("give nodes or match, not both");
  Selector selector;
  if (nodes) selector = {nodes->place(), nodes->hostlist(), ""};
  if (match) selector = {match->place(), "", match->word()};
  if (selector.empty() && (is_required || nodes)) entry.refuse("nodes or match is missing");
  return selector;
}

Dates read_dates(const Field& entry, Policy& policy) {
  Dates dates;
  if (const auto since = entry.find("since"))
    policy.starts.push_back(dates.since = since->date(DayEdge::kStart));
  if (const auto until = entry.find("until")) {
    policy.ends.push_back(dates.until = until->date(DayEdge::kEnd));
    if (dates.empty()) until->refuse("this is not after since");
  }
  return dates;
}

std::vector<Field> read_purchases(const Field& purchases, const Names& keys) {
  constexpr std::size_t kMostPurchases = 1000;
  std::vector<Field> items = with_keys(purchases.items(kMostPurchases), keys);
  if (items.empty()) purchases.refuse("expected a list of at least one purchase");
  return items;
}

void require_version(const Field& version) {
  if (parse_whole(version.word()) != 1U)
    version.refuse(text("this release reads version 1, not '{}'", printable(version.word())));
}

}  // namespace steward
