// ownership.cpp says what the policy offers the job's user, limits/gates.cpp what Slurm admits,
// limits/fit.cpp where the nodes suffice, sizes.cpp where the job keeps its size, and listing.cpp
// what one list can hold.

#include "routing/attempt.hpp"

#include "limits/gates.hpp"
#include "routing/route.hpp"
#include "routing/sizes.hpp"
#include "site/tiers.hpp"

namespace steward {
namespace {

using Cause = Refused::Cause;
using Role = ManagedPartition::Role;

Refused none_takes(const Closed& first) {
  return {first.gate == "association_qos" ? Cause::kQos : Cause::kAccess, std::string(first.gate),
          text("no partition takes the job: {}", first.reason)};
}

class Routing {
 public:
  Routing(const Fit& fit, const Records& records, const Named& named, const Ownership& ownership,
          std::optional<Minutes> default_time, Trace* trace)
      : fit_(fit),
        site_(fit.site()),
        job_(fit.job()),
        records_(records),
        named_(named),
        ownership_(ownership),
        trace_(trace) {
    if (!job_.time_limit) routed_.time_limit = default_time;
  }

  Verdict run() {
    // 1. The time gives the class, and the class its QOS.
    if (auto refused = choose_class(site_, job_, named_, class_time(), routed_)) return *refused;
    const Gates gates(fit_, records_, routed_.qos.value_or(job_.qos));
    // 2. The list holds what the user named, and what the policy offers and Slurm admits.
    if (trace_ != nullptr && !site_.owners.empty()) record_offers(gates);
    if (auto refused = add_named(gates)) return *refused;
    routed_.is_automatic = named_.partitions.empty();
    if (named_.wants_routing()) {
      if (auto refused = site_.owners.empty() ? add_default(gates) : add_offers(gates))
        return *refused;
    }
    if (routed_.partitions.empty()) return std::move(routed_);
    // 3. Of Steward's own choices, those go that lack the nodes, resize the job, or fit no list.
    if (auto refused = keep_fitting(gates)) return *refused;
    if (auto refused = require_slurm_agrees()) return *refused;
    shorten_default_time(gates);
    return std::move(routed_);
  }

 private:
  [[nodiscard]] std::optional<Minutes> time() const {
    return job_.time_limit ? job_.time_limit : routed_.time_limit;
  }

  // The whole limit counts: with --time-min, Slurm would cut a long job to fit a guest's limit.
  [[nodiscard]] Minutes least_time() const {
    return std::max(time().value_or(Minutes(0)), job_.time_min.value_or(Minutes(0)));
  }

  [[nodiscard]] Minutes class_time() const {
    if (time() || named_.partitions.empty()) return least_time();
    const Partition& first = *named_.partitions.front();
    return std::min(first.default_time.value_or(first.max_time), first.max_time);
  }

  /// At home and in a pool, a job with --time-min may be cut, as it is without a policy.
  [[nodiscard]] bool holds(const Offer& offer, const Gates& gates) const {
    return offer.holds(least_time(), gates.lifts_max_time()) ||
           (offer.is_home && offer.max_time == offer.partition->max_time &&
            gates.may_be_cut_to(*offer.partition));
  }

  [[nodiscard]] bool is_only_sites_own() const {
    return named_.job_class == nullptr && !named_.partitions.empty() &&
           std::all_of(routed_.partitions.begin(), routed_.partitions.end(),
                       [&](const Partition* p) { return site_.is_sites_own(*p); });
  }

  void note_closed(Closed closed) {
    if (trace_ != nullptr) trace_->closed.push_back(closed);
    if (!first_closed_) first_closed_ = std::move(closed);
  }

