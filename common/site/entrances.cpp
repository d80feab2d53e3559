#include "site/entrances.hpp"

#include <map>

namespace steward {
namespace {

/// The lists that can be joined. Members are known by the first that they have.
struct AllowList {
  Names PartitionAccess::*names;
  const char* suffix;
};
constexpr std::array<AllowList, 3> kAllowLists{{{&PartitionAccess::groups, ""},
                                                {&PartitionAccess::accounts, "-accounts"},
                                                {&PartitionAccess::allowed_qos, "-qos"}}};

/// An index into `kAllowLists`, or its size for none.
std::size_t first_list(const PartitionAccess& access) {
  return std::ranges::find_if(
             kAllowLists, [&](const AllowList& list) { return !(access.*list.names).empty(); }) -
         kAllowLists.begin();
}

std::string other_gates(const PartitionAccess& all, std::size_t list) {
  PartitionAccess access = all;
  if (list < kAllowLists.size()) access.*kAllowLists[list].names = Names();
  std::string gates;
  if (access.is_open()) return gates;
  for (const Setting& gate : gate_settings(access)) gates += gate.value + '\n';
  return gates;
}

}  // namespace

std::vector<Entrance> entrances_for(const Site& site, const std::vector<Membership>& members) {
  std::map<std::pair<std::size_t, std::string>, Entrance> alike;
  for (const Membership& member : members) {
    const auto& access = site.owners[member.owner].access[member.kind];
    if (!access) continue;
    if (access->is_open()) return {{{}, members, ""}};
    const std::size_t list = first_list(*access);
    const auto [known, is_new] =
        alike.try_emplace({list, other_gates(*access, list)}, Entrance{*access});
    known->second.members.push_back(member);
    if (is_new || list == kAllowLists.size()) continue;
    const Names& more = (*access).*kAllowLists[list].names;
    Names& names = known->second.access.*kAllowLists[list].names;
    names.insert(names.end(), more.begin(), more.end());
  }
  std::vector<Entrance> entrances;
  std::optional<std::size_t> last_list;
  for (auto& [key, entrance] : alike) {
    const std::size_t list = key.first;
    if (list < kAllowLists.size()) {
      Names& names = entrance.access.*kAllowLists[list].names;
      names = sorted(std::move(names));
      entrance.suffix = kAllowLists[list].suffix;
    }
    if (std::exchange(last_list, list) == list || list == kAllowLists.size())
      entrance.suffix.insert(0, "-" + site.owners[entrance.members.front().owner].entry->name);
    if (entrances.empty()) entrance.suffix.clear();
    entrances.push_back(std::move(entrance));
  }
  return entrances;
}

bool is_plain(const PartitionAccess& access) {
  return access.allowed_qos.empty() && other_gates(access, first_list(access)).empty();
}

}  // namespace steward
