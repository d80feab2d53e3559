#pragma once

// What the steps that bind a policy to a cluster share.

#include "site/site.hpp"

namespace steward {

class Binding {
 public:
  static constexpr std::size_t kMostErrors = 5;

  Binding(Site& site, const Roster& roster) : site_(site), policy_(*site.policy), roster_(roster) {}

  [[nodiscard]] bool has_guarantees() const { return !policy_.guarantees.empty(); }

 protected:
  void error(const Place& place, const std::string& what);
  void warn(const Place& place, const std::string& what);
  [[nodiscard]] std::string names(const NodeSet& nodes) const;
  NodeSet select(const Selector& selector);
  void warn_of_strangers(const Place& place, const Members& members);

  Site& site_;
  const Policy& policy_;
  const Roster& roster_;

 private:
  std::size_t named_hosts_ = 0;
};

/// Attributes and flavors are bound.
void bind_owners(const Binding& binding);
/// The last step: owners, flavors and partitions are bound.
void bind_guarantees(const Binding& binding, Audits audits);

}  // namespace steward