  /// The partition to use for one of the policy's that the user named.
  std::variant<const Partition*, Refused> resolve(const ManagedPartition& named,
                                                  const Gates& gates) {
    if (named.job_class != nullptr) return &named.partition();
    const std::vector<const Offer*> offers = ownership_.standing_for(named);
    for (const Offer* offer : offers) {
      if (holds(*offer, gates)) return offer->partition;
    }
    // The site's own partition stays as it was, for those whom Slurm admits: with its own answer to
    // a job that is too long, unless the policy has a lower limit.
    if (named.is_adopted && named.wanted.max_time >= named.partition().max_time &&
        named.wanted.groups == named.partition().groups &&
        named.wanted.accounts == named.partition().accounts) {
      const std::optional<Closed> closed = gates.closed(named.partition(), std::nullopt);
      const bool is_stranger =
          closed &&
          (closed->gate == "groups" || closed->gate == "accounts" ||
           (closed->gate == "qos" && offers.empty() && !named.partition().allowed_qos.empty()));
      if (!is_stranger && (offers.empty() || site_.cluster->settings().partition_limits ==
                                                 ClusterSettings::Enforce::kNo))
        return &named.partition();
    }
    return ownership_.not_offered(named, least_time());
  }

  /// The name of a class with `preempt` also stands for its partitions with an owner's own grace.
  void add_class(const ManagedPartition& named, const Gates& gates) {
    for (const ManagedPartition* other : site_.preemptible) {
      if (other == &named || other->job_class != named.job_class || other->is_vacant() ||
          named.wanted.name != named.job_class->partition_name() ||
          (other->actual == nullptr && records_.is_controller()) ||
          gates.closed(other->partition(), time()) || gates.has_association_for(named.partition()))
        continue;
      add_once(routed_.partitions, &named.partition());
      add_once(routed_.partitions, &other->partition());
      has_widened_class_ = true;
    }
    add_once(routed_.partitions, &named.partition());
  }

  /// As in Slurm, one entry that suits is enough, unless EnforcePartLimits=ALL.
  std::optional<Refused> add_named(const Gates& gates) {
    std::vector<Refused> refusals;
    for (const Partition* partition : named_.partitions) {
      const ManagedPartition* managed = site_.managed_named(partition->name);
      auto resolved = managed == nullptr ? partition : resolve(*managed, gates);
      if (auto* refused = std::get_if<Refused>(&resolved)) {
        refusals.push_back(std::move(*refused));
      } else if (managed != nullptr && managed->job_class != nullptr) {
        add_class(*managed, gates);
      } else {
        add_once(routed_.partitions, std::get<const Partition*>(resolved));
      }
    }
    if (refusals.empty()) return std::nullopt;
    if (routed_.partitions.empty() ||
        site_.cluster->settings().partition_limits == ClusterSettings::Enforce::kAll)
      return refusals.front();
    for (const Refused& refused : refusals)
      routed_.warnings.push_back(
          text("the job goes on without one of its partitions: {}", refused.reason));
    return std::nullopt;
  }

  /// Finds the first pool that admits the job and has the nodes for it. Gives that one or, for the
  /// words of a refusal, the first that only lacks the nodes.
  const Partition* choose_pool(const Gates& gates) {
    const Partition* first_open = nullptr;
    for (const Partition* pool : ownership_.pools()) {
      if (!holds({pool, nullptr, pool->max_time}, gates)) continue;
      if (auto closed = gates.closed(*pool, time())) {
        note_closed(std::move(*closed));
        continue;
      }
      Misfit misfit;
      if (!fit_.problem() &&
          fit_.test(*pool, length_in(*pool), trace_ != nullptr ? &misfit : nullptr))
        return take_pool(*pool);
      if (trace_ != nullptr && !fit_.problem())
        trace_->closed.push_back({pool, "size", misfit.reason});
      if (first_open == nullptr) first_open = pool;
    }
    return first_open;
  }

  /// A default partition that would raise the job to its MinNodes is a last resort, unless the
  /// policy names it as a pool.
  const Partition* take_pool(const Partition& pool) {
    if (site_.policy->pools || !would_grow(job_, pool)) routed_.pool = &pool;
    return &pool;
  }

  [[nodiscard]] Minutes length_in(const Partition& partition) const {
    return job_.time_min ? kUnlimited
                         : time().value_or(partition.default_time.value_or(partition.max_time));
  }

