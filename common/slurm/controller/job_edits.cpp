#include "slurm/controller/job_edits.hpp"

#include <cerrno>
#include <random>

#include "slurm/controller/live_records.hpp"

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

  void write_time() {
    request_.time_limit =
        job_.time_limit ? static_cast<std::uint32_t>(job_.time_limit->count()) : NO_VAL;
    if (job_.time_min && job_.time_min != asked_.time_min)
      request_.time_min = static_cast<std::uint32_t>(job_.time_min->count());
  }

  void write_others() {
    const auto text = [&](std::string Job::*member, char*& field) {
      if (job_.*member != asked_.*member) write(field, job_.*member);
    };
    text(&Job::exclude, request_.exc_nodes);
    text(&Job::reservation_name, request_.reservation);
    text(&Job::name, request_.name);
    text(&Job::comment, request_.comment);
    text(&Job::admin_comment, request_.admin_comment);
    text(&Job::wckey, request_.wckey);
    text(&Job::licenses, request_.licenses);
    text(&Job::work_dir, request_.work_dir);
    text(&Job::output, request_.std_out);
    text(&Job::error, request_.std_err);
    text(&Job::mail_user, request_.mail_user);
    // A job of scrontab's runs again by being requeued.
    if (job_.requeue != asked_.requeue && (request_.bitflags & CRON_JOB) == 0)
      request_.requeue = job_.requeue ? static_cast<std::uint16_t>(*job_.requeue) : NO_VAL16;
  }

  void write_resources() {
    write_tasks();
    write_gpus();
    if (now_.exclusive != was_.exclusive)
      request_.shared = now_.exclusive ? JOB_SHARED_NONE : NO_VAL16;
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
    if (request_.env_size != 0 && request_.script != nullptr && request_.het_job_offset == NO_VAL)
      set_variable(request_.environment, request_.env_size, name, value);
  }

  template <typename T>
  bool write_count(std::uint64_t ResourceRequest::*member, T& field,
                   std::string_view variable = {}) {
    const std::uint64_t count = now_.*member;
    if (count == was_.*member) return false;
    constexpr T kNoValue = static_cast<T>(~T{0} - 1);
    field = count == 0 ? kNoValue : static_cast<T>(std::min<std::uint64_t>(count, kNoValue - 1));
    if (!variable.empty()) export_to_script(variable, count == 0 ? "" : std::to_string(count));
    return true;
  }

  void write_flag(std::uint64_t flag, bool is_set) {
    request_.bitflags = is_set ? request_.bitflags | flag : request_.bitflags & ~flag;
  }

  void write_tasks() {
    using R = ResourceRequest;
    write_count(&R::min_nodes, request_.min_nodes);
    write_count(&R::max_nodes, request_.max_nodes);
#if STEWARD_SLURM_SINCE(23, 11)
    if (now_.min_nodes != was_.min_nodes || now_.max_nodes != was_.max_nodes)
      xfree(request_.job_size_str);
#endif
    write_count(&R::cpus, request_.min_cpus);
    write_count(&R::cpus_per_node, request_.pn_min_cpus);
    write_count(&R::tasks_per_node, request_.ntasks_per_node, "SLURM_NTASKS_PER_NODE");
    write_count(&R::tasks_per_gpu, request_.ntasks_per_tres, "SLURM_NTASKS_PER_GPU");
    write_count(&R::threads_per_core, request_.threads_per_core, "SLURM_THREADS_PER_CORE");
    if (write_count(&R::tasks, request_.num_tasks, "SLURM_NTASKS")) {
      write_count(&R::tasks, request_.num_tasks, "SLURM_NPROCS");
      write_flag(JOB_NTASKS_SET, now_.tasks != 0);
    }
    if (!write_count(&R::cpus_per_task, request_.cpus_per_task, "SLURM_CPUS_PER_TASK")) return;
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
  bool write_gpus(std::uint64_t ResourceRequest::*member, char* Message::*sent,
                  char* job_record_t::*kept, std::string_view variable, bool is_typed = true) {
    const std::uint64_t count = now_.*member;
    if (count == was_.*member && (count == 0 || !is_typed || job_.gpu_types == asked_.gpu_types))
      return false;
    Names items = split_list(tres_of(sent, kept));
    std::erase_if(items, [](const std::string& item) {
      const std::vector<Gres> gres = parse_gres(item);
      return !gres.empty() && gres.front().name == "gpu";
    });
    const std::string gpus = text(
        "{}{}", is_typed && !job_.gpu_types.empty() ? job_.gpu_types.front() + ":" : "", count);
    if (count != 0) items.push_back(text("{}:{}", kGpuTres, gpus));
    write(request_.*sent, join(items));
    export_to_script(variable, count == 0 ? "" : gpus);
    return true;
  }

  void write_gpus() {
    using R = ResourceRequest;
    write_gpus(&R::gpus, &Message::tres_per_job, &job_record_t::tres_per_job, "SLURM_GPUS");
    write_gpus(&R::gpus_per_node, &Message::tres_per_node, &job_record_t::tres_per_node,
               "SLURM_GPUS_PER_NODE");
    write_gpus(&R::gpus_per_socket, &Message::tres_per_socket, &job_record_t::tres_per_socket,
               "SLURM_GPUS_PER_SOCKET");
    write_gpus(&R::memory_per_gpu, &Message::mem_per_tres, &job_record_t::mem_per_tres,
               "SLURM_MEM_PER_GPU", false);
    write_gpus(&R::cpus_per_gpu, &Message::cpus_per_tres, &job_record_t::cpus_per_tres,
               "SLURM_CPUS_PER_GPU", false);
    if (!write_gpus(&R::gpus_per_task, &Message::tres_per_task, &job_record_t::tres_per_task,
                    "SLURM_GPUS_PER_TASK"))
      return;
    export_to_script("SLURM_TRES_PER_TASK", "");
    // The clients add a binding for --gpus-per-task.
    if (now_.gpus_per_task != 0 ||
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

constexpr std::array kEditedTexts{
    &Message::partition,       &Message::qos,           &Message::account,
    &Message::features,        &Message::prefer,        &Message::req_nodes,
    &Message::exc_nodes,       &Message::reservation,   &Message::name,
    &Message::comment,         &Message::wckey,         &Message::licenses,
    &Message::work_dir,        &Message::std_out,       &Message::std_err,
    &Message::mail_user,       &Message::tres_per_job,  &Message::tres_per_node,
    &Message::tres_per_socket, &Message::tres_per_task, &Message::mem_per_tres,
    &Message::cpus_per_tres};
constexpr std::array kEditedNumbers{&Message::time_limit, &Message::time_min,  &Message::min_nodes,
                                    &Message::max_nodes,  &Message::num_tasks, &Message::min_cpus};
constexpr std::array kEditedShorts{&Message::pn_min_cpus,     &Message::ntasks_per_node,
                                   &Message::ntasks_per_tres, &Message::threads_per_core,
                                   &Message::cpus_per_task,   &Message::shared,
                                   &Message::requeue};
constexpr std::string_view kSavedVariable = "STEWARD_SAVED";

/// A later request can have the same address. So a saved one is known by a random mark in its SPANK
/// environment, which Slurm ignores in an update.
struct SavedRequest {
  std::string mark;
  Message numbers{};
  std::array<std::optional<std::string>, kEditedTexts.size()> texts;
};
thread_local SavedRequest saved;

}  // namespace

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
  const Edits& edits = admission.edits;
  Writer writer(asked, job, request, record);
  if (edits.has(Edit::kPartition)) {
    const bool is_default =
        record == nullptr && admission.route.is_left_alone && job.partitions.empty();
    writer.write(request.partition, is_default ? "" : partitions_of(admission));
  }
  if (edits.has(Edit::kTime)) writer.write_time();
  if (edits.has(Edit::kQos))
    writer.write(request.qos,
                 job.qos.empty() && record != nullptr ? default_qos(*record) : job.qos);
  if (edits.has(Edit::kFeatures)) writer.write(request.features, job.features);
  if (edits.has(Edit::kPrefer) && job.prefer != asked.prefer)
    writer.write(request.prefer, job.prefer);
  if (edits.has(Edit::kNodelist)) writer.write(request.req_nodes, job.nodelist);
  if (edits.has(Edit::kResources)) writer.write_resources();
  if (edits.has(Edit::kOthers)) writer.write_others();
  if (admission.changed.has(JobField::kAccount)) writer.write(request.account, job.account);
}

void save_request(job_desc_msg_t& request) {
  std::random_device random;
  const std::string mark = text("{:x}{:x}", random(), random());
  set_variable(request.spank_job_env, request.spank_job_env_size, kSavedVariable, mark);
  saved.mark = text("{}={}", kSavedVariable, mark);
  saved.numbers = request;
  for (std::size_t i = 0; i < kEditedTexts.size(); ++i) {
    const char* value = request.*kEditedTexts[i];
    saved.texts[i] = value == nullptr ? std::nullopt : std::optional<std::string>(value);
  }
}

void restore_request(job_desc_msg_t& request) {
  if (request.spank_job_env_size == 0 || saved.mark.empty() ||
      view(request.spank_job_env[request.spank_job_env_size - 1]) != saved.mark)
    return;
  for (std::size_t i = 0; i < kEditedTexts.size(); ++i) {
    xfree(request.*kEditedTexts[i]);
    if (saved.texts[i]) assign(request.*kEditedTexts[i], *saved.texts[i]);
  }
  for (const auto member : kEditedNumbers) request.*member = saved.numbers.*member;
  for (const auto member : kEditedShorts) request.*member = saved.numbers.*member;
  request.pn_min_memory = saved.numbers.pn_min_memory;
  request.bitflags = saved.numbers.bitflags;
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
