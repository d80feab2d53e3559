#pragma once

#include "../json.hpp"

namespace steward::simulator {

/// Does what one of the scenario's events says, as an administrator would.
void apply(const Json& event);

}  // namespace steward::simulator
