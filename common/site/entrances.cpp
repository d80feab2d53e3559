#include "site/entrances.hpp"

#include <map>

namespace steward {
namespace {

/// The lists that can be joined. Members are known by the first that they have.
struct AllowList {
  Names PartitionAccess::*names;
  const char* suffix;
};
constexpr std::array<AllowList, 4> kAllowLists{{{&PartitionAccess::groups, ""},
                                                {&PartitionAccess::accounts, "-accounts"},
                                                {&PartitionAccess::allowed_qos, "-qos"},
                                                {&PartitionAccess::users, "-users"}}};
constexpr std::size_t kUsersList = 3;

/// An index into `kAllowLists`, or its size for none.
std::size_t first_list(const PartitionAccess& access) {
  if (!access.users.empty() && access.groups == Names{std::string(kNobodysGroup)})
    return kUsersList;
  return std::ranges::find_if(
             kAllowLists, [&](const AllowList& list) { return !(access.*list.names).empty(); }) -
         kAllowLists.begin();
}

std::string other_gates(const PartitionAccess& all, std::size_t list) {
  PartitionAccess access = all;
  if (list < kAllowLists.size()) access.*kAllowLists[list].names = Names();
  if (list == kUsersList) access.groups.clear();
  access.users.clear();
  std::string gates;
  if (access.is_open()) return gates;
  for (const Setting& gate : gate_settings(access)) gates += gate.value + '\n';
  return gates;
}

using Entrances = std::map<std::pair<std::size_t, std::string>, Entrance>;

/// The controller can add users to any generated partition's list of members.
void join_users_to_groups(Entrances& alike, bool is_first_adopted) {
  for (auto users = alike.lower_bound({kUsersList, ""});
       users != alike.end() && users->first.first == kUsersList;) {
    const auto groups = alike.find({0, users->first.second});
    if (groups == alike.end() || (is_first_adopted && groups == alike.begin())) {
      ++users;
      continue;
    }
    Entrance& both = groups->second;
    both.access.users = sorted(users->second.access.users);
    both.members.insert(both.members.end(), users->second.members.begin(),
                        users->second.members.end());
    users = alike.erase(users);
  }
}

}  // namespace

std::vector<Entrance> entrances_for(const Site& site, const std::vector<Membership>& members,
                                    bool is_first_adopted) {
  Entrances alike;
  for (const Membership& member : members) {
    const PartitionAccess* access = lookup(site.owners[member.owner].access, member.kind);
    if (access == nullptr) continue;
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
  join_users_to_groups(alike, is_first_adopted);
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
