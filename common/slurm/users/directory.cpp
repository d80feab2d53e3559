#include "slurm/users/directory.hpp"

namespace steward {
namespace {

using std::chrono::milliseconds;
using std::chrono::minutes;
using std::chrono::seconds;

constexpr std::size_t kMostWorkers = 4;
constexpr std::size_t kMostUsers = 200'000;
constexpr std::size_t kMostQueued = 1000;
constexpr std::size_t kMostRefreshesAtOnce = 50;
constexpr seconds kRefreshAfter{30};
constexpr minutes kOldAfter{10};
constexpr minutes kActiveFor{10};
// After a wait in vain, later ones are short, so that many new users cannot add up to a stall.
constexpr milliseconds kShortWait{5};
constexpr seconds kWaryFor{5};

}  // namespace

Directory::Entry* Directory::touch(Uid uid, Clock::time_point now) {
  if (entries_.size() >= kMostUsers && !entries_.contains(uid)) {
    std::erase_if(entries_, [](const auto& item) {
      return !item.second.pending && !item.second.in_rotation;
    });
    if (entries_.size() >= kMostUsers) return nullptr;
  }
  Entry& entry = entries_[uid];
  entry.used = now;
  if (!entry.in_rotation && rotation_.size() < kMostUsers / 2) {
    rotation_.push_back(uid);
    entry.in_rotation = true;
  }
  const bool is_due =
      entry.identity ? now - entry.asked > kOldAfter : now - entry.asked > seconds(1);
  if (is_due || entry.epoch != epoch_) ask(uid, entry, now);
  return &entry;
}

void Directory::ask(Uid uid, Entry& entry, Clock::time_point now) {
  if (entry.pending || queue_.size() >= kMostQueued) return;
  if (idle_workers_ <= queue_.size() && workers_ < kMostWorkers) {
    start_thread("steward-users", [self = shared_from_this()] { self->work(); });
    ++workers_;
  }
  // Someone may be waiting for a new user; nobody waits for a routine refresh.
  if (entry.used == now) {
    queue_.push_front(uid);
  } else {
    queue_.push_back(uid);
  }
  entry.pending = true;
  entry.asked = now;
  entry.epoch = epoch_;
  asked_.notify_one();
}

Directory::Found Directory::peek(Uid uid, Clock::time_point now) {
  const std::lock_guard lock(mutex_);
  const Entry* entry = touch(uid, now);
  return entry == nullptr ? nullptr : entry->identity;
}

Directory::Found Directory::find(Uid uid, Clock::time_point now) {
  std::unique_lock lock(mutex_);
  const Entry* entry = touch(uid, now);
  if (entry == nullptr) return nullptr;
  if (!entry->pending || (entry->identity && entry->asked != now)) return entry->identity;
  const bool is_brief =
      entry->identity || now - timed_out_ < kWaryFor || now - entry->asked > kDirectoryWait;
  const auto answer = [&] { return lookup(entries_, uid); };  // The wait lets others erase it.
  if (!answered_.wait_for(lock, is_brief ? kShortWait : kDirectoryWait,
                          [&] { return answer() == nullptr || !answer()->pending; }) &&
      !is_brief) {
    timed_out_ = now;
  }
  return answer() == nullptr ? nullptr : answer()->identity;
}

void Directory::refresh(Clock::time_point now) {
  const std::lock_guard lock(mutex_);
  for (std::size_t turns = std::min(rotation_.size(), kMostRefreshesAtOnce); turns > 0; --turns) {
    const Uid uid = rotation_.front();
    Entry& entry = entries_.at(uid);
    entry.in_rotation = now - entry.used < kActiveFor;
    if (entry.in_rotation) rotation_.push_back(uid);
    rotation_.pop_front();
    const bool is_due = now - entry.asked > kRefreshAfter || entry.epoch != epoch_;
    if (entry.in_rotation && is_due && queue_.size() < kMostRefreshesAtOnce) ask(uid, entry, now);
  }
}

void Directory::expire() {
  const std::lock_guard lock(mutex_);
  ++epoch_;
  ++generation_;
}

void Directory::work() {
  std::unique_lock lock(mutex_);
  for (;;) {
    ++idle_workers_;
    const bool has_work = asked_.wait_for(lock, minutes(1), [this] { return !queue_.empty(); });
    --idle_workers_;
    if (!has_work) break;
    const Uid uid = queue_.front();
    queue_.pop_front();
    lock.unlock();
    Found answer;
    try {
      if (auto identity = lookup_(uid))
        answer = std::make_shared<const Identity>(std::move(*identity));
    } catch (const std::exception&) {
      answer = nullptr;  // As when the directory fails: the last answer stands.
    }
    lock.lock();
    Entry& entry = entries_.at(uid);
    entry.pending = false;
    if (answer && (!entry.identity || *entry.identity != *answer)) {
      entry.identity = std::move(answer);
      ++generation_;
    }
    answered_.notify_all();
  }
  --workers_;
}

}  // namespace steward
