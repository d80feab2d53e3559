#pragma once

#include "model/tres.hpp"
#include "model/user.hpp"
#include "policy/owners.hpp"

namespace steward {

inline constexpr std::size_t kMostGuarantees = 1000;

/// An index into the policy's guarantees.
using GuaranteeIndex = std::size_t;

/// One bit for each of the policy's borrowers.
using BorrowerKinds = std::uint64_t;

/// A name in some guarantee's `lend_to`: of a class, a partition or a QOS.
struct Borrower {
  std::string name;
  Names partitions;  ///< The name itself, unless it is a class; the next likewise.
  std::string qos;
};

/// Whole nodes, or any of CPUs, memory and GPUs. GPUs go either all by type, and then have no count
/// under `kGpu`, or all without one.
struct BoughtAmount {
  Tres amount;
  Dates dates;  ///< Within the guarantee's.
};

struct GuaranteeEntry {
  std::string name;
  Place place;
  Members members;  ///< With an owner, at most a `qos`.
  std::optional<OwnerIndex> owner = {};
  Dates dates = {};  ///< Within its owner's.
  std::vector<BoughtAmount> purchases = {};
  std::string adopts = {};  ///< In place of purchases: a key of `AdoptedAmounts`.
  Selector from = {};
  std::optional<Minutes> lend_up_to = {};
  BorrowerKinds lend_to = 0;
  bool has_ceiling = false;
  bool is_audit = false;

  [[nodiscard]] Tres amount_at(UnixTime time, const AdoptedAmounts& adopted) const;
  /// All that it keeps at any time, added up.
  [[nodiscard]] Tres all_bought(const AdoptedAmounts& adopted) const;
  /// When it begins or grows after this time.
  [[nodiscard]] std::vector<UnixTime> starts_after(UnixTime time) const;
};

/// The key of `AdoptedAmounts` for a QOS or an account.
std::string limit_key(MemberKind kind, std::string_view name);

}  // namespace steward
