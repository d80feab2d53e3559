#include "occupancy.hpp"

#include "admission/guaranteed.hpp"
#include "admission/job_shapes.hpp"
#include "guarantee/rule.hpp"
#include "slurm/client/accounts.hpp"
#include "slurm/client/blocks.hpp"

namespace steward {
namespace {

Claim claim_of(const Site& site, Occupancy& now, const JobInfo& job) {
  const auto [user, is_new] = now.users.try_emplace(job.uid);
  if (is_new) user->second = look_up_uid(job.uid).value_or(Identity());
  const Holders& holders = site.policy->holders;
  Claim claim{holders.all_of(&user->second, job.job.account), job.length, ~BorrowerKinds{0}};
  for (const std::string_view partition : split(job.standing.partitions, ','))
    claim.kinds &= holders.kinds_of(partition, job.job.qos);
  return claim;
}

unsigned tier_of(const Site& site, const JobInfo& job) {
  unsigned tier = 0;
  for (const std::string_view name : split(job.standing.partitions, ',')) {
    if (const Partition* partition = site.cluster->find_partition(name))
      tier = std::max(tier, partition->tier);
  }
  return tier;
}

/// The longest that a borrower which is there now, or may come, keeps the holder waiting.
std::chrono::seconds max_wait_of(const Site& site, const Lending& lending, const Records& records) {
  std::chrono::seconds wait = lending.up_to;
  const std::vector<Borrower>& borrowers = site.policy->holders.borrowers;
  for (std::size_t bit = 0; bit < borrowers.size(); ++bit) {
    if ((lending.to >> bit & 1U) == 0) continue;
    const Partition* partition = site.cluster->find_partition(borrowers[bit].partition);
    if (partition != nullptr) wait = std::max(wait, partition->grace);
    if (const std::optional<Qos> qos = records.qos(borrowers[bit].qos))
      wait = std::max(wait, qos->grace);
  }
  return wait;
}

NodeSet held_nodes_of(const Holding& holding) {
  NodeSet nodes;
  for (const NodeIndex node : holding.held_nodes) nodes.insert(node);
  for (const auto& [node, part] : holding.parts) {
    if (!part.free.empty()) nodes.insert(node);
  }
  return nodes;
}

void describe_guarantees(const Context& context, Occupancy& now) {
  const Site& site = *context.site;
  const bool needs_qos = !site.policy->holders.borrowers.empty() &&
                         site.cluster->settings().preemption == ClusterSettings::Preemption::kByQos;
  const std::unique_ptr<Records> records =
      needs_qos ? load_records(*context.live, "root") : nullptr;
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
      status.max_wait =
          max_wait_of(site, site.guarantees[index].lending, records ? *records : no_records());
    }
  }
}

}  // namespace

Result<Occupancy> load_occupancy(const Context& context) {
  const Site& site = *context.site;
  auto jobs = load_jobs(site.nodes());
  if (!jobs) return failure_of(jobs);
  Occupancy now;
  now.jobs = std::move(*jobs);
  now.health = context.live->health;
  if (!site.guarantees.empty()) {
    Result<std::vector<NodeSet>> blocks = load_blocks(site.nodes());
    if (!blocks) return failure_of(blocks);
    now.health.blocks = std::move(*blocks);
  }
  now.guarantees.resize(site.guarantees.size());
  now.ledger.bind(site.guarantees);
  JobShapes shapes(site);
  const PlannedJobs planned;
  Snapshot snapshot{&now.ledger, &now.health, &planned, std::time(nullptr)};
  for (const JobInfo& job : now.jobs) {
    if (!job.is_running && !job.waits_for_nodes) continue;
    const JobStanding& standing = job.standing;
    Claim claim = claim_of(site, now, job);
    if (job.is_running) {
      now.ledger.add(job.id, {std::move(claim), job.end, job.nodes.indexes(),
                              job.job.resources.exclusive ? std::vector<Tres>() : standing.amounts,
                              standing.is_exclusive});
    } else if (!site.guarantees.empty()) {
      snapshot.queue.push_back({{tier_of(site, job), standing.priority, job.id},
                                snapshot.shapes.size(),
                                standing.tasks,
                                !standing.is_heterogeneous});
      snapshot.shapes.push_back(shapes.of({std::move(claim), job.job.resources, standing.partitions,
                                           job.job.features, standing.excluded, job.job.required}));
      for (const GuaranteeIndex index : snapshot.shapes.back().claim.guarantees) {
        GuaranteeStatus& status = now.guarantees[index];
        ++status.waiting_jobs;
        status.longest_wait = std::max(
            status.longest_wait, std::chrono::seconds(snapshot.now - standing.eligible_since));
      }
    }
  }
  now.plan = plan(snapshot);
  for (const PendingJob& job : snapshot.queue) {
    if (now.plan->is_held[job.shape]) now.held_jobs.push_back(job.rank.id);
  }
  describe_guarantees(context, now);
  return now;
}

GuaranteeEffect effect_of_guarantees(const Site& site, const Occupancy* now, const Job& job,
                                     Minutes length, const NodeSet& nodes) {
  const Claim claim =
      claim_of(site, job, length, job.partitions.size() == 1 ? job.partitions.front() : "");
  GuaranteeEffect effect;
  for (const GuaranteeIndex index : claim.guarantees)
    effect.own.push_back(site.policy->guarantees[index].name);
  effect.most_nodes =
      attainable(site.guarantees, claim, nodes, {}, {}, job.resources.exclusive).total.nodes;
  if (now == nullptr) return effect;
  const Scene scene{&now->ledger.usage(), &now->health, &now->plan->waiting};
  const Barrier barrier = now->plan->holds.barrier(scene, claim);
  const NodeSet barred = barrier.touched() & nodes;
  effect.held = scene.idle() & nodes & (job.resources.exclusive ? barred : barrier.nodes);
  effect.free_now = (scene.idle() & nodes) - effect.held;
  for (GuaranteeIndex index = 0; index < now->guarantees.size(); ++index) {
    if (!claim.counts_for(index) && now->guarantees[index].held_nodes.intersects(barred))
      effect.held_for.push_back(now->guarantees[index].name);
  }
  return effect;
}

}  // namespace steward
