#include "limits/fit.hpp"

#include "lang/filter.hpp"
#include "limits/guaranteed.hpp"
#include "model/node_share.hpp"
#include "site/only_for.hpp"

namespace steward {

NodeSet suitable_among(const NodeTable& table, const NodeSet& nodes, const Demand& demand) {
  const NodeKind* kind = nullptr;
  bool suits = false;
  return (nodes & table.all()).where([&](NodeIndex node) {
    if (std::exchange(kind, &table.kind_of(node)) != &table.kind_of(node))
      suits = room_on(demand, *kind).tasks != 0;
    return suits;
  });
}

Fit::Fit(const Site& site, const Job& job) : site_(site), job_(job) {
  if (!job.features.empty()) read_features();
}

void Fit::read_features() {
  Result<Filter> filter = evaluate_filter(site_.catalog, job_.features, FilterUse::kJob);
  if (!filter) {
    // Real features are for Slurm to judge.
    if (uses_steward_terms(site_.catalog, job_.features)) problem_ = filter.error().message;
    return;
  }
  counts_ = std::move(filter->counts);
  featured_ = counts_.empty() ? std::move(filter->nodes) : std::move(filter->beside_counts);
  // Slurm tries --prefer in place of the constraint.
  if (featured_ && !job_.prefer.empty()) {
    const Result<Filter> preferred = evaluate_filter(site_.catalog, job_.prefer, FilterUse::kJob);
    *featured_ |= preferred && preferred->counts.empty() ? preferred->nodes : site_.nodes().all();
  }
  const auto spec = spec_in_features(job_.features);
  if (!spec) return;
  Result<SpecNodes> placement = SpecNodes::of(site_.catalog, *spec);
  if (placement) placement_ = std::move(*placement);
  if (!placement) problem_ = placement.error().message;
}

/// Most jobs may, and cost no pass over the nodes.
bool Fit::may_have_any_node() const {
  return job_.features.empty() && !job_.reservation && job_.nodelist.empty() &&
         job_.required.empty() && job_.excluded.empty() && site_.restricted.empty();
}

Demand Fit::demand_in(const Partition& partition) const {
  std::uint64_t counted = 0;
  for (const auto& part : counts_) counted = std::max<std::uint64_t>(counted, part.second);
  Demand demand(job_.resources, std::max<std::uint64_t>(job_.required.size(), counted), partition,
                site_.cluster->settings());
  // Slurm adds nodes until it has each count, whatever else the job asks for.
  for (const auto& part : counts_) {
    if (job_.resources.max_nodes == 0) demand.widest = plus(demand.widest, part.second);
  }
  const auto is_exclusive = [&](const std::string& name) {
    const Partition* other = site_.cluster->find_partition(name);
    return other != nullptr && other->cpu_unit == CpuUnit::kNode;
  };
  if (job_.partitions.size() > 1 && site_.cluster->settings().spreads_exclusive &&
      std::ranges::any_of(job_.partitions, is_exclusive))
    demand.takes_whole_nodes = true;
  return demand;
}

const Footprint& Fit::footprint(const Partition& partition) const {
  for (const Known& known : known_) {
    if (known.partition == &partition) return *known.footprint;
  }
  if (may_have_any_node())
    return known_.emplace_front(Known{&partition})
        .footprint.emplace(demand_in(partition), partition.kinds);
  Known& known =
      known_.emplace_front(Known{&partition, site_.nodes().kinds_of(sift(partition, nullptr))});
  return known.footprint.emplace(demand_in(partition), known.kinds);
}

NodeSet Fit::sift(const Partition& partition, Trace* trace) const {
  const Demand demand = demand_in(partition);
  const std::optional<NodeSet> reserved = job_.reservation ? job_.reservation->nodes : std::nullopt;
  NodeSet nodes = partition.nodes;
  const auto after = [&](const char* rule) {
    if (trace != nullptr) trace->add(rule, nodes);
  };
  if (reserved) nodes &= *reserved;
  after("reservation");
  nodes -= job_.excluded;
  if (job_.required.size() >= demand.widest) nodes &= job_.required;
  after("nodelist");
  if (featured_) nodes &= *featured_;
  after("features");
  nodes = suitable_among(site_.nodes(), nodes, demand);
  after("resources");
  // Whoever made a reservation has decided who may use its nodes.
  if (!reserved) nodes -= off_limits(site_, demand);
  after("only_for");
  return nodes;
}

bool Fit::is_enough(const NodeSet& nodes, const Partition& partition) const {
  const auto is_there = [&](const auto& part) {
    return (part.first & nodes).size() >= part.second;
  };
  return nodes.includes(job_.required) &&
         Footprint(demand_in(partition), site_.nodes().kinds_of(nodes)).is_possible() &&
         std::ranges::all_of(counts_, is_there) &&
         (!placement_ || placement_->assign(site_.nodes(), nodes));
}

bool Fit::test(const Partition& partition, Minutes length, Misfit* why) const {
  const Footprint& known = footprint(partition);
  if (auto above = site_.guarantees.has_ceilings() && known.is_possible()
                       ? why_above_ceiling(site_, job_, length, known)
                       : std::nullopt) {
    if (why != nullptr) *why = {std::move(*above)};
    return false;
  }
  const bool has_parts = placement_ || !counts_.empty();
  const bool is_plain =
      !has_parts && job_.required.empty() && known.spare_nodes() >= site_.guarantees.most_nodes();
  if (known.is_possible() &&
      (is_plain || is_enough(left_by_guarantees(site_, job_, length, known,
                                                sift(partition, nullptr), has_parts),
                             partition)))
    return true;
  if (why != nullptr) *why = explain(partition, length);
  return false;
}

std::string Fit::too_few(const Partition& partition, const NodeSet& nodes) const {
  const NodeTable& table = site_.nodes();
  if (!nodes.includes(job_.required)) {
    const NodeSet outside = job_.required - partition.nodes;
    return text("{} {}; change --nodelist",
                printable(table.hostlist(outside.empty() ? job_.required - nodes : outside)),
                outside.empty() ? "cannot give what the job asks for"
                                : text("is not among the nodes that this job may use ({})",
                                       printable(table.hostlist(partition.nodes))));
  }
  if (placement_) {
    if (const auto parts = placement_->assign(table, nodes); !parts) return parts.error().message;
  }
  const Demand demand = demand_in(partition);
  const bool is_raised = demand.fewest > std::max<std::uint64_t>(
                                             {job_.resources.min_nodes, job_.required.size(), 1}) &&
                         demand.fewest == partition.min_nodes;
  const std::string raised =
      text("partition {} would raise the job to {} nodes", partition.name, demand.fewest);
  if (is_raised && !demand.gres.covers(demand.each.in_kinds_of(demand.gres) * demand.fewest))
    return text("{}, which cannot share {}", raised, printable(join(gres_items(demand.gres))));
  std::string wishes = job_.features.empty() ? "" : text(" and '{}'", printable(job_.features));
  if (demand.takes_whole_nodes && partition.max_cpus_per_node != 0)
    wishes += text(" and whole nodes of at most {}", counted(partition.max_cpus_per_node, "CPU"));
  const auto lacks_memory = [&](const KindCount& each) {
    return times(demand.memory_per_cpu, each.kind->capacity[kCpu]) > each.kind->capacity[kMem];
  };
  if (demand.takes_whole_nodes && std::ranges::any_of(partition.kinds, lacks_memory))
    wishes += text(" and {}M for every CPU of a whole node", demand.memory_per_cpu);
  for (const std::string& gres : gres_items(most(demand.gres, demand.each)))
    wishes += " and " + printable(gres);
  return text(
      "{}the job needs {} and {}, with {} on each{}; of the {} that it may use ({}), {} such, with "
      "{}; ask for less",
      is_raised ? raised + ", and then " : "", counted(demand.fewest, "node"),
      counted(demand.total_on(demand.fewest)[kCpu], "CPU"), describe_need(demand, demand.each),
      wishes, counted(partition.node_count, "node"), printable(table.hostlist(partition.nodes)),
      nodes.size() == 1 ? "1 is" : text("{} are", nodes.size()),
      counted(static_cast<std::size_t>(table.total(kCpus, nodes)), "CPU"));
}

Misfit Fit::explain(const Partition& partition, Minutes length) const {
  Trace trace;
  const NodeSet allowed = sift(partition, &trace);
  const NodeSet& unrestricted = *trace.after("resources");
  if (!is_enough(unrestricted, partition)) return {too_few(partition, unrestricted), !placement_};
  if (is_enough(allowed, partition))
    return {why_guaranteed_to_others(site_, job_, length, footprint(partition), allowed)};
  const Flavor& flavor = *std::ranges::find_if(site_.flavors, [&](const Flavor& f) {
    return !f.entry->only_for.empty() && f.nodes.intersects(unrestricted - allowed);
  });
  const Demand demand = demand_in(partition);
  return {
      text("flavor {} ({}) is only for jobs with {}, and this one needs {} per node; ask for "
           "that much, or for other nodes",
           flavor.entry->name, printable(site_.nodes().hostlist(flavor.nodes)),
           printable(flavor.entry->only_for_text), describe_need(demand, need_per_node(demand)))};
}

}  // namespace steward
