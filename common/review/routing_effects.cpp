#include "review/routing_effects.hpp"

#include <map>

#include "policy/rules.hpp"
#include "routing/route.hpp"
#include "routing/sizes.hpp"
#include "site/prices.hpp"

namespace steward {
namespace {

using Role = ManagedPartition::Role;

class RoutingEffects {
 public:
  explicit RoutingEffects(const Site& site)
      : site_(site),
        policy_(*site.policy),
        before_(site.site_default),
        unless_(policy_.rules && policy_.rules->writes.has(JobField::kPartition)
                    ? ", unless a rule gives it one,"
                    : "") {}

  Names run() {
    owners();
    pools();
    extras();
    default_time();
    sizes();
    prices();
    return std::move(lines_);
  }

 private:
  template <typename... Args>
  void tell(fmt::format_string<const Args&...> pattern, const Args&... args) {
    lines_.push_back(text(pattern, args...));
  }

  void owners() {
    if (site_.owners.empty() && before_ != nullptr && before_->max_time > policy_.affiliate_limit())
      tell("a job that names no partition{} may run {} at most, where {} allowed {}", unless_,
           format_time(policy_.affiliate_limit()), before_->name, format_time(before_->max_time));
    Names own;
    for (const ManagedPartition& managed : site_.managed) {
      if (managed.role == Role::kOwn) own.push_back(managed.wanted.name);
    }
    if (!own.empty())
      tell(
          "a member's job that names no partition{} is also offered its owners' nodes ({}), so "
          "squeue may show "
          "it with a list of partitions",
          unless_, some_of(own));
  }

  void pools() {
    Names others;
    NodeSet reached = site_.bought;
    for (const Partition* pool : site_.pools) {
      reached |= pool->nodes;
      if (pool != before_) others.push_back(pool->name);
    }
    const bool is_first = !site_.pools.empty() && site_.pools.front() == before_;
    if (!others.empty())
      tell("a job that names no partition{} may go to {}{}", unless_, some_of(others),
           is_first ? text(", if {} does not take it", before_->name) : "");
    if (before_ == nullptr || has(site_.pools, before_) || !site_.chooses_partitions()) return;
    const ManagedPartition* managed = site_.managed_named(before_->name);
    if (managed != nullptr && managed->is_owners()) return;  // It takes the jobs that it took.
    const auto guests = policy_.guest_limit();
    tell("a job that names no partition{} no longer goes to {}, which {}{}", unless_, before_->name,
         policy_.pools || !before_->nodes.intersects(site_.bought) ? "is not among the pools"
                                                                   : "has owners' nodes",
         !site_.pools.empty()
             ? ""
             : text("; users who belong to no owner {}, where it allowed {}",
                    guests ? text("may run such a job for {} at most", format_time(*guests))
                           : "can no longer run such a job",
                    format_time(before_->max_time)));
    for (const ManagedPartition* lent : site_.guests) reached |= lent->wanted.nodes;
    if (const NodeSet lost = before_->nodes - reached; !lost.empty())
      tell("{} can be reached only by naming a partition, such as {}",
           printable(site_.nodes().hostlist(lost)), before_->name);
  }

  void extras() {
    if (site_.spare != nullptr)
      tell("outside the dates of their purchases, {} serve as {} does, in {}",
           printable(site_.nodes().hostlist(site_.spare->dated)), site_.pools.front()->name,
           kSparePartition);
    for (const JobClass& job_class : policy_.preempt_classes) {
      if (job_class.is_automatic)
        tell("a job that names no partition{} may also run in class {}, and be {} there", unless_,
             job_class.name, job_class.preempt == PreemptMode::kCancel ? "cancelled" : "requeued");
    }
    for (const auto& [index, ways] : site_.ways_to_guarantees) {
      if (has(site_.pools, ways.front())) continue;
      tell("a job of guarantee {} that names no partition{} is also offered {}",
           policy_.guarantees[index].name, unless_, ways.front()->name);
    }
  }

  void default_time() {
    std::optional<Minutes> now = policy_.default_time;
    if (!now && !policy_.classes.empty()) now = policy_.classes.front().max_time;
    if (before_ == nullptr || !now || now == before_->default_time.value_or(before_->max_time))
      return;
    tell("a job that names neither a time nor a partition gets {}, where {} gave it {}{}{}",
         format_time(*now), before_->name,
         format_time(before_->default_time.value_or(before_->max_time)),
         policy_.default_time ? "" : "; set default_time to keep that",
         now > before_->max_time ? ". A job that no partition takes for so long gets less" : "");
  }

  /// What routing makes of the plainest job, in each of the owners' partitions.
  void sizes() {
    if (site_.pools.empty()) return;
    // Whoever may enter: the job here has no user.
    const auto opened = [](Partition partition) {
      partition.access() = {};
      return partition;
    };
    const Partition pool = opened(*site_.pools.front());
    const Job job{.time_limit = Minutes(1)};
    std::map<std::string, Names> partitions_by_fate;
    for (const ManagedPartition& managed : site_.managed) {
      if (managed.role != Role::kOwn || managed.actual == nullptr || !managed.actual->takes_jobs)
        continue;
      const Partition own = opened(*managed.actual);
      const Fit fit(site_, job);
      if (!fit.test(pool, Minutes(1)) || !fit.test(own, Minutes(1))) continue;
      Routed routed{.partitions = {&own, &pool}, .pool = &pool};
      const std::vector<Closed> closed = keep_size(fit, no_records(), {}, routed);
      if (closed.empty() && !routed.memory) continue;
      const std::string fate =
          routed.memory
              ? text("gets the memory that {} gives it, {}, also in", pool.name,
                     describe(*routed.memory))
              : text("would get {} than in {}, and so is not routed to",
                     closed.front().gate == "more_cpus" ? "more CPUs" : "less memory", pool.name);
      partitions_by_fate[fate].push_back(managed.wanted.name);
    }
    for (const auto& [fate, names] : partitions_by_fate)
      tell("a routed job that asks for no size {} {}", fate, some_of(names));
  }

  void prices() {
    std::map<std::string, Names> partitions_by_price;
    for (const ManagedPartition& managed : site_.managed) {
      if (!managed.is_owners() || managed.actual == nullptr) continue;
      const Names dearer = dearer_than_pools(site_, *managed.actual);
      if (!dearer.empty()) partitions_by_price[join(dearer, "; ")].push_back(managed.wanted.name);
    }
    for (const auto& [price, names] : partitions_by_price)
      tell("a member's routed job is dearer in {} than in the pool, by TRESBillingWeights: {}",
           some_of(names), price);
  }

  const Site& site_;
  const Policy& policy_;
  const Partition* before_;  ///< Where a job went that named no partition.
  std::string_view unless_;
  Names lines_;
};

}  // namespace

Names routing_effects(const Site& site) { return RoutingEffects(site).run(); }

std::string some_of(Names names) {
  constexpr std::size_t kMostNamed = 8;
  const std::size_t more = names.size() - std::min(names.size(), kMostNamed);
  names.resize(names.size() - more);
  return printable(join(names, ", "), 400) + (more == 0 ? "" : text(" and {} more", more));
}

}  // namespace steward
