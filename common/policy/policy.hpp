#pragma once

// The policy as written: checked in itself, but not yet against a cluster.

#include <memory>

#include "policy/classes.hpp"
#include "policy/expectations.hpp"
#include "policy/flavors.hpp"
#include "policy/guarantees.hpp"
#include "policy/owners.hpp"
#include "policy/partition_options.hpp"
#include "policy/plugins.hpp"

namespace steward {

struct RuleSet;

struct Policy {
  std::string digest;  ///< Of its text. Empty if there is no policy file.
  bool audit = false;
  bool publish = false;
  std::vector<OwnerEntry> owners;
  std::vector<JobClass> classes;  ///< Those without `preempt`, shortest first.
  std::vector<JobClass> preempt_classes;
  std::optional<Minutes> default_time;
  std::optional<Names> pools;  ///< Nothing leaves it to slurm.conf's default partition.
  Place pools_place;
  std::vector<PartitionOptions> partition_options;  ///< A later match wins.
  Names ignored_partitions;
  std::vector<GuaranteeEntry> guarantees;
  std::vector<FlavorEntry> flavors;
  std::vector<AttributeEntry> attributes;
  std::vector<Expectation> expectations;
  std::vector<Borrower> borrowers;
  /// How long before a start date jobs keep clear of it.
  std::chrono::seconds notice = std::chrono::days(14);
  std::vector<UnixTime> starts;  ///< Every `since`, in order; the next likewise.
  std::vector<UnixTime> ends;
  std::shared_ptr<const RuleSet> rules;  ///< Null if there are none.
  PluginUses plugins;

  /// The shortest class that holds `time`, or null.
  [[nodiscard]] const JobClass* class_for(Minutes time) const;
  /// Of either kind.
  [[nodiscard]] const JobClass* class_named(std::string_view name) const;
  [[nodiscard]] Names class_names() const;
  /// How long anyone may run on an owner's nodes. Nothing if no class runs on any node.
  [[nodiscard]] std::optional<Minutes> guest_limit() const;
  /// The longest class without `preempt` that the owner lends to, or null.
  [[nodiscard]] const JobClass* guest_class(const OwnerEntry& owner) const;
  [[nodiscard]] bool has_dates() const { return !starts.empty() || !ends.empty(); }
  /// The first moment after `time` at which a date comes, or its notice begins.
  [[nodiscard]] UnixTime next_change(UnixTime time) const;
  [[nodiscard]] Minutes affiliate_limit() const;
  /// Every user, or group, that the policy names.
  [[nodiscard]] Names named(Names Members::*kind) const;
};

}  // namespace steward
