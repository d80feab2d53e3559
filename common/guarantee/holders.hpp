#pragma once

#include "model/partition_access.hpp"
#include "policy/guarantees.hpp"

namespace steward {

/// Finds whose guarantees a job counts for, and whose it may borrow from.
struct Holders {
  MemberIndex members;
  /// By guarantee: what else a member's job must pass, such as a `qos`.
  std::vector<PartitionAccess> gates;
  std::vector<Borrower> borrowers;

  /// Those that name a QOS come first. Then a match by user comes before one by account, and that
  /// before one by group; then file order.
  [[nodiscard]] std::vector<GuaranteeIndex> all_of(const Principal& principal) const;
  [[nodiscard]] bool needs_user() const {
    return members.names_any(kByUser) || members.names_any(kByGroup);
  }
  [[nodiscard]] BorrowerKinds kinds_of(std::string_view partition, std::string_view qos) const;
};

}  // namespace steward
