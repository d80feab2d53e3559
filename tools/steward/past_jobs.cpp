#include "past_jobs.hpp"

#include <unistd.h>

#include <iostream>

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
  if (const Names& errors = context->site->findings.errors; !errors.empty())
    return fail("{}", errors.front());
  return open_history().map([&](History history) {
    return PastJobs{std::move(*context), *period, std::move(history)};
  });
}

Result<void> read_past_jobs(const PastJobs& past, const JobVisitor& visit) {
  const bool is_watched = isatty(STDERR_FILENO) == 1;
  Result<void> read =
      read_history(past.history, past.period, visit, [&](double done, std::size_t records) {
        if (is_watched)
          std::cerr << text("\rReading jobs: {:.0f}% of the period, {} so far", 100 * done,
                            records);
      });
  if (is_watched) std::cerr << "\r\033[K";
  return read;
}

const Identity* cached_user(Uid uid) {
  static std::unordered_map<Uid, Identity> users;
  const auto [user, is_new] = users.try_emplace(uid);
  if (is_new) user->second = look_up_uid(uid).value_or(Identity{uid});
  return &user->second;
}

}  // namespace steward
