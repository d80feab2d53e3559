// Whether a partition has the nodes for a job, if they were all idle.

#include "admission/fit.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "admission/guaranteed.hpp"
#include "lang/filter.hpp"
#include "site/only_for.hpp"

namespace steward {
namespace {

double amount(const Column* column, NodeIndex node) {
  return column != nullptr && node < column->size() ? (*column)[node] : 0;
}

std::size_t nodes_asked(const Job& job) {
  return std::max<std::size_t>({job.resources.min_nodes, job.required.size(), 1});
}

/// Whether the job asks for anything that not every node of a cluster has.
bool asks_for_equipment(const ResourceRequest& resources) {
  return !resources.gres_per_node.empty() || !resources.gres_per_job.empty() ||
         !resources.gres_per_task.empty() || resources.tmp_disk != 0 ||
         resources.sockets_per_node != 0 || resources.cores_per_socket != 0 ||
         resources.threads_per_core > 1 || total_gpus(resources) != 0;
}

bool has_equipment(const NodeTable& table, NodeIndex node, const ResourceRequest& resources) {
  const auto has_enough = [&](const Equipment& gres) {
    return amount(table.gres(gres.name), node) >= static_cast<double>(gres.count);
  };
  const auto has_some = [&](const Equipment& gres) {
    return amount(table.gres(gres.name), node) > 0;
  };
  const auto suffices = [&](const Column& column, std::uint64_t count) {
    return column[node] == 0 || column[node] >= static_cast<double>(count);
  };
  return std::all_of(resources.gres_per_node.begin(), resources.gres_per_node.end(), has_enough) &&
         std::all_of(resources.gres_per_task.begin(), resources.gres_per_task.end(), has_enough) &&
         std::all_of(resources.gres_per_job.begin(), resources.gres_per_job.end(), has_some) &&
         table.column(builtin_named("tmpdisk"))[node] >= static_cast<double>(resources.tmp_disk) &&
         suffices(table.column(builtin_named("sockets")), resources.sockets_per_node) &&
         suffices(table.cores_per_socket(), resources.cores_per_socket) &&
         suffices(table.threads_per_core(), resources.threads_per_core);
}

/// How many of a node's CPUs a job can use in a partition, counted as the job asked for them.
class CpuYield {
 public:
  CpuYield(const ResourceRequest& resources, const Partition& partition, const NodeNeed& need,
           bool counts_memory)
      : cap_(partition.max_cpus_per_node == 0 ? HUGE_VAL
                                              : static_cast<double>(partition.max_cpus_per_node)),
        memory_per_cpu_(counts_memory ? static_cast<double>(need.memory_per_cpu) : 0),
        takes_whole_nodes_(takes_whole_nodes(resources, partition)) {
    if (partition.max_memory_per_cpu != 0 && need.memory_per_cpu != 0)
      factor_ = std::ceil(static_cast<double>(need.memory_per_cpu) /
                          static_cast<double>(partition.max_memory_per_cpu));
    if (resources.overcommit || resources.tasks <= 1) return;
    task_ = static_cast<double>(std::max<std::uint64_t>(resources.cpus_per_task, 1));
    if (resources.tasks_per_node != 0 && resources.cpus_per_node <= 1 &&
        resources.cpus_per_gpu == 0)
      most_ = static_cast<double>(resources.tasks_per_node) * task_;
  }

  /// A job that takes a whole node is charged all its CPUs, and the memory for each.
  [[nodiscard]] bool allows(double cpus, double memory) const {
    return !takes_whole_nodes_ ||
           (cpus <= cap_ && cpus * std::floor(memory_per_cpu_ / factor_) <= memory);
  }

  [[nodiscard]] double of(double cpus, double memory) const {
    const double usable = std::min({most_, std::floor(std::min(cpus, cap_) / factor_),
                                    memory_per_cpu_ == 0 ? HUGE_VAL : memory / memory_per_cpu_});
    return std::floor(usable / task_) * task_;  // A task stays on one node.
  }

