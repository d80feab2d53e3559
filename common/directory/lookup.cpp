#include "directory/lookup.hpp"

#include <limits>

#include "directory/entry.hpp"

namespace steward {
namespace {

constexpr int kMostGroups = 65'536;

std::optional<Identity> with_groups(const passwd& user) {
  std::vector<gid_t> gids(64);
  int count = static_cast<int>(gids.size());
  while (getgrouplist(user.pw_name, user.pw_gid, gids.data(), &count) < 0) {
    if (count <= static_cast<int>(gids.size()) || count > kMostGroups) return std::nullopt;
    gids.resize(static_cast<std::size_t>(count));
  }
  gids.resize(static_cast<std::size_t>(count));
  Identity identity{user.pw_uid, user.pw_name, "", {}};
  for (const gid_t gid : gids) {
    const DirectoryEntry<group> entry(getgrgid_r, gid);
    if (entry.failed()) return std::nullopt;
    if (entry.found() == nullptr) continue;
    identity.groups.emplace_back(entry.found()->gr_name);
    if (gid == user.pw_gid) identity.primary_group = identity.groups.back();
  }
  add_watched_names(identity, std::move(gids));
  identity.groups = sorted(std::move(identity.groups));
  return identity;
}

}  // namespace

std::optional<Identity> look_up_uid(Uid uid) {
  const DirectoryEntry<passwd> entry(getpwuid_r, uid);
  if (entry.failed()) return std::nullopt;
  if (entry.found() != nullptr) return with_groups(*entry.found());
  if (directory_is_down()) return std::nullopt;
  return Identity{uid, std::to_string(uid), "", {}};
}

bool has_entry(const Identity& user) {
  return !user.groups.empty() || user.name != std::to_string(user.uid.value_or(0));
}

std::optional<Identity> look_up_user(const std::string& name) {
  const DirectoryEntry<passwd> entry(getpwnam_r, name.c_str());
  if (entry.found() != nullptr) return with_groups(*entry.found());
  const auto uid = parse_whole(name);
  if (!uid || *uid > std::numeric_limits<Uid>::max()) return std::nullopt;
  return look_up_uid(static_cast<Uid>(*uid));
}

std::optional<Names> look_up_group(const std::string& name) {
  const DirectoryEntry<group> entry(getgrnam_r, name.c_str());
  if (entry.found() == nullptr) return std::nullopt;
  Names members;
  for (char** member = entry.found()->gr_mem; *member != nullptr; ++member)
    members.emplace_back(*member);
  return members;
}

Roster look_up_roster(const Names& users, const Names& groups) {
  Roster roster;
  roster.unknown_groups = watch_groups(groups).unknown;
  for (const std::string& name : users) {
    if (auto user = look_up_user(name); user && user->name == name) {
      roster.users.emplace(name, std::move(*user));
    } else {
      roster.unknown_users.push_back(name);
    }
  }
  return roster;
}

}  // namespace steward
