// A job's steps ask for what its user typed: srun by its options, and inside salloc or a script by
// variables. Steward can rewrite those of a script that is being submitted, and no others.

#include "rules/steps.hpp"

namespace steward {
namespace {

using R = ResourceRequest;

std::string give(std::string_view option, const std::string& value) {
  return value.empty() ? text("drop --{}", option) : text("give --{}={}", option, value);
}

bool has_gpus_for(const Tres& now, const Tres& was) {
  bool has_all = true;
  (was - now).for_each([&](Resource gres, std::uint64_t /*count*/) {
    has_all = has_all && gres.without_type() != kGpu;
  });
  return has_all;
}

/// srun takes the nodes and the memory from the allocation, and the rest from its user.
/// `sent` has the user's own changes in an update, which are not the rules' to answer for.
Names options_to_give(const Job& asked, const R& sent, const Job& job) {
  const R& was = asked.resources;
  const R& now = job.resources;
  Names options;
  for (const auto& [member, option] : {std::pair(&R::tasks, "ntasks"),
                                       {&R::tasks_per_node, "ntasks-per-node"},
                                       {&R::cpus_per_task, "cpus-per-task"},
                                       {&R::threads_per_core, "threads-per-core"},
                                       {&R::cpus_per_gpu, "cpus-per-gpu"},
                                       {&R::tasks_per_gpu, "ntasks-per-gpu"},
                                       {&R::memory_per_gpu, "mem-per-gpu"}}) {
    const std::uint64_t count = now.*member;
    if (count < was.*member && count != sent.*member &&
        (was.*member > 1 || member == &R::cpus_per_gpu))
      options.push_back(give(option, count == 0 ? "" : std::to_string(count)));
  }
  Names gpus;
  for (const auto& [scope, option] : {std::pair(&R::per_job, "gpus"),
                                      {&R::per_node, "gpus-per-node"},
                                      {&R::per_socket, "gpus-per-socket"},
                                      {&R::per_task, "gpus-per-task"}}) {
    if (gpu_items(now.*scope) == gpu_items(was.*scope) || (now.*scope == sent.*scope)) continue;
    gpus.push_back(give(option, join(gpu_items(now.*scope))));
    const bool is_adopted =
        scope == &R::per_node && !asked.steps_name_gpus && now.per_node[kGpu] != 0;
    const Tres has = scope == &R::per_job ? most(now.per_job, now.per_node) : now.*scope;
    if (!is_adopted && !has_gpus_for(has, was.*scope)) options.emplace_back();
  }
  if (std::erase(options, "") != 0) options.insert(options.end(), gpus.begin(), gpus.end());
  if (!asked.nodelist.empty() && job.nodelist != asked.nodelist && asked.is_interactive)
    options.push_back(give("nodelist", job.nodelist));
  return options;
}

}  // namespace

std::optional<Error> why_slurm_cannot_follow(const Request& request, const Job& job,
                                             FieldSet changed, const ClusterSettings& settings) {
  const Job& asked = request.before != nullptr ? *request.before : request.job;
  if (changed.has(JobField::kLicenses) && settings.limits_het_licenses && job.het_component > 0U &&
      !job.licenses.empty())
    return Error{text("the job needs licences, which only its first component can have; {} there",
                      give("licenses", job.licenses))};
  if ((!asked.is_interactive && !asked.het_component && request.before == nullptr) ||
      (job.resources == request.job.resources && job.nodelist == request.job.nodelist))
    return std::nullopt;
  const Names options = options_to_give(asked, request.job.resources, job);
  if (options.empty()) return std::nullopt;
  return Error{text(
      "the site would change the job's {}, and its steps would then ask for more than it has; {}{}",
      join(names_of(changed), " and "), request.before != nullptr ? "submit it anew, and " : "",
      printable(join(options, " and ")))};
}

}  // namespace steward