  /// Without owners, a job gets its time and qos, and a pool or else the site's default partition.
  std::optional<Refused> add_default(const Gates& gates) {
    const Partition* fallback = site_.cluster->default_partition();
    if (named_.partitions.empty()) choose_pool(gates);
    if (!site_.pools.empty())
      fallback = routed_.pool != nullptr ? routed_.pool : site_.pools.front();
    const Minutes longest = fallback != nullptr && gates.may_be_cut_to(*fallback)
                                ? std::min(least_time(), fallback->max_time)
                                : least_time();
    if (routed_.job_class == nullptr && !site_.policy->classes.empty() &&
        longest > site_.policy->affiliate_limit()) {
      return Refused{Cause::kTime, "class_time",
                     text("the longest class allows {}, not {}",
                          format_time(site_.policy->affiliate_limit()), format_time(least_time()))};
    }
    if (named_.partitions.empty() && fallback != nullptr) routed_.partitions = {fallback};
    for (const Offer& offer : ownership_.offers()) {
      if (named_.partitions.empty() && (offer.has_guarantee || offer.is(Role::kPreemptible)) &&
          offer.partition != routed_.pool && is_for_class(offer))
        add_extra(offer, gates);
    }
    if (has_extras_ && fallback != nullptr && gates.closed(*fallback, time()))
      std::erase(routed_.partitions, fallback);
    routed_.is_left_alone = routed_.partitions.empty();
    return std::nullopt;
  }

  /// Where the job would end sooner than in its pool.
  [[nodiscard]] std::optional<Closed> worse_than_pool(const Offer& offer,
                                                      const Gates& gates) const {
    const Partition* pool = routed_.pool;
    if (pool == nullptr || offer.is(Role::kPreemptible)) return std::nullopt;
    if (!offer.holds(least_time(), gates.lifts_max_time()) && offer.max_time < pool->max_time)
      return Closed{
          offer.partition, "cut_short",
          text("partition {} would cut the job to {}, and {} allows {}", offer.partition->name,
               format_time(offer.max_time), pool->name, format_time(pool->max_time))};
    const bool is_at_risk = offer.managed != nullptr
                                ? offer.managed->can_be_preempted
                                : can_be_preempted(*site_.cluster, *offer.partition);
    if (is_at_risk && !can_be_preempted(*site_.cluster, *pool))
      return Closed{offer.partition, "preemptible",
                    text("partition {} could lose the job to a higher tier, and {} could not",
                         offer.partition->name, pool->name)};
    return std::nullopt;
  }

  [[nodiscard]] bool is_for_class(const Offer& offer) const {
    const JobClass* named = named_.job_class;
    if (offer.is(Role::kPreemptible)) return named == nullptr && named_.partitions.empty();
    return !offer.is(Role::kShared) || named == nullptr ||
           (named->runs_on_any && named->max_time <= offer.managed->wanted.max_time);
  }

  std::optional<Refused> add_offers(const Gates& gates) {
    routed_.partitions.reserve(routed_.partitions.size() + ownership_.offers().size());
    const Partition* pool = choose_pool(gates);
    // A refusal names what keeps the job from its own nodes, before what keeps it from a pool.
    std::optional<Closed> of_pool = std::exchange(first_closed_, std::nullopt);
    std::optional<OwnerIndex> last_owner;
    bool is_guest = false;
    for (const Offer& offer : ownership_.offers()) {
      if (offer.managed == nullptr) {
        if (offer.partition == pool) add_once(routed_.partitions, pool);
        if (!first_closed_) first_closed_ = std::exchange(of_pool, std::nullopt);
        if (offer.has_guarantee && offer.partition != pool) add_extra(offer, gates);
        continue;
      }
      if (!is_for_class(offer) || !holds(offer, gates)) continue;
      auto closed = gates.closed(*offer.partition, time());
      // steward.conf may lag behind the adopted partition.
      if (!closed && offer.managed->inherits_gates)
        closed = gates.closed_by_access(offer.managed->wanted);
      if (!closed) closed = worse_than_pool(offer, gates);
      if (closed) {
        note_closed(std::move(*closed));
        continue;
      }
      // Two partitions over the same nodes would only lengthen the queue.
      if (offer.is(Role::kShared) && std::exchange(is_guest, true)) continue;
      const bool is_owners =
          (offer.is(Role::kOwn) || offer.is(Role::kAffiliates)) && !offer.managed->is_further;
      if (is_owners && std::exchange(last_owner, offer.managed->owner) == offer.managed->owner)
        continue;
      add_once(routed_.partitions, offer.partition);
    }
    if (!routed_.partitions.empty()) return std::nullopt;
    if (auto refused = gates.account_refusal()) return refused;
    return first_closed_ ? none_takes(*first_closed_) : ownership_.none_holds(least_time());
  }

