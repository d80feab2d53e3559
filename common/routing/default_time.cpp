#include "routing/default_time.hpp"

namespace steward {
namespace {

/// Whether the job gets at least `usual` in each of its partitions, if Slurm chooses its time.
bool none_gives_less(const Ownership& ownership, Minutes usual) {
  return std::ranges::all_of(ownership.offers(), [&](const Offer& offer) {
    const Partition& partition = *offer.partition;
    return offer.managed == nullptr ||
           (!partition.default_time && partition.qos.empty() && offer.max_time >= usual);
  });
}

}  // namespace

std::optional<Minutes> first_time(const Fit& fit, const Records& records, const Named& named,
                                  const Ownership& ownership) {
  const Job& job = fit.job();
  const std::optional<Minutes> time = default_time(fit.site(), job, named);
  if (!named.partitions.empty() || named.job_class != nullptr || ownership.offers().empty())
    return time;
  // A time that is all of a pool's MaxTime stands for what Slurm gives there, under its QOS.
  const auto is_all_of = [&](const Partition* pool) {
    return !pool->default_time && time == pool->max_time;
  };
  if (time && std::ranges::none_of(ownership.pools(), is_all_of)) return time;

  // Slurm would give the whole list the first partition's default, which the others must then hold.
  const Minutes at_least = job.time_min.value_or(Minutes(1));
  std::optional<Minutes> firsts = ownership.offers().front().partition->default_time;
  if (firsts < at_least || ownership.offers().front().managed == nullptr) firsts.reset();
  const Gates gates(fit, records, job.qos);
  for (const Partition* pool : ownership.pools()) {
    if (gates.closed(*pool, std::nullopt) || !fit.test(*pool, Minutes(1))) continue;
    const Minutes usual = std::max(gates.usual_time(*pool), at_least);
    if (time) return is_all_of(pool) ? usual : time;
    if (firsts > usual && firsts <= std::min(pool->max_time, gates.wall_limit(*pool)))
      return firsts;
    return !pool->default_time && none_gives_less(ownership, usual) ? std::nullopt
                                                                    : std::optional(usual);
  }
  return time ? time : firsts;
}

std::vector<Minutes> shorter_times(const Fit& fit, const Records& records,
                                   const Ownership& ownership, Minutes below) {
  const Job& job = fit.job();
  const Gates gates(fit, records, job.qos);
  std::vector<Minutes> times;
  for (const Offer& offer : ownership.offers()) {
    // In the pool, the job then gets what it got before there was a policy.
    const Minutes usual = offer.managed == nullptr
                              ? offer.partition->default_time.value_or(offer.max_time)
                              : offer.max_time;
    const Minutes time = std::min({usual, offer.max_time, gates.wall_limit(*offer.partition)});
    if (time < below && time >= job.time_min.value_or(Minutes(1))) add_once(times, time);
  }
  std::sort(times.rbegin(), times.rend());
  return times;
}

}  // namespace steward
