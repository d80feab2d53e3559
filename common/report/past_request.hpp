#pragma once

#include "admission/admit.hpp"
#include "report/past_job.hpp"

// slurmdbd keeps what a job got, not what its user typed. This works back from one to the other.

namespace steward {

/// The fields that no record has, or that only some have.
FieldSet missing_fields(const HistoryScope& scope);

/// Whether the job's user named its recorded `partitions`. Not if they are the default one or
/// routing's, unless the command line has them.
bool named_its_partition(std::string_view partitions, std::string_view command_line,
                         bool is_routed_or_default);
/// Whether the command line has -N. The script may have it all the same.
bool typed_its_nodes(std::string_view command_line);
/// Whether the job's user gave its time limit. Not if it is the partition's default, unless the
/// command line has it.
bool gave_its_time(std::optional<Minutes> limit, std::string_view command_line,
                   const Partition& partition);

/// A partition, time, QOS or memory that is the default counts as not given, unless the job's
/// command line names it. `placed` are the job's recorded partitions.
Request request_behind(const PastJob& past, const Identity* user,
                       const std::vector<const Partition*>& placed, const Site& site,
                       const Records& records, const HistoryScope& scope);

}  // namespace steward
