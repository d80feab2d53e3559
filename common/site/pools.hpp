#pragma once

// The public partitions that routed jobs may use.

#include "site/site.hpp"

namespace steward {

/// Fills in the site's `site_default` and `pools`. Its owners' and classes' partitions are laid
/// out.
void find_pools(Site& site);

}  // namespace steward
