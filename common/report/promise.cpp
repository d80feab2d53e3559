#include "report/promise.hpp"

namespace steward {
namespace {

/// How long a borrower is safe from preemption after its start. Its QOS or its partition's may say.
std::chrono::seconds exempt_time_of(const Borrower& borrower, const Site& site,
                                    const Records& records) {
  const std::chrono::seconds usual = site.cluster->settings().preempt_exempt_time;
  std::chrono::seconds longest{};
  bool is_usual = true;
  for (const Qos& qos : records.all_qos()) {
    const auto is_partitions = [&](const Partition& partition) {
      return partition.qos == qos.name;
    };
    const bool is_own = qos.name == borrower.qos;
    if (!qos.preempt_exempt_time ||
        (!is_own && !borrower.qos.empty() &&
         std::ranges::none_of(site.cluster->partitions(), is_partitions)))
      continue;
    longest = std::max(longest, *qos.preempt_exempt_time);
    is_usual = is_usual && !is_own;
  }
  return is_usual ? std::max(longest, usual) : longest;
}

}  // namespace

std::chrono::seconds max_wait_of(const Site& site, const Guarantee& guarantee,
                                 const Records& records) {
  // Slurm looks at time limits so often.
  constexpr std::chrono::seconds kLimitsAreSeenIn{30};
  const Lending& lending = guarantee.lending;
  const std::chrono::seconds kill_wait = site.cluster->settings().kill_wait;
  std::chrono::seconds until_ready{};
  if (lending.up_to > Minutes(0))
    until_ready = lending.up_to + guarantee.over_time + kLimitsAreSeenIn + kill_wait;
  if (lending.to == 0) return until_ready;
  std::chrono::seconds grace{};
  const std::vector<Borrower>& borrowers = site.policy->borrowers;
  for (std::size_t bit = 0; bit < borrowers.size(); ++bit) {
    if ((lending.to >> bit & 1U) == 0) continue;
    for (const std::string& name : borrowers[bit].partitions) {
      const Partition* partition = site.cluster->find_partition(name);
      if (partition != nullptr && partition->nodes.intersects(guarantee.pool))
        grace = std::max(grace, partition->grace);
    }
    if (const std::optional<Qos> qos = records.qos(borrowers[bit].qos))
      grace = std::max(grace, qos->grace);
    until_ready = std::max(until_ready, exempt_time_of(borrowers[bit], site, records));
  }
  return until_ready + grace + kill_wait;
}

}  // namespace steward
