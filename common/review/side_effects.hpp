#pragma once

// What a policy changes for the people of a site, against the same site without Steward.

#include "model/accounting.hpp"
#include "site/site.hpp"

namespace steward {

struct SideEffect {
  std::string text;
  bool affects_named_jobs = false;  ///< Also jobs that name only the site's own partitions.
};

/// `chained_plugins` are the job_submit plugins that run after Steward's.
std::vector<SideEffect> side_effects(const Site& site, const Records& records,
                                     const Names& chained_plugins);

}  // namespace steward
