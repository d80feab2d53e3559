#pragma once

#include "model/user.hpp"
#include "policy/entry.hpp"

namespace steward {

/// An index into the policy's guarantees.
using Holder = std::size_t;
inline constexpr Holder kNoHolder = static_cast<Holder>(-1);

struct GuaranteeEntry {
  std::string name;
  Place place;
  Members members;
  std::size_t count = 0;
  Selector from;
  std::optional<Minutes> lend_up_to;
};

/// Finds whose guarantee a job counts for.
struct Holders {
  ByName<Holder> by_user;
  ByName<Holder> by_account;
  ByName<Holder> by_group;

  /// A match by user wins over one by account, and that over one by group; then file order.
  [[nodiscard]] Holder of(const Identity* user, std::string_view account) const;
};

}  // namespace steward
