#pragma once

#include "guarantee/rule.hpp"
#include "tests/unit/guarantee_model.hpp"

namespace steward {

/// Some guarantees on 13 nodes of 8 CPUs, 4 GPUs and 8000 MiB, with their jobs.
struct Bench {
  explicit Bench(std::vector<Guarantee> all, const std::vector<double>& weights = {})
      : guarantees(std::move(all), std::vector<Tres>(kNodes, {{kCpu, 8}, {kGpu, 4}, {kMem, 8000}}),
                   weights) {
    ledger.bind(guarantees);
  }
  [[nodiscard]] Scene scene() const { return {&ledger.usage(), &health, &waiting}; }
  [[nodiscard]] Holding holding(GuaranteeIndex index) const { return Holds(scene()).of(index); }
  [[nodiscard]] Barrier barrier(const Claim& claim) const {
    return Holds(scene()).barrier(scene(), claim);
  }
  [[nodiscard]] bool permits(const Allocation& job) const {
    return GuaranteeRule(scene(), job.claim).permits(job);
  }

  Guarantees guarantees;
  Ledger ledger;
  Health health{set_of(kAll), {}, {}};
  std::vector<bool> waiting;
};

inline Claim stranger(int minutes = 600) { return {{}, Minutes(minutes)}; }
inline Claim holder(GuaranteeIndex index, int minutes = 600) { return {{index}, Minutes(minutes)}; }

/// Of the kind that the tests' guarantees name in `lend_to`.
inline Claim borrower() { return {{}, Minutes(6000), 1}; }
inline constexpr Lending kToBorrowers{{}, 1};

}  // namespace steward
