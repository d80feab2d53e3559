#pragma once

#include "report/occupancy.hpp"

namespace steward {

/// A line for each guarantee and purchase that cannot begin in full on its date, if the running
/// jobs take all their time. It names those jobs.
Names late_starts(const Site& site, const Roster& roster, const Records& records,
                  const Occupancy& now);

}  // namespace steward
