// `steward status`: owners and guarantees as they stand.

#include "commands.hpp"
#include "metrics.hpp"

namespace steward {
namespace {

struct StatusOptions {
  bool prometheus = false;
  std::string output;
};

Json owner_rows(const Site& site, const std::vector<OwnerLoad>& loads) {
  Json rows = Json::array();
  for (const Owner& owner : site.owners) {
    const OwnerLoad& load = loads[rows.size()];
    const auto amounts = [&](Resource kind) {
      return Json{{"own", load.own[kind]},
                  {"lent", load.lent[kind]},
                  {"idle", load.idle[kind]},
                  {"unavailable", load.unavailable[kind]}};
    };
    rows.push_back({{"owner", owner.entry->name},
                    {"count", owner.nodes.size()},
                    {"in_use", load.own[kNode]},
                    {"guests", load.lent[kNode]},
                    {"idle", load.idle[kNode]},
                    {"waiting", load.waiting_jobs},
                    {"nodes", site.nodes().hostlist(owner.nodes)},
                    {"cpus", amounts(kCpu)},
                    {"gpus", amounts(kGpu)}});
  }
  return rows;
}

Result<int> print_metrics(const Common& common, const StatusOptions& options) {
  Result<std::string> metrics = metrics_text(common);
  if (!metrics) return failure_of(metrics);
  if (!options.output.empty())
    return write_file(options.output, *metrics).map([] { return EXIT_SUCCESS; });
  metrics->pop_back();
  print_line(*metrics);
  return EXIT_SUCCESS;
}

Result<int> run_status(const Common& common, const StatusOptions& options) {
  if (options.prometheus && common.style.json) return fail("--prometheus does not go with --json");
  if (options.prometheus) return print_metrics(common, options);
  if (!options.output.empty()) return fail("--output goes with --prometheus");
  const Result<Context> context = load_sound_context(common, Source::kController);
  if (!context) return failure_of(context);
  if (const auto seen = require_all_jobs(*context); !seen) return failure_of(seen);
  const Result<Occupancy> now = load_occupancy(*context);
  if (!now) return failure_of(now);
  const Json owners = owner_rows(*context->site, owner_loads(*context, *now));
  const Json guarantees = guarantee_rows(*context->site, *now);
  if (common.style.json) {
    print_json(
        {{"audit", context->site->policy->audit}, {"owners", owners}, {"guarantees", guarantees}});
    return EXIT_SUCCESS;
  }
  if (context->site->policy->audit)
    print_error("the policy is an audit, so no node is really held");
  if (owners.empty() && guarantees.empty())
    print_error("the policy has no owners and no guarantees");
  if (!owners.empty())
    print_table(common.style, {"owner", "count", "in_use", "guests", "idle", "waiting", "nodes"},
                owners);
  if (!owners.empty() && !guarantees.empty()) print_line("");
  if (!guarantees.empty()) print_table(common.style, guarantee_columns(), guarantees);
  return EXIT_SUCCESS;
}

}  // namespace

Command status_command() {
  static StatusOptions options;
  return {"status",
          "Show owners and guarantees as they stand",
          {{"--prometheus", &options.prometheus, "Print metrics in Prometheus's text format"},
           {"-o,--output", &options.output, "Replace this file with the metrics", "FILE"}},
          [](const Common& common) { return run_status(common, options); }};
}

}  // namespace steward
