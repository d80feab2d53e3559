#pragma once

#include "policy/classes.hpp"

namespace steward {

inline constexpr std::size_t kDeepestOwner = 64;

using OwnerIndex = std::size_t;

struct Purchase {
  Selector nodes;
  Dates dates;  ///< Within the owner's.
};

struct OwnerEntry {
  std::string name;
  Place place;
  Members members;
  Dates dates;
  std::vector<Purchase> purchases;  ///< `nodes` or `match` is one.
  std::optional<OwnerIndex> parent;
  std::optional<Minutes> max_time;
  Names partitions;              ///< The site's own that it adopts.
  std::optional<Names> lend_to;  ///< Classes, as they are named. Nothing stands for all.
  std::optional<std::chrono::seconds> grace;

  /// Without nodes, an owner is only a parent, or a member of one.
  [[nodiscard]] bool has_nodes() const { return !purchases.empty() || !partitions.empty(); }
  [[nodiscard]] bool lends_to(const JobClass& job_class) const {
    return job_class.runs_on_any && (!lend_to || has(*lend_to, job_class.name));
  }
  /// The partition of a class with `preempt` that has its nodes, if it lends them.
  [[nodiscard]] std::string partition_for(const JobClass& job_class) const {
    return !grace || grace == job_class.grace.value_or(std::chrono::seconds(0))
               ? job_class.partition_name()
               : job_class.name + '-' + format_span(*grace);
  }
};

}  // namespace steward
