#pragma once

// The one reader of Slurm's jobs: of requests, of the controller's records and of the clients'
// messages. They spell their members alike, so model/job_table.hpp drives it.

#include "lang/job_fields.hpp"
#include "lang/job_options.hpp"
#include "slurm/glue.hpp"

namespace steward {

inline constexpr std::array kGresFlags {
  std::pair<std::string_view, std::uint64_t>{"enforce-binding", GRES_ENFORCE_BIND},
      std::pair<std::string_view, std::uint64_t>{"disable-binding", GRES_DISABLE_BIND},
#if STEWARD_SLURM_SINCE(23, 11)
      std::pair<std::string_view, std::uint64_t>{"one-task-per-sharing", GRES_ONE_TASK_PER_SHARING},
      std::pair<std::string_view, std::uint64_t>{"multiple-tasks-per-sharing",
                                                 GRES_MULT_TASKS_PER_SHARING},
#endif
#ifdef GRES_ALLOW_TASK_SHARING
      std::pair<std::string_view, std::uint64_t>{"allow-task-sharing", GRES_ALLOW_TASK_SHARING},
#endif
};

void read_core_spec(std::uint16_t count, ResourceRequest& resources);

template <typename T>
void overlay(T value, std::uint64_t& field) {
  if (value != static_cast<T>(~T{0} - 1)) field = given(value);
}

/// Overlays the sizes that `source` has and sets. A record keeps them in three structs.
template <typename Source>
void read_sizes(const Source& source, ResourceRequest& resources) {
#define STEWARD_SHAPE(member, slurm) \
  if constexpr (requires { source.slurm; }) overlay(source.slurm, resources.member);
#define STEWARD_COUNT(id, name, traits, member, slurm) STEWARD_SHAPE(member, slurm)
  STEWARD_JOB_FIELDS(STEWARD_SKIP, STEWARD_COUNT, STEWARD_SKIP, STEWARD_SHAPE)
#undef STEWARD_COUNT
#undef STEWARD_SHAPE
  if constexpr (requires { source.tres_per_job; }) {
    if (source.tres_per_job != nullptr) resources.per_job = gres_amounts(source.tres_per_job);
    if (source.tres_per_node != nullptr) resources.per_node = gres_amounts(source.tres_per_node);
    if (source.tres_per_socket != nullptr)
      resources.per_socket = gres_amounts(source.tres_per_socket);
    if (source.tres_per_task != nullptr) resources.per_task = gres_amounts(source.tres_per_task);
    if (source.mem_per_tres != nullptr) resources.memory_per_gpu = count_gpus(source.mem_per_tres);
    if (source.cpus_per_tres != nullptr) resources.cpus_per_gpu = count_gpus(source.cpus_per_tres);
  }
  if constexpr (requires { source.core_spec; }) {
    if (source.core_spec != NO_VAL16) read_core_spec(source.core_spec, resources);
  }
  if constexpr (requires { source.ntasks_per_core; }) {
    if (source.ntasks_per_core == INFINITE16)
      resources.tasks_per_core = INFINITE16;  // --hint=multithread
  }
  if constexpr (requires { source.overcommit; }) {
    if (source.overcommit != NO_VAL8) resources.overcommit = source.overcommit != 0;
  }
}

/// The scheduler writes a partition's defaults into a job, without the `gres` that a user's have.
template <typename Record>
void forget_gpu_defaults(const Record& record, ResourceRequest& resources) {
  if (view(record.cpus_per_tres).starts_with("gpu")) resources.cpus_per_gpu = 0;
  if (view(record.mem_per_tres).starts_with("gpu")) resources.memory_per_gpu = 0;
}

inline void read_text(const char* value, JobField field, FieldSet wanted, Job& job) {
  if (value == nullptr || !wanted.has(field)) return;
  job.*row_of(field).text = (row_of(field).traits & kLower) != 0 ? lower(value) : value;
}

/// Likewise the texts and times, as far as they are `wanted`.
template <typename Source>
void read_texts(const Source& source, FieldSet wanted, Job& job) {
#define STEWARD_TEXT(id, name, traits, member, slurm) \
  if constexpr (requires { source.slurm; }) read_text(source.slurm, JobField::id, wanted, job);
  STEWARD_JOB_FIELDS(STEWARD_TEXT, STEWARD_SKIP, STEWARD_SKIP, STEWARD_SKIP)
#undef STEWARD_TEXT
  if constexpr (requires { source.time_limit; }) {
    if (source.time_limit != NO_VAL)
      job.time_limit = source.time_limit == 0 ? kUnlimited : Minutes(source.time_limit);
    if (source.time_min != NO_VAL)
      job.time_min = source.time_min == 0 ? std::nullopt : given_time(source.time_min);
    if (source.mail_type != NO_VAL16) job.wants_mail = source.mail_type != 0;
    if (source.alloc_node != nullptr && job.submit_host.empty())
      job.submit_host = source.alloc_node;
  }
}

void read_memory(std::uint64_t memory, ResourceRequest& resources);
void read_flags(std::uint64_t flags, ResourceRequest& resources);
std::string gres_flags_of(std::uint64_t flags);
/// The licences in a `tres_per_task`.
std::string task_licenses_of(std::string_view tres);
std::vector<Setting> spank_options_of(std::span<char*> environment);
/// `argv` starts with the script.
void read_arguments(std::span<char*> argv, Job& job);
/// The tasks of `1-9:2,20%4`.
std::uint64_t array_size_of(std::string_view indexes);

/// Of a het job. scrontab leaves the offset at zero.
inline bool is_component(const job_desc_msg_t& request) {
  return request.het_job_offset != NO_VAL && (request.bitflags & CRON_JOB) == 0;
}
/// Without its user. Most fields are read only if they are `wanted`.
Job submitted_job(const job_desc_msg_t& request, FieldSet wanted);
/// Makes of the job what Slurm will, if it takes the whole update.
void apply_update(const job_desc_msg_t& update, Job& job);
JobOptions options_of(const job_desc_msg_t& request);

}  // namespace steward
