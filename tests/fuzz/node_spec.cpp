// What a user can put into a node spec, a #PBS line, or the variables that the node file reads.

#include "admission/options.hpp"
#include "lang/spec_nodes.hpp"
#include "model/gres.hpp"
#include "pbs/node_file.hpp"
#include "pbs/pbs_select.hpp"
#include "pbs/torque.hpp"
#include "tests/unit/clusters.hpp"

namespace steward {
namespace {

/// As sbatch would send `#PBS -l select=1:...`. An accepted job must carry a spec that parses.
void submit_chunks(const Catalog& catalog, const std::string& source) {
  const std::string script = "#PBS -l select=1:" + source;
  static_cast<void>(advice_on_select(read_pbs_script(script)));
  Request request{.job = {}, .script = script};
  request.job.resources.min_nodes = request.job.resources.max_nodes = 1;
  Job job = request.job;
  FieldSet edits;
  if (apply_options(catalog, request, job, edits)) return;
  const auto spec = spec_in_features(job.features);
  if (spec && node_count(parse_node_spec(*spec).value()) != job.resources.min_nodes) std::abort();
}

void write_node_file(const std::string& source) {
  static_cast<void>(node_file([&](const std::string& name) {
    if (name == "STEWARD_PPN") return "1," + source.substr(0, 5);
    return name == "STEWARD_PARTS" ? std::string("2") : source;
  }));
}

}  // namespace
}  // namespace steward

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  using namespace steward;  // NOLINT(google-build-using-namespace)
  static const auto site =
      site_of(weighted_nodes(), "{version: 1, flavors: {fast: {match: weight>50}}}");
  const std::string source(data, size);
  if (has(source, '\0')) return 0;  // Slurm hands over C strings.
  count_gpus(source);
  static_cast<void>(shaped_by(site->catalog, source, {}));
  static_cast<void>(
      recover_spec(site->catalog, {"#PBS -l nodes=" + source, source, 2, std::nullopt, 1}));
  submit_chunks(site->catalog, source);
  write_node_file(source);
  static_cast<void>(site->nodes().search(source));
  const auto placement = SpecNodes::of(site->catalog, source);
  const auto parts = placement.and_then(
      [](const SpecNodes& p) { return p.assign(site->nodes(), site->nodes().all()); });
  if (!parts) return 0;
  NodeSet all;
  for (const NodeSet& part : *parts) all |= part;
  if (all.size() != node_count(placement->spec())) std::abort();
  return 0;
}
