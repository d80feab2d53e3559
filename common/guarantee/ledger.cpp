#include "guarantee/ledger.hpp"

namespace steward {
namespace {

const Guarantees& no_guarantees() {
  static const auto* const none = new Guarantees;
  return *none;
}

const NodeTenants& no_use() {
  static const auto* const none = new NodeTenants;
  return *none;
}

Tres gpus_in(std::uint64_t bits) {
  return {{kGpu, static_cast<std::uint64_t>(std::popcount(bits))}};
}

}  // namespace

Tres Allocation::amount_within(const NodeSet& among, const Guarantees& guarantees) const {
  Tres sum;
  for (std::size_t place = 0; place < nodes.size(); ++place) {
    if (!among.contains(nodes[place])) continue;
    sum += amount_on(place, guarantees) + gpus_in(shared_gpus_on(place));
    ++sum[kNode];
  }
  return sum;
}

Tres NodeTenants::added_by(const Allocation& job, std::size_t place,
                           const Guarantees& guarantees) const {
  return job.amount_on(place, guarantees) + gpus_in(job.shared_gpus_on(place) & ~shared_gpus);
}

bool NodeTenants::has_only_borrowers(const Lending& lending) const {
  if (lending.up_to > Minutes(0) && longest <= lending.up_to) return true;
  return (kinds & lending.to) != 0 &&
         std::all_of(tenants.begin(), tenants.end(),
                     [&](const Tenant& tenant) { return lending.admits(tenant.job->claim); });
}

Tres NodeTenants::free_without_borrowers(const Tres& capacity, const Lending& lending) const {
  if (shortest > lending.up_to && (kinds & lending.to) == 0) return free(capacity);
  Tres left = capacity;
  std::uint64_t shared = 0;
  for (const Tenant& tenant : tenants) {
    if (lending.admits(tenant.job->claim)) continue;
    if (tenant.job->takes_whole_nodes()) return {};
    left -= tenant.amount;
    shared |= tenant.shared_gpus;
  }
  return left - gpus_in(shared);
}

NodeUsage NodeUsage::what_if() const {
  NodeUsage copy(*guarantees_);
  copy.base_ = this;
  copy.busy_ = busy_;
  return copy;
}

const NodeTenants& NodeUsage::at(NodeIndex node) const {
  if (!busy_.contains(node)) return no_use();
  const NodeUsage* usage = this;
  while (usage->base_ != nullptr && !usage->changed_.contains(node)) usage = usage->base_;
  return usage->base_ == nullptr ? usage->nodes_[node] : usage->changes_.at(node);
}

NodeTenants& NodeUsage::edit(NodeIndex node) {
  if (base_ == nullptr && node >= nodes_.size()) nodes_.resize(node + 1);
  NodeTenants& use = base_ == nullptr ? nodes_[node] : changes_[node];
  if (!busy_.contains(node)) {
    use.tenants.clear();
  } else if (base_ != nullptr && !changed_.contains(node)) {
    use.tenants = at(node).tenants;
  }
  if (base_ != nullptr) changed_.insert(node);
  return use;
}

void NodeUsage::add(const Allocation& job) {
  for (std::size_t place = 0; place < job.nodes.size(); ++place) {
    NodeTenants& use = edit(job.nodes[place]);
    use.tenants.push_back({&job, job.amount_on(place, *guarantees_), job.shared_gpus_on(place)});
    sum_up(job.nodes[place], use);
  }
}

void NodeUsage::remove(const Allocation& job) {
  for (const NodeIndex node : job.nodes) {
    if (!busy_.contains(node)) continue;
    NodeTenants& use = edit(node);
    std::erase_if(use.tenants,
                  [&](const NodeTenants::Tenant& tenant) { return tenant.job == &job; });
    sum_up(node, use);
  }
}

void NodeUsage::sum_up(NodeIndex node, NodeTenants& use) {
  use.counted.clear();
  use = {
      .tenants = std::move(use.tenants), .shortest = kUnlimited, .counted = std::move(use.counted)};
  for (const auto& [job, own, shared_gpus] : use.tenants) {
    const Tres amount = shared_gpus == 0 ? own : own + gpus_in(shared_gpus & ~use.shared_gpus);
    use.used += amount;
    use.shared_gpus |= shared_gpus;
    use.end = std::max(use.end, job->end);
    use.longest = std::max(use.longest, job->claim.length);
    use.shortest = std::min(use.shortest, job->claim.length);
    use.kinds |= job->claim.kinds;
    use.is_exclusive = use.is_exclusive || job->takes_whole_nodes();
    if (job->reserved.contains(node)) {
      use.reserved_cpus += amount[kCpu];
      continue;
    }
    for (const GuaranteeIndex index : job->claim.guarantees) {
      if (!(*guarantees_)[index].pool.contains(node)) continue;
      auto sum = std::find_if(use.counted.begin(), use.counted.end(),
                              [&](const auto& entry) { return entry.first == index; });
      if (sum == use.counted.end()) sum = use.counted.insert(sum, {index, Tres()});
      sum->second += amount;
    }
  }
  // Slurm 22.05 may give a job a GPU that has shards. That one does not come back when it ends.
  if (use.shared_gpus != 0) {
    const Tres twice{{kGpu, minus(use.used[kGpu], guarantees_->capacity(node)[kGpu])}};
    for (auto& entry : use.counted) entry.second -= twice;
  }
  std::erase_if(use.counted, [&](const auto& entry) {
    const Guarantee& guarantee = (*guarantees_)[entry.first];
    return !guarantee.is_share() &&
           std::any_of(use.tenants.begin(), use.tenants.end(),
                       [&](const NodeTenants::Tenant& tenant) {
                         return !tenant.job->claim.counts_for(entry.first) &&
                                !guarantee.lending.admits(tenant.job->claim);
                       });
  });
  use.tenants.empty() ? busy_.erase(node) : busy_.insert(node);
}

Ledger::Ledger() : usage_(no_guarantees()) {}

void Ledger::bind(const Guarantees& guarantees) {
  usage_ = NodeUsage(guarantees);
  for (auto& [job, entry] : jobs_) {
    entry.allocation.claim = guarantees.narrow(entry.matched);
    usage_.add(entry.allocation);
  }
}

void Ledger::add(JobId job, Allocation allocation) {
  const Allocation* earlier = find(job);
  allocation.start.second = earlier != nullptr ? earlier->start.second : ++starts_;
  remove(job);
  allocation.id = job;
  Claim matched = allocation.claim;
  allocation.claim = usage_.guarantees().narrow(matched);
  const Allocation& added =
      jobs_.emplace(job, Entry{std::move(matched), std::move(allocation)}).first->second.allocation;
  if (added.het_leader != 0) components_.emplace(added.het_leader, &added);
  usage_.add(added);
}

void Ledger::remove(JobId job) {
  const auto found = jobs_.find(job);
  if (found == jobs_.end()) return;
  const Allocation& allocation = found->second.allocation;
  const auto [first, last] = components_.equal_range(allocation.het_leader);
  const auto part = std::find_if(first, last, [&](auto& one) { return one.second == &allocation; });
  if (part != last) components_.erase(part);
  usage_.remove(allocation);
  jobs_.erase(found);
}

std::vector<const Allocation*> Ledger::parts_of(JobId unit) const {
  std::vector<const Allocation*> parts;
  const auto [first, last] = components_.equal_range(unit);
  for (auto part = first; part != last; ++part) parts.push_back(part->second);
  if (const Allocation* job = parts.empty() ? find(unit) : nullptr) parts.push_back(job);
  return parts;
}

const Allocation* Ledger::find(JobId job) const {
  const auto found = jobs_.find(job);
  return found == jobs_.end() ? nullptr : &found->second.allocation;
}

}  // namespace steward
