#include "guarantee/ledger.hpp"

#include <algorithm>

namespace steward {

void Ledger::add(JobId job, Allocation tenancy) {
  remove(job);
  const Allocation& stored = jobs_.emplace(job, std::move(tenancy)).first->second;
  for (const NodeIndex node : stored.nodes) {
    if (node >= nodes_.size()) nodes_.resize(node + 1);
    nodes_[node].tenants.push_back(&stored);
    recount(node);
  }
}

void Ledger::remove(JobId job) {
  const auto found = jobs_.find(job);
  if (found == jobs_.end()) return;
  for (const NodeIndex node : found->second.nodes) {
    if (node >= nodes_.size()) continue;  // An allocation failed while the job was being added.
    std::erase(nodes_[node].tenants, &found->second);
    recount(node);
  }
  jobs_.erase(found);
}

const NodeSet& Ledger::alone(Holder holder) const {
  return holder < alone_.size() ? alone_[holder] : none_;
}

void Ledger::recount(NodeIndex index) {
  Node& node = nodes_[index];
  if (node.sole < alone_.size()) alone_[node.sole].erase(index);
  node.sole = node.tenants.empty() ? kNoHolder : node.tenants.front()->claim.holder;
  node.end = 0;
  node.longest = Minutes(0);
  for (const Allocation* tenant : node.tenants) {
    if (tenant->claim.holder != node.sole) node.sole = kNoHolder;
    node.end = std::max(node.end, tenant->end);
    node.longest = std::max(node.longest, tenant->claim.length);
  }
  node.tenants.empty() ? busy_.erase(index) : busy_.insert(index);
  if (node.sole == kNoHolder) return;
  if (node.sole >= alone_.size()) alone_.resize(node.sole + 1);
  alone_[node.sole].insert(index);
}

}  // namespace steward
