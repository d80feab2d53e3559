#include "limits/job_shapes.hpp"

#include "lang/filter.hpp"
#include "limits/fit.hpp"
#include "site/only_for.hpp"

namespace steward {
namespace {

constexpr std::size_t kMostNodeSets = 2000;

}  // namespace

JobShape least_shape(const Footprint& footprint, const Guarantees& guarantees) {
  const Demand& demand = footprint.demand();
  const bool counts_memory = demand.settings->counts_memory;
  const Tres total = demand.total_on(footprint.fewest_nodes());
  Tres guaranteed{{kNode, 1}, {kCpu, 1}, {kGpu, 1}, {kMem, counts_memory ? 1U : 0U}};
  if (guarantees.counts_gpu_types()) guaranteed += gpu_types_in(total);
  return {.total = total.in_kinds_of(guaranteed),
          .per_node = demand.each.in_kinds_of(guaranteed),
          .is_exclusive = demand.takes_whole_nodes,
          .takes_all_memory = counts_memory && demand.takes_all_memory()};
}

JobShape JobShapes::of(const JobNeeds& job) {
  static const auto* const nowhere = new Partition;
  const ClusterSettings& settings = site_->cluster->settings();
  std::vector<Footprint> footprints;
  const auto add = [&](const Partition& partition) {
    footprints.emplace_back(Demand(job.resources, job.required.size(), partition, settings),
                            partition.kinds);
  };
  for (const std::string_view name : split(job.partitions, ',')) {
    if (const Partition* partition = site_->cluster->find_partition(name)) add(*partition);
  }
  if (footprints.empty()) add(*nowhere);
  JobShape shape = least_shape(footprints.front(), site_->guarantees);
  for (const Footprint& footprint : std::span(footprints).subspan(1)) {
    const JobShape other = least_shape(footprint, site_->guarantees);
    shape.total = least(shape.total, other.total);
    shape.per_node = least(shape.per_node, other.per_node);
    shape.is_exclusive = shape.is_exclusive && other.is_exclusive;
    shape.takes_all_memory = shape.takes_all_memory && other.takes_all_memory;
  }
  shape.claim = site_->guarantees.narrow(job.claim);
  shape.required = job.required;
  shape.suitable = &suitable(job, footprints);
  return shape;
}

const NodeSet& JobShapes::suitable(const JobNeeds& job, const std::vector<Footprint>& footprints) {
  std::string key = text("{}\n{}\n{}\n", job.partitions, job.features, job.excluded);
  for (const Footprint& footprint : footprints) {
    for (const KindCount& each : footprint.kinds()) key += footprint.suits(*each.kind) ? '1' : '0';
    const Demand& demand = footprint.demand();
    if (!site_->restricted.empty())
      key += text("{} {}", describe_need(demand, need_per_node(demand)), job.resources.exclusive);
  }
  if (const NodeSet* known = lookup(suitable_, key)) return *known;

  const NodeTable& table = site_->nodes();
  NodeSet nodes;
  for (const Footprint& footprint : footprints) {
    const Demand& demand = footprint.demand();
    nodes |= suitable_among(table, demand.partition->nodes, demand) - off_limits(*site_, demand);
  }
  if (!job.excluded.empty()) nodes -= table.search(job.excluded).value_or(NodeTable::Found()).nodes;
  if (!job.features.empty()) {
    const Result<Filter> filter = evaluate_filter(site_->catalog, job.features, FilterUse::kJob);
    if (filter && filter->counts.empty()) nodes &= filter->nodes;
  }
  return suitable_.emplace(key, std::move(nodes)).first->second;
}

bool JobShapes::is_full() const { return suitable_.size() > kMostNodeSets; }

}  // namespace steward
