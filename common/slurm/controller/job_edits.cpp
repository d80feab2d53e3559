#include "slurm/controller/job_edits.hpp"

#include <cerrno>

#include "base/slurm_syntax.hpp"
#include "slurm/controller/live_records.hpp"
#include "slurm/jobs.hpp"

namespace steward {
namespace {

using Message = job_desc_msg_t;

#if STEWARD_SLURM_SINCE(23, 11)
constexpr std::string_view kGpuTres = "gres/gpu";
#else
constexpr std::string_view kGpuTres = "gres:gpu";
#endif

class Writer {
 public:
  Writer(const Job& asked, const Job& job, Message& request, const job_record_t* record)
      : asked_(asked),
        job_(job),
        was_(asked.resources),
        now_(job.resources),
        request_(request),
        record_(record) {}

  /// An update clears a field with an empty string, and leaves it alone with none.
  void write(char*& field, const std::string& value) const {
    xfree(field);
    if (!value.empty() || record_ != nullptr) assign(field, value);
  }

  void write_texts(FieldSet edits) {
    if (edits.has(JobField::kConstraint)) edits.add(JobField::kPrefer);
    // These two may stand for a default, which the job as it was read does not show.
    const FieldSet always{JobField::kAccount, JobField::kQos};
#define STEWARD_TEXT(id, name, traits, member, slurm)                                        \
  if (edits.has(JobField::id) && (always.has(JobField::id) || job_.member != asked_.member)) \
    write(request_.slurm, job_.member);
    STEWARD_JOB_FIELDS(STEWARD_TEXT, STEWARD_SKIP, STEWARD_SKIP, STEWARD_SKIP)
#undef STEWARD_TEXT
    if (edits.has(JobField::kQos) && job_.qos.empty() && record_ != nullptr)
      write(request_.qos, default_qos(*record_));
  }

  void write_others() {
    if (job_.time_limit != asked_.time_limit)
      request_.time_limit =
          job_.time_limit ? static_cast<std::uint32_t>(job_.time_limit->count()) : NO_VAL;
    if (job_.time_min != asked_.time_min)
      request_.time_min =
          job_.time_min ? static_cast<std::uint32_t>(job_.time_min->count()) : NO_VAL;
    // A job of scrontab's runs again by being requeued.
    if (job_.requeue != asked_.requeue && (request_.bitflags & CRON_JOB) == 0)
      request_.requeue = job_.requeue ? static_cast<std::uint16_t>(*job_.requeue) : NO_VAL16;
    if (job_.gres_flags == asked_.gres_flags) return;
    for (const auto& [name, bit] : kGresFlags)
      write_flag(bit, has(split_list(job_.gres_flags), name));
  }

  void write_resources() {
    if (now_ == was_) return;
#define STEWARD_SHAPE(member, slurm) write_count(now_.member, was_.member, request_.slurm);
#define STEWARD_COUNT(id, name, traits, member, slurm) STEWARD_SHAPE(member, slurm)
    STEWARD_JOB_FIELDS(STEWARD_SKIP, STEWARD_COUNT, STEWARD_SKIP, STEWARD_SHAPE)
#undef STEWARD_COUNT
#undef STEWARD_SHAPE
    write_nodes();
    write_tasks();
    write_gpus();
    if (now_.exclusive != was_.exclusive)
      request_.shared = now_.exclusive ? JOB_SHARED_NONE : NO_VAL16;
    if (was_.keeps_cores && !now_.keeps_cores) request_.core_spec = NO_VAL16;
    if (now_.routed_memory && !now_.asks_for_memory()) {
      request_.pn_min_memory = slurms_form(*now_.routed_memory);
      return;
    }
    if (now_.memory_per_node == was_.memory_per_node &&
        now_.memory_per_cpu == was_.memory_per_cpu && now_.all_memory == was_.all_memory)
      return;
    request_.pn_min_memory = now_.memory_per_cpu != 0 ? now_.memory_per_cpu | MEM_PER_CPU
                             : now_.memory_per_node != 0 || now_.all_memory ? now_.memory_per_node
                                                                            : NO_VAL64;
  }

