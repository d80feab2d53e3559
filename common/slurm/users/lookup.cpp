#include "slurm/users/lookup.hpp"

#include <grp.h>
#include <pwd.h>

#include <cerrno>
#include <limits>

#include "base/thread.hpp"

namespace steward {
namespace {

constexpr std::size_t kLargestEntry = std::size_t{64} << 20;
constexpr int kMostGroups = 65'536;
constexpr std::chrono::hours kRememberGroupsFor{24};

/// One passwd or group entry, with the buffer that its strings live in.
template <typename Record>
class Entry {
 public:
  template <typename Get, typename Key>
  Entry(Get get, Key key) {
    for (std::size_t size = 4096; error_ == ERANGE && size <= kLargestEntry; size *= 4) {
      buffer_.resize(size);
      error_ = get(key, &record_, buffer_.data(), size, &found_);
    }
  }
  Entry(const Entry&) = delete;
  Entry& operator=(const Entry&) = delete;
  ~Entry() = default;

  [[nodiscard]] const Record* found() const { return found_; }
  [[nodiscard]] bool failed() const { return error_ != 0 && error_ != ENOENT && error_ != ESRCH; }

 private:
  Record record_{};
  Record* found_ = nullptr;
  std::vector<char> buffer_;
  int error_ = ERANGE;
};

std::optional<gid_t> gid_of(const std::string& name) {
  const Entry<group> entry(getgrnam_r, name.c_str());
  return entry.found() == nullptr ? std::nullopt : std::optional(entry.found()->gr_gid);
}

/// The gid that each watched group last had. Its mutex is never held across a look-up.
class GroupTable {
 public:
  static GroupTable& get() {
    static auto* const table = new GroupTable;  // Detached threads use it until the very end.
    return *table;
  }

  /// True if this is news.
  bool learn(const std::string& name, std::optional<gid_t> gid) {
    const std::lock_guard lock(mutex_);
    is_in_use_ = true;
    if (!gid) return false;
    const auto [known, is_new] = groups_.try_emplace(name);
    known->second.seen = Clock::now();
    return std::exchange(known->second.gid, *gid) != *gid || is_new;
  }

  void forget_old() {
    const std::lock_guard lock(mutex_);
    const Clock::time_point now = Clock::now();
    std::erase_if(groups_,
                  [&](const auto& item) { return now - item.second.seen > kRememberGroupsFor; });
  }

  void add_names(const std::vector<gid_t>& sorted_gids, Names& names) const {
    const std::lock_guard lock(mutex_);
    for (const auto& [name, known] : groups_) {
      if (std::binary_search(sorted_gids.begin(), sorted_gids.end(), known.gid))
        names.push_back(name);
    }
  }

  bool knows(const std::string& name) const {
    const std::lock_guard lock(mutex_);
    return groups_.contains(name);
  }

  /// Asks for the group with the highest gid, which is the least likely to be in /etc/group.
  bool directory_is_down() const {
    std::unique_lock lock(mutex_);
    if (groups_.empty()) return is_in_use_;
    const auto by_gid = [](const auto& a, const auto& b) { return a.second.gid < b.second.gid; };
    const std::string name = std::max_element(groups_.begin(), groups_.end(), by_gid)->first;
    lock.unlock();
    return !gid_of(name);
  }

 private:
  struct Known {
    gid_t gid = 0;
    Clock::time_point seen;
  };

  mutable std::mutex mutex_;
  ByName<Known> groups_;
  bool is_in_use_ = false;
};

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
    const Entry<group> entry(getgrgid_r, gid);
    if (entry.failed()) return std::nullopt;
    if (entry.found() == nullptr) continue;
    identity.groups.emplace_back(entry.found()->gr_name);
    if (gid == user.pw_gid) identity.primary_group = identity.groups.back();
  }
  std::sort(gids.begin(), gids.end());
  GroupTable::get().add_names(gids, identity.groups);
  identity.groups = sorted(std::move(identity.groups));
  return identity;
}

}  // namespace

std::optional<Identity> look_up_uid(Uid uid) {
  const Entry<passwd> entry(getpwuid_r, uid);
  if (entry.failed()) return std::nullopt;
  if (entry.found() != nullptr) return with_groups(*entry.found());
  if (GroupTable::get().directory_is_down()) return std::nullopt;
  return Identity{uid, std::to_string(uid), "", {}};
}

bool has_entry(const Identity& user) {
  return !user.groups.empty() || user.name != std::to_string(user.uid.value_or(0));
}

std::optional<Identity> look_up_user(const std::string& name) {
  const Entry<passwd> entry(getpwnam_r, name.c_str());
  if (entry.found() != nullptr) return with_groups(*entry.found());
  const auto uid = parse_whole(name);
  if (!uid || *uid > std::numeric_limits<Uid>::max()) return std::nullopt;
  return look_up_uid(static_cast<Uid>(*uid));
}

std::optional<Names> look_up_group(const std::string& name) {
  const Entry<group> entry(getgrnam_r, name.c_str());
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

WatchedGroups watch_groups(const Names& groups) {
  WatchedGroups watched;
  for (const std::string& name : groups) {
    const std::optional<gid_t> gid = gid_of(name);
    if (!gid) watched.unknown.push_back(name);
    if (GroupTable::get().learn(name, gid)) watched.have_changed = true;
  }
  GroupTable::get().forget_old();
  return watched;
}

bool has_gone_missing(const std::string& group) {
  return GroupTable::get().knows(group) && !gid_of(group);
}

}  // namespace steward
