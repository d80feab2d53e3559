#include "guarantee/outlook.hpp"

namespace steward {
namespace {

/// Each holder has a view of its own, and each view is as large as the holds.
constexpr std::size_t kMostViews = 64;

/// Where other holders run within their shares. Of a holder beyond its share, the jobs that end
/// last count.
NodeSet shares_in_use(const Scene& scene, const Claim& claim) {
  const Guarantees& guarantees = scene.guarantees();
  if (!guarantees.has_shares()) return {};
  std::vector<std::pair<UnixTime, NodeIndex>> ends;
  scene.usage->busy().for_each([&](NodeIndex node) {
    const NodeTenants& use = scene.usage->at(node);
    if (!use.counted.empty()) ends.emplace_back(use.end, node);
  });
  std::ranges::sort(ends, std::greater());
  std::vector<Tres> counted(guarantees.size());
  NodeSet nodes;
  for (const auto& [end, node] : ends) {
    for (const auto& [index, amount] : scene.usage->at(node).counted) {
      const Guarantee& share = guarantees[index];
      if (!share.is_share() || claim.counts_for(index) || share.lending.admits(claim)) continue;
      const Tres within = least(amount, share.amount - counted[index]);
      counted[index] += within;
      if (!within.empty()) nodes.insert(node);
    }
  }
  return nodes;
}

}  // namespace

std::unique_ptr<Outlook> Outlook::after(const Outlook& base) {
  auto next = std::make_unique<Outlook>(base.scene_);
  next->promised_ = base.promised_;
  next->rests_ = base.rests_;
  return next;
}

std::vector<const Allocation*> Outlook::parts_of(const Ledger& ledger, JobId unit) const {
  const auto* rest = lookup(rests_, unit);
  return rest != nullptr ? *rest : ledger.parts_of(unit);
}

void Outlook::end(const Ledger& ledger, const std::vector<JobId>& units) {
  for (const JobId unit : units) {
    for (const Allocation* part : parts_of(ledger, unit)) usage_.remove(*part);
  }
}

void Outlook::claim(const Ledger& ledger, const std::vector<JobId>& victims,
                    const Allocation& job) {
  const Guarantees& guarantees = scene_.guarantees();
  std::map<NodeIndex, Tres> needed;
  for (std::size_t place = 0; place < job.nodes.size(); ++place)
    needed[job.nodes[place]] = job.takes_whole_nodes() ? guarantees.capacity(job.nodes[place])
                                                       : job.amount_on(place, guarantees);
  end(ledger, victims);
  for (const JobId unit : victims) {
    std::vector<const Allocation*> rests;
    for (const Allocation* part : parts_of(ledger, unit)) {
      Allocation rest{{{}, part->claim.length, part->claim.kinds},
                      part->end,
                      {},
                      {},
                      part->takes_whole_nodes()};
      for (std::size_t place = 0; place < part->nodes.size(); ++place) {
        Tres& need = needed[part->nodes[place]];
        const Tres amount = part->amount_on(place, guarantees);
        if (!need.covers(amount)) {
          rest.nodes.push_back(part->nodes[place]);
          rest.amounts.push_back(amount - need);
        }
        need -= amount;
      }
      usage_.add(*rests.emplace_back(&started_.emplace_back(std::move(rest))));
    }
    rests_[unit] = std::move(rests);
  }
  start(job);
}

void Outlook::advance(UnixTime time) {
  usage_.vacate(usage_.busy().where([&](NodeIndex node) { return usage_.at(node).end <= time; }));
  std::vector<const Allocation*> ended;
  usage_.busy().for_each([&](NodeIndex node) {
    for (const NodeTenants::Tenant& tenant : usage_.at(node).tenants) {
      if (tenant.job->end <= time) ended.push_back(tenant.job);
    }
  });
  std::ranges::sort(ended);
  ended.erase(std::unique(ended.begin(), ended.end()), ended.end());
  for (const Allocation* job : ended) usage_.remove(*job);
}

void Outlook::start(const Allocation& job) {
  usage_.add(started_.emplace_back(job));
  for (const NodeIndex node : job.nodes) promised_.insert(node);
}

const Holds& Outlook::holds() {
  if (!holds_) holds_.emplace(scene_);
  return *holds_;
}

std::shared_ptr<const Outlook::View> Outlook::view(const Claim& claim) {
  const Guarantees& guarantees = scene_.guarantees();
  Claim kind = guarantees.kind_of(claim);
  if (const auto* known = lookup(views_, kind)) return *known;
  View view{holds().barrier(scene_, claim), {}};
  ((scene_.health->usable & guarantees.pooled_nodes()) - view.barrier.nodes)
      .for_each([&](NodeIndex node) {
        const Tres room = usage_.at(node).free_without_borrowers(scene_.capacity(node),
                                                                 guarantees.widest_lending());
        const Part* kept = lookup(view.barrier.parts, node);
        view.spare_cpus +=
            minus(room[kCpu], kept == nullptr ? 0 : kept->free[kCpu] + kept->lent[kCpu]);
        if (is_contested(node)) view.barrier.parts.try_emplace(node);
      });
  // A guarantee of whole nodes may await the node on which the job's own share lies.
  for (const GuaranteeIndex own : claim.guarantees) {
    for (const auto& [node, part] : holds().of(own).parts) {
      if (view.barrier.nodes.contains(node)) view.spare_cpus += part.free[kCpu] + part.lent[kCpu];
    }
  }
  view.touched = view.barrier.touched();
  if (views_.size() >= kMostViews) views_.clear();
  return views_[std::move(kind)] = std::make_shared<const View>(std::move(view));
}

NodeSet Outlook::kept_from(const Claim& claim) {
  const std::shared_ptr<const View> seen = view(claim);
  if (!seen->kept) seen->kept = seen->touched | promised_ | shares_in_use(scene_, claim);
  return *seen->kept;
}

bool Outlook::has_room_for(const Allocation& job) const {
  for (std::size_t place = 0; place < job.nodes.size(); ++place) {
    const NodeIndex node = job.nodes[place];
    if ((promised_.contains(node) || (job.shared_gpus_on(place) != 0 && is_contested(node))) &&
        !scene_.room_on(node, job.takes_whole_nodes())
             .covers(usage_.at(node).added_by(job, place, scene_.guarantees()))) {
      return false;
    }
  }
  return true;
}

bool Outlook::allows(const Allocation& job, Leeway leeway, std::size_t scattered) {
  if (!has_room_for(job)) return false;
  const std::shared_ptr<const View> seen = view(job.claim);
  return GuaranteeRule(scene_, job.claim, &holds(), &seen->barrier).permits(job, leeway, scattered);
}

bool Outlook::fits_guarantee(const Allocation& job) {
  return GuaranteeRule(scene_, job.claim, &holds()).fits_guarantee(job);
}

}  // namespace steward
