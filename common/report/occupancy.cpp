#include "report/occupancy.hpp"

#include "directory/lookup.hpp"
#include "guarantee/rule.hpp"
#include "limits/guaranteed.hpp"
#include "limits/job_shapes.hpp"
#include "report/promise.hpp"

namespace steward {
namespace {

Claim claim_of(const Site& site, Attribution& attribution, const JobInfo& job) {
  const Holders& holders = *site.holders;
  Claim claim{attribution.party(job.uid, job.job.account, job.job.qos).guarantees, job.length,
              ~BorrowerKinds{0}};
  for (const std::string_view partition : split(job.partitions, ','))
    claim.kinds &= holders.kinds_of(partition, job.job.qos);
  return claim;
}

Allocation allocation_of(const Site& site, const JobInfo& job, Claim claim, const Health& health) {
  Allocation allocation{std::move(claim), job.end, job.nodes.indexes()};
  if (!job.job.resources.exclusive) {
    allocation.amounts = job.amounts;
    allocation.shared_gpus = job.shared_gpus;
    for (Tres& amount : allocation.amounts) {
      if (!site.guarantees.counts_gpu_types())
        amount = {{kCpu, amount[kCpu]}, {kGpu, amount[kGpu]}, {kMem, amount[kMem]}};
    }
  }
  allocation.is_exclusive = job.is_exclusive;
  allocation.het_leader = job.het_leader;
  if (!job.job.reservation_name.empty())
    allocation.reserved = job.nodes.where([&](NodeIndex node) {
      return health.reserved.contains(node) || health.reserved_cpus.contains(node);
    });
  return allocation;
}

unsigned tier_of(const Site& site, const JobInfo& job) {
  unsigned tier = 0;
  for (const std::string_view name : split(job.partitions, ',')) {
    if (const Partition* partition = site.cluster->find_partition(name))
      tier = std::max(tier, partition->tier);
  }
  return tier;
}

NodeSet held_nodes_of(const Holding& holding) {
  NodeSet nodes;
  for (const NodeIndex node : holding.held_nodes) nodes.insert(node);
  for (const auto& [node, part] : holding.parts) {
    if (!part.free.empty()) nodes.insert(node);
  }
  return nodes;
}

void describe_guarantees(const Site& site, const Records& records, Occupancy& now) {
  for (GuaranteeIndex index = 0; index < site.guarantees.size(); ++index) {
    const Holding& holding = now.plan->holds.of(index);
    GuaranteeStatus& status = now.guarantees[index];
    status.name = site.policy->guarantees[index].name;
    status.amount = site.guarantees[index].amount;
    status.in_use = holding.in_use;
    status.held = holding.held;
    status.lent = holding.lent;
    status.lacking = holding.missing();
    status.held_nodes = held_nodes_of(holding);
    if (status.lacking.empty()) {
      status.max_wait = max_wait_of(site, site.guarantees[index], records);
    }
  }
}

/// The users of the jobs whose claims matter.
std::unordered_map<Uid, Identity> users_of(const std::vector<JobInfo>& jobs) {
  std::vector<Uid> uids;
  for (const JobInfo& job : jobs) {
    if (job.is_running || job.waits_for_nodes || job.het_leader != 0) uids.push_back(job.uid);
  }
  return look_up_uids(uids);
}

Occupancy occupancy_with(const Site& site, std::vector<JobInfo> jobs,
                         std::unordered_map<Uid, Identity> users, Health health,
                         const Records& records, UnixTime time) {
  Occupancy now;
  now.jobs = std::move(jobs);
  now.users = std::move(users);
  now.health = std::move(health);
  Attribution attribution(site, records, [&](Uid uid) { return &now.users.at(uid); });
  now.guarantees.resize(site.guarantees.size());
  now.ledger.bind(site.guarantees);
  JobShapes shapes(site);
  const PlannedJobs planned;
  Snapshot snapshot{&now.ledger, &now.health, &planned, time};
  // A het job borrows only if all of it can be preempted.
  std::map<JobId, BorrowerKinds> het_kinds;
  for (const JobInfo& job : now.jobs) {
    if (job.het_leader == 0) continue;
    het_kinds.try_emplace(job.het_leader, ~BorrowerKinds{0}).first->second &=
        claim_of(site, attribution, job).kinds;
  }
  for (const JobInfo& job : now.jobs) {
    if (!job.is_running && !job.waits_for_nodes) continue;
    Claim claim = claim_of(site, attribution, job);
    if (job.het_leader != 0) claim.kinds = het_kinds[job.het_leader];
    if (job.is_running) {
      now.ledger.add(job.id, allocation_of(site, job, std::move(claim), now.health));
    } else if (!site.guarantees.empty()) {
      snapshot.queue.push_back({.rank = {tier_of(site, job), job.priority, job.id},
                                .shape = snapshot.shapes.size(),
                                .tasks = job.array_tasks,
                                .het_leader = job.het_leader});
      snapshot.shapes.push_back(shapes.of({std::move(claim), job.job.resources, job.partitions,
                                           job.job.features, job.job.exclude, job.job.required}));
      for (const GuaranteeIndex index : snapshot.shapes.back().claim.guarantees) {
        GuaranteeStatus& status = now.guarantees[index];
        ++status.waiting_jobs;
        status.longest_wait =
            std::max(status.longest_wait, std::chrono::seconds(snapshot.now - job.eligible_since));
      }
    }
  }
  now.plan = plan(snapshot);
  describe_guarantees(site, records, now);
  if (!site.trial) return now;
  Occupancy trial = occupancy_with(*site.trial, now.jobs, now.users, now.health, records, time);
  for (GuaranteeIndex index = 0; index < site.guarantees.size(); ++index) {
    if (!site.policy->guarantees[index].is_audit) continue;
    now.guarantees[index] = std::move(trial.guarantees[index]);
    now.guarantees[index].is_audit = true;
  }
  return now;
}

}  // namespace

Occupancy occupancy_of(const Site& site, std::vector<JobInfo> jobs, Health health,
                       const Records& records, UnixTime time) {
  auto users = users_of(jobs);
  return occupancy_with(site, std::move(jobs), std::move(users), std::move(health), records, time);
}

GuaranteeEffect effect_of_guarantees(const Site& site, const Occupancy* now, const Job& job,
                                     Minutes length, const NodeSet& nodes) {
  const Claim claim =
      claim_of(site, job, length, job.partitions.size() == 1 ? job.partitions.front() : "");
  GuaranteeEffect effect;
  for (const GuaranteeIndex index : claim.guarantees)
    effect.own.push_back(site.policy->guarantees[index].name);
  effect.most_nodes =
      attainable(site.guarantees, claim, nodes, {}, {}, job.resources.exclusive).total[kNode];
  if (now == nullptr) return effect;
  const Scene scene{&now->ledger.usage(), &now->health, &now->plan->waiting};
  const Barrier barrier = now->plan->holds.barrier(scene, claim);
  const NodeSet barred = barrier.touched() & nodes;
  effect.held = scene.idle() & nodes & (job.resources.exclusive ? barred : barrier.nodes);
  effect.free_now = (scene.idle() & nodes) - effect.held;
  for (GuaranteeIndex index = 0; index < now->guarantees.size(); ++index) {
    if (!claim.counts_for(index) && !now->guarantees[index].is_audit &&
        now->guarantees[index].held_nodes.intersects(barred))
      effect.held_for.push_back(now->guarantees[index].name);
  }
  return effect;
}

}  // namespace steward
