#include "past_jobs.hpp"

#include <unistd.h>

#include <iostream>

#include "report/wording.hpp"

namespace steward {

std::vector<Flag> period_flags(PeriodOptions& options) {
  return {{"-S,--start,--starttime", &options.start, "Such as 2026-01-01 or now-30days", "TIME", "",
           true},
          {"-E,--end,--endtime", &options.end, "By default, now", "TIME"}};
}

Result<PastJobs> open_past_jobs(const Common& common, const PeriodOptions& options) {
  const Result<TimeSpan> period = parse_period(options.start, options.end);
  if (!period) return failure_of(period);
  // The file counts, whether or not the controller has it in force.
  Result<Context> context = load_context(common, Source::kEither);
  if (!context) return failure_of(context);
  return open_history().map([&](History history) {
    return PastJobs{std::move(*context), *period, std::move(history)};
  });
}

Result<void> read_past_jobs(const History& history, const TimeSpan& period, const JobVisitor& visit,
                            const std::function<void(UnixTime)>& on_slice) {
  const bool is_watched = isatty(STDERR_FILENO) == 1;
  Result<void> read = read_history(history, period, visit, [&](UnixTime time, std::size_t records) {
    if (is_watched)
      std::cerr << text("\rReading jobs: {}% of the period, {} so far",
                        100 * (time - period.start) / period.seconds(), records);
    if (on_slice) on_slice(time);
    return true;
  });
  if (is_watched) std::cerr << "\r\033[K";
  return read;
}

// What PurgeJobAfter allows to go may still be there: the setting is new, or an archive was loaded.
Result<std::string> leave_out_purged(const History& history, TimeSpan& period) {
  const UnixTime horizon = history.scope.keeps_jobs_from;
  if (horizon <= period.start) return "";
  UnixTime first = horizon;
  const auto read = read_history(
      history, period.within({period.start, horizon}),
      [&](const PastJob& job) {
        if (job.end != PastJob::End::kNone && std::max(job.whole_run.end, job.waited.end) < horizon)
          first = std::min(first, job.submitted);
      },
      [&](UnixTime, std::size_t) { return first == horizon; });
  if (!read) return failure_of(read);
  if (first <= period.start) return "";
  if (first >= period.end)
    return fail(
        "slurmdbd has purged the jobs of this period: by its PurgeJobAfter, it keeps those from {}",
        format_moment(horizon));
  const auto days = [](const TimeSpan& span) {
    return spoken_amount(static_cast<double>(span.seconds()) / 86400);
  };
  const TimeSpan asked = std::exchange(period, {first, period.end});
  return text(
      "slurmdbd has purged the jobs that were submitted before {} (PurgeJobAfter), so the first {} "
      "of the {} days are left out",
      format_moment(first), days({asked.start, first}), days(asked));
}

const Identity* cached_user(Uid uid) {
  static std::unordered_map<Uid, Identity> users;
  const auto [user, is_new] = users.try_emplace(uid);
  if (is_new) user->second = look_up_uid(uid).value_or(Identity{uid});
  return &user->second;
}

}  // namespace steward
