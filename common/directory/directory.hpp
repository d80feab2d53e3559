#pragma once

#include <array>
#include <atomic>
#include <deque>
#include <unordered_map>

#include "base/thread.hpp"
#include "directory/lookup.hpp"

namespace steward {

/// The longest that one request waits for the directory.
inline constexpr std::chrono::milliseconds kDirectoryWait{250};

/// A cache of users' groups. Only its own few threads call the directory, so a caller never
/// waits longer than `kDirectoryWait`. An outage takes no group from a user who is known. Safe
/// under concurrent calls.
class Directory : public std::enable_shared_from_this<Directory> {
 public:
  using Lookup = std::function<std::optional<Identity>(Uid)>;
  using GroupTest = std::function<bool(const std::string&)>;
  using Found = std::shared_ptr<const Identity>;

  enum class Health { kOk, kSlow, kFailing };

  struct ActiveUser {
    Found identity;
    bool is_remembered = false;  ///< The directory did not confirm this when last asked.
  };

  static std::shared_ptr<Directory> make(Lookup lookup, GroupTest is_missing = has_gone_missing) {
    return std::shared_ptr<Directory>(new Directory(std::move(lookup), std::move(is_missing)));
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

  /// The known users who were asked for in the last few minutes.
  [[nodiscard]] std::vector<ActiveUser> active_users() const;
  /// Grows whenever `active_users` may have gained a user, or changed for one.
  [[nodiscard]] std::uint64_t activity() const { return activity_ + generation_; }
  [[nodiscard]] Health health(Clock::time_point now = Clock::now()) const;
  [[nodiscard]] std::size_t size() const;

 private:
  static constexpr std::size_t kMostWorkers = 4;

  struct Entry {
    Found identity;
    Clock::time_point asked;
    Clock::time_point used;
    std::uint64_t epoch = 0;
    bool pending = false;
    bool in_rotation = false;
    bool has_failed = false;
  };

  Directory(Lookup lookup, GroupTest is_missing)
      : lookup_(std::move(lookup)), is_missing_(std::move(is_missing)) {}
  Entry* touch(Uid uid, Clock::time_point now);
  void ask(Uid uid, Entry& entry, Clock::time_point now);
  void work();
  [[nodiscard]] ActiveUser answer_for(Uid uid, const Found& last) const;
  void set_failed(Entry& entry, bool has_failed);

  Lookup lookup_;
  GroupTest is_missing_;
  mutable std::mutex mutex_;
  std::condition_variable answered_;
  std::condition_variable asked_;
  std::unordered_map<Uid, Entry> entries_;
  std::deque<Uid> queue_;
  std::deque<Uid> rotation_;
  std::size_t workers_ = 0;
  std::size_t idle_workers_ = 0;
  std::uint64_t epoch_ = 0;
  Clock::time_point timed_out_;  ///< When a caller last waited in vain.
  /// When each look-up that is under way began.
  std::array<std::optional<Clock::time_point>, kMostWorkers> under_way_;
  std::size_t failed_ = 0;  ///< Active users whose last look-up failed.
  std::atomic<std::uint64_t> generation_ = 0;
  std::atomic<std::uint64_t> activity_ = 0;
};

}  // namespace steward
