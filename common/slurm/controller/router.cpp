#include "slurm/controller/router.hpp"

#include "admission/route.hpp"
#include "slurm/controller/requests.hpp"
#include "slurm/controller/terms.hpp"

namespace steward {
namespace {

constexpr std::size_t kMostAdmissions = 10'000;
constexpr slurmctld_lock_t kCatchUp{READ_LOCK, WRITE_LOCK, READ_LOCK, WRITE_LOCK, NO_LOCK};

int refuse(const Refused& refused, char** message) {
  if (message != nullptr) assign(*message, refused.reason);
  return error_code(refused.cause);
}

std::string describe(const Verdict& verdict) {
  if (const auto* refused = std::get_if<Refused>(&verdict)) return "refuse it: " + refused->reason;
  const auto& routed = std::get<Routed>(verdict);
  if (routed.is_left_alone) return "leave it alone";
  return text("route it to {}{}{}", partition_list(routed),
              routed.time_limit ? " for " + format_time(*routed.time_limit) : "",
              routed.qos ? " with qos " + *routed.qos : "");
}

std::optional<Refused> check_features(const job_desc_msg_t& request) {
  for (const char* features : {request.features, request.prefer}) {
    if (features == nullptr) continue;
    if (auto objection = objection_to_features(view(features)))
      return Refused{Refused::Cause::kFeature, *objection};
  }
  return std::nullopt;
}

void complete_account(const Site& site, Job& job, Uid uid) {
  if (job.account.empty() &&
      (!site.owners_by[kByAccount].empty() || !site.policy->holders.by_account.empty())) {
    job.account = default_account(uid);
  }
}

int accept(job_desc_msg_t& request, const Routed& routed) {
  if (routed.is_left_alone) return SLURM_SUCCESS;
  assign(request.partition, partition_list(routed));
  if (routed.time_limit)
    request.time_limit = static_cast<std::uint32_t>(routed.time_limit->count());
  if (routed.qos && !routed.qos->empty()) assign(request.qos, *routed.qos);
  // Slurm's own mark for "the user named no partition". It is saved with the job.
  if (routed.is_automatic) request.bitflags |= JOB_PART_ASSIGNED;
  return SLURM_SUCCESS;
}

bool changes_placement(const job_desc_msg_t& request) {
  const std::array texts{request.partition,       request.account,       request.qos,
                         request.features,        request.req_nodes,     request.exc_nodes,
                         request.reservation,     request.tres_per_job,  request.tres_per_node,
                         request.tres_per_socket, request.tres_per_task, request.mem_per_tres,
                         request.cpus_per_tres};
  const std::array numbers{request.time_limit, request.time_min, request.min_nodes,
                           request.max_nodes, request.num_tasks};
  const std::array shorts{request.ntasks_per_node, request.cpus_per_task, request.pn_min_cpus,
                          request.shared};
  const auto differ = [](const auto& values, auto unset) {
    return std::any_of(values.begin(), values.end(), [&](auto value) { return value != unset; });
  };
  return differ(texts, nullptr) || differ(numbers, NO_VAL) || differ(shorts, NO_VAL16) ||
         request.pn_min_memory != NO_VAL64;
}

/// For an array, Slurm passes one request to us for task after task, with our changes in it.
class Rewrite {
 public:
  void set(char*& field, const std::string& value) {
    field_ = &field;
    original_ = field == nullptr ? std::nullopt : std::optional<std::string>(field);
    value_ = value;
    assign(field, value);
    written_ = field;
  }
  void undo(char*& field) {
    if (std::exchange(field_, nullptr) != &field || field != written_ || view(field) != value_)
      return;
    xfree(field);
    if (original_) assign(field, *original_);
  }

