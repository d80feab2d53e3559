#pragma once

// Which policy counts for which part of a report's period.

#include "past_jobs.hpp"
#include "report/era.hpp"

namespace steward {

/// What the figures before some time rest on, for want of knowing better.
struct Doubt {
  UnixTime until = 0;
  std::string note;
};

struct Chapters {
  std::vector<Chapter> all;
  std::vector<Doubt> doubts;
  Names policy_notes;
};

/// Those of the controller's history, or else the context's policy for all of the period.
Result<Chapters> find_chapters(const Common& common, const PastJobs& past);

}  // namespace steward
