#include "routing/ownership.hpp"

#include "model/footprint.hpp"

namespace steward {
namespace {

using Cause = Refused::Cause;
using Role = ManagedPartition::Role;

/// Whether the job has, or could be given, a QOS with which it is a member.
bool could_be_member(const Site& site, const Job& job, const Records& records,
                     Membership candidate) {
  Names possible{job.qos};
  if (job.qos.empty()) {
    const auto association = records.association(job, site.owners[candidate.owner].adopted->name);
    if (association) possible = association->qos;
    if (association) possible.push_back(association->default_qos);
  }
  for (const JobClass& job_class : site.policy->classes) {
    if (job.qos.empty() || job.may_replace_qos) possible.push_back(job_class.qos);
  }
  return site.passes_gates(job, candidate, join(split_list(join(possible))));
}

}  // namespace

Ownership::Ownership(const Site& site, const Job& job, const Records& records)
    : site_(site),
      job_(job),
      skips_missing_(records.is_controller() && !site.policy->audit),
      memberships_(site.candidates(job.principal())) {
  // Someone on an owner's list keeps its offers, so that a refusal can name the gate in the way.
  std::erase_if(memberships_, [&](const Membership& m) {
    const Owner& owner = site.owners[m.owner];
    return owner.members.everyone && owner.adopted != nullptr && !owner.adopted->is_open() &&
           !could_be_member(site, job, records, m);
  });
  offers_.reserve(2 * memberships_.size() + site.pools.size() + 3);
  for (const Membership& m : memberships_) {
    offer(site.owners[m.owner].own, m.kind);
    for (const std::size_t further : site.owners[m.owner].further) offer(site.managed[further]);
  }
  for (Offer& own : offers_) own.is_home = true;
  for (const Membership& m : memberships_) {
    for (const MemberPartitions& parents : site.owners[m.owner].above) offer(parents, m.kind);
  }
  for (const Membership& m : memberships_) offer(site.owners[m.owner].span, m.kind);
  offer_pools();
  if (!site.ways_to_guarantees.empty()) offer_ways_to_guarantees();
  for (const ManagedPartition* guests : site.guests) offer(*guests);
  offer_automatic_classes();
  // What is offered comes on top of where the job would have gone.
  if (!site.chooses_partitions() && !offers_.empty() && site.site_default != nullptr) {
    alternates_ = {site.site_default};
    offers_.insert(offers_.begin(), {site.site_default, nullptr, site.site_default->max_time});
  }
  // Slurm goes by tier. An insertion sort is stable without allocating.
  const auto higher = [](const Offer& a, const Offer& b) {
    return a.partition->tier > b.partition->tier;
  };
  for (auto next = offers_.begin(); next != offers_.end(); ++next)
    std::rotate(std::upper_bound(offers_.begin(), next, *next, higher), next, next + 1);
}

void Ownership::offer_pools() {
  if (!std::ranges::all_of(site_.pools, &Partition::takes_jobs)) {
    for (const Partition* pool : site_.pools)
      add_once(alternates_,
               has(job_.queued_in, pool->name) ? pool : site_.cluster->after_alternates(pool));
  }
  for (const Partition* pool : pools()) offers_.push_back({pool, nullptr, pool->max_time});
  if (site_.spare != nullptr && site_.pools.front()->takes_jobs && site_.pools.front()->starts_jobs)
    offer(*site_.spare);
}

/// A job that Slurm cannot requeue would be lost where the class promises a requeue.
void Ownership::offer_automatic_classes() {
  const bool can_requeue = !job_.is_interactive && job_.requeue.value_or(job_.requeues_by_default);
  for (const ManagedPartition* managed : site_.preemptible) {
    if (managed->job_class->is_automatic &&
        (can_requeue || managed->job_class->preempt == PreemptMode::kCancel))
      offer(*managed);
  }
}

void Ownership::offer_ways_to_guarantees() {
  for (const GuaranteeIndex index : site_.holders->all_of(job_.principal())) {
    const auto* ways = lookup(site_.ways_to_guarantees, index);
    if (ways == nullptr) continue;
    for (const Partition* way : *ways) {
      // A job without GPUs stays out of the partition that its holder's GPUs are kept in.
      const Demand demand(job_.resources, job_.required.size(), *way, site_.cluster->settings());
      if (site_.guarantees[index].keeps_gpus() && demand.total_on(1)[kGpu] == 0 &&
          !demand.shares_gpus())
        continue;
      auto known = std::ranges::find(offers_, way, &Offer::partition);
      if (known == offers_.end()) known = offers_.insert(known, {way, nullptr, way->max_time});
      known->has_guarantee = true;
    }
  }
}

void Ownership::offer(const MemberPartitions& partitions, MemberKind kind) {
  if (const auto& index = partitions[kind]) offer(site_.managed[*index]);
}

void Ownership::offer(const ManagedPartition& managed) {
  if ((skips_missing_ && managed.actual == nullptr) || managed.is_vacant()) return;
  if (std::any_of(offers_.begin(), offers_.end(),
                  [&](const Offer& known) { return known.managed == &managed; }))
    return;
  offers_.push_back({&managed.partition(), &managed,
                     std::min(managed.wanted.max_time, managed.partition().max_time),
                     &managed == site_.spare});
}

std::vector<const Offer*> Ownership::standing_for(const ManagedPartition& named) const {
  std::vector<const Offer*> found;
  for (const Offer& offer : offers_) {
    const ManagedPartition* managed = offer.managed;
    if (managed == &named) {
      found.insert(found.begin(), &offer);
    } else if (managed != nullptr && named.role == Role::kOwn && managed->owner == named.owner &&
               !named.is_further && !managed->is_further &&
               (managed->role == Role::kOwn || managed->role == Role::kAffiliates)) {
      found.push_back(&offer);
    }
  }
  return found;
}

std::string Ownership::who() const {
  return job_.user == nullptr || job_.user->name.empty() ? "the user" : printable(job_.user->name);
}

Refused Ownership::none_holds(Minutes time) const {
  std::optional<Minutes> longest;
  for (const Offer& offer : offers_) {
    if (!offer.is(Role::kPreemptible)) longest = std::max(longest, std::optional(offer.max_time));
  }
  if (longest >= time && !memberships_.empty()) {
    return {Cause::kAccess, "no_partition",
            text("no partition of {}'s owners takes the job at present; an "
                 "administrator can run 'steward check'",
                 who())};
  }
  if (memberships_.empty()) {
    const bool goes_by_account = site_.members.names_any(kByAccount) && !job_.account.empty();
    const std::string outsider =
        text("{} belongs to no owner{}", who(),
             goes_by_account ? " under account " + printable(job_.account) : "");
    if (!longest)
      return {
          Cause::kAccess, "not_a_member",
          text("{}, and {}", outsider,
               site_.guests.empty() ? "no class runs on any node" : "no node is lent at present")};
    if (longest >= time)
      return {
          Cause::kAccess, "not_a_member",
          text("{}, and may run only as a guest, for up to {}", outsider, format_time(*longest))};
    return {Cause::kTime, "guest_time",
            text("{}, and guests may run {}, not {}", outsider, format_time(*longest),
                 format_time(time))};
  }
  Names owners;
  for (const Membership& m : memberships_) owners.push_back(site_.policy->owners[m.owner].name);
  return {Cause::kTime, "member_time",
          text("members of {} may run {} at most, not {}", printable(join(owners, " and ")),
               format_time(longest.value_or(Minutes(0))), format_time(time))};
}

Refused Ownership::not_offered(const ManagedPartition& named, Minutes time) const {
  std::optional<Minutes> longest;
  for (const Offer* offer : standing_for(named))
    longest = std::max(longest, std::optional(offer->max_time));
  if (longest) {
    return {Cause::kTime, "partition_time",
            text("partition {} lets {} run {}, not {}", named.wanted.name, who(),
                 format_time(*longest), format_time(time))};
  }
  if (named.is_vacant() || !named.is_owners()) {
    return {Cause::kAccess, "no_partition",
            text("partition {} {} at present", named.wanted.name,
                 named.is_vacant() ? "has no nodes" : "takes no jobs")};
  }
  const Owner& owner = site_.owners[named.owner];
  const std::string belongs =
      text("{} belong{} to {}", printable(site_.nodes().hostlist(owner.nodes)),
           owner.nodes.size() == 1 ? "s" : "", owner.entry->name);
  const JobClass* guests = site_.policy->guest_class(*owner.entry);
  if (guests != nullptr && time > guests->max_time) {
    return Refused{Cause::kAccess, "guest_time",
                   text("{}, where guests may run {}, not {}", belongs,
                        format_time(guests->max_time), format_time(time))};
  }
  return Refused{Cause::kAccess, "not_open",
                 text("{}, and partition {} is not open to {}", belongs, named.wanted.name, who())};
}

}  // namespace steward
