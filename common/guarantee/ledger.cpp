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

}  // namespace

bool NodeTenants::has_only_borrowers(const Lending& lending) const {
  if (lending.up_to > Minutes(0) && longest <= lending.up_to) return true;
  return (kinds & lending.to) != 0 &&
         std::all_of(tenants.begin(), tenants.end(),
                     [&](const Tenant& tenant) { return lending.admits(tenant.job->claim); });
}

Tres NodeTenants::free_without_borrowers(const Tres& capacity, const Lending& lending) const {
  if (shortest > lending.up_to && (kinds & lending.to) == 0) return free(capacity);
  Tres left = capacity;
  for (const Tenant& tenant : tenants) {
    if (lending.admits(tenant.job->claim)) continue;
    if (tenant.job->takes_whole_nodes()) return {};
    left -= tenant.amount;
  }
  return left;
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
    use.tenants.push_back({&job, job.amount_on(place, *guarantees_)});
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
  for (const auto& [job, amount] : use.tenants) {
    use.used += amount;
    use.end = std::max(use.end, job->end);
    use.longest = std::max(use.longest, job->claim.length);
    use.shortest = std::min(use.shortest, job->claim.length);
    use.kinds |= job->claim.kinds;
    use.is_exclusive = use.is_exclusive || job->takes_whole_nodes();
    for (const GuaranteeIndex index : job->claim.guarantees) {
      if (!(*guarantees_)[index].pool.contains(node)) continue;
      auto sum = std::find_if(use.counted.begin(), use.counted.end(),
                              [&](const auto& entry) { return entry.first == index; });
      if (sum == use.counted.end()) sum = use.counted.insert(sum, {index, Tres()});
      sum->second += amount;
    }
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
  remove(job);
  allocation.id = job;
  Claim matched = allocation.claim;
  allocation.claim = usage_.guarantees().narrow(matched);
  usage_.add(jobs_.emplace(job, Entry{std::move(matched), std::move(allocation)})
                 .first->second.allocation);
}

void Ledger::remove(JobId job) {
  const auto found = jobs_.find(job);
  if (found == jobs_.end()) return;
  usage_.remove(found->second.allocation);
  jobs_.erase(found);
}

const Allocation* Ledger::find(JobId job) const {
  const auto found = jobs_.find(job);
  return found == jobs_.end() ? nullptr : &found->second.allocation;
}

}  // namespace steward
