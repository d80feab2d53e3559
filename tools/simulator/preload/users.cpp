// The user directory: only the scenario's users and groups, since sssd and LDAP need sockets.

#include "users.hpp"

#include <grp.h>
#include <unistd.h>

#include <deque>
#include <map>

#include "../run.hpp"
#include "records.hpp"
#include "scenario.hpp"
#include "stand_in.hpp"

namespace steward::simulator {
namespace {

struct User {
  passwd entry{};
  std::vector<gid_t> groups;
};

struct Group {
  group entry{};
  std::vector<char*> members{nullptr};
};

char* lasting(const std::string& text) { return const_cast<char*>(text.c_str()); }

/// Its entries last as long as the process, so none is copied to a caller's buffer.
class UserDirectory {
 public:
  UserDirectory() {
    add_user("root", 0, {"root"});
    add_user(kSlurmUser, getuid(), {});
    for (const Json& name : listed("groups")) group_named(name);
    for (const Json& user : listed("users"))
      add_user(user.at("name"), user.value("uid", 0U), user.value("groups", Names()));
  }

  std::map<std::string, User, std::less<>> users;
  std::map<std::string, Group, std::less<>> groups;
  std::map<uid_t, const User*> by_uid;
  std::map<gid_t, const Group*> by_gid;

 private:
  static constexpr id_t kFirstMadeUpId = 2'000'000'000;

  Group& group_named(const std::string& name) {
    const auto [found, is_new] = groups.try_emplace(name);
    Group& group = found->second;
    if (!is_new) return group;
    const gid_t gid = name == "root"       ? 0
                      : name == kSlurmUser ? getgid()
                                           : kFirstMadeUpId + groups.size();
    group.entry = {lasting(found->first), lasting(empty_), gid, group.members.data()};
    by_gid[gid] = &group;
    return group;
  }

  /// The first group is the primary one. A uid that is taken is replaced, so that whoever runs the
  /// simulation does not have SlurmUser's rights in it.
  void add_user(const std::string& name, uid_t uid, const Names& group_names) {
    const auto [found, is_new] = users.try_emplace(name);
    if (!is_new) return;
    User& user = found->second;
    while (by_uid.contains(uid)) uid = kFirstMadeUpId + ++made_up_;
    for (const std::string& group_name : group_names) {
      Group& group = group_named(group_name);
      user.groups.push_back(group.entry.gr_gid);
      group.members.back() = lasting(found->first);
      group.members.push_back(nullptr);
      group.entry.gr_mem = group.members.data();
    }
    if (user.groups.empty()) user.groups.push_back(group_named(kSlurmUser).entry.gr_gid);
    char* const empty = lasting(empty_);
    user.entry = {lasting(found->first), empty, uid, user.groups.front(), empty, empty, empty};
    by_uid[uid] = &user;
  }

  const std::string empty_;
  id_t made_up_ = 0;
};

const UserDirectory& directory() {
  static const auto* const made = new UserDirectory;
  return *made;
}

template <typename Map, typename Key, typename Entry>
int answer_from(const Map& map, const Key& key, Entry* entry, Entry** answer) {
  const auto found = map.find(key);
  *answer = found == map.end() ? nullptr : entry;
  if (found == map.end()) return 0;
  if constexpr (std::is_pointer_v<typename Map::mapped_type>) {
    *entry = found->second->entry;
  } else {
    *entry = found->second.entry;
  }
  return 0;
}

}  // namespace

const passwd& user_named(const std::string& name) {
  const User* user = lookup(directory().users, name);
  if (user == nullptr) give_up("the scenario has no user " + printable(name));
  return user->entry;
}

STAND_IN(int, getpwnam_r, (const char* name, passwd* entry, char*, size_t, passwd** answer)) {
  return answer_from(directory().users, name, entry, answer);
}
STAND_IN(int, getpwuid_r, (uid_t uid, passwd* entry, char*, size_t, passwd** answer)) {
  return answer_from(directory().by_uid, uid, entry, answer);
}
STAND_IN(int, getgrnam_r, (const char* name, group* entry, char*, size_t, group** answer)) {
  return answer_from(directory().groups, name, entry, answer);
}
STAND_IN(int, getgrgid_r, (gid_t gid, group* entry, char*, size_t, group** answer)) {
  return answer_from(directory().by_gid, gid, entry, answer);
}

STAND_IN(int, getgrouplist, (const char* name, gid_t primary, gid_t* gids, int* count)) {
  const User* user = lookup(directory().users, name);
  std::vector<gid_t> groups = user != nullptr ? user->groups : std::vector<gid_t>();
  add_once(groups, primary);
  const int room = std::exchange(*count, static_cast<int>(groups.size()));
  std::copy_n(groups.begin(), std::min(room, *count), gids);
  return room < *count ? -1 : *count;
}

// Each group lists all its members, so nobody needs to go through the whole directory.
STAND_IN(int, getpwent_r, (passwd*, char*, size_t, passwd** answer)) {
  *answer = nullptr;
  return ENOENT;
}
STAND_IN(int, getgrent_r, (group*, char*, size_t, group** answer)) {
  *answer = nullptr;
  return ENOENT;
}
STAND_IN(void, setpwent, ()) {}
STAND_IN(void, setgrent, ()) {}

}  // namespace steward::simulator
