#include "model/resources.hpp"

namespace steward {

Names ResourceRequest::gpu_types() const {
  Names types;
  for (const auto scope : kGresScopes) {
    (this->*scope).for_each([&](Resource gres, std::uint64_t /*count*/) {
      if (!gres.type().empty() && gres.without_type() == kGpu) types.emplace_back(gres.type());
    });
  }
  return sorted(std::move(types));
}

std::uint64_t ResourceRequest::cpus_of_tasks() const {
  const auto or_one = [](std::uint64_t count) { return std::max<std::uint64_t>(count, 1); };
  if (overcommit) return or_one(min_nodes);
  return times(tasks != 0 ? tasks : or_one(min_nodes) * or_one(tasks_per_node),
               or_one(cpus_per_task));
}

}  // namespace steward
