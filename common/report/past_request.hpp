#pragma once

#include "admission/admit.hpp"
#include "report/past_job.hpp"

// slurmdbd keeps what a job got, not what its user typed. This works back from one to the other.

namespace steward {

/// The fields that no record has, or that only some have.
FieldSet missing_fields(const HistoryScope& scope);

/// A partition, time, QOS or memory that is the default counts as not given, unless the job's
/// command line names it. `placed` are the job's recorded partitions.
Request request_behind(const PastJob& past, const Identity* user,
                       const std::vector<const Partition*>& placed, const Site& site,
                       const Records& records, const HistoryScope& scope);

}  // namespace steward
