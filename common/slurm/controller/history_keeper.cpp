#include "slurm/controller/history_keeper.hpp"

#include "slurm/controller/status_board.hpp"

namespace steward {
namespace {

/// A change within this time of a date is that date's.
constexpr UnixTime kDateArrivesIn = 60;

UnixTime since_of(const Policy& policy, const HistoryRecord& last) {
  const UnixTime now = std::time(nullptr);
  UnixTime since = now;
  for (const std::vector<UnixTime>* dates : {&policy.starts, &policy.ends}) {
    const auto date = std::ranges::upper_bound(*dates, std::max(last.since, now - kDateArrivesIn));
    if (date != dates->end() && policy.digest == last.digest) since = std::min(since, *date);
  }
  return since;
}

}  // namespace

void HistoryKeeper::note(const Site& site, const Roster& roster, const PolicyFile& file) {
  if (site.binding == binding_) return;
  if (!last_) last_ = history_.last().value_or(HistoryRecord());
  HistoryRecord record = record_of(site, roster);
  record.since = since_of(*site.policy, *last_);
  const bool is_new = !record.says_the_same_as(*last_);
  const Result<void> saved =
      is_new ? history_.append(record, file.source.value_or(""), file.is_public || !file.source)
             : Result<void>();
  const std::string error = saved ? "" : saved.error().message;
  if (std::exchange(error_, error) != error) {
    if (!saved) log_error(error + "; the history is tried again until that works");
    StatusBoard::get().update([&](ControllerStatus& status) { status.history_error = error; });
  }
  if (!saved) return;
  binding_ = site.binding;
  if (is_new) last_ = std::move(record);
}

}  // namespace steward
