#include "slurm/controller/stored_jobs.hpp"

#include "slurm/controller/live_records.hpp"

namespace steward {

ResourceRequest resources_of(const job_record_t& record) {
  const JobDetails& details = *record.details;
  ResourceRequest resources;
  read_sizes(record, resources);
  read_sizes(details, resources);
  if (details.mc_ptr != nullptr) read_sizes(*details.mc_ptr, resources);
  read_flags(record.bit_flags, resources);
  // From 23.11 the record also has a count of tasks that Slurm has only inferred.
  if (STEWARD_SLURM_SINCE(23, 11) && (record.bit_flags & JOB_NTASKS_SET) == 0) resources.tasks = 0;
  forget_gpu_defaults(record, resources);
  // The scheduler rewrites the fields without `orig_` for each partition that it tries.
  resources.cpus = given(details.orig_min_cpus);
  resources.cpus_per_task = given(details.orig_cpus_per_task);
  resources.cpus_per_node = given(details.orig_pn_min_cpus);
  if ((record.bit_flags & JOB_MEM_SET) != 0) read_memory(details.orig_pn_min_memory, resources);
  resources.exclusive = details.whole_node == WHOLE_NODE_REQUIRED;
  return resources;
}

Job job_of(const job_record_t& record) {
  const JobDetails& details = *record.details;
  Job job;
  job.uid = record.user_id;
  read_texts(record, kAllFields, job);
  read_texts(details, kAllFields, job);
  job.resources = resources_of(record);
  if (!IS_JOB_PENDING((&record)) && record.node_cnt != 0)
    job.resources.min_nodes = job.resources.max_nodes = record.node_cnt;
  job.qos = qos_of(record);
  job.reservation_name = view(record.resv_name);
  if (job.wckey.starts_with('*')) job.wckey.clear();  // The user's default.
#if STEWARD_SLURM_SINCE(23, 11)
  job.licenses = view(record.lic_req);
  job.task_licenses = task_licenses_of(view(record.tres_per_task));
  // Only the sum follows an update of a running job.
  if (!IS_JOB_PENDING((&record)) || job.task_licenses.empty()) {
    job.licenses = view(record.licenses);
    job.task_licenses.clear();
  }
#endif
  job.gres_flags = gres_flags_of(record.bit_flags);
  job.spank_options = spank_options_of({record.spank_job_env, record.spank_job_env_size});
  job.array_size = record.array_recs != nullptr ? record.array_recs->task_cnt : 0;
  if (job.array_size == 0 && record.array_task_id != NO_VAL) job.array_size = 1;
  job.requeue = details.requeue != 0;
  const job_record_t* leader =
      record.het_job_id == 0 ? nullptr : find_job_record(record.het_job_id);
  if (record.het_job_id != 0) job.het_component = record.het_job_offset;
  const job_record_t& first = leader == nullptr || leader->details == nullptr ? record : *leader;
  job.is_interactive = first.batch_flag == 0;
  read_arguments({first.details->argv, first.details->argc}, job);
  return job;
}

}  // namespace steward
