#pragma once

#include "rules/job_facts.hpp"

namespace steward {

/// Gives the admission its route, with the time and the QOS that go with that, or a refusal.
void place(JobFacts& facts, Admission& admission);

}  // namespace steward