 private:
  char** field_ = nullptr;
  const char* written_ = nullptr;
  std::string value_;
  std::optional<std::string> original_;
};

thread_local Rewrite rewritten_partition;
thread_local Rewrite rewritten_qos;

}  // namespace

Router& Router::get() {
  static auto* const router = new Router;
  return *router;
}

void Router::start() {
  ticker_.start("steward-router", std::chrono::seconds(1),
                [this] { guarded("the router's thread", [this] { catch_up(); }); });
}

Verdict Router::decide(const Site& site, Job& job, Uid uid, Directory::Found& user) {
  const Policy& policy = *site.policy;
  const bool by_group = !site.owners_by[kByGroup].empty();
  if (!site.owners.empty() || !policy.guarantees.empty())
    user = Runtime::get().directory().find(uid);
  job.user = user.get();
  Verdict verdict = route(site, job);
  const auto* routed = std::get_if<Routed>(&verdict);
  if (!user && by_group && (routed == nullptr || !routed->is_left_alone)) {
    return Refused{
        Refused::Cause::kTryAgain,
        text(
            "the user directory has not named the groups of uid {} within {} ms; try again shortly",
            uid, kDirectoryWait.count())};
  }
  if (const auto* refused = std::get_if<Refused>(&verdict);
      refused != nullptr && !refused->lagging.empty() && !policy.audit) {
    const std::lock_guard lock(mutex_);
    for (const std::string& partition : refused->lagging) {
      if (admissions_.size() < kMostAdmissions) admissions_.emplace(partition, uid);
    }
    ticker_.wake();
  }
  return verdict;
}

int Router::submit(job_desc_msg_t& request, Uid submitter, char** message) {
  const auto site = Runtime::get().site();
  if (may_have_options(request)) {
    if (const auto applied = apply_options(request, *site); !applied)
      return refuse({Refused::Cause::kNodes, applied.error().message}, message);
  }
  if (const auto refused = check_features(request)) return refuse(*refused, message);
  if (!site->policy->plugins.employed().job_submit && request.features == nullptr)
    return SLURM_SUCCESS;

  Job job;
  read_request(request, *site, job);
  complete_account(*site, job, request.user_id);
  Directory::Found user;
  const Verdict verdict = decide(*site, job, request.user_id, user);
  if (site->policy->audit) {
    log_info(text("audit: job '{}' of uid {}: would {}", printable(view(request.name)),
                  request.user_id, describe(verdict)));
    return SLURM_SUCCESS;
  }
  if (const auto* refused = std::get_if<Refused>(&verdict)) {
    const bool overrides = refused->cause != Refused::Cause::kNodes && !job.partitions.empty() &&
                           site->cluster->find_partition(job.partitions.front()) != nullptr &&
                           validate_operator(submitter);
    return overrides ? SLURM_SUCCESS : refuse(*refused, message);
  }
  return accept(request, std::get<Routed>(verdict));
}

bool Router::is_automatic(const job_record_t& record) {
  const std::lock_guard lock(mutex_);
  return (record.bit_flags & JOB_PART_ASSIGNED) != 0 || rerouted_.contains(record.job_id);
}

int Router::modify(job_desc_msg_t& request, const job_record_t& record, Uid submitter,
                   char** message) {
  rewritten_partition.undo(request.partition);
  rewritten_qos.undo(request.qos);
  if (!IS_JOB_PENDING((&record)) || record.details == nullptr || !changes_placement(request))
    return SLURM_SUCCESS;
  const auto site = Runtime::get().site();
  const auto refuse_update = [&](const Refused& refused) {
    log_info(text("the update of JobId={} is refused: {}", record.job_id, refused.reason));
    return refuse(refused, message);
  };
  if (const auto refused = check_features(request)) return refuse_update(*refused);

  Job job = job_of(record);
  if (!is_automatic(record)) job.partitions = split_list(view(record.partition));
  read_request(request, *site, job);
  if (const auto applied = apply_spec(request, *site, job.features, job.resources); !applied) {
    return refuse_update({Refused::Cause::kNodes, applied.error().message});
  }
  complete_account(*site, job, record.user_id);
  Directory::Found user;
  const Verdict verdict = decide(*site, job, record.user_id, user);
  if (site->policy->audit) {
    log_info(text("audit: update of JobId={}: would {}", record.job_id, describe(verdict)));
    return SLURM_SUCCESS;
  }
  const auto* routed = std::get_if<Routed>(&verdict);
  if (routed == nullptr && !validate_operator(submitter))
    return refuse_update(std::get<Refused>(verdict));
  const std::lock_guard lock(mutex_);
  if (request.partition != nullptr) rerouted_.erase(record.job_id);
  if (routed == nullptr || routed->is_left_alone) return SLURM_SUCCESS;
  const std::string list = partition_list(*routed);
  if (routed->is_automatic) {
    rerouted_[record.job_id] = list;
    ticker_.wake();
  }
  if (routed->qos)
    rewritten_qos.set(request.qos, routed->qos->empty() ? default_qos(record) : *routed->qos);
  rewritten_partition.set(request.partition, list);
  return SLURM_SUCCESS;
}

void Router::catch_up() {
  {
    const std::lock_guard lock(mutex_);
    if (admissions_.empty() && rerouted_.empty()) return;
  }
  while_serving(kCatchUp, [this] {
    const std::lock_guard lock(mutex_);
    for (const auto& [partition, uid] : admissions_) admit_to_partition(partition, uid);
    admissions_.clear();
    // Slurm takes our new list for the user's own choice, and clears its mark.
    for (const auto& [id, list] : rerouted_) {
      job_record_t* job = find_job_record(id);
      if (job != nullptr && sorted(split_list(view(job->partition))) == sorted(split_list(list)))
        job->bit_flags |= JOB_PART_ASSIGNED;
    }
    rerouted_.clear();
  });
}

}  // namespace steward
