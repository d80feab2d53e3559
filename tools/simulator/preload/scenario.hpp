#pragma once

#include "../json.hpp"

namespace steward::simulator {

/// The run's scenario.json, which docs/simulator.md describes.
const Json& scenario();
/// One of its lists; empty if it has none of that name.
const Json& listed(const char* name);

}  // namespace steward::simulator
