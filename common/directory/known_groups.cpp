#include "directory/known_groups.hpp"

#include <deque>
#include <fstream>

#include "base/files.hpp"
#include "base/thread.hpp"
#include "directory/entry.hpp"

namespace steward {
namespace {

constexpr std::chrono::hours kRememberGroupsFor{24};
/// Of each kind. In an outage, each look-up may take as long as the directory's timeout.
constexpr std::size_t kMostWitnesses = 4;

/// /etc/passwd or /etc/group, whose names answer whether or not the directory is up.
class LocalFile {
 public:
  explicit LocalFile(const char* path) : path_(path) {}

  /// Reads it again if it has changed.
  void refresh() {
    const FileStamp stamp = stamp_of(path_);
    if (std::exchange(stamp_, stamp) == stamp) return;
    Names names;
    std::ifstream file(path_);
    for (std::string line; std::getline(file, line);)
      names.push_back(line.substr(0, line.find(':')));
    names_ = sorted(std::move(names));
  }
  [[nodiscard]] bool has(const std::string& name) const {
    return std::ranges::binary_search(names_, name);
  }

 private:
  const char* path_;
  FileStamp stamp_{};
  Names names_;
};

/// The latest names of one kind that only the directory had.
struct Witnesses {
  LocalFile file;
  std::deque<std::string> names = {};

  void note(const std::string& name) {
    std::erase(names, name);
    if (file.has(name)) return;
    names.push_front(name);
    if (names.size() > kMostWitnesses) names.pop_back();
  }
};

struct KnownGroup {
  gid_t gid = 0;
  bool is_local = false;
  Clock::time_point seen;
};

/// Its mutex is never held across a look-up.
struct Memory {
  static Memory& get() {
    static auto* const memory = new Memory;  // Detached threads use it until the very end.
    return *memory;
  }

  std::mutex mutex;
  ByName<KnownGroup> groups;
  bool has_watched = false;
  Witnesses remote_users{LocalFile("/etc/passwd")};
  Witnesses remote_groups{LocalFile("/etc/group")};
};

/// Nothing if no name is known that only the directory has.
std::optional<bool> directory_answers() {
  Memory& memory = Memory::get();
  std::unique_lock lock(memory.mutex);
  const auto users = memory.remote_users.names;
  const auto groups = memory.remote_groups.names;
  lock.unlock();
  if (users.empty() && groups.empty()) return std::nullopt;
  return std::ranges::any_of(users,
                             [](const std::string& name) {
                               return DirectoryEntry<passwd>(getpwnam_r, name.c_str()).found() !=
                                      nullptr;
                             }) ||
         std::ranges::any_of(groups, [](const std::string& name) {
           return DirectoryEntry<group>(getgrnam_r, name.c_str()).found() != nullptr;
         });
}

std::optional<KnownGroup> known(const std::string& name) {
  Memory& memory = Memory::get();
  const std::lock_guard lock(memory.mutex);
  const KnownGroup* found = lookup(memory.groups, name);
  return found == nullptr ? std::nullopt : std::optional(*found);
}

/// For a known group that a look-up has just missed. Forgets it if it was deleted.
bool is_deleted(const std::string& name, const KnownGroup& was, bool is_answering) {
  if (!was.is_local && !is_answering) return false;
  // The directory may have come back only since the miss.
  const DirectoryEntry<group> again(getgrnam_r, name.c_str());
  if (again.found() != nullptr || again.failed()) return false;
  Memory& memory = Memory::get();
  const std::lock_guard lock(memory.mutex);
  memory.groups.erase(name);
  std::erase(memory.remote_groups.names, name);
  return true;
}

/// True if this is news.
bool learn(const std::string& name, gid_t gid) {
  Memory& memory = Memory::get();
  const std::lock_guard lock(memory.mutex);
  const auto [entry, is_new] = memory.groups.try_emplace(name);
  memory.remote_groups.file.refresh();
  memory.remote_groups.note(name);
  const bool is_local = memory.remote_groups.file.has(name);
  return std::exchange(entry->second, {gid, is_local, Clock::now()}).gid != gid || is_new;
}

}  // namespace

WatchedGroups watch_groups(const Names& groups) {
  WatchedGroups watched;
  for (const std::string& name : groups) {
    const DirectoryEntry<group> entry(getgrnam_r, name.c_str());
    if (entry.found() == nullptr) {
      watched.unknown.push_back(name);
    } else if (learn(name, entry.found()->gr_gid)) {
      watched.have_changed = true;
    }
  }
  const bool is_answering =
      std::ranges::any_of(watched.unknown, is_remembered) && directory_answers() == true;
  for (const std::string& name : watched.unknown) {
    const std::optional<KnownGroup> was = known(name);
    if (was && is_deleted(name, *was, is_answering)) watched.have_changed = true;
  }
  Memory& memory = Memory::get();
  const std::lock_guard lock(memory.mutex);
  memory.has_watched = memory.has_watched || !groups.empty();
  std::erase_if(memory.groups, [now = Clock::now()](const auto& item) {
    return now - item.second.seen > kRememberGroupsFor;
  });
  return watched;
}

void add_watched_names(Identity& user, std::vector<gid_t> gids) {
  std::ranges::sort(gids);
  Names others;
  {
    Memory& memory = Memory::get();
    const std::lock_guard lock(memory.mutex);
    memory.remote_users.file.refresh();
    memory.remote_users.note(user.name);
    memory.remote_groups.file.refresh();
    for (const std::string& name : user.groups) memory.remote_groups.note(name);
    for (const auto& [name, watched] : memory.groups) {
      if (std::ranges::binary_search(gids, watched.gid) && !has(user.groups, name))
        others.push_back(name);
    }
  }
  // A user keeps the gid of a deleted primary group.
  for (const std::string& name : others) {
    if (has_gone_missing(name) || is_remembered(name)) user.groups.push_back(name);
  }
}

bool has_gone_missing(const std::string& group) {
  const std::optional<KnownGroup> was = known(group);
  return was && DirectoryEntry<struct group>(getgrnam_r, group.c_str()).found() == nullptr &&
         !is_deleted(group, *was, !was->is_local && directory_answers() == true);
}

bool is_remembered(const std::string& group) { return known(group).has_value(); }

bool directory_is_down() {
  if (const std::optional<bool> answers = directory_answers()) return !*answers;
  // As after a start during an outage.
  Memory& memory = Memory::get();
  const std::lock_guard lock(memory.mutex);
  return memory.has_watched && memory.groups.empty();
}

}  // namespace steward
