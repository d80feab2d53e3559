#pragma once

// Before a period of a site's history: the jobs that were then running are put where they ran.

#include <functional>

#include "turns.hpp"

namespace steward::simulator {

/// `advance_to` lets the controller work until a time.
void play_opening(const std::function<void(Time)>& advance_to);

}  // namespace steward::simulator
