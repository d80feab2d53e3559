#include "review/side_effects.hpp"

#include "limits/entrants.hpp"
#include "policy/rules.hpp"
#include "review/routing_effects.hpp"
#include "site/tiers.hpp"

namespace steward {
namespace {

using Role = ManagedPartition::Role;

class BeforeAndAfter {
 public:
  BeforeAndAfter(const Site& site, const Records& records)
      : site_(site), policy_(*site.policy), records_(records), before_(site.site_default) {}

  std::vector<SideEffect> run(const Names& plugins) {
    for (std::string& line : routing_effects(site_)) effects_.push_back({std::move(line)});
    guests();
    for (const JobClass& job_class : policy_.classes) class_qos(job_class);
    for (const ManagedPartition* managed : site_.preemptible) preemptible_class(*managed);
    preemption();
    whole_site();
    const auto ours = std::ranges::find(plugins, "steward");
    if (ours != plugins.begin()) before_steward({plugins.begin(), ours});
    if (plugins.end() - ours > 1) after_steward({ours + 1, plugins.end()});
    return std::move(effects_);
  }

 private:
  template <typename... Args>
  void tell(bool affects_named_jobs, fmt::format_string<const Args&...> pattern,
            const Args&... args) {
    effects_.push_back({text(pattern, args...), affects_named_jobs});
  }
  [[nodiscard]] std::string hosts(const NodeSet& nodes) const {
    return printable(site_.nodes().hostlist(nodes));
  }
  [[nodiscard]] std::string reach_of(const ManagedPartition& managed) const {
    const NodeSet& now = managed.wanted.nodes;
    const NodeSet at_times = managed.dated - now;
    if (at_times.empty()) return hosts(now);
    return now.empty() ? text("{} on other dates", hosts(at_times))
                       : text("{} (and {} on other dates)", hosts(now), hosts(at_times));
  }

  template <typename Keep>
  [[nodiscard]] Names managed_where(Keep keep) const {
    Names names;
    for (const ManagedPartition& managed : site_.managed) {
      if (keep(managed)) names.push_back(managed.wanted.name);
    }
    return names;
  }

  [[nodiscard]] static std::string who_may(const ManagedPartition& managed) {
    return managed.wanted.is_open()
               ? "anyone"
               : text("anyone who passes {}", printable(describe(managed.wanted)));
  }

  void guests() {
    const Names adopted = managed_where(
        [](const ManagedPartition& m) { return m.is_adopted && m.role == Role::kOwn; });
    for (const ManagedPartition* lent : site_.guests) {
      if (lent->reach().empty()) continue;
      tell(false, "{} may run jobs of up to {} on {}, in {}{}", who_may(*lent),
           format_time(lent->wanted.max_time), reach_of(*lent), lent->wanted.name,
           adopted.empty() ? "" : text("; jobs in {} may have to wait for them", some_of(adopted)));
    }
    for (const ManagedPartition& managed : site_.managed) {
      if (!managed.withheld.empty())
        tell(false, "{} leaves out {}, where the site's own partitions do not admit everyone",
             managed.wanted.name, hosts(managed.withheld));
    }
    Names parents;
    for (const Owner& owner : site_.owners) {
      const auto parent = owner.entry->parent;
      if (parent && policy_.owners[*parent].has_nodes())
        add_once(parents, policy_.owners[*parent].name);
    }
    if (!parents.empty())
      tell(false, "the nodes of {} are open to the members of the owners below", some_of(parents));
    if (site_.cluster->settings().has_account_tree && site_.members.names_any(kByAccount))
      tell(false,
           "an owner's accounts include their sub-accounts, as in this Slurm's AllowAccounts");
  }

  void class_qos(const JobClass& job_class) {
    if (job_class.qos.empty()) return;
    const Names adopted = managed_where(
        [](const ManagedPartition& m) { return m.is_adopted && m.role == Role::kOwn; });
    tell(
        !adopted.empty(),
        "jobs of class {} that name no qos get {}{}{}; jobs of other classes may no longer name it",
        job_class.name, job_class.qos,
        adopted.empty() ? "" : text(", also in {}", some_of(adopted)),
        site_.cluster->settings().enforces_qos ? ", and are refused if their association lacks it"
                                               : "");
  }

  void preemptible_class(const ManagedPartition& managed) {
    const JobClass& job_class = *managed.job_class;
    if (managed.is_adopted) {
      if (!job_class.qos.empty() &&
          Entrants(*site_.cluster, records_).common_qos(managed.partition()) != job_class.qos)
        tell(true, "jobs in {} that name no qos get {}", managed.wanted.name, job_class.qos);
      return;
    }
    const std::chrono::seconds grace =
        site_.cluster->settings().preemption == ClusterSettings::Preemption::kByQos
            ? records_.qos(job_class.qos).value_or(Qos()).grace
            : managed.wanted.grace;
    tell(false,
         "{} may run jobs of up to {} on {}, in {}; only these become preemptible, and are {} "
         "after {} s",
         managed.wanted.allowed_qos.empty() ? who_may(managed) : "anyone",
         format_time(job_class.max_time), reach_of(managed), managed.wanted.name,
         job_class.preempt == PreemptMode::kCancel ? "cancelled" : "requeued", grace.count());
    if (!job_class.qos.empty() && &managed == site_.partition_of(job_class))
      tell(
          site_.managed.size() >
              managed_where([](const ManagedPartition& m) { return !m.is_adopted; }).size(),
          "qos {} is only for jobs in {} and in partitions that the policy does not know; it is "
          "refused in {}",
          job_class.qos, job_class.name,
          some_of(managed_where([](const ManagedPartition& m) { return m.job_class == nullptr; })));
  }