 private:
  double cap_;
  double memory_per_cpu_;
  bool takes_whole_nodes_;
  double factor_ = 1;  ///< Under MaxMemPerCPU, Slurm gives this many CPUs for each one asked.
  double task_ = 1;
  double most_ = HUGE_VAL;
};

}  // namespace

Fit::Fit(const Site& site, const Job& job, Minutes length)
    : site_(&site), job_(&job), length_(length), node_count_(nodes_asked(job)) {}

Fit Fit::resized(const Job& job) const {
  Fit fit = *this;
  fit.job_ = &job;
  fit.node_count_ = nodes_asked(job);
  return fit;
}

Result<Fit> Fit::of(const Site& site, const Job& job, Minutes length) {
  Fit fit(site, job, length);
  if (job.features.empty()) return fit;
  Result<Filter> filter = evaluate_filter(site.catalog, job.features, FilterUse::kJob);
  if (!filter) {
    if (uses_steward_terms(site.catalog, job.features)) return failure_of(filter);
    return fit;  // Real features are for Slurm to judge.
  }
  fit.counts_ = std::move(filter->counts);
  fit.featured_ = fit.counts_.empty() ? std::move(filter->nodes) : std::move(filter->beside_counts);
  if (const auto spec = spec_in_features(job.features)) {
    Result<SpecNodes> placement = SpecNodes::of(site.catalog, *spec);
    if (!placement) return failure_of(placement);
    fit.placement_ = std::move(*placement);
  }
  return fit;
}

NodeNeed Fit::need_in(const Partition& partition) const {
  NodeNeed need = need_of_every_node(job_->resources, partition.memory);
  // Slurm gives a job more CPUs rather than more memory for each.
  const Mebibytes memory = need.all_memory ? partition.first_memory : need.memory;
  if (partition.max_memory_per_cpu != 0 && memory != 0)
    need.cpus = std::max(need.cpus, (memory - 1) / partition.max_memory_per_cpu + 1);
  // Where memory is not counted, Slurm only compares the number that the user gave with the node's.
  if (!site_->cluster->settings().counts_memory)
    need.memory = std::max(job_->resources.memory_per_node, need.memory_per_cpu);
  return need;
}

/// Most jobs fit any node, and cost no pass over the nodes.
bool Fit::is_surely_fine(const Partition& partition) const {
  if (!job_->features.empty() || job_->reservation || !job_->required.empty() ||
      !job_->excluded.empty() || !site_->restricted.empty() || partition.max_cpus_per_node != 0 ||
      asks_for_equipment(job_->resources)) {
    return false;
  }
  const NodeNeed need = need_in(partition);
  if (static_cast<double>(need.memory) > site_->least[kMemory] ||
      static_cast<double>(need.cpus) > site_->least[kCpus] ||
      static_cast<double>(need.gpus) > site_->least[kGpus]) {
    return false;
  }
  const CpuYield yield(job_->resources, partition, need, site_->cluster->settings().counts_memory);
  if (!yield.allows(static_cast<double>(partition.most_cpus), site_->least[kMemory])) return false;
  const std::size_t spare =
      partition.node_count - std::min(partition.node_count, most_nodes_guaranteed(*site_));
  return node_count_ <= spare &&
         static_cast<double>(total_cpus(job_->resources)) <=
             static_cast<double>(spare) * yield.of(site_->least[kCpus], site_->least[kMemory]);
}

NodeSet Fit::equipped(const NodeSet& nodes, const Partition& partition) const {
  const NodeNeed need = need_in(partition);
  if (partition.max_cpus_per_node != 0) {
    const std::uint64_t cpus = site_->cluster->settings().limits_added_cpus
                                   ? need.cpus
                                   : need_of_every_node(job_->resources, partition.memory).cpus;
    if (cpus > partition.max_cpus_per_node) return {};
  }
  const NodeTable& table = site_->nodes();
  const bool is_plain = !asks_for_equipment(job_->resources);
  const CpuYield yield(job_->resources, partition, need, site_->cluster->settings().counts_memory);
  // A job that takes a whole node gets all its GPUs, and needs the memory for each.
  const bool is_whole = takes_whole_nodes(job_->resources, partition);
  const double per_gpu = is_whole && site_->cluster->settings().counts_memory
                             ? static_cast<double>(job_->resources.memory_per_gpu)
                             : 0;
  return (nodes & table.all()).where([&](NodeIndex node) {
    return table.column(kMemory)[node] >= static_cast<double>(need.memory) &&
           table.column(kMemory)[node] >= per_gpu * table.column(kGpus)[node] &&
           table.column(kCpus)[node] >= static_cast<double>(need.cpus) &&
           table.column(kGpus)[node] >= static_cast<double>(need.gpus) &&
           yield.allows(table.column(kCpus)[node], table.column(kMemory)[node]) &&
           (is_plain || has_equipment(table, node, job_->resources));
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

bool Fit::is_enough(const NodeSet& nodes, const Partition& partition) const {
  if (nodes.size() < node_count_ || !nodes.includes(job_->required)) return false;
  const NodeTable& table = site_->nodes();
  const ResourceRequest& resources = job_->resources;
  // What the nodes give together: the best of them, if the job may have only so many.
  const auto reaches = [&](std::uint64_t wanted, auto of_node) {
    if (wanted == 0) return true;
    std::vector<double> amounts;
    nodes.for_each([&](NodeIndex node) { amounts.push_back(of_node(node)); });
    const std::size_t count = resources.max_nodes == 0
                                  ? amounts.size()
                                  : std::min<std::size_t>(amounts.size(), resources.max_nodes);
    const auto end = amounts.begin() + static_cast<std::ptrdiff_t>(count);
    std::nth_element(amounts.begin(), end, amounts.end(), std::greater<>());
    return std::accumulate(amounts.begin(), end, 0.0) >= static_cast<double>(wanted);
  };
  const CpuYield yield(resources, partition, need_in(partition),
                       site_->cluster->settings().counts_memory);
  const auto usable_cpus = [&](NodeIndex node) {
    return yield.of(table.column(kCpus)[node], table.column(kMemory)[node]);
  };
  const auto has_total = [&](const Equipment& gres) {
    return reaches(gres.count, [&](NodeIndex node) { return amount(table.gres(gres.name), node); });
  };
  if (!reaches(total_cpus(resources), usable_cpus) ||
      !reaches(total_gpus(resources), [&](NodeIndex node) { return table.column(kGpus)[node]; }) ||
      !std::all_of(resources.gres_per_job.begin(), resources.gres_per_job.end(), has_total)) {
    return false;
  }
  const auto is_there = [&](const auto& part) {
    return (part.first & nodes).size() >= part.second;
  };
  return std::all_of(counts_.begin(), counts_.end(), is_there) &&
         (!placement_ || placement_->assign(site_->nodes(), nodes));
}

NodeSet Fit::attainable_of(const Partition& partition, const NodeSet& nodes) const {
  return left_by_guarantees(*site_, *job_, length_, partition, nodes,
                            placement_ || !counts_.empty());
}

bool Fit::test(const Partition& partition, Misfit* why) const {
  if (is_surely_fine(partition) ||
      is_enough(attainable_of(partition, sift(partition, nullptr)), partition))
    return true;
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
  std::string wishes = job_->features.empty() ? "" : text(" and '{}'", printable(job_->features));
  const NodeNeed need = need_in(partition);
  const bool is_whole = takes_whole_nodes(job_->resources, partition);
  if (is_whole && partition.max_cpus_per_node != 0)
    wishes += text(" and whole nodes of at most {}", counted(partition.max_cpus_per_node, "CPU"));
  if (is_whole &&
      static_cast<double>(need.memory_per_cpu) * static_cast<double>(partition.most_cpus) >
          site_->least[kMemory])
    wishes += text(" and {}M for every CPU of a whole node", need.memory_per_cpu);
  for (const auto* list : {&job_->resources.gres_per_node, &job_->resources.gres_per_job,
                           &job_->resources.gres_per_task}) {
    for (const Equipment& gres : *list)
      wishes += text(" and {}:{}", printable(gres.name), gres.count);
  }
  return text(
      "the job needs {} and {}, with {} on each{}; of the {} that it may use ({}), {} such, with "
      "{}; ask for less, or a shorter --time",
      counted(node_count_, "node"), counted(total_cpus(job_->resources), "CPU"), describe(need),
      wishes, counted(partition.node_count, "node"), printable(table.hostlist(partition.nodes)),
      nodes.size() == 1 ? "1 is" : text("{} are", nodes.size()),
      counted(static_cast<std::size_t>(table.total(kCpus, nodes)), "CPU"));
}

Misfit Fit::explain(const Partition& partition) const {
  Trace trace;
  const NodeSet allowed = sift(partition, &trace);
  const NodeSet& unrestricted = *trace.after("resources");
  if (!is_enough(unrestricted, partition)) return {too_few(partition, unrestricted), !placement_};
  if (!is_enough(allowed, partition)) {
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
  return {why_guaranteed_to_others(*site_, *job_, length_, partition, allowed)};
}

}  // namespace steward
