#include "admission/fit.hpp"

#include <algorithm>

#include "admission/guaranteed.hpp"
#include "lang/filter.hpp"
#include "site/only_for.hpp"

namespace steward {

Fit::Fit(const Site& site, const Job& job, Minutes length)
    : site_(&site),
      job_(&job),
      length_(length),
      node_count_(std::max<std::size_t>({job.resources.min_nodes, job.required.size(), 1})) {}

Result<Fit> Fit::of(const Site& site, const Job& job, Minutes length) {
  Fit fit(site, job, length);
  if (job.features.empty()) return fit;
  Result<Filter> filter = evaluate_filter(site.catalog, job.features, FilterUse::kJob);
  if (!filter) {
    if (uses_steward_terms(site.catalog, job.features)) return failure_of(filter);
    return fit;  // Real features are for Slurm to judge.
  }
  fit.counts_ = std::move(filter->counts);
  if (fit.counts_.empty()) fit.featured_ = std::move(filter->nodes);
  if (const auto spec = spec_in_features(job.features)) {
    Result<SpecNodes> placement = SpecNodes::of(site.catalog, *spec);
    if (!placement) return failure_of(placement);
    fit.placement_ = std::move(*placement);
  }
  return fit;
}

/// Most jobs fit any node, and cost no pass over the nodes.
bool Fit::is_surely_fine(const Partition& partition) const {
  if (!job_->features.empty() || job_->reservation || !job_->required.empty() ||
      !job_->excluded.empty() || !site_->restricted.empty()) {
    return false;
  }
  const NodeNeed need = need_of_every_node(job_->resources, partition.memory);
  if (static_cast<double>(need.memory) > site_->least[kMemory] ||
      static_cast<double>(need.cpus) > site_->least[kCpus] ||
      static_cast<double>(need.gpus) > site_->least[kGpus]) {
    return false;
  }
  const std::size_t spare =
      partition.node_count - std::min(partition.node_count, most_nodes_guaranteed(*site_));
  return node_count_ <= spare && static_cast<double>(total_cpus(job_->resources)) <=
                                     static_cast<double>(spare) * site_->least[kCpus];
}

NodeSet Fit::equipped(const NodeSet& nodes, const Partition& partition) const {
  const NodeNeed need = need_of_every_node(job_->resources, partition.memory);
  const NodeTable& table = site_->nodes();
  return (nodes & table.all()).where([&](NodeIndex node) {
    return table.column(kMemory)[node] >= static_cast<double>(need.memory) &&
           table.column(kCpus)[node] >= static_cast<double>(need.cpus) &&
           table.column(kGpus)[node] >= static_cast<double>(need.gpus);
  });
}

/// Whoever made a reservation has decided who may use its nodes.
NodeSet Fit::off_limits_in(const Partition& partition) const {
  NodeSet barred = off_limits(*site_, need_per_node(job_->resources, partition.memory));
  if (job_->reservation && job_->reservation->nodes) barred -= *job_->reservation->nodes;
  return barred;
}

NodeSet Fit::sift(const Partition& partition, Trace* trace) const {
  NodeSet nodes = partition.nodes;
  const auto after = [&](const char* rule) {
    if (trace != nullptr) trace->add(rule, nodes);
  };
  if (job_->reservation && job_->reservation->nodes) nodes &= *job_->reservation->nodes;
  after("reservation");
  nodes -= job_->excluded;
  if (job_->required.size() >= std::max<std::size_t>(job_->resources.max_nodes, node_count_) &&
      total_cpus(job_->resources) <= node_count_) {
    nodes &= job_->required;
  }
  after("nodelist");
  if (featured_) nodes &= *featured_;
  after("features");
  nodes = equipped(nodes, partition);
  after("resources");
  nodes -= off_limits_in(partition);
  after("only_for");
  return nodes;
}

bool Fit::is_enough(const NodeSet& nodes) const {
  if (nodes.size() < node_count_ || !nodes.includes(job_->required) ||
      site_->nodes().total(kCpus, nodes) < static_cast<double>(total_cpus(job_->resources)) ||
      site_->nodes().total(kGpus, nodes) < static_cast<double>(job_->resources.gpus)) {
    return false;
  }
  const auto is_there = [&](const auto& part) {
    return (part.first & nodes).size() >= part.second;
  };
  return std::all_of(counts_.begin(), counts_.end(), is_there) &&
         (!placement_ || placement_->assign(site_->nodes(), nodes));
}

NodeSet Fit::attainable_of(const NodeSet& nodes) const {
  return left_by_guarantees(*site_, *job_, length_, nodes, placement_ || !counts_.empty());
}

bool Fit::test(const Partition& partition, Misfit* why) const {
  if (is_surely_fine(partition) || is_enough(attainable_of(sift(partition, nullptr)))) return true;
  if (why != nullptr) *why = explain(partition);
  return false;
}

std::string Fit::too_few(const Partition& partition, const NodeSet& nodes) const {
  const NodeTable& table = site_->nodes();
  if (!nodes.includes(job_->required)) {
    const NodeSet outside = job_->required - partition.nodes;
    return text("{} {}; change --nodelist{}",
                printable(table.hostlist(outside.empty() ? job_->required - nodes : outside)),
                outside.empty() ? "cannot give what the job asks for"
                                : text("is not among the nodes that this job may use ({})",
                                       printable(table.hostlist(partition.nodes))),
                outside.empty() ? "" : " or lower --time");
  }
  if (placement_) {
    if (const auto parts = placement_->assign(table, nodes); !parts) return parts.error().message;
  }
  return text(
      "the job needs {} and {}, with {} on each{}; of the {} that it may use ({}), {} such, with "
      "{}; ask for less, or a shorter --time",
      counted(node_count_, "node"), counted(total_cpus(job_->resources), "CPU"),
      describe(need_of_every_node(job_->resources, partition.memory)),
      job_->features.empty() ? "" : text(" and '{}'", printable(job_->features)),
      counted(partition.node_count, "node"), printable(table.hostlist(partition.nodes)),
      nodes.size() == 1 ? "1 is" : text("{} are", nodes.size()),
      counted(static_cast<std::size_t>(table.total(kCpus, nodes)), "CPU"));
}

Misfit Fit::explain(const Partition& partition) const {
  Trace trace;
  const NodeSet allowed = sift(partition, &trace);
  const NodeSet& unrestricted = *trace.after("resources");
  if (!is_enough(unrestricted)) return {too_few(partition, unrestricted), !placement_};
  if (!is_enough(allowed)) {
    const NodeSet lost = unrestricted - allowed;
    const Flavor& flavor = *std::find_if(
        site_->flavors.begin(), site_->flavors.end(),
        [&](const Flavor& f) { return !f.entry->only_for.empty() && f.nodes.intersects(lost); });
    return {
        text("flavor {} ({}) is only for jobs with {}, and this one needs {} per node; ask for "
             "that much, or for other nodes",
             flavor.entry->name, printable(site_->nodes().hostlist(flavor.nodes)),
             printable(flavor.entry->only_for_text),
             describe(need_per_node(job_->resources, partition.memory)))};
  }
  return {why_guaranteed_to_others(*site_, *job_, length_, allowed)};
}

}  // namespace steward
