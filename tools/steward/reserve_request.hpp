#pragma once

// The arguments of `steward reserve`, sorted into those that choose nodes and the rest.

#include "placement/reserve_plan.hpp"

namespace steward {

Result<ReserveRequest> parse_reserve_request(const Catalog& catalog, const Names& arguments);

}  // namespace steward
