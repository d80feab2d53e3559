#include "admission/options.hpp"

#include "lang/filter.hpp"
#include "pbs/pbs_select.hpp"
#include "pbs/torque.hpp"

namespace steward {
namespace {

using Recovered = Result<std::optional<std::string>>;

std::uint64_t cpus_in_all(const ResourceRequest& resources) {
  return std::max(resources.cpus_of_tasks(), resources.min_nodes * resources.cpus_per_node);
}

void resize(ResourceRequest resources, Job& job, FieldSet& edits) {
  if (resources == job.resources) return;
  resources.cpus = cpus_in_all(resources);
  job.resources = std::move(resources);
  edits.add(JobField::kNodes);
}

/// The only part of a spec that names no nodes. Slurm places such a job without our help.
std::optional<SpecPart> plain_part(const Catalog& catalog, std::string_view spec) {
  const Result<NodeSpec> parts = parse_node_spec(spec);
  if (!parts || parts->size() != 1) return std::nullopt;
  const SpecPart& part = parts->front();
  const auto is_mode = [&](const std::string& word) {
    return part.gpus > 0 && is_gpu_mode(catalog, word);
  };
  if (!std::all_of(part.properties.begin(), part.properties.end(), is_mode)) return std::nullopt;
  return part;
}

/// sbatch turns `nodes=2:ppn=2` into `-N2 -n4`, which Slurm may lay out as three tasks and one.
void keep_ppn(const Catalog& catalog, std::string_view spec, Job& job, FieldSet& edits) {
  const std::optional<SpecPart> part = plain_part(catalog, spec);
  ResourceRequest resources = job.resources;
  if (!part || part->count < 2 || part->ppn == 0 || resources.min_nodes != part->count ||
      resources.tasks != part->count * part->ppn || resources.tasks_per_node != 0 ||
      resources.tasks_per_gpu != 0)
    return;
  resources.tasks_per_node = part->ppn;
  resize(std::move(resources), job, edits);
}

/// Undoes what sbatch or qsub made of a Torque spec. Gives the spec, if the job needs one.
Recovered unflatten(const Catalog& catalog, std::string_view script, Job& job, FieldSet& edits) {
  const auto number = [](std::uint64_t value) {
    return value == 0 ? std::nullopt : std::optional(static_cast<std::uint32_t>(value));
  };
  ResourceRequest& resources = job.resources;
  auto spec = recover_spec(catalog, {script, job.nodelist, number(resources.min_nodes),
                                     number(resources.tasks), resources.per_node[kGpu]});
  if (!spec || !*spec) return spec;
  job.nodelist.clear();
  resources.min_nodes = resources.max_nodes = resources.cpus = 0;
  if (spec.value()->find("ppn=") != std::string::npos)
    resources.tasks = resources.tasks_per_node = 0;
  edits.add(JobField::kNodelist);
  edits.add(JobField::kNodes);
  if (!plain_part(catalog, **spec)) return spec;
  Result<ResourceRequest> shaped = shaped_by(catalog, **spec, resources);
  if (!shaped) return failure_of(shaped);
  resize(std::move(*shaped), job, edits);
  return std::nullopt;
}

/// Gives the job the size that its #PBS lines or qsub's options ask for, and any node spec.
Recovered read_pbs(const Catalog& catalog, const Request& request, Job& job, FieldSet& edits) {
  const std::string_view source = request.options.ignores_pbs ? "" : request.script;
  const PbsScript script = read_pbs_script(source);
  if (script.select && !script.is_ignored) {
    Result<Selection> selection = apply_select(catalog, script, job.resources);
    if (!selection) return failure_of(selection);
    resize(std::move(selection->resources), job, edits);
    if (selection->node_spec) return std::move(selection->node_spec);
  }
  if (!script.nodes && job.nodelist.empty()) return std::nullopt;
  Recovered spec = unflatten(catalog, source, job, edits);
  if (spec && !*spec && script.nodes && !script.is_ignored)
    keep_ppn(catalog, *script.nodes, job, edits);
  return spec;
}

Result<void> add_terms(const JobOptions& options, Job& job, FieldSet& edits) {
  const Result<std::string> terms = terms_of(options);
  if (!terms) return failure_of(terms);
  // Slurm tries --prefer in place of the constraint, not on top of it.
  for (const auto& [field, edit] : {std::pair(&job.features, JobField::kConstraint),
                                    std::pair(&job.prefer, JobField::kPrefer)}) {
    if (edit == JobField::kPrefer && field->empty()) continue;
    Result<std::string> both = with_terms(*field, *terms);
    if (!both) return failure_of(both);
    *field = std::move(*both);
    edits.add(edit);
  }
  return {};
}

/// Checks that the job's size agrees with a spec among its features, and completes it.
Result<void> apply_spec(const Catalog& catalog, const Request& request, Job& job, FieldSet& edits) {
  const auto spec = spec_in_features(job.features);
  if (!spec) return {};
  if (!job.nodelist.empty() &&
      (request.before == nullptr || request.before->nodelist != job.nodelist))
    return fail("a node spec clashes with --nodelist; name the hosts in the spec");
  Result<ResourceRequest> shaped = shaped_by(catalog, *spec, job.resources);
  if (!shaped) return failure_of(shaped);
  shaped->cpus = cpus_in_all(*shaped);
  if (*shaped != job.resources) edits.add(JobField::kNodes);
  job.resources = std::move(*shaped);
  return {};
}

Result<void> read_options(const Catalog& catalog, const Request& request, Job& job,
                          FieldSet& edits) {
  if (request.options.empty() && job.features.empty() && job.nodelist.empty() &&
      request.script.find("#PBS") == std::string_view::npos)
    return {};
  JobOptions options = request.options;
  if (!options.node_spec && request.before == nullptr) {
    Recovered spec = read_pbs(catalog, request, job, edits);
    if (!spec) return failure_of(spec);
    options.node_spec = std::move(*spec);
  }
  const Result<void> added = options.empty() ? Result<void>() : add_terms(options, job, edits);
  return added ? apply_spec(catalog, request, job, edits) : added;
}

}  // namespace

std::optional<Refused> apply_options(const Catalog& catalog, const Request& request, Job& job,
                                     FieldSet& edits) {
  if (const Result<void> read = read_options(catalog, request, job, edits); !read)
    return Refused{Refused::Cause::kNodes, "options", read.error().message};
  for (const auto field : {&Job::features, &Job::prefer}) {
    if (request.before != nullptr && request.before->*field == job.*field) continue;
    if (auto objection = objection_to_features(catalog, job.*field, request.has_select_wrapper))
      return Refused{Refused::Cause::kFeature, "filter", std::move(*objection)};
  }
  return std::nullopt;
}

std::optional<std::string> objection_to_features(const Catalog& catalog, std::string_view features,
                                                 bool has_select_wrapper) {
  if (features.empty() || !uses_steward_terms(catalog, features)) return std::nullopt;
  const Result<Filter> filter = evaluate_filter(catalog, features, FilterUse::kJob);
  if (!filter) return text("filter '{}': {}", printable(features), filter.error().message);
  if (spec_in_features(features) && !has_select_wrapper)
    return "a node spec needs Steward's select wrapper, which is not active";
  return std::nullopt;
}

}  // namespace steward
