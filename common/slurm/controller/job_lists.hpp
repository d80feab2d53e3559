#pragma once

// Changes the list of partitions in a job's record. Job write lock and partition read lock.

#include "slurm/controller/state.hpp"

namespace steward {

/// Leaves a job that is no longer pending the partition that it got. Not within a select hook:
/// Slurm still needs the whole list after that, to release the submit counts of the others' QOSs.
void cut_list(job_record_t& job);

/// Gives a pending job these partitions, which must exist, as Slurm's own update does. Unlike that,
/// it keeps the job's age. False, and no change, if the user has no association there.
bool change_list(job_record_t& job, const Names& list);

/// Slurm holds a job that no node of its partitions satisfies, and releases it only when a real
/// feature changes. A term's nodes, or a date, can end that too.
void release_if_it_lacked_nodes(job_record_t& job);

/// Takes the partitions that no longer exist out of routed jobs' lists, just before Slurm would end
/// those jobs. Only for while Slurm reads its configuration: it then rebuilds each job's pointers
/// and counts from the names.
void forget_vanished_partitions();

}  // namespace steward
