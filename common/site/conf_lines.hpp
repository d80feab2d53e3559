#pragma once

// The slurm.conf lines of the generated partitions, and what they inherit from the site's own.

#include "site/site.hpp"

namespace steward {

struct Inheritance {
  std::vector<Setting>
      settings;    ///< Those that the site's partitions agree on, then the policy's options.
  Names disputes;  ///< One line for each setting on which they differ, and no option decides.
};

class ConfLines {
 public:
  explicit ConfLines(const Site& site);

  [[nodiscard]] Inheritance inheritance_of(const ManagedPartition& managed) const;
  [[nodiscard]] std::string line_of(const ManagedPartition& managed) const;

 private:
  const Site& site_;
  std::vector<const Partition*> sources_;  ///< The site's own partitions that have a say.
};

/// A value as slurm.conf must have it, whatever its characters.
std::string conf_value(const std::string& value);

}  // namespace steward
