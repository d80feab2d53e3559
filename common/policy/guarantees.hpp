#pragma once

#include "model/tres.hpp"
#include "model/user.hpp"
#include "policy/entry.hpp"

namespace steward {

/// An index into the policy's guarantees.
using GuaranteeIndex = std::size_t;

/// One bit for each of `Holders::borrowers`.
using BorrowerKinds = std::uint64_t;

/// A name in some `lend_to`: of a class, a partition or a QOS.
struct Borrower {
  std::string name;
  std::string partition;  ///< The name itself, unless it is a class; the next likewise.
  std::string qos;
};

struct GuaranteeEntry {
  std::string name;
  Place place;
  Members members;
  Tres amount = {};
  Selector from = {};
  std::optional<Minutes> lend_up_to = {};
  BorrowerKinds lend_to = 0;
};

/// Finds whose guarantees a job counts for, and whose it may borrow from.
struct Holders {
  MemberIndex members;
  std::vector<Borrower> borrowers;

  /// A match by user comes before one by account, and that before one by group; then file order.
  [[nodiscard]] std::vector<GuaranteeIndex> all_of(const Principal& principal) const;
  [[nodiscard]] bool needs_user() const {
    return members.names_any(kByUser) || members.names_any(kByGroup);
  }
  [[nodiscard]] BorrowerKinds kinds_of(std::string_view partition, std::string_view qos) const;
};

}  // namespace steward