  /// The way to a guarantee or, at a site without owners, an automatic class.
  void add_extra(const Offer& offer, const Gates& gates) {
    if (!holds(offer, gates)) return;
    auto closed = gates.closed(*offer.partition, time());
    if (!closed) closed = worse_than_pool(offer, gates);
    if (closed) return note_closed(std::move(*closed));
    add_once(routed_.partitions, offer.partition);
    has_extras_ = true;
  }

  std::optional<Refused> keep_fitting(const Gates& gates) {
    if (fit_.problem()) return Refused{Cause::kNodes, "filter", *fit_.problem()};
    const Minutes length = length_of(job_, routed_);
    const bool is_ours = named_.wants_routing() && (!site_.owners.empty() || has_extras_);
    Partitions kept;
    kept.reserve(routed_.partitions.size());
    for (const Partition* partition : routed_.partitions) {
      Misfit misfit;
      if (fit_.test(*partition, length, trace_ != nullptr ? &misfit : nullptr)) {
        kept.push_back(partition);
      } else if (trace_ != nullptr &&
                 !(named_.wants_routing() && has(ownership_.pools(), partition))) {
        trace_->closed.push_back({partition, "size", misfit.reason});
      }
    }
    if (is_ours && !kept.empty()) {
      const Partitions offered = std::exchange(routed_.partitions, std::move(kept));
      trim(gates);
      if (trace_ != nullptr) record_sizes(fit_, offered, routed_.partitions, *trace_);
      return std::nullopt;
    }
    if (trace_ != nullptr) record_sizes(fit_, routed_.partitions, kept, *trace_);
    if (has_widened_class_ && !kept.empty()) routed_.partitions = kept;
    if (!kept.empty()) return std::nullopt;
    const auto smaller = [](const Partition* a, const Partition* b) {
      return a->node_count < b->node_count;
    };
    Misfit misfit;
    fit_.test(**std::ranges::max_element(routed_.partitions, smaller), length, &misfit);
    for (const Partition* other : routed_.partitions) {
      Misfit ours;
      if (has_extras_ && misfit.is_stock && !fit_.test(*other, length, &ours) && !ours.is_stock)
        misfit = ours;
    }
    if (misfit.is_stock && (is_only_sites_own() || site_.owners.empty())) return std::nullopt;
    // The nodes may be yet to register, and Slurm lets a job wait for them.
    const auto pool = std::ranges::find_first_of(routed_.partitions, ownership_.pools());
    if (is_ours && misfit.is_stock && site_.cluster->has_dynamic_nodes() &&
        pool != routed_.partitions.end()) {
      routed_.partitions = {*pool};
      return std::nullopt;
    }
    Refused refused{Cause::kNodes, "size", misfit.reason};
    if (is_ours && first_closed_) refused.reason += text(" ({})", first_closed_->reason);
    return refused;
  }

  void trim(const Gates& gates) {
    const auto note = [&](std::vector<Closed> all) {
      for (Closed& closed : all) note_closed(std::move(closed));
    };
    // A partition that goes for its limits must not cost the job a memory of ours.
    note(keep_within_limits(gates, time(), named_.partitions, routed_));
    note(keep_size(fit_, records_, named_.partitions, routed_));
    if (routed_.memory) {
      Job job = job_;
      job.resources.routed_memory = routed_.memory;
      const Fit fit(site_, job);
      note(keep_within_limits(Gates(fit, records_, routed_.qos.value_or(job.qos)), time(),
                              named_.partitions, routed_));
    }
    note(keep_listable(job_, gates, routed_));
    shorten(site_, job_, routed_.partitions);
    if (routed_.partitions.size() == 1 && routed_.partitions.front() == routed_.pool)
      routed_.memory.reset();
  }

