#include "admission/gates.hpp"

#include <numeric>

namespace steward {
namespace {

using Cause = Refused::Cause;

bool is_listed(const Names& sorted_names, const std::string& name) {
  return std::binary_search(sorted_names.begin(), sorted_names.end(), name);
}

template <typename... Args>
Closed shut(const Partition& partition, std::string_view gate,
            fmt::format_string<const Args&...> pattern, const Args&... args) {
  return {&partition, gate, text("partition {} {}", partition.name, text(pattern, args...))};
}

/// As Slurm does: a limit that the first has hides the second's.
JobLimits first_of(JobLimits first, const JobLimits& second) {
  if (!first.max_time) first.max_time = second.max_time;
  if (first.max_gpus == 0) first.forbids_gpus = first.forbids_gpus || second.forbids_gpus;
  for (const auto limit : {&JobLimits::max_nodes, &JobLimits::max_cpus, &JobLimits::max_gpus,
                           &JobLimits::max_memory, &JobLimits::min_cpus, &JobLimits::min_gpus}) {
    if (first.*limit == 0) first.*limit = second.*limit;
  }
  return first;
}

std::uint64_t least_nodes(const Job& job, const Partition& partition) {
  const std::uint64_t cpus = partition.max_cpus_per_node == 0
                                 ? partition.most_cpus
                                 : std::min(partition.most_cpus, partition.max_cpus_per_node);
  const std::uint64_t by_cpus = cpus == 0 ? 1 : (total_cpus(job.resources) - 1) / cpus + 1;
  return std::max<std::uint64_t>({job.resources.min_nodes, job.required.size(), by_cpus, 1});
}

/// Limits that hold everywhere alike are no reason to choose, and Slurm tells the user of them.
bool has_own_limits(const Partition& partition, const std::optional<Association>& association) {
  return !partition.qos.empty() || (association && association->is_for_partition);
}

/// What _valid_pn_min_mem() expects the job to have on a node, before any is chosen.
Mebibytes estimated_memory(const ResourceRequest& resources, const Partition& partition,
                           const ClusterSettings& settings) {
  const NodeNeed need = need_per_node(resources, partition.memory);
  if (need.all_memory) return partition.first_memory;
  if (need.memory_per_cpu == 0 || !takes_whole_nodes(resources, partition)) return need.memory;
  return need.memory_per_cpu *
         (settings.estimates_by_largest_node ? partition.most_cpus : partition.first_cpus);
}

/// The least that `count` of the nodes have together, with those that the job names among them.
std::uint64_t least_total(const Column& column, const NodeSet& nodes, const NodeSet& required,
                          std::uint64_t count) {
  double total = 0;
  required.for_each([&](NodeIndex node) { total += column[node]; });
  std::vector<double> others;
  (nodes - required).for_each([&](NodeIndex node) { others.push_back(column[node]); });
  const auto end = others.begin() + static_cast<std::ptrdiff_t>(std::min<std::uint64_t>(
                                        others.size(), count - required.size()));
  std::nth_element(others.begin(), end, others.end());
  return static_cast<std::uint64_t>(std::accumulate(others.begin(), end, total));
}

}  // namespace

std::optional<Closed> too_little_gres_to_grow(const Job& job, const Partition& partition) {
  const ResourceRequest& resources = job.resources;
  std::vector<Equipment> totals = resources.gres_per_job;
  totals.push_back({"gpu", resources.gpus});
  totals.push_back({"gpu", resources.gpus_per_task * resources.tasks});
  for (const Equipment& gres : totals) {
    if (gres.count != 0 && gres.count < partition.min_nodes)
      return shut(partition, "size", "would raise the job to {} nodes, which cannot share {}:{}",
                  partition.min_nodes, printable(gres.name), gres.count);
  }
  return std::nullopt;
}

bool is_in_groups_of(const Identity* user, const Partition& partition) {
  return user != nullptr &&
         std::any_of(user->groups.begin(), user->groups.end(),
                     [&](const std::string& group) { return is_listed(partition.groups, group); });
}

bool slurm_knows_member(const Job& job, const Partition& partition) {
  if (!partition.members || !job.uid) return true;
  return std::binary_search(partition.members->begin(), partition.members->end(), *job.uid) ||
         (!partition.members->empty() && job.user != nullptr &&
          is_listed(partition.groups, job.user->primary_group));
}

Gates::Gates(const Site& site, const Job& job, const Records& records, const std::string& qos)
    : site_(site),
      job_(&job),
      records_(records),
      knows_accounts_(job.uid && records.has_accounts()),
      names_qos_(!qos.empty()) {
  if (knows_accounts_) association_ = records.association(job, "");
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
  return knows_accounts_ ? records_.association(*job_, partition.name) : std::nullopt;
}

bool Gates::has_association_for(const Partition& partition) const {
  const auto association = association_for(partition);
  return association && association->is_for_partition;
}

std::optional<Refused> Gates::account_refusal() const {
  const ClusterSettings& settings = site_.cluster->settings();
  if (!knows_accounts_) return std::nullopt;
  const std::vector<Partition>& all = site_.cluster->partitions();
  if (settings.enforces_associations && !association_ &&
      std::none_of(all.begin(), all.end(),
                   [&](const Partition& p) { return has_association_for(p); })) {
    return Refused{Cause::kAccess, "account",
                   job_->account.empty()
                       ? "the user has no account"
                       : text("the user is not in account {}", printable(job_->account))};
  }
  if (!unknown_qos_.empty() && settings.enforces_qos)
    return Refused{Cause::kQos, "qos", text("there is no qos {}", printable(unknown_qos_.front()))};
  for (const Qos& qos : qos_) {
    if (qos.needs_reservation && job_->reservation_name.empty())
      return Refused{Cause::kQos, "qos",
                     text("qos {} is only for jobs in a reservation", qos.name)};
  }
  return std::nullopt;
}

std::optional<Closed> Gates::by_user(const Partition& partition) const {
  const auto is_slurm = [&](std::optional<Uid> uid) {
    return uid == 0U || uid == site_.cluster->settings().slurm_user;
  };
  if (!partition.takes_jobs && !has(job_->queued_in, partition.name))
    return shut(partition, "state", "takes no jobs at present");
  if (partition.needs_reservation && job_->reservation_name.empty())
    return shut(partition, "reservation", "is only for jobs in a reservation");
  // The schedulers test the job's own user, whoever submitted it.
  if (partition.is_root_only && !is_slurm(job_->uid))
    return shut(partition, "root_only", "is only for root");
  if (partition.refuses_root && job_->uid == 0U)
    return shut(partition, "no_root", "takes no jobs of root's");
  if (!partition.submit_hosts.empty() && !job_->submit_host.empty() &&
      !is_listed(partition.submit_hosts, job_->submit_host))
    return shut(partition, "submit_host", "takes no jobs from {}", printable(job_->submit_host));
  if (partition.groups.empty() || is_slurm(job_->uid)) return std::nullopt;
  // Steward keeps Slurm's list of members current for the policy's partitions, and for no others.
  const bool is_member =
      site_.managed_named(partition.name) == nullptr && partition.members && job_->uid
          ? slurm_knows_member(*job_, partition)
          : is_in_groups_of(job_->user, partition);
  if (!is_member)
    return shut(partition, "groups", "is only for members of {}",
                printable(join(partition.groups, ", ")));
  return std::nullopt;
}

std::optional<Closed> Gates::by_account(const Partition& partition,
                                        const std::optional<Association>& association) const {
  const ClusterSettings& settings = site_.cluster->settings();
  if (knows_accounts_ && settings.enforces_associations && !association)
    return shut(partition, "association", "is in none of the user's associations");
  const std::string& account = association ? association->account : job_->account;
  const auto covers = [&](const Names& accounts) {
    const Names& parents =
        association && settings.has_account_tree ? association->parents : job_->parent_accounts;
    return is_listed(accounts, account) ||
           std::any_of(parents.begin(), parents.end(),
                       [&](const std::string& parent) { return is_listed(accounts, parent); });
  };
  if (!settings.has_account_tree || settings.enforces_associations) {
    if (!partition.accounts.empty() && !covers(partition.accounts))
      return shut(partition, "accounts", "is only for the accounts {}",
                  printable(join(partition.accounts, ", ")));
    if (covers(partition.denied_accounts))
      return shut(partition, "accounts", "is closed to account {}", printable(account));
  }
  const bool has_own_default = !names_qos_ && association && association->is_for_partition;
  for (const Qos& qos : has_own_default ? std::vector{Qos{association->default_qos}} : qos_) {
    if (settings.enforces_qos && association && !has(association->qos, qos.name))
      return Closed{&partition, "association_qos",
                    text("account {} does not give the user qos {}", printable(account),
                         printable(qos.name))};
    if (!partition.allowed_qos.empty() && !is_listed(partition.allowed_qos, qos.name))
      return shut(partition, "qos", "is only for the qos {}, not {}",
                  printable(join(partition.allowed_qos, ", ")), printable(qos.name));
    if (is_listed(partition.denied_qos, qos.name))
      return shut(partition, "qos", "is closed to qos {}", printable(qos.name));
  }
  return std::nullopt;
}

std::optional<Closed> Gates::by_size(const Partition& partition) const {
  const ResourceRequest& resources = job_->resources;
  if (partition.max_nodes != 0 && !all_have(&Qos::lifts_max_nodes)) {
    // Slurm holds the upper end of a range against the limit too.
    const std::uint64_t nodes = std::max(least_nodes(*job_, partition), resources.max_nodes);
    if (nodes > partition.max_nodes)
      return shut(partition, "max_nodes", "allows {}, not {}", counted(partition.max_nodes, "node"),
                  nodes);
  }
  // Slurm's clients take the length of a --nodelist for the job's size.
  std::uint64_t asked = resources.min_nodes != 0 ? resources.min_nodes : job_->required.size();
  const ClusterSettings& settings = site_.cluster->settings();
  if (asked == 0 && settings.sizes_job_first &&
      settings.partition_limits != ClusterSettings::Enforce::kNo)
    asked = 1;
  if (asked != 0 && asked < partition.min_nodes && !lifts_min_nodes())
    return shut(partition, "min_nodes", "is for jobs of {} nodes or more, not {}",
                partition.min_nodes, asked);
  // Slurm does not hold --mem-per-gpu against MaxMemPerNode.
  if (partition.max_memory_per_node != 0 && resources.memory_per_gpu == 0) {
    const Mebibytes memory = estimated_memory(resources, partition, settings);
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

Minutes Gates::wall_limit(const Partition& partition) const {
  if (!site_.cluster->settings().enforces_limits) return kUnlimited;
  return limits_in(partition, association_for(partition)).max_time.value_or(kUnlimited);
}

std::optional<Closed> Gates::by_limits(const Partition& partition, const JobLimits& limits,
                                       std::optional<Minutes> time, const NodeSet& usable) const {
  const auto beyond = [&](const std::string& limit, const std::string& asked) {
    return Closed{&partition, "limits",
                  text("in partition {}, the limits of its qos or the user's allow {}, not {}",
                       partition.name, limit, asked)};
  };
  const auto over = [](std::uint64_t asked, std::uint64_t limit) {
    return limit != 0 && asked > limit;
  };
  const std::uint64_t nodes = least_nodes(*job_, partition);
  const auto charged = [&](std::uint64_t asked, const Column& column) {
    if (!takes_whole_nodes(job_->resources, partition)) return asked;
    return std::max(asked, least_total(column, usable, job_->required, nodes));
  };
  const std::uint64_t asked_cpus = total_cpus(job_->resources);
  const std::uint64_t asked_gpus = total_gpus(job_->resources);
  const std::uint64_t cpus = charged(asked_cpus, site_.nodes().column(kCpus));
  const std::uint64_t gpus = charged(asked_gpus, site_.nodes().column(kGpus));
  // Beyond MaxMemPerCPU, Slurm spreads the same memory over more CPUs.
  const bool is_spread = over(job_->resources.memory_per_cpu, partition.max_memory_per_cpu);
  const Mebibytes memory =
      std::max(job_->resources.memory_per_node * nodes,
               job_->resources.memory_per_cpu * (is_spread ? asked_cpus : cpus));
  // With --time-min, Slurm cuts the job to such a limit.
  if (time && limits.max_time && job_->time_min.value_or(*time) > *limits.max_time)
    return beyond(format_time(*limits.max_time), format_time(*time));
  if (over(nodes, limits.max_nodes))
    return beyond(counted(limits.max_nodes, "node"), std::to_string(nodes));
  if (over(cpus, limits.max_cpus))
    return beyond(counted(limits.max_cpus, "CPU"), std::to_string(cpus));
  if (over(gpus, limits.max_gpus) || (limits.forbids_gpus && gpus > 0))
    return beyond(counted(limits.forbids_gpus ? 0 : limits.max_gpus, "GPU"), std::to_string(gpus));
  if (over(memory, limits.max_memory))
    return beyond(text("{}M of memory", limits.max_memory), text("{}M", memory));
  if (asked_cpus < limits.min_cpus)
    return beyond(text("{} CPUs or more", limits.min_cpus), std::to_string(asked_cpus));
  if (asked_gpus < limits.min_gpus)
    return beyond(counted(limits.min_gpus, "GPU") + " or more", std::to_string(asked_gpus));
  return std::nullopt;
}

std::optional<Closed> Gates::closed_by_access(const Partition& partition) const {
  if (auto closed = by_user(partition)) return closed;
  return by_account(partition, association_for(partition));
}

std::optional<Closed> Gates::closed(const Partition& partition, std::optional<Minutes> time) const {
  if (auto closed = by_user(partition)) return closed;
  const std::optional<Association> association = association_for(partition);
  if (auto closed = by_account(partition, association)) return closed;
  if (time > partition.max_time && !lifts_max_time())
    return shut(partition, "max_time", "allows {}, not {}", format_time(partition.max_time),
                format_time(time.value_or(kUnlimited)));
  if (!time && partition.default_time == Minutes(0))
    return shut(partition, "no_time", "needs --time");
  if (auto closed = by_size(partition)) return closed;
  if (!has_own_limits(partition, association)) return std::nullopt;
  return by_limits(partition, limits_in(partition, association), time, partition.nodes);
}

std::optional<Closed> Gates::by_limits_where_it_fits(const Partition& partition,
                                                     const Fit& fit) const {
  const std::optional<Association> association = association_for(partition);
  if (!has_own_limits(partition, association)) return std::nullopt;
  return by_limits(partition, limits_in(partition, association), std::nullopt,
                   fit.sift(partition, nullptr));
}

std::optional<Closed> Gates::closed_once_placed(const Partition& partition, const Fit& fit) const {
  if (!would_grow(*job_, partition))
    return takes_whole_nodes(job_->resources, partition) ? by_limits_where_it_fits(partition, fit)
                                                         : std::nullopt;
  if (auto closed = too_little_gres_to_grow(*job_, partition)) return closed;
  Job job = *job_;
  job.resources.min_nodes = partition.min_nodes;
  Gates grown = *this;
  grown.job_ = &job;
  const Fit grown_fit = fit.resized(job);
  Misfit misfit;
  std::optional<Closed> closed = grown_fit.test(partition, &misfit)
                                     ? grown.by_limits_where_it_fits(partition, grown_fit)
                                     : Closed{&partition, "size", misfit.reason};
  if (closed)
    closed->reason = text("partition {} would raise the job to {} nodes, and then {}",
                          partition.name, partition.min_nodes, closed->reason);
  return closed;
}

std::optional<Closed> closed_gate(const Site& site, const Job& job, const Records& records,
                                  const Partition& partition) {
  return Gates(site, job, records, job.qos).closed(partition, job.time_limit);
}

std::optional<Refused> slurm_refuses_account(const Site& site, const Job& job,
                                             const Records& records) {
  if (auto refused = Gates(site, job, records, job.qos).account_refusal()) return refused;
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
