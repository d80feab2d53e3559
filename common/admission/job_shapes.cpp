#include "admission/job_shapes.hpp"

#include "lang/filter.hpp"
#include "site/only_for.hpp"

namespace steward {
namespace {

constexpr std::size_t kMostNodeSets = 2000;

/// With several partitions, the defaults differ and no one of them is the least.
MemoryDefaults defaults_of(const std::vector<const Partition*>& partitions) {
  return partitions.size() == 1 ? partitions.front()->memory : MemoryDefaults();
}

}  // namespace

JobShape least_shape(const JobNeeds& job, const std::vector<const Partition*>& partitions,
                     bool counts_memory) {
  std::uint64_t most_cpus = 0;
  for (const Partition* partition : partitions)
    most_cpus = std::max(most_cpus, partition->most_cpus);
  const ResourceRequest& asked = job.resources;
  const NodeNeed need = need_of_every_node(asked, defaults_of(partitions));
  const std::uint64_t cpus = total_cpus(asked);
  const std::uint64_t nodes = std::max<std::uint64_t>(
      {asked.min_nodes, job.required.size(), divide_up(cpus, most_cpus), 1});
  JobShape shape{.claim = job.claim,
                 .total = {nodes, cpus, total_gpus(asked), cpus * need.memory_per_cpu},
                 .per_node = {.cpus = need.cpus, .gpus = need.gpus, .memory = need.memory},
                 .is_exclusive = asked.exclusive,
                 .takes_all_memory = counts_memory && need.all_memory,
                 .required = job.required};
  shape.total = most(shape.total, shape.per_node * nodes);
  if (!counts_memory) shape.total.memory = shape.per_node.memory = 0;
  return shape;
}

JobShape JobShapes::of(const JobNeeds& job) {
  std::vector<const Partition*> partitions;
  for (const std::string_view name : split(job.partitions, ',')) {
    if (const Partition* partition = site_->cluster->find_partition(name))
      partitions.push_back(partition);
  }
  JobShape shape = least_shape(job, partitions, site_->cluster->settings().counts_memory);
  shape.claim = site_->guarantees.narrow(job.claim);
  shape.suitable = &suitable(job, partitions, shape.per_node);
  return shape;
}

double JobShapes::round_up(Builtin attribute, std::uint64_t wanted) {
  const auto value = static_cast<double>(wanted);
  if (value <= site_->least[attribute]) return 0;
  const auto [values, is_new] = values_.try_emplace(attribute);
  if (is_new) {
    const Column& column = site_->nodes().column(attribute);
    site_->nodes().all().for_each(
        [&, &all = values->second](NodeIndex node) { all.insert(column[node]); });
  }
  const auto found = values->second.lower_bound(value);
  return found == values->second.end() ? value : *found;
}

const NodeSet& JobShapes::suitable(const JobNeeds& job,
                                   const std::vector<const Partition*>& partitions,
                                   const Tres& per_node) {
  const NodeTable& table = site_->nodes();
  const double cpus = round_up(kCpus, per_node.cpus);
  const double gpus = round_up(kGpus, per_node.gpus);
  const double memory = round_up(kMemory, per_node.memory);
  const NodeNeed fullest = need_per_node(job.resources, defaults_of(partitions));
  const std::string key = text(
      "{}\n{}\n{}\n{} {} {} {}", job.partitions, job.features, job.excluded, cpus, gpus, memory,
      site_->restricted.empty() ? "" : text("{} {}", describe(fullest), fullest.all_cpus));
  if (const NodeSet* known = lookup(suitable_, key)) return *known;

  NodeSet nodes;
  for (const Partition* partition : partitions) nodes |= partition->nodes;
  if (!job.excluded.empty()) nodes -= table.search(job.excluded).value_or(NodeTable::Found()).nodes;
  if (!job.features.empty()) {
    const Result<Filter> filter = evaluate_filter(site_->catalog, job.features, FilterUse::kJob);
    if (filter && filter->counts.empty()) nodes &= filter->nodes;
  }
  if (cpus + gpus + memory > 0) {
    nodes = nodes.where([&](NodeIndex node) {
      return table.column(kCpus)[node] >= cpus && table.column(kGpus)[node] >= gpus &&
             table.column(kMemory)[node] >= memory;
    });
  }
  if (!site_->restricted.empty() && partitions.size() == 1) nodes -= off_limits(*site_, fullest);
  return suitable_.emplace(key, std::move(nodes)).first->second;
}

void JobShapes::trim() {
  if (suitable_.size() > kMostNodeSets) suitable_.clear();
}

}  // namespace steward
