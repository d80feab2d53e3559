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

/// Of a node with several types of GPU, the bits do not tell the type.
Tres as_gpus(std::uint64_t bits, const Tres& capacity) {
  Tres gpus{{kGpu, static_cast<std::uint64_t>(std::popcount(bits))}};
  gpu_types_in(capacity).for_each([&](Resource type, std::uint64_t count) {
    if (count == capacity[kGpu]) gpus[type] = gpus[kGpu];
  });
  return gpus;
}

Tres with_shared(Tres amount, std::uint64_t bits, const Guarantees& guarantees, NodeIndex node) {
  if (bits != 0) amount += as_gpus(bits, guarantees.capacity(node));
  return amount;
}

}  // namespace

Tres Allocation::amount_within(const NodeSet& among, const Guarantees& guarantees) const {
  Tres sum;
  for (std::size_t place = 0; place < nodes.size(); ++place) {
    if (!among.contains(nodes[place])) continue;
    sum +=
        with_shared(amount_on(place, guarantees), shared_gpus_on(place), guarantees, nodes[place]);
    ++sum[kNode];
  }
  return sum;
}

Tres NodeTenants::added_by(const Allocation& job, std::size_t place,
                           const Guarantees& guarantees) const {
  return with_shared(job.amount_on(place, guarantees), job.shared_gpus_on(place) & ~shared_gpus,
                     guarantees, job.nodes[place]);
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
  return shared == 0 ? left : left - as_gpus(shared, capacity);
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
    const Tres amount = with_shared(own, shared_gpus & ~use.shared_gpus, *guarantees_, node);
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
    const Tres beyond = use.used - guarantees_->capacity(node);
    const Tres twice = gpu_types_in(beyond) + Tres{{kGpu, beyond[kGpu]}};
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

void Drawn::add(const Allocation& job, const Guarantees& guarantees, GuaranteeIndex index) {
  const std::optional<Ceiling>& ceiling = guarantees[index].ceiling;
  for (std::size_t place = 0; ceiling && place < job.nodes.size(); ++place) {
    const NodeIndex node = job.nodes[place];
    if (job.reserved.contains(node) || ceiling->uncapped.contains(node)) continue;
    std::uint64_t bits = job.shared_gpus_on(place);
    if (bits != 0) bits &= ~std::exchange(shared_gpus[node], shared_gpus[node] | bits);
    amount += with_shared(job.amount_on(place, guarantees), bits, guarantees, node);
    if (!nodes.contains(node)) ++amount[kNode];
    nodes.insert(node);
  }
}

Ledger::Ledger() : usage_(no_guarantees()) {}

void Ledger::bind(const Guarantees& guarantees, std::span<const Coming> coming) {
  usage_ = NodeUsage(guarantees);
  later_.clear();
  for (const Coming& next : coming) later_.push_back({next.since, NodeUsage(*next.guarantees)});
  capped_.clear();
  for (auto& [job, entry] : jobs_) {
    entry.allocation.claim = guarantees.narrow(entry.matched);
    count(entry.allocation);
  }
}

void Ledger::count(const Allocation& job) {
  usage_.add(job);
  for (Later& later : later_) {
    if (job.end > later.since) later.usage.add(job);
  }
  for (const GuaranteeIndex index : job.claim.guarantees) {
    if (!usage_.guarantees()[index].ceiling) continue;
    capped_[index].jobs.insert(&job);
    capped_[index].drawn.reset();
  }
}

void Ledger::uncount(const Allocation& job) {
  usage_.remove(job);
  for (Later& later : later_) {
    if (job.end > later.since) later.usage.remove(job);
  }
  for (const GuaranteeIndex index : job.claim.guarantees) {
    const auto found = capped_.find(index);
    if (found == capped_.end()) continue;
    found->second.jobs.erase(&job);
    found->second.drawn.reset();
  }
}

const Drawn& Ledger::drawn_from(GuaranteeIndex index) const {
  Capped& capped = capped_[index];
  if (capped.drawn) return *capped.drawn;
  Drawn drawn;
  for (const Allocation* job : capped.jobs) drawn.add(*job, usage_.guarantees(), index);
  return capped.drawn.emplace(std::move(drawn));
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
  count(added);
}

void Ledger::remove(JobId job) {
  const auto found = jobs_.find(job);
  if (found == jobs_.end()) return;
  const Allocation& allocation = found->second.allocation;
  const auto [first, last] = components_.equal_range(allocation.het_leader);
  const auto part = std::find_if(first, last, [&](auto& one) { return one.second == &allocation; });
  if (part != last) components_.erase(part);
  uncount(allocation);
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
