#pragma once

#include "model/accounting.hpp"
#include "site/site.hpp"

// "Where may I run?": the partitions, classes and guarantees that a user has. It asks the same
// gates and rules as a submission does.

namespace steward {

struct OpenPartition {
  const Partition* partition = nullptr;
  std::string owner;  ///< Whose partition it is, if anyone's.
  Names accounts;     ///< Those of the user's under which it is open; the next likewise.
  Names qos;
  Minutes max_time{};      ///< The most that any of those allow.
  bool is_routed = false;  ///< A job that names no partition can get it.
  bool is_preemptible = false;
};

struct OpenClass {
  const JobClass* job_class = nullptr;
  Minutes max_time{};  ///< Less than the class's, if the user has no partition for that long.
  Names partitions;
};

struct Access {
  Names owners;
  std::vector<OpenPartition> partitions;
  std::vector<std::pair<std::string, std::string>> closed;  ///< The other partitions, and why.
  std::vector<OpenClass> classes;
  std::vector<GuaranteeIndex> guarantees;
};

/// `accounts` is empty on a cluster without them.
Access access_of(const Site& site, const Records& records, const Identity& user,
                 const Names& accounts);

}  // namespace steward
