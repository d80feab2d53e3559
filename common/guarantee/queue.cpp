#include "guarantee/queue.hpp"

namespace steward {
namespace {

/// Each test of a job walks the plans before it. This is twice what backfill makes by default.
constexpr std::size_t kMostPlannedJobs = 1000;

}  // namespace

Allocation JobShape::on(std::vector<NodeIndex> nodes) const {
  Allocation job{claim, kNever, std::move(nodes)};
  if (is_exclusive || takes_all_memory) return job;
  Tres each = per_node;
  for (const Resource kind : kShareKinds)
    each[kind] = std::max(each[kind], total[kind] / std::max<std::size_t>(job.nodes.size(), 1));
  job.amounts.push_back(each);
  return job;
}

void add_planned(PlannedJobs& planned, PlannedJob job) {
  std::erase_if(planned, [&](const PlannedJob& old) { return old.rank.id == job.rank.id; });
  const auto place = std::find_if(planned.begin(), planned.end(), [&](const PlannedJob& other) {
    return job.rank.is_before(other.rank);
  });
  planned.insert(place, std::move(job));
  if (planned.size() > kMostPlannedJobs) planned.pop_back();
}

void Outlook::add(const PlannedJob& job, const NodeSet& ignored) {
  std::vector<NodeIndex> nodes;
  for (const NodeIndex node : job.allocation.nodes) {
    if (ignored.contains(node) || planned_.contains(node)) continue;
    planned_.insert(node);
    usage_.vacate(node);
    nodes.push_back(node);
  }
  if (nodes.empty()) return;
  usage_.add(jobs_.emplace_back(
      Allocation{job.allocation.claim, kNever, std::move(nodes), job.allocation.amounts}));
}

}  // namespace steward
