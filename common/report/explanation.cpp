#include "report/explanation.hpp"

#include "limits/gates.hpp"
#include "limits/look_up.hpp"

namespace steward {
namespace {

using Partitions = std::vector<const Partition*>;

Partitions partitions_named(const Site& site, const Names& names) {
  Partitions partitions;
  for (const std::string& name : names) {
    if (const Partition* partition = site.cluster->find_partition(name))
      partitions.push_back(partition);
  }
  return partitions;
}

Explanation by_policy(const Site& site, Request& request) {
  request.wants_trace = true;
  Explanation explanation{admit(site, request)};
  const Admission& admission = explanation.admission;
  explanation.refusal = admission.refusal;
  explanation.warnings = admission.warnings;
  explanation.closed = admission.trace.closed;
  explanation.nodes = site.nodes().all();
  for (const TraceStep& step : admission.trace.steps) {
    NodeSet lost = explanation.nodes - step.nodes;
    explanation.nodes &= step.nodes;
    explanation.losses.push_back({step.rule, std::move(lost), explanation.nodes.size()});
  }
  return explanation;
}

/// Unless it enforces partitions' limits, Slurm accepts a job that none of them will ever start.
void find_closed(const Site& site, const Records& records, const Partitions& partitions,
                 Explanation& explanation) {
  std::size_t count = 0;
  std::string reason;
  for (const Partition* partition : partitions) {
    auto closed = closed_gate(site, explanation.admission.job, records, *partition);
    if (!closed) continue;
    ++count;
    reason = closed->reason;
    if (std::none_of(explanation.closed.begin(), explanation.closed.end(),
                     [&](const Closed& known) { return known.partition == partition; }))
      explanation.closed.push_back(std::move(*closed));
  }
  if (partitions.empty() || (count < partitions.size() && !explanation.nodes.empty())) return;
  explanation.warnings.push_back(
      text("Slurm accepts the job, but cannot start it: {}",
           count == partitions.size() ? reason : "its partitions do not have the nodes for it"));
}

}  // namespace

Explanation explain_request(const Site& site, Request request) {
  Explanation explanation = by_policy(site, request);
  if (explanation.refusal) return explanation;
  const Job& job = explanation.admission.job;
  const Partitions& partitions = explanation.admission.route.partitions;
  // Slurm looks at the account and the QOS only once it has a partition.
  explanation.refusal = slurm_would_refuse(site, job, partitions, *request.records);
  explanation.is_refused_by_slurm = explanation.refusal.has_value();
  if (explanation.refusal) return explanation;
  find_closed(site, *request.records, partitions, explanation);
  explanation.preemptible_in = preemptible_in(site, job, partitions, *request.records);
  return explanation;
}

Explanation explain_queued(const Site& site, Request request, const Names& placed) {
  request.job.counted_in = placed;
  Explanation explanation = by_policy(site, request);
  look_up_names(site, *request.records, request.job);
  explanation.preemptible_in =
      preemptible_in(site, request.job, partitions_named(site, placed), *request.records);
  return explanation;
}

NodeSet suitable_nodes(const Site& site, const Explanation& explanation, const Names& placed) {
  NodeSet nodes;
  for (const Partition* partition : partitions_named(site, placed)) nodes |= partition->nodes;
  if (!explanation.refusal && nodes.intersects(explanation.nodes)) nodes &= explanation.nodes;
  const Job& job = explanation.admission.job;
  const bool names_all = job.required.size() >= std::max<std::size_t>(1, job.resources.min_nodes);
  return names_all ? job.required : nodes;
}

}  // namespace steward
