// `steward import`: a draft policy for the cluster as it is. It reads no policy.

#include "commands.hpp"
#include "import/draft.hpp"
#include "slurm/client/accounts.hpp"
#include "slurm/client/privacy.hpp"
#include "slurm/configured.hpp"

namespace steward {
namespace {

template <typename Entry>
Names entry_names(const std::vector<Entry>& entries) {
  Names names;
  for (const Entry& entry : entries) names.push_back(entry.name);
  return names;
}

Result<int> run_import(const Common& common) {
  if (const auto opened = open_configuration(common.conf); !opened) return failure_of(opened);
  const bool is_live = common.conf.empty() && !common.offline && controller_answers() &&
                       !is_hidden(Private::kNodes) && !is_hidden(Private::kPartitions);
  const Result<LiveCluster> live = is_live ? load_cluster() : LiveCluster{configured_cluster()};
  if (!live) return failure_of(live);
  const auto records = is_live ? load_records(*live) : std::make_unique<Records>();
  Names plugins = configured_settings().job_submit_plugins;
  std::erase(plugins, "steward");

  const PolicyDraft draft = draft_policy(live->cluster, *records, plugins);
  std::string policy = write_draft(draft, live->cluster->nodes());
  if (common.style.json) {
    Names pools;
    for (const Partition* pool : draft.pools) pools.push_back(pool->name);
    print_json({{"policy", policy},
                {"source", is_live ? "controller" : "slurm.conf"},
                {"owners", entry_names(draft.owners)},
                {"pool", pools.empty() ? Json() : Json(pools.front())},
                {"classes", entry_names(draft.classes)},
                {"not_expressed", draft.not_expressed},
                {"pools", pools},
                {"guarantees", entry_names(draft.guarantees)}});
  } else {
    policy.pop_back();
    print_line(policy);
  }
  return EXIT_SUCCESS;
}

}  // namespace

Command import_command() {
  return {"import", "Print a draft policy for the cluster as it is", {}, run_import};
}

}  // namespace steward