 private:
  /// sbatch exports these options, and srun takes them up inside the job.
  void export_to_script(std::string_view name, const std::string& value) {
    if (request_.env_size != 0 && request_.script != nullptr && !is_component(request_))
      set_variable(request_.environment, request_.env_size, name, value);
  }

  template <typename T>
  static void write_count(std::uint64_t count, std::uint64_t was, T& field) {
    constexpr T kNoValue = static_cast<T>(~T{0} - 1);
    if (count != was)
      field = count == 0 ? kNoValue : static_cast<T>(std::min<std::uint64_t>(count, kNoValue - 1));
  }

  void write_flag(std::uint64_t flag, bool is_set) {
    request_.bitflags = is_set ? request_.bitflags | flag : request_.bitflags & ~flag;
  }

  void write_nodes() {
    if (record_ == nullptr) write_flag(USE_MIN_NODES, now_.prefers_fewest);
    if (record_ == nullptr) write_flag(SPREAD_JOB, now_.spreads);
#if STEWARD_SLURM_SINCE(23, 11)
    if (request_.job_size_str == nullptr ||
        (now_.min_nodes == was_.min_nodes && now_.max_nodes == was_.max_nodes))
      return;
    // Of the sizes of `--nodes=2,4,8`, those remain that lie in the new range.
    Names sizes = slurm_expand_hosts(text("n[{}]", request_.job_size_str)).value_or(Names());
    for (std::string& size : sizes) size.erase(0, 1);
    std::erase_if(sizes, [&](const std::string& size) {
      return parse_whole(size) < now_.min_nodes || parse_whole(size) > now_.max_nodes;
    });
    xfree(request_.job_size_str);
    if (!sizes.empty()) assign(request_.job_size_str, join(sizes));
#endif
  }

  void write_tasks() {
    using R = ResourceRequest;
    for (const auto& [member, variable] : {std::pair(&R::tasks, "SLURM_NTASKS"),
                                           {&R::tasks, "SLURM_NPROCS"},
                                           {&R::tasks_per_node, "SLURM_NTASKS_PER_NODE"},
                                           {&R::tasks_per_gpu, "SLURM_NTASKS_PER_GPU"},
                                           {&R::threads_per_core, "SLURM_THREADS_PER_CORE"},
                                           {&R::cpus_per_task, "SLURM_CPUS_PER_TASK"}}) {
      if (now_.*member != was_.*member)
        export_to_script(variable, now_.*member == 0 ? "" : std::to_string(now_.*member));
    }
    if (now_.tasks != was_.tasks) write_flag(JOB_NTASKS_SET, now_.tasks != 0);
    if (now_.cpus_per_task == was_.cpus_per_task) return;
    write_flag(JOB_CPUS_SET, now_.cpus_per_task != 0);
    // From 23.11 the clients send the same number as `cpu=N` or `cpu:N`, and the two must agree.
    Names items = split_list(tres_of(&Message::tres_per_task, &job_record_t::tres_per_task));
    const auto cpu = std::find_if(items.begin(), items.end(), [](const std::string& item) {
      return item.starts_with("cpu=") || item.starts_with("cpu:");
    });
    if (cpu == items.end()) return;
    cpu->replace(4, std::string::npos, std::to_string(now_.cpus_per_task));
    if (now_.cpus_per_task == 0) items.erase(cpu);
    write(request_.tres_per_task, join(items));
    export_to_script("SLURM_TRES_PER_TASK", join(items));
  }

  [[nodiscard]] std::string_view tres_of(char* Message::*sent, char* job_record_t::*kept) const {
    return view(request_.*sent != nullptr || record_ == nullptr ? request_.*sent : record_->*kept);
  }

  /// Replaces the GPUs of one TRES string, and keeps its other items.
  bool write_gpus(const Tres& now, const Tres& was, char* Message::*sent, char* job_record_t::*kept,
                  std::string_view variable) {
    const Names gpus = gpu_items(now);
    if (gpus == gpu_items(was)) return false;
    Names items = split_list(tres_of(sent, kept));
    std::erase_if(items, [](const std::string& item) {
      const std::vector<Gres> gres = parse_gres(item);
      return !gres.empty() && gres.front().name == "gpu";
    });
    for (const std::string& item : gpus) items.push_back(text("{}:{}", kGpuTres, item));
    write(request_.*sent, join(items));
    export_to_script(variable, join(gpus));
    return true;
  }

