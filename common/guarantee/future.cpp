#include "guarantee/future.hpp"

#include <set>

namespace steward {

std::vector<UnixTime> ends_from(const NodeUsage& usage, UnixTime soonest) {
  std::set<UnixTime> ends;
  usage.busy().for_each([&](NodeIndex node) {
    for (const NodeTenants::Tenant& tenant : usage.at(node).tenants)
      ends.insert(std::max(tenant.job->end, soonest));
  });
  ends.erase(kNever);
  return {ends.begin(), ends.end()};
}

void advance(NodeUsage& usage, UnixTime time) {
  usage.vacate(usage.busy().where([&](NodeIndex node) { return usage.at(node).end <= time; }));
  // Only a share can make use of a node on which some jobs run on.
  if (!usage.guarantees().has_shares()) return;
  std::set<const Allocation*> ended;
  usage.busy().for_each([&](NodeIndex node) {
    for (const NodeTenants::Tenant& tenant : usage.at(node).tenants) {
      if (tenant.job->end <= time) ended.insert(tenant.job);
    }
  });
  for (const Allocation* job : ended) usage.remove(*job);
}

}  // namespace steward
