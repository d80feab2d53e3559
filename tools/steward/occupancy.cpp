#include "occupancy.hpp"

namespace steward {

Result<Occupancy> load_occupancy(const Context& context) {
  const Site& site = *context.site;
  auto jobs = load_jobs(site.nodes());
  if (!jobs) return failure_of(jobs);
  Occupancy now;
  now.jobs = std::move(*jobs);
  const auto holder_of = [&](const JobInfo& job) {
    const auto [user, is_new] = now.users.try_emplace(job.uid);
    if (is_new) user->second = look_up_uid(job.uid).value_or(Identity());
    return site.policy->holder_of(&user->second, job.job.account);
  };
  for (const JobInfo& job : now.jobs) {
    if (job.is_running)
      now.ledger.add(job.id, {{holder_of(job), job.length}, job.end, job.nodes.indexes()});
  }
  std::vector<bool> waiting(site.guarantees.size());
  const Holdings unmet(site.guarantees, now.ledger, context.live->health, waiting);
  now.waiting_jobs.resize(waiting.size());
  for (const JobInfo& job : now.jobs) {
    const Holder holder = job.waits_for_nodes ? holder_of(job) : kNoHolder;
    if (holder == kNoHolder) continue;
    ++now.waiting_jobs[holder];
    if (job.job.resources.min_nodes <= unmet.of(holder).unmet) waiting[holder] = true;
  }
  now.holdings.emplace(site.guarantees, now.ledger, context.live->health, waiting);
  return now;
}

}  // namespace steward
