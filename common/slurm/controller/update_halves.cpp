// The order of the fields, and the reasons to stop, are those of _update_job() in job_mgr.c.

#include "slurm/controller/update_halves.hpp"

#include "lang/filter.hpp"
#include "limits/gates.hpp"
#include "slurm/jobs.hpp"

namespace steward {
namespace {

class Halves {
 public:
  Halves(const Site& site, const Request& request, const Admission& admission,
         const job_desc_msg_t& update, const job_record_t& record)
      : site_(site),
        request_(request),
        admission_(admission),
        update_(update),
        record_(record),
        details_(*record.details),
        is_user_(!request.records->is_from_operator()),
        whole_(*request.before) {
    slurm_init_job_desc_msg(&applied_);
    apply_update(update, whole_);
  }

  std::optional<Refused> run() {
    using M = job_desc_msg_t;
    const Job& before = *request_.before;
    const bool meets_limits =
        site_.cluster->settings().enforces_limits &&
        (update_.partition != nullptr || update_.account != nullptr || update_.qos != nullptr);
    // No order of steps could help where rules write one of the last fields.
    if (request_.job.wckey == before.wckey) apply(&M::wckey);
    if (request_.job.network == before.network) apply(&M::network);
    if (request_.job.mail_user == before.mail_user) apply(&M::mail_user);
    apply(&M::exc_nodes, &M::req_nodes);
    // What rules do to the excluded nodes must not make every move of the job suspect.
    stop_if(request_.job.exclude != before.exclude || request_.job.nodelist != before.nodelist ||
            request_.job.reservation_name != before.reservation_name ||
            request_.job.licenses != before.licenses || has_gres() ||
            (meets_limits && is_beyond_limits()));
    apply(&M::req_switch, &M::comment);
    stop_if((meets_limits && (update_.comment != nullptr || update_.req_switch != NO_VAL)) ||
            update_.extra != nullptr);
    apply(&M::qos, &M::account, &M::partition, &M::reservation);
    stop_if(has_bad_cpus());
    apply(&M::min_cpus, &M::pn_min_cpus);
    stop_if(update_.cpus_per_task == 0);
    apply(&M::cpus_per_task);
    stop_if(has_bad_nodes());
    apply(&M::min_nodes, &M::max_nodes);
    stop_if(update_.num_tasks == 0);
    apply(&M::num_tasks);
    stop_if(has_bad_time());
    apply(&M::time_limit);
    stop_if(has_bad_time());
    apply(&M::time_min);
    stop_if(update_.end_time != 0 || update_.deadline != 0);
    apply(&M::requeue);
    stop_if(update_.priority != NO_VAL || (is_user_ && update_.nice < NICE_OFFSET) ||
            is_too_late());
    apply(&M::pn_min_memory, &M::pn_min_tmp_disk, &M::sockets_per_node, &M::cores_per_socket,
          &M::threads_per_core);
    stop_if((is_user_ && (update_.shared != NO_VAL16 || update_.contiguous != NO_VAL16)) ||
            update_.core_spec != NO_VAL16 || is_bad_filter(update_.features));
    apply(&M::shared, &M::features);
    stop_if(is_bad_filter(update_.prefer));
    apply(&M::prefer);
    stop_if(update_.cluster_features != nullptr || update_.clusters != nullptr);
    apply(&M::cluster_features, &M::cpus_per_tres, &M::mem_per_tres, &M::tres_per_job,
          &M::tres_per_node, &M::tres_per_socket, &M::tres_per_task, &M::name, &M::work_dir,
          &M::std_err, &M::std_out);
    stop_if(update_.wckey != nullptr);
    apply(&M::wckey);
    stop_if(is_user_ &&
            (update_.ntasks_per_node != NO_VAL16 || update_.ntasks_per_socket != NO_VAL16));
    apply(&M::ntasks_per_node, &M::ntasks_per_socket);
    stop_if(!view(update_.dependency).empty());
    apply(&M::dependency);
    stop_if(!request_.is_pending && (update_.begin_time != 0 || !view(update_.licenses).empty()));
    apply(&M::licenses);
    stop_if(true);  // The job now meets its limits. Only its network and its mail come later.
    return refusal_;
  }

 private:
  template <typename... Members>
  void apply(Members... members) {
    ((applied_.*members = update_.*members), ...);
  }