  void write_gpus() {
    using Record = job_record_t;
    write_gpus(now_.per_job, was_.per_job, &Message::tres_per_job, &Record::tres_per_job,
               "SLURM_GPUS");
    write_gpus(now_.per_node, was_.per_node, &Message::tres_per_node, &Record::tres_per_node,
               "SLURM_GPUS_PER_NODE");
    write_gpus(now_.per_socket, was_.per_socket, &Message::tres_per_socket,
               &Record::tres_per_socket, "SLURM_GPUS_PER_SOCKET");
    write_gpus({{kGpu, now_.memory_per_gpu}}, {{kGpu, was_.memory_per_gpu}}, &Message::mem_per_tres,
               &Record::mem_per_tres, "SLURM_MEM_PER_GPU");
    write_gpus({{kGpu, now_.cpus_per_gpu}}, {{kGpu, was_.cpus_per_gpu}}, &Message::cpus_per_tres,
               &Record::cpus_per_tres, "SLURM_CPUS_PER_GPU");
    if (!write_gpus(now_.per_task, was_.per_task, &Message::tres_per_task, &Record::tres_per_task,
                    "SLURM_GPUS_PER_TASK"))
      return;
    export_to_script("SLURM_TRES_PER_TASK", "");
    // The clients add a binding for --gpus-per-task.
    if (now_.per_task[kGpu] != 0 ||
        view(request_.tres_bind).find("per_task") == std::string_view::npos)
      return;
    xfree(request_.tres_bind);
    for (const char* variable : {"SLURM_TRES_BIND", "SLURM_GPU_BIND"})
      export_to_script(variable, "");
  }

  const Job& asked_;
  const Job& job_;
  const ResourceRequest& was_;
  const ResourceRequest& now_;
  Message& request_;
  const job_record_t* record_;
};

}  // namespace

std::uint64_t slurms_form(const DefaultMemory& memory) {
  return memory.per_cpu != 0 ? memory.per_cpu | MEM_PER_CPU : memory.per_node;
}

void set_variable(char**& environment, std::uint32_t& size, std::string_view name,
                  const std::string& value) {
  std::string start = std::string(name) + '=';
  for (std::uint32_t i = size; i-- > 0;) {
    if (!view(environment[i]).starts_with(start)) continue;
    xfree(environment[i]);
    environment[i] = environment[--size];
    environment[size] = nullptr;
  }
  if (value.empty()) return;
  xrecalloc(environment, size + 2, sizeof(char*));
  environment[size++] = slurm_copy(start.append(value));
}

void write_edits(const Job& asked, const Admission& admission, job_desc_msg_t& request,
                 const job_record_t* record) {
  const Job& job = admission.job;
  if (admission.edits.empty()) return;
  Writer writer(asked, job, request, record);
  if (admission.edits.has(JobField::kPartition)) {
    const bool is_default =
        record == nullptr && admission.route.is_left_alone && job.partitions.empty();
    writer.write(request.partition, is_default ? "" : partitions_of(admission));
  }
  if (admission.edits == FieldSet{JobField::kPartition}) return;
  writer.write_texts(admission.edits);
  writer.write_resources();
  writer.write_others();
}

int error_code(const Refused& refused) {
  switch (refused.cause) {
    case Refused::Cause::kAccess:
      return ESLURM_ACCESS_DENIED;
    case Refused::Cause::kTime:
      return ESLURM_INVALID_TIME_LIMIT;
    case Refused::Cause::kFeature:
      return ESLURM_INVALID_FEATURE;
    case Refused::Cause::kQos:
      return ESLURM_INVALID_QOS;
    case Refused::Cause::kTryAgain:
      // The clients retry EAGAIN by themselves, but do not show our words.
      return refused.id == "new_member" ? EAGAIN : ESLURM_TRANSITION_STATE_NO_UPDATE;
    case Refused::Cause::kNodes:
      break;
  }
  return ESLURM_REQUESTED_NODE_CONFIG_UNAVAILABLE;
}

}  // namespace steward
