#include "limits/gates.hpp"

namespace steward {
namespace {

using Cause = Refused::Cause;

template <typename... Args>
Closed shut(const Partition& partition, std::string_view gate,
            fmt::format_string<const Args&...> pattern, const Args&... args) {
  return {&partition, gate, text("partition {} {}", partition.name, text(pattern, args...))};
}

/// As Slurm does: a limit that the first has hides the second's.
JobLimits first_of(JobLimits first, const JobLimits& second) {
  if (!first.max_time) first.max_time = second.max_time;
  for (const auto limits : {&JobLimits::too_much, &JobLimits::least, &JobLimits::too_much_per_node,
                            &JobLimits::too_long})
    first.*limits += second.*limits - (second.*limits).in_kinds_of(first.*limits);
  return first;
}

/// Limits that hold everywhere alike are no reason to choose, and Slurm tells the user of them.
bool has_own_limits(const Partition& partition, const std::optional<Association>& association) {
  return !partition.qos.empty() || (association && association->is_for_partition);
}

/// What _valid_pn_min_mem() expects the job to have on a node, before any is chosen.
Mebibytes estimated_memory(const Demand& demand) {
  const std::vector<KindCount>& kinds = demand.partition->kinds;
  if (kinds.empty()) return 0;
  if (demand.asked->all_memory) return kinds.front().kind->capacity[kMem];
  if (demand.memory_per_cpu == 0) return demand.memory_per_node;
  if (!demand.takes_whole_nodes)
    return demand.of_fullest_node(demand.asked->max_nodes == 0 ? demand.widest
                                                               : demand.asked->max_nodes)[kMem];
  std::uint64_t cpus = 0;
  for (const KindCount& each : kinds) {
    if (cpus == 0 || demand.settings->estimates_by_largest_node)
      cpus = std::max(cpus, each.kind->capacity[kCpu]);
  }
  return times(demand.memory_per_cpu, cpus);
}

}  // namespace

bool slurm_knows_member(const Job& job, const Partition& partition) {
  if (!partition.members || !job.uid) return true;
  return std::binary_search(partition.members->begin(), partition.members->end(), *job.uid) ||
         (!partition.members->empty() && job.user != nullptr &&
          has(partition.groups, job.user->primary_group));
}

bool lists_member(const Site& site, const Job& job, const Partition& partition) {
  if (partition.admits_groups_of(job.principal())) return true;
  const ManagedPartition* managed = site.managed_named(partition.name);
  return managed != nullptr && is_member(job.principal(), kByUser, managed->wanted.users);
}

Gates::Gates(const Fit& fit, const Records& records, const std::string& qos)
    : fit_(fit),
      site_(fit.site()),
      job_(fit.job()),
      records_(records),
      knows_accounts_(job_.uid && records.has_accounts()),
      names_qos_(!qos.empty()) {
  if (knows_accounts_) association_ = records.association(job_, "");
  if (qos.empty() && !association_) return;
  for (const std::string& name :
       split_list(qos.empty() && association_ ? association_->default_qos : lower(qos))) {
    std::optional<Qos> known = records.has_accounts() ? records.qos(name) : Qos{name};
    if (known) {
      qos_.push_back(std::move(*known));
    } else {
      unknown_qos_.push_back(name);
    }
  }
}

bool Gates::all_have(bool Qos::*flag) const {
  return !qos_.empty() &&
         std::all_of(qos_.begin(), qos_.end(), [&](const Qos& qos) { return qos.*flag; });
}

std::optional<Association> Gates::association_for(const Partition& partition) const {
  return knows_accounts_ ? records_.association(job_, partition.name) : std::nullopt;
}

bool Gates::has_association_for(const Partition& partition) const {
  const auto association = association_for(partition);
  return association && association->is_for_partition;
}

bool Gates::has_same_qos(const Partition& a, const Partition& b) const {
  return names_qos_ || association_for(a).value_or(Association()).default_qos ==
                           association_for(b).value_or(Association()).default_qos;
}

bool Gates::may_be_cut_to(const Partition& partition) const {
  return job_.time_min && *job_.time_min <= partition.max_time &&
         site_.cluster->settings().partition_limits == ClusterSettings::Enforce::kNo;
}

std::optional<Refused> Gates::account_refusal() const {
  const ClusterSettings& settings = site_.cluster->settings();
  if (!knows_accounts_) return std::nullopt;
  const std::vector<Partition>& all = site_.cluster->partitions();
  if (settings.enforces_associations && !association_ &&
      std::none_of(all.begin(), all.end(),
                   [&](const Partition& p) { return has_association_for(p); })) {
    return Refused{Cause::kAccess, "account",
                   job_.account.empty()
                       ? "the user has no account"
                       : text("the user is not in account {}", printable(job_.account))};
  }
  if (!unknown_qos_.empty() && settings.enforces_qos)
    return Refused{Cause::kQos, "qos", text("there is no qos {}", printable(unknown_qos_.front()))};
  for (const Qos& qos : qos_) {
    if (qos.needs_reservation && job_.reservation_name.empty())
      return Refused{Cause::kQos, "qos",
                     text("qos {} is only for jobs in a reservation", qos.name)};
  }
  return std::nullopt;
}

std::optional<Closed> Gates::by_user(const Partition& partition) const {
  const auto is_slurm = [&](std::optional<Uid> uid) {
    return uid == 0U || uid == site_.cluster->settings().slurm_user;
  };
  if (!partition.takes_jobs && !has(job_.queued_in, partition.name))
    return shut(partition, "state", "takes no jobs at present");
  if (partition.needs_reservation && job_.reservation_name.empty())
    return shut(partition, "reservation", "is only for jobs in a reservation");
  // The schedulers test the job's own user, whoever submitted it.
  if (partition.is_root_only && !is_slurm(job_.uid))
    return shut(partition, "root_only", "is only for root");
  if (partition.refuses_root && job_.uid == 0U)
    return shut(partition, "no_root", "takes no jobs of root's");
  if (!partition.admits_host(job_.submit_host))
    return shut(partition, "submit_host", "takes no jobs from {}", printable(job_.submit_host));
  if (partition.groups.empty() || is_slurm(job_.uid)) return std::nullopt;
  // Steward keeps Slurm's list of members current for the policy's partitions, and for no others.
  const bool is_admitted =
      partition.members && job_.uid && site_.managed_named(partition.name) == nullptr
          ? slurm_knows_member(job_, partition)
          : lists_member(site_, job_, partition);
  if (is_admitted) return std::nullopt;
  const ManagedPartition* managed = site_.managed_named(partition.name);
  return managed != nullptr && !managed->wanted.users.empty()
             ? shut(partition, "groups", "is only for the users that its owner lists")
             : shut(partition, "groups", "is only for members of {}",
                    printable(join(partition.groups, ", ")));
}

std::optional<Closed> Gates::by_account(const Partition& partition,
                                        const std::optional<Association>& association) const {
  const ClusterSettings& settings = site_.cluster->settings();
  if (knows_accounts_ && settings.enforces_associations && !association)
    return shut(partition, "association", "is in none of the user's associations");
  const std::string& account = association ? association->account : job_.account;
  const Principal principal{
      job_.user, account,
      association && settings.has_account_tree ? association->parents : job_.parent_accounts};
  if ((!settings.has_account_tree || settings.enforces_associations) &&
      !partition.admits_account_of(principal)) {
    return partition.accounts.empty()
               ? shut(partition, "accounts", "is closed to account {}", printable(account))
               : shut(partition, "accounts", "is only for the accounts {}",
                      printable(join(partition.accounts, ", ")));
  }
  const bool has_own_default = !names_qos_ && association && association->is_for_partition;
  for (const Qos& qos : has_own_default ? std::vector{Qos{association->default_qos}} : qos_) {
    if (settings.enforces_qos && association && !has(association->qos, qos.name))
      return Closed{&partition, "association_qos",
                    text("account {} does not give the user qos {}", printable(account),
                         printable(qos.name))};
    if (partition.admits_qos(qos.name)) continue;
    return partition.allowed_qos.empty()
               ? shut(partition, "qos", "is closed to qos {}", printable(qos.name))
               : shut(partition, "qos", "is only for the qos {}, not {}",
                      printable(join(partition.allowed_qos, ", ")), printable(qos.name));
  }
  return std::nullopt;
}

std::uint64_t Gates::range_end(const Partition& partition) const {
  const ResourceRequest& resources = job_.resources;
  if (resources.max_nodes != 0 ||
      !(resources.spreads || site_.cluster->settings().tasks_bound_nodes))
    return resources.max_nodes;
  const Demand& demand = fit_.footprint(partition).demand();
  if (demand.tasks == 0 && demand.tasks_per_node == 0) return 0;
  const std::uint64_t tasks = demand.tasks_on(std::max<std::uint64_t>(resources.min_nodes, 1));
  return resources.spreads ? std::min<std::uint64_t>(tasks, site_.nodes().all().size()) : tasks;
}

bool Gates::has_too_few_tasks(const Partition& partition) const {
  const ResourceRequest& resources = job_.resources;
  return site_.cluster->settings().tasks_bound_nodes && resources.tasks != 0 &&
         resources.tasks < partition.min_nodes && !lifts_min_nodes();
}

std::optional<Closed> Gates::by_size(const Partition& partition) const {
  const ResourceRequest& resources = job_.resources;
  if (partition.max_nodes != 0 && !lifts_max_nodes()) {
    // Slurm holds the upper end of a range against the limit too.
    const std::uint64_t nodes =
        std::max(fit_.footprint(partition).fewest_nodes(), resources.max_nodes);
    if (nodes > partition.max_nodes)
      return shut(partition, "max_nodes", "allows {}, not {}", counted(partition.max_nodes, "node"),
                  nodes);
    if (const std::uint64_t end = range_end(partition); end > partition.max_nodes)
      return shut(partition, "max_nodes",
                  "allows {}, and Slurm counts {} for the job's tasks; give --nodes",
                  counted(partition.max_nodes, "node"), end);
  }
  if (has_too_few_tasks(partition))
    return shut(partition, "min_nodes", "is for jobs of {} nodes or more, and the job has {}",
                partition.min_nodes, counted(resources.tasks, "task"));
  // Slurm's clients take the length of a --nodelist for the job's size.
  std::uint64_t asked = resources.min_nodes != 0 ? resources.min_nodes : job_.required.size();
  const ClusterSettings& settings = site_.cluster->settings();
  if (asked == 0 && settings.sizes_job_first &&
      settings.partition_limits != ClusterSettings::Enforce::kNo)
    asked = 1;
  if (asked != 0 && asked < partition.min_nodes && !lifts_min_nodes())
    return shut(partition, "min_nodes", "is for jobs of {} nodes or more, not {}",
                partition.min_nodes, asked);
  if (partition.max_memory_per_node != 0) {
    const Mebibytes memory = estimated_memory(fit_.footprint(partition).demand());
    if (memory > partition.max_memory_per_node)
      return shut(partition, "max_memory", "allows {}M of memory on a node, not {}M",
                  partition.max_memory_per_node, memory);
  }
  return std::nullopt;
}

JobLimits Gates::limits_in(const Partition& partition,
                           const std::optional<Association>& association) const {
  if (!site_.cluster->settings().enforces_limits) return {};
  const JobLimits own = qos_.size() == 1 ? qos_.front().limits : JobLimits();
  const JobLimits partitions =
      partition.qos.empty() ? JobLimits() : records_.qos(partition.qos).value_or(Qos()).limits;
  const JobLimits of_qos = all_have(&Qos::overrides_partition_qos) ? first_of(own, partitions)
                                                                   : first_of(partitions, own);
  return association && qos_.size() <= 1 ? first_of(of_qos, association->limits) : of_qos;
}

bool Gates::denies_on_limit(const Partition& partition) const {
  return all_have(&Qos::denies) ||
         (!partition.qos.empty() && records_.qos(partition.qos).value_or(Qos()).denies);
}

Minutes Gates::wall_limit(const Partition& partition) const {
  if (!site_.cluster->settings().enforces_limits) return kUnlimited;
  return limits_in(partition, association_for(partition)).max_time.value_or(kUnlimited);
}

std::optional<Closed> Gates::by_limits(const Partition& partition, const JobLimits& limits,
                                       std::optional<Minutes> time) const {
  const auto beyond = [&](const std::string& limit, const std::string& asked) {
    return Closed{&partition, "limits",
                  text("in partition {}, the limits of its qos or the user's allow {}, not {}",
                       partition.name, limit, asked)};
  };
  // With --time-min, Slurm cuts the job to such a limit.
  if (time && limits.max_time && job_.time_min.value_or(*time) > *limits.max_time)
    return beyond(format_time(*limits.max_time), format_time(*time));
  const Footprint& footprint = fit_.footprint(partition);
  const Tres asked = footprint.demand().total_on(footprint.fewest_nodes());
  Tres charged = footprint.on(footprint.fewest_nodes(), Bound::kLeast).total;
  if (!site_.cluster->settings().counts_memory) charged[kMem] = asked[kMem];
  const auto amount = [](Resource resource, std::uint64_t count) {
    return count == 0 ? text("no {}", resource == kGpu ? "GPUs" : resource.name())
                      : describe({{resource, count}});
  };
  std::optional<Closed> closed;
  limits.too_much.for_each([&](Resource resource, std::uint64_t count) {
    if (!closed && charged[resource] >= count)
      closed = beyond(amount(resource, count - 1),
                      text("{}{}", charged[resource], resource == kMem ? "M" : ""));
  });
  // At submission Slurm goes by what the job asks for, and at its start by what it gets.
  const bool is_tested_at_once = !limits.least.empty() && denies_on_limit(partition);
  limits.least.for_each([&](Resource resource, std::uint64_t count) {
    const std::uint64_t has = (is_tested_at_once && resource != kMem ? asked : charged)[resource];
    if (!closed && has < count && resource != kBilling)
      closed = beyond(amount(resource, count) + " or more", std::to_string(has));
  });
  return closed;
}

std::optional<Closed> Gates::denied_by_minimum(const Partition& partition) const {
  if (!denies_on_limit(partition)) return std::nullopt;
  return by_limits(partition, {.least = limits_in(partition, association_for(partition)).least},
                   std::nullopt);
}

std::optional<Closed> Gates::closed_by_access(const Partition& partition) const {
  if (auto closed = by_user(partition)) return closed;
  return by_account(partition, association_for(partition));
}

std::optional<Closed> Gates::closed(const Partition& partition, std::optional<Minutes> time) const {
  if (auto closed = by_user(partition)) return closed;
  const std::optional<Association> association = association_for(partition);
  if (auto closed = by_account(partition, association)) return closed;
  if (time > partition.max_time && !lifts_max_time() && !may_be_cut_to(partition))
    return shut(partition, "max_time", "allows {}, not {}", format_time(partition.max_time),
                format_time(time.value_or(kUnlimited)));
  if (!time && partition.default_time == Minutes(0))
    return shut(partition, "no_time", "needs --time");
  if (auto closed = by_size(partition)) return closed;
  if (!has_own_limits(partition, association)) return std::nullopt;
  return by_limits(partition, limits_in(partition, association), time);
}

std::optional<Closed> closed_gate(const Site& site, const Job& job, const Records& records,
                                  const Partition& partition) {
  return Gates(Fit(site, job), records, job.qos).closed(partition, job.time_limit);
}

std::optional<Refused> slurm_refuses_account(const Site& site, const Job& job,
                                             const Records& records) {
  if (auto refused = Gates(Fit(site, job), records, job.qos).account_refusal()) return refused;
  const auto association = records.has_accounts() && site.cluster->settings().enforces_qos
                               ? records.association(job, "")
                               : std::nullopt;
  for (const std::string& qos : split_list(lower(job.qos))) {
    if (association && !has(association->qos, qos))
      return Refused{Cause::kQos, "qos",
                     text("account {} does not give the user qos {}",
                          printable(association->account), printable(qos))};
  }
  return std::nullopt;
}

}  // namespace steward
