#include "slurm/users/lookup.hpp"

#include <grp.h>
#include <pwd.h>

#include <cerrno>
#include <limits>

namespace steward {
namespace {

constexpr std::size_t kLargestEntry = std::size_t{64} << 20;
constexpr int kMostGroups = 65'536;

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
  identity.groups = sorted(std::move(identity.groups));
  return identity;
}

}  // namespace

std::optional<Identity> look_up_uid(Uid uid) {
  const Entry<passwd> entry(getpwuid_r, uid);
  if (entry.failed()) return std::nullopt;
  if (entry.found() == nullptr) return Identity{uid, std::to_string(uid), "", {}};
  return with_groups(*entry.found());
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
  for (const std::string& name : users) {
    if (auto user = look_up_user(name); user && user->name == name) {
      roster.users.emplace(name, std::move(*user));
    } else {
      roster.unknown_users.push_back(name);
    }
  }
  for (const std::string& name : groups) {
    if (Entry<group>(getgrnam_r, name.c_str()).found() == nullptr)
      roster.unknown_groups.push_back(name);
  }
  return roster;
}

}  // namespace steward
