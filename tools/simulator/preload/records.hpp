#pragma once

// What happens in a run goes to standard output, as one line of JSON for each record.

#include "../json.hpp"

namespace steward::simulator {

/// Adds `is`, and the time as `at`.
void record(const char* kind, Json fields);
void note(const std::string& sentence);
[[noreturn]] void give_up(const std::string& cause);
/// The controller is not shut down, since nothing that it would save is kept.
[[noreturn]] void finish();

}  // namespace steward::simulator
