#include "directory/lookup.hpp"

#include <atomic>
#include <functional>
#include <future>
#include <limits>
#include <map>

#include "base/result.hpp"
#include "directory/entry.hpp"

namespace steward {
namespace {

constexpr int kMostGroups = 65'536;
/// A look-up mostly waits for a server, so the number of cores is no guide.
constexpr std::size_t kMostThreads = 4;
constexpr std::size_t kKeysPerThread = 32;

/// A passwd entry, and the gids that a login would get.
struct Login {
  Uid uid = 0;
  std::string name;
  gid_t primary = 0;
  std::vector<gid_t> gids;
};

/// An error if the directory fails, and nothing if it has no such entry.
template <typename T>
using Reply = Result<std::optional<T>>;

Reply<Login> login_from(const DirectoryEntry<passwd>& entry) {
  if (entry.failed()) return fail("cannot read a user");
  if (entry.found() == nullptr) return std::nullopt;
  const passwd& user = *entry.found();
  std::vector<gid_t> gids(64);
  int count = static_cast<int>(gids.size());
  while (getgrouplist(user.pw_name, user.pw_gid, gids.data(), &count) < 0) {
    if (count <= static_cast<int>(gids.size()) || count > kMostGroups)
      return fail("cannot read a user's groups");
    gids.resize(static_cast<std::size_t>(count));
  }
  return Login{user.pw_uid, user.pw_name, user.pw_gid, {gids.begin(), gids.begin() + count}};
}

Reply<Login> login_of(Uid uid) { return login_from({getpwuid_r, uid}); }

Reply<std::string> group_name_of(gid_t gid) {
  const DirectoryEntry<group> entry(getgrgid_r, gid);
  if (entry.failed()) return fail("cannot read a group");
  if (entry.found() == nullptr) return std::nullopt;
  return entry.found()->gr_name;
}

using GroupNames = std::function<Reply<std::string>(gid_t)>;

std::optional<Identity> with_groups(const Login& user, const GroupNames& name_of) {
  Identity identity{user.uid, user.name, "", {}};
  for (const gid_t gid : user.gids) {
    const Reply<std::string> name = name_of(gid);
    if (!name) return std::nullopt;
    if (!*name) continue;
    identity.groups.push_back(**name);
    if (gid == user.primary) identity.primary_group = **name;
  }
  add_watched_names(identity, user.gids);
  identity.groups = sorted(std::move(identity.groups));
  return identity;
}

std::optional<Identity> identity_of(Uid uid, const Reply<Login>& login, const GroupNames& name_of) {
  if (!login) return std::nullopt;
  if (*login) return with_groups(**login, name_of);
  if (directory_is_down()) return std::nullopt;
  return Identity{uid, std::to_string(uid), "", {}};
}

/// Asks once for each key. Many keys are shared among threads, which have ended when it returns.
template <typename Key, typename T>
std::map<Key, Reply<T>> ask_for_each(const std::vector<Key>& keys, Reply<T> (*ask)(Key)) {
  std::map<Key, Reply<T>> replies;
  std::vector<std::pair<const Key, Reply<T>>*> open;
  for (const Key key : keys) {
    if (const auto [reply, is_new] = replies.try_emplace(key); is_new) open.push_back(&*reply);
  }
  std::atomic<std::size_t> next = 0;
  const std::function<void()> work = [&] {
    for (std::size_t i = next++; i < open.size(); i = next++) open[i]->second = ask(open[i]->first);
  };
  // With this default policy, a user who may start no more threads gets no error.
  std::vector<std::future<void>> others;
  while (others.size() + 1 < std::min(kMostThreads, open.size() / kKeysPerThread))
    others.push_back(std::async(work));
  work();
  for (std::future<void>& other : others) other.get();
  return replies;
}

}  // namespace

std::optional<Identity> look_up_uid(Uid uid) {
  return identity_of(uid, login_of(uid), group_name_of);
}

std::unordered_map<Uid, Identity> look_up_uids(const std::vector<Uid>& uids) {
  const auto logins = ask_for_each(uids, login_of);
  std::vector<gid_t> gids;
  for (const auto& [uid, login] : logins) {
    if (login && *login) gids.insert(gids.end(), (*login)->gids.begin(), (*login)->gids.end());
  }
  const auto names = ask_for_each(gids, group_name_of);
  // One failure must not cost all the members of a group their identities.
  const GroupNames name_of = [&](gid_t gid) {
    return names.at(gid) ? names.at(gid) : group_name_of(gid);
  };
  // In the caller's order, since the users before a missing one tell whether the directory is down.
  std::unordered_map<Uid, Identity> users;
  for (const Uid uid : uids) {
    if (const auto [user, is_new] = users.try_emplace(uid); is_new)
      user->second = identity_of(uid, logins.at(uid), name_of).value_or(Identity());
  }
  return users;
}

bool has_entry(const Identity& user) {
  return !user.groups.empty() || user.name != std::to_string(user.uid.value_or(0));
}

std::optional<Identity> look_up_user(const std::string& name) {
  const DirectoryEntry<passwd> entry(getpwnam_r, name.c_str());
  if (entry.found() != nullptr)
    return identity_of(entry.found()->pw_uid, login_from(entry), group_name_of);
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
