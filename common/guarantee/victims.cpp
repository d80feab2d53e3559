// Which running jobs the guarantees let a job preempt.

#include "guarantee/steering.hpp"

namespace steward {

std::vector<JobId> allowed_victims(const Situation& situation, const Claim& claim, Victims victims,
                                   std::vector<JobId> jobs) {
  if (victims == Victims::kNone) return {};
  const Guarantees& guarantees = situation.scene.guarantees();
  std::map<GuaranteeIndex, Tres> beyond;
  const auto is_spared = [&](JobId id) {
    const Allocation* job = situation.ledger->find(id);
    if (job == nullptr) return victims == Victims::kBorrowers;
    if (victims == Victims::kBorrowers) {
      return std::none_of(claim.guarantees.begin(), claim.guarantees.end(), [&](GuaranteeIndex i) {
        return guarantees[i].lending.can_preempt(job->claim);
      });
    }
    for (const GuaranteeIndex index : job->claim.guarantees) {
      const Guarantee& share = guarantees[index];
      if (!share.is_share() || claim.counts_for(index)) continue;
      Tres used;
      for (std::size_t place = 0; place < job->nodes.size(); ++place) {
        if (share.pool.contains(job->nodes[place])) used += job->amount_on(place, guarantees);
      }
      if (used.in_kinds_of(share.amount).empty()) continue;
      Tres& extra =
          beyond.try_emplace(index, situation.holds->of(index).in_use - share.amount).first->second;
      if (least(extra, used).empty()) return true;
      extra -= used;
    }
    return false;
  };
  std::erase_if(jobs, is_spared);
  return jobs;
}

}  // namespace steward
