#pragma once

// The slurm.conf lines of the generated partitions, and what they inherit from the site's own.

#include "site/site.hpp"

namespace steward {

struct Inheritance {
  std::vector<Setting>
      settings;    ///< Those that the site's partitions agree on, then the policy's options.
  Names disputes;  ///< One line for each setting on which they differ, and no option decides.
};

Inheritance inheritance_of(const Site& site, const ManagedPartition& managed);

/// A value as slurm.conf must have it, whatever its characters.
std::string conf_value(const std::string& value);

std::string partition_line(const Site& site, const ManagedPartition& managed);

}  // namespace steward
