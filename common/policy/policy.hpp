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
  Holders holders;
  std::shared_ptr<const RuleSet> rules;  ///< Null if there are none.
  PluginUses plugins;

  /// The shortest class that holds `time`, or null.
  [[nodiscard]] const JobClass* class_for(Minutes time) const;
  /// Of either kind.
  [[nodiscard]] const JobClass* class_named(std::string_view name) const;
  /// How long anyone may run anywhere. Nothing if no class runs on any node.
  [[nodiscard]] std::optional<Minutes> guest_limit() const;
  [[nodiscard]] Minutes affiliate_limit() const;
  /// Every user, or group, that the policy names.
  [[nodiscard]] Names named(Names Members::*kind) const;
};

}  // namespace steward
