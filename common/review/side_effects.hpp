#pragma once

// What a policy changes for the people of a site, against the same site without Steward.

#include "model/accounting.hpp"
#include "site/site.hpp"

namespace steward {

struct SideEffect {
  std::string text;
  bool affects_named_jobs = false;  ///< Also jobs that name only the site's own partitions.
};

/// `plugins` are the job_submit plugins in their order. Steward's comes last, unless it is among
/// them.
std::vector<SideEffect> side_effects(const Site& site, const Records& records,
                                     const Names& plugins);

}  // namespace steward
