#pragma once

#include <atomic>
#include <deque>
#include <unordered_map>

#include "base/thread.hpp"
#include "slurm/users/lookup.hpp"

namespace steward {

/// The longest that one request waits for the directory.
inline constexpr std::chrono::milliseconds kDirectoryWait{250};

/// A cache of users' groups. Only its own few threads call the directory, so a caller never
/// waits longer than `kDirectoryWait`. Safe under concurrent calls.
class Directory : public std::enable_shared_from_this<Directory> {
 public:
  using Lookup = std::function<std::optional<Identity>(Uid)>;
  using Found = std::shared_ptr<const Identity>;

  static std::shared_ptr<Directory> make(Lookup lookup) {
    return std::shared_ptr<Directory>(new Directory(std::move(lookup)));
  }

  /// Null if the user is new and the directory has not answered in time.
  Found find(Uid uid, Clock::time_point now = Clock::now());
  /// Never waits.
  Found peek(Uid uid, Clock::time_point now = Clock::now());
  /// Looks again at users who were active lately. Call it about once a second.
  void refresh(Clock::time_point now = Clock::now());
  /// Marks every answer as old, as when the group file has changed.
  void expire();
  /// Grows whenever an answer is new, has changed or has expired.
  [[nodiscard]] std::uint64_t generation() const { return generation_; }

 private:
  struct Entry {
    Found identity;
    Clock::time_point asked;
    Clock::time_point used;
    std::uint64_t epoch = 0;
    bool pending = false;
    bool in_rotation = false;
  };

  explicit Directory(Lookup lookup) : lookup_(std::move(lookup)) {}
  Entry* touch(Uid uid, Clock::time_point now);
  void ask(Uid uid, Entry& entry, Clock::time_point now);
  void work();

  Lookup lookup_;
  std::mutex mutex_;
  std::condition_variable answered_;
  std::condition_variable asked_;
  std::unordered_map<Uid, Entry> entries_;
  std::deque<Uid> queue_;
  std::deque<Uid> rotation_;
  std::size_t workers_ = 0;
  std::size_t idle_workers_ = 0;
  std::uint64_t epoch_ = 0;
  Clock::time_point timed_out_;  ///< When a caller last waited in vain.
  std::atomic<std::uint64_t> generation_ = 0;
};

}  // namespace steward
