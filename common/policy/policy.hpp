#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/strings.hpp"
#include "base/units.hpp"
#include "filter/comparison.hpp"
#include "identity/identity.hpp"

// The policy as written: checked in itself, but not yet against a cluster.

namespace steward {

/// Where something stands: `steward.yaml:14:5: owners.physics.max_time`.
using Place = std::string;

struct Members {
  Names users;
  Names groups;
  Names accounts;  ///< Lower case, as Slurm keeps them.
  bool everyone = false;
  [[nodiscard]] bool empty() const {
    return users.empty() && groups.empty() && accounts.empty() && !everyone;
  }
};

/// `nodes:` or `match:`.
struct Selector {
  Place place;
  std::string hostlist;
  std::string filter;
  [[nodiscard]] bool empty() const { return hostlist.empty() && filter.empty(); }
};

using OwnerIndex = std::size_t;

struct OwnerEntry {
  std::string name;
  Place place;
  Members members;
  Selector nodes;
  std::optional<OwnerIndex> parent;
  std::optional<Minutes> max_time;
  std::string partition;  ///< The site's own partition, if one is adopted.
};

struct JobClass {
  std::string name;
  Place place;
  Minutes max_time{};
  bool runs_on_any = false;
  std::string qos;
};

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

/// One comparison of an `only_for`. They combine from left to right, as in a filter.
struct NeedTest {
  Comparison comparison;
  bool after_or = false;
};

struct FlavorEntry {
  std::string name;
  Place place;
  Selector nodes;
  std::vector<NeedTest> only_for;
  std::string only_for_text;
};

struct AttributeEntry {
  struct Value {
    Selector nodes;
    double number = 0;
  };
  std::string name;
  std::vector<Value> values;
};

struct Expectation {
  Place place;
  Identity user;
  std::string account;
  std::optional<Minutes> time;
  Names partitions;
  std::size_t nodes = 1;
  std::optional<Mebibytes> memory;
  std::optional<Names> owners;
  bool refused = false;
};

struct Policy {
  bool audit = false;
  std::vector<OwnerEntry> owners;
  std::vector<JobClass> classes;  ///< Shortest first.
  std::vector<GuaranteeEntry> guarantees;
  std::vector<FlavorEntry> flavors;
  std::vector<AttributeEntry> attributes;
  std::vector<Expectation> expectations;
  ByName<Holder> holder_by_user;
  ByName<Holder> holder_by_account;
  ByName<Holder> holder_by_group;

  /// The shortest class that holds `time`, or null.
  [[nodiscard]] const JobClass* class_for(Minutes time) const;
  [[nodiscard]] const JobClass* class_named(std::string_view name) const;
  /// How long anyone may run anywhere. Nothing if no class runs on any node.
  [[nodiscard]] std::optional<Minutes> guest_limit() const;
  [[nodiscard]] Minutes affiliate_limit() const;
  /// A match by user wins over one by account, and that over one by group; then file order.
  [[nodiscard]] Holder holder_of(const Identity* user, std::string_view account) const;
  [[nodiscard]] bool has_only_for() const;
  /// Every user, or group, that the policy names.
  [[nodiscard]] Names named(Names Members::*kind) const;
};

}  // namespace steward
