#pragma once

// A flavor may use `owner=` terms, and an owner's `match` may use flavors. So neither section can
// simply be bound before the other.

#include "site/binding.hpp"

namespace steward {

/// Comes between attributes and flavors. If a flavor or owner uses an owner term, this adds all of
/// them to the catalog, each after those that it names. It reports only a circle, and leaves other
/// errors to the steps that follow.
void bind_owner_terms(const Binding& binding);

}  // namespace steward