  void preemption() {
    for (const Partition& victim : site_.cluster->partitions()) {
      if (victim.preempt_mode == PreemptMode::kOff || !site_.is_sites_own(victim)) continue;
      const Names gain = managed_where([&](const ManagedPartition& m) {
        return !m.is_adopted && can_preempt(m.wanted, victim);
      });
      if (!gain.empty())
        tell(true, "jobs in {} can be preempted by jobs in {}", victim.name, some_of(gain));
      const Names lose = managed_where([&](const ManagedPartition& m) {
        return !m.is_adopted && m.job_class == nullptr && before_ != nullptr &&
               can_preempt(*before_, victim) && m.wanted.nodes.intersects(victim.nodes) &&
               !can_preempt(m.wanted, victim);
      });
      if (!lose.empty())
        tell(false, "jobs in {} cannot preempt those in {}, as jobs in {} can", some_of(lose),
             victim.name, before_->name);
    }
    const auto generated = [&](bool is_preemptible) {
      return managed_where([&](const ManagedPartition& m) {
        return !m.is_adopted && m.job_class == nullptr && m.role != Role::kSpare &&
               is_preemptible == (m.wanted.preempt_mode != PreemptMode::kOff);
      });
    };
    if (!generated(true).empty())
      tell(false, "jobs in {} become preemptible, by partition_options", some_of(generated(true)));
    if (before_ != nullptr && can_be_preempted(*site_.cluster, *before_) &&
        !generated(false).empty())
      tell(false, "routed jobs cannot be preempted in {}, as they can in {}",
           some_of(generated(false)), before_->name);
    const Names exposed =
        managed_where([](const ManagedPartition& m) { return m.can_be_preempted; });
    const bool has_safe_pool = std::ranges::any_of(site_.pools, [&](const Partition* pool) {
      return !can_be_preempted(*site_.cluster, *pool);
    });
    if (!exposed.empty())
      tell(false,
           "a job that names no partition may be routed to {}, where the site lets higher tiers "
           "preempt it{}",
           some_of(exposed),
           has_safe_pool ? "; but not one that a pool takes without that risk" : "");
  }

  /// These hold in every partition.
  void whole_site() {
    Names holders;
    Names capped;
    for (const GuaranteeEntry& guarantee : policy_.guarantees) {
      if (guarantee.is_audit) continue;
      holders.push_back(guarantee.name);
      if (guarantee.has_ceiling) capped.push_back(guarantee.name);
    }
    if (!capped.empty())
      tell(true, "in every partition, the jobs of {} wait once they have its amount",
           some_of(capped));
    if (!holders.empty())
      tell(true,
           "in every partition, a job waits rather than take what is guaranteed to {}, and is "
           "refused if it could never do without",
           some_of(holders));
    for (const Flavor& flavor : site_.flavors) {
      if (!flavor.entry->only_for_text.empty())
        tell(true, "in every partition, {} take only jobs with {}", hosts(flavor.nodes),
             printable(flavor.entry->only_for_text));
    }
    if (policy_.rules) rules(*policy_.rules);
  }

  void rules(const RuleSet& rules) {
    constexpr std::size_t kMostTold = 30;
    std::size_t count = 0;
    for (const auto* some : {&rules.changing, &rules.checking}) {
      for (const Rule& rule : *some) {
        if (rule.is_audit || (rule.writes.empty() && !rule.refusal) || ++count > kMostTold)
          continue;
        std::string condition = rule.when_text;
        std::ranges::replace(condition, '\n', ' ');
        const bool narrows = rule.writes.empty() && rule.reads.meets(kSizeFields);
        tell(true, "rule {} {} {}{}", rule.name,
             rule.writes.empty() ? "refuses"
                                 : text("may change the {} of", join(names_of(rule.writes), ", ")),
             condition.empty() ? "every job" : "jobs with " + printable(trim(condition), 120),
             narrows ? ", and narrows those that could get that much" : "");
      }
    }
    tell(true,
         "the rules{} hold for jobs in every partition; 'steward replay' counts the past jobs that "
         "they would refuse or change",
         count > kMostTold ? text(", of which {} more refuse or change jobs,", count - kMostTold)
                           : "");
  }

  void before_steward(const Names& plugins) {
    if (site_.chooses_partitions())
      tell(false,
           "job_submit/{} runs before Steward, and sees each job as it did; a partition that it "
           "sets turns "
           "routing off for that job, and its checks do not see the partitions that routing gives",
           join(plugins, " and "));
  }

  void after_steward(const Names& plugins) {
    Names sees;
    if (site_.pools.size() > 1 && site_.owners.empty())
      sees.emplace_back("a pool where the user named no partition");
    if (!site_.owners.empty())
      sees.emplace_back(
          "a list of partitions, separated by commas, where the user named none or a class");
    if (policy_.default_time || !policy_.classes.empty())
      sees.emplace_back("a time limit where the user gave none");
    const auto has_qos = [](const JobClass& job_class) { return !job_class.qos.empty(); };
    if (std::any_of(policy_.classes.begin(), policy_.classes.end(), has_qos))
      sees.emplace_back("the class's qos");
    if (policy_.rules) sees.emplace_back("what the rules have set");
    if (sees.empty()) return;
    tell(false, "job_submit/{} runs after Steward, and now sees {}{}", join(plugins, " and "),
         join(sees, "; "),
         site_.owners.empty() ? "" : ". A test for one partition's name misses such a list");
  }

  const Site& site_;
  const Policy& policy_;
  const Records& records_;
  const Partition* before_;  ///< Where a job went that named no partition.
  std::vector<SideEffect> effects_;
};

}  // namespace

std::vector<SideEffect> side_effects(const Site& site, const Records& records,
                                     const Names& plugins) {
  return BeforeAndAfter(site, records).run(plugins);
}

}  // namespace steward
