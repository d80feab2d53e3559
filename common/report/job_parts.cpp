#include "report/job_parts.hpp"

namespace steward {
namespace {

void add_gpu_types(const PastJob& job, const NodeSize& size, JobPart& part) {
  double recorded = 0;
  double installed = 0;
  for (const auto& [type, count] : size.gpu_types) {
    recorded += static_cast<double>(job.gpu_types[Resource(type)]);
    installed += count;
  }
  for (const auto& [type, count] : size.gpu_types) {
    const double share = recorded > 0
                             ? static_cast<double>(job.gpu_types[Resource(type)]) / recorded
                             : count / installed;
    if (share > 0) part.gpu_types.emplace_back(type, part.gpus * share);
  }
}

}  // namespace

JobNodes nodes_of(const PastJob& job, const NodeTable& table) {
  if (const auto only = table.find(job.nodes)) return {{*only}};
  const auto found = table.search(job.nodes);
  if (!found || found->nodes.empty()) return {{}, 1};
  return {found->nodes.indexes(), found->unknown.size()};
}

std::vector<JobPart> parts_of(const PastJob& job, const JobNodes& nodes, const Era& era) {
  std::vector<JobPart> parts;
  parts.reserve(nodes.known.size());
  for (const NodeIndex node : nodes.known) parts.push_back({node});
  const double known =
      static_cast<double>(parts.size()) / static_cast<double>(parts.size() + nodes.lost);
  std::vector<double> sizes(parts.size());
  for (const auto& [resource, total, amount] : {std::tuple(kCpu, job.cpus, &JobPart::cpus),
                                                {kGpu, job.gpus, &JobPart::gpus},
                                                {kMem, job.memory, &JobPart::memory}}) {
    if (total == 0) continue;
    for (std::size_t i = 0; i < parts.size(); ++i)
      sizes[i] = static_cast<double>(era.size_of(parts[i].node).all[resource]);
    const std::vector<double> shares = spread(static_cast<double>(total) * known, sizes);
    for (std::size_t i = 0; i < parts.size(); ++i) parts[i].*amount = shares[i];
  }
  for (JobPart& part : parts) {
    if (part.gpus > 0) add_gpu_types(job, era.size_of(part.node), part);
  }
  return parts;
}

}  // namespace steward
