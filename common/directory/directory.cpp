#include "directory/directory.hpp"

namespace steward {
namespace {

using std::chrono::milliseconds;
using std::chrono::minutes;
using std::chrono::seconds;

constexpr std::size_t kMostUsers = 200'000;
constexpr std::size_t kMostQueued = 1000;
constexpr std::size_t kMostRefreshesAtOnce = 50;
constexpr seconds kRefreshAfter{30};
constexpr minutes kOldAfter{10};
constexpr minutes kActiveFor{10};
// After a wait in vain, later ones are short, so that many new users cannot add up to a stall.
constexpr milliseconds kShortWait{5};
constexpr seconds kWaryFor{5};
constexpr seconds kSlowAfter{2};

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
    ++activity_;
  }
  const bool is_known = entry.identity && has_entry(*entry.identity);
  const bool is_due = is_known ? now - entry.asked > kOldAfter : now - entry.asked > seconds(1);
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
    if (!entry.in_rotation) set_failed(entry, false);
    const bool is_due = now - entry.asked > kRefreshAfter || entry.epoch != epoch_;
    if (entry.in_rotation && is_due && queue_.size() < kMostRefreshesAtOnce) ask(uid, entry, now);
  }
}

void Directory::expire() {
  const std::lock_guard lock(mutex_);
  ++epoch_;
  ++generation_;
}

std::vector<Directory::ActiveUser> Directory::active_users() const {
  const std::lock_guard lock(mutex_);
  std::vector<ActiveUser> users;
  users.reserve(rotation_.size());
  for (const Uid uid : rotation_) {
    const Entry& entry = entries_.at(uid);
    if (entry.identity) users.push_back({entry.identity, entry.has_failed});
  }
  return users;
}

Directory::Health Directory::health(Clock::time_point now) const {
  const std::lock_guard lock(mutex_);
  if (failed_ > 0) return Health::kFailing;
  const auto is_slow = [&](const auto& began) { return began && now - *began > kSlowAfter; };
  return std::any_of(under_way_.begin(), under_way_.end(), is_slow) ? Health::kSlow : Health::kOk;
}

std::size_t Directory::size() const {
  const std::lock_guard lock(mutex_);
  return entries_.size();
}

void Directory::set_failed(Entry& entry, bool has_failed) {
  if (std::exchange(entry.has_failed, has_failed) == has_failed) return;
  failed_ = has_failed ? failed_ + 1 : failed_ - 1;
  ++activity_;
}

// A directory that is down seldom says so. It knows no such user, or leaves out his groups.
Directory::ActiveUser Directory::answer_for(Uid uid, const Found& last) const {
  std::optional<Identity> fresh = lookup_(uid);
  Names kept;
  if (fresh && last && has_entry(*fresh)) {
    Names lost;
    std::set_difference(last->groups.begin(), last->groups.end(), fresh->groups.begin(),
                        fresh->groups.end(), std::back_inserter(lost));
    std::copy_if(lost.begin(), lost.end(), std::back_inserter(kept), is_missing_);
    // The groups are there now, but the directory may have come back only since the first answer.
    if (kept.size() < lost.size()) fresh = lookup_(uid);
  }
  if (!fresh || (last && has_entry(*last) && !has_entry(*fresh))) return {last, true};
  if (!kept.empty()) {
    fresh->groups.insert(fresh->groups.end(), kept.begin(), kept.end());
    fresh->groups = sorted(std::move(fresh->groups));
    if (has(kept, last->primary_group)) fresh->primary_group = last->primary_group;
  }
  return {std::make_shared<const Identity>(std::move(*fresh)), !kept.empty()};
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
    const Found last = entries_.at(uid).identity;
    auto& began = *std::find(under_way_.begin(), under_way_.end(), std::nullopt);
    began = Clock::now();
    lock.unlock();
    ActiveUser answer;
    try {
      answer = answer_for(uid, last);
    } catch (const std::exception&) {
      answer = {last, true};  // As when the directory fails: the last answer stands.
    }
    lock.lock();
    began.reset();
    Entry& entry = entries_.at(uid);
    entry.pending = false;
    set_failed(entry, answer.is_remembered && entry.in_rotation);
    if (answer.identity && (!last || *last != *answer.identity)) {
      entry.identity = std::move(answer.identity);
      ++generation_;
    }
    answered_.notify_all();
  }
  --workers_;
}

}  // namespace steward
