#pragma once

// What the user of a refused job can do. Each piece of advice is tried before it is given.

#include "rules/request.hpp"

namespace steward {

using Admit = Admission (*)(const Site&, const Request&);

/// Adds to the admission's refusal. It calls `admit` a bounded number of times.
void add_way_out(const Site& site, const Request& request, Admission& admission, Admit admit);

}  // namespace steward
