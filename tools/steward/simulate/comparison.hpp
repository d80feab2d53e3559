#pragma once

// A simulation's answer, which docs/simulate.md describes, for people: as a table, and as a page.

#include "output.hpp"

namespace steward {

/// Jobs that the figures tell apart, and where each side has theirs.
struct JobGroup {
  std::string kind;  ///< `owner` or `guarantee`, or else empty.
  std::string name;
  Json::json_pointer place;
};
/// All jobs first, and the others last if there are any owners or guarantees.
std::vector<JobGroup> groups_in(const Json& answer);
/// "The baseline is stock Slurm, and the candidate is deal.yaml."
std::string name_sides(const Json& answer);
/// How near the baseline comes to what really happened. Empty if that is not known.
std::string judge_baseline(const Json& answer);

void print_comparison(const Style& style, const Json& answer);
std::string comparison_page(const Json& answer, std::string_view cluster);

}  // namespace steward
