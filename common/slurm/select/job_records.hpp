#pragma once

#include "limits/job_shapes.hpp"
#include "slurm/controller/stored_jobs.hpp"

// The controller's job records in the guarantees' terms. Job read lock.

#pragma weak slurmctld_diag_stats

namespace steward {

/// Highest tier first, as Slurm keeps them.
std::vector<part_record_t*> partitions_of(const job_record_t& job);
/// Whether the job is given whole nodes, in the partition that it is being tried in.
bool takes_whole_nodes(const job_record_t& job);

/// Whether no stranger's job can join it, as with `--exclusive=user` or `--exclusive=topo`.
bool keeps_strangers_off(const job_record_t& job);
/// These nodes, and with `--exclusive=topo` the rest of their blocks.
NodeSet closed_by(const job_record_t& job, const NodeSet& nodes);
/// Those of its het job in their order, or else the job alone.
std::vector<job_record_t*> components_of(job_record_t& job);

Rank rank_of(const job_record_t& job, const part_record_t* partition);
/// For all of the job's partitions, as it waits in the queue.
JobNeeds needs_of(const job_record_t& job, Claim claim);

/// What a running job has, or what the select plugin has just picked for a pending one.
Allocation allocation_of(const job_record_t& job, Claim claim, const NodeSet& nodes,
                         bool by_gpu_type);

/// Whether a preemption would requeue or cancel the job.
bool gives_way(job_record_t& job);
/// Slurm's preempt plugin reads the QOSs like this, without their lock.
bool preempts_by_qos(JobId preemptor, JobId victim);
/// The `lend_to` names that a job answers to in this partition, if Slurm would requeue or cancel it
/// there.
BorrowerKinds borrower_kinds(const Holders& holders, job_record_t& job, part_record_t* partition);

}  // namespace steward
