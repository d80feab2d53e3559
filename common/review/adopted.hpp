#pragma once

// Guarantees without an amount of their own follow a GrpTRES, as far as that can be kept.

#include "model/accounting.hpp"
#include "site/site.hpp"

namespace steward {

/// The part of a GrpTRES that a guarantee can keep. Nothing if it has no such part.
std::optional<Tres> amount_of(const GroupLimit& limit, const ClusterSettings& settings);

/// The keys of `AdoptedAmounts` that the policy needs, sorted.
Names adopted_keys(const Policy& policy);
/// What those are at present. One that cannot be read is left out.
AdoptedAmounts wanted_amounts(const Policy& policy, const Records& records,
                              const ClusterSettings& settings);

struct Adoption {
  AdoptedAmounts amounts;
  Findings findings;  ///< An error for each amount that stays as it was; for an audit, a warning.
  /// The first error of a guarantee that has no last good amount. It keeps an edit out.
  std::optional<std::string> objection;
};

/// The roster has the last good amounts.
Adoption adopt_amounts(const std::shared_ptr<const Policy>& policy,
                       const std::shared_ptr<const Cluster>& cluster, Roster roster,
                       const AdoptedAmounts& wanted, UnixTime time);

}  // namespace steward
