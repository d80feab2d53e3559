#pragma once

// Follows the GrpTRES that the guarantees in force adopt. For the policy watch's thread.

#include "review/adopted.hpp"
#include "slurm/controller/runtime.hpp"

namespace steward {

/// Nothing if the controller is not serving. It takes the locks.
std::optional<AdoptedAmounts> live_amounts(const Policy& policy);

class AmountWatch {
 public:
  /// The site is that of the policy in force. Gives whether it has enacted other amounts.
  bool follow(const Site& site);
  /// Why some are not followed.
  [[nodiscard]] const Findings& findings() const { return findings_; }

 private:
  std::shared_ptr<const PolicyInForce> in_force_;  ///< With the next two, what was last judged.
  AdoptedAmounts wanted_;
  std::uint64_t binding_ = 0;
  Findings findings_;
};

/// Tells clients the amounts of the policy in force.
void show_amounts(const PolicyInForce& in_force, ControllerStatus& status);

}  // namespace steward
