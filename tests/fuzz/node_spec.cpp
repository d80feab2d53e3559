#include "lang/job_options.hpp"
#include "lang/spec_nodes.hpp"
#include "lang/torque.hpp"
#include "model/gres.hpp"
#include "tests/unit/clusters.hpp"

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
      recover_spec(site->catalog, {"#PBS -l nodes=" + source, source, 2, std::nullopt}));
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