  /// Slurm learns of new members later than Steward, and one partition that it would deny can
  /// refuse or strand the whole job.
  [[nodiscard]] std::optional<Refused> require_slurm_agrees() const {
    if (job_.uid == 0U || job_.uid == site_.cluster->settings().slurm_user) return std::nullopt;
    Names lagging;
    for (const Partition* partition : routed_.partitions) {
      if (!slurm_knows_member(job_, *partition) && lists_member(site_, job_, *partition) &&
          site_.managed_named(partition->name) != nullptr)
        lagging.push_back(partition->name);
    }
    if (lagging.empty()) return std::nullopt;
    return Refused{Cause::kTryAgain, "new_member",
                   text("{}'s new access to {} is reaching the controller; try again in a second",
                        ownership_.who(), join(lagging, ", ")),
                   lagging};
  }

  /// Slurm would cut its own default to the limits of the QOS or the association, but not ours.
  void shorten_default_time(const Gates& gates) {
    if (!routed_.time_limit) return;
    Minutes longest{0};
    for (const Partition* partition : routed_.partitions)
      longest =
          std::max(longest, std::min(gates.wall_limit(*partition),
                                     gates.lifts_max_time() ? kUnlimited : partition->max_time));
    if (longest > Minutes(0))
      routed_.time_limit =
          std::min(*routed_.time_limit, std::max(longest, job_.time_min.value_or(longest)));
  }

  void record_offers(const Gates& gates) const {
    trace_->add("ownership", {});
    trace_->add("time", {});
    for (const Offer& offer : ownership_.offers()) {
      trace_->add("ownership", offer.partition->nodes);
      if (is_for_class(offer) && holds(offer, gates)) {
        trace_->add("time", offer.partition->nodes);
      } else if (named_.wants_routing() && (is_for_class(offer) || offer.is(Role::kShared))) {
        trace_->closed.push_back(
            is_for_class(offer)
                ? Closed{offer.partition, "max_time",
                         text("partition {} allows {}, not {}", offer.partition->name,
                              format_time(offer.max_time), format_time(least_time()))}
                : Closed{offer.partition, "class",
                         named_.job_class->runs_on_any
                             ? text("partition {} is for classes shorter than {}",
                                    offer.partition->name, named_.job_class->name)
                             : text("class {} does not run on others' nodes",
                                    named_.job_class->name)});
      }
    }
    for (const Partition* partition : named_.partitions) {
      const ManagedPartition* managed = site_.managed_named(partition->name);
      if (managed != nullptr && managed->job_class == nullptr && !managed->is_adopted) continue;
      trace_->add("ownership", partition->nodes);
      trace_->add("time", partition->nodes);
    }
  }

  const Fit& fit_;
  const Site& site_;
  const Job& job_;
  const Records& records_;
  const Named& named_;
  const Ownership& ownership_;
  Trace* trace_;
  Routed routed_;
  std::optional<Closed> first_closed_;
  bool has_extras_ = false;
  bool has_widened_class_ = false;
};

}  // namespace

void record_sizes(const Fit& fit, const Partitions& offered, const Partitions& kept, Trace& trace) {
  for (const Partition* partition : offered) trace.add("partition", partition->nodes);
  for (const Partition* partition : offered) fit.sift(*partition, &trace);
  NodeSet left;
  for (const Partition* partition : kept) left |= fit.sift(*partition, nullptr);
  trace.add("size", left);
}

Verdict attempt_route(const Fit& fit, const Records& records, const Named& named,
                      const Ownership& ownership, std::optional<Minutes> default_time,
                      Trace* trace) {
  return Routing(fit, records, named, ownership, default_time, trace).run();
}

}  // namespace steward