  void stop_if(bool may_fail) {
    if (!may_fail || refusal_) return;
    Request part = request_;
    part.job = *request_.before;
    apply_update(applied_, part.job);
    part.job.may_replace_qos = whole_.may_replace_qos;
    if (part.job == whole_ || part.job == *request_.before) return;
    if (applied_.partition == nullptr) part.job.partitions = request_.placed;
    part.job.user = request_.job.user;
    part.is_part = true;
    part.moves = false;
    const Admission admission = admit(site_, part);
    const auto broken = std::ranges::find_if(admission.rules, [](const RuleOutcome& outcome) {
      return !outcome.is_audit && (outcome.kind == RuleOutcome::Kind::kRefused ||
                                   outcome.kind == RuleOutcome::Kind::kStruck);
    });
    if (broken == admission.rules.end()) return;
    const std::string& rule = broken->rule->name;
    refusal_ = {
        Refused::Cause::kAccess, "rule:" + rule,
        text("Slurm may refuse a part of this update and keep the rest, which would break a rule; "
             "check its values, or make it in several steps (rule {})",
             rule)};
  }

  /// Slurm checks the GRES before it applies anything but the lists of nodes.
  [[nodiscard]] bool has_gres() const {
    return std::ranges::any_of(kGresScopes, [&](auto scope) {
      return request_.job.resources.*scope != request_.before->resources.*scope;
    });
  }

  [[nodiscard]] bool is_beyond_limits() const {
    const Job& job = admission_.job;
    const Records& records = *request_.records;
    const std::optional<Qos> qos = records.qos(job.qos);
    return (qos && qos->limits.max_time && job.time_limit > qos->limits.max_time) ||
           std::ranges::any_of(admission_.route.partitions, [&](const Partition* partition) {
             return closed_gate(site_, job, records, *partition).has_value();
           });
  }

  [[nodiscard]] bool has_bad_cpus() const {
    const std::uint64_t most =
        given(update_.max_cpus != NO_VAL ? update_.max_cpus : details_.max_cpus);
    return update_.min_cpus == 0 ||
           (most != 0 &&
            most < std::max(whole_.resources.cpus, whole_.resources.cpus_of_tasks())) ||
           is_too_late();
  }

  [[nodiscard]] bool has_bad_nodes() const {
    const ResourceRequest& now = whole_.resources;
#if STEWARD_SLURM_SINCE(23, 11)
    if (update_.job_size_str != nullptr) return true;
#endif
    const std::uint64_t most =
        given(update_.max_nodes != NO_VAL ? update_.max_nodes : details_.max_nodes);
    return update_.min_nodes == 0 || (most != 0 && most < now.min_nodes) ||
           (update_.min_nodes != NO_VAL &&
            (details_.task_dist & SLURM_DIST_STATE_BASE) == SLURM_DIST_ARBITRARY);
  }

  [[nodiscard]] bool has_bad_time() const {
    if (whole_.time_min > whole_.time_limit.value_or(kUnlimited) || record_.preempt_time != 0)
      return true;
    if (!is_user_ || update_.time_limit == NO_VAL || update_.time_limit <= record_.time_limit)
      return false;
    return !request_.is_pending ||
           std::ranges::any_of(update_.partition != nullptr ? whole_.partitions : request_.placed,
                               [&](const std::string& name) {
                                 const Partition* partition = site_.cluster->find_partition(name);
                                 return partition == nullptr ||
                                        partition->max_time < whole_.time_limit;
                               });
  }

  /// The update has fields that only a pending job may change.
  [[nodiscard]] bool is_too_late() const {
    return !request_.is_pending && (whole_.resources != request_.before->resources ||
                                    update_.features != nullptr || update_.work_dir != nullptr ||
                                    update_.std_out != nullptr || update_.std_err != nullptr);
  }

  [[nodiscard]] bool is_bad_filter(const char* features) const {
    return !view(features).empty() &&
           (!request_.is_pending || !evaluate_filter(site_.catalog, features, FilterUse::kJob));
  }

  const Site& site_;
  const Request& request_;
  const Admission& admission_;
  const job_desc_msg_t& update_;
  const job_record_t& record_;
  const JobDetails& details_;
  bool is_user_;
  Job whole_;
  job_desc_msg_t applied_{};  ///< It borrows the update's strings.
  std::optional<Refused> refusal_;
};

}  // namespace

std::optional<Refused> refusal_of_halves(const Site& site, const Request& request,
                                         const Admission& admission, const job_desc_msg_t& update,
                                         const job_record_t& record) {
  return Halves(site, request, admission, update, record).run();
}

}  // namespace steward
