#include "admission/review.hpp"
#include "checks.hpp"
#include "commands.hpp"
#include "lang/filter.hpp"
#include "slurm/configured.hpp"

namespace steward {
namespace {

struct CheckOptions {
  bool strict = false;
  bool terms = false;
};

void add_from(Findings& all, const std::string& source, const Findings& more) {
  for (const std::string& line : more.errors) all.errors.push_back(text("{}: {}", source, line));
  for (const std::string& line : more.warnings)
    all.warnings.push_back(text("{}: {}", source, line));
}

Findings check_partitions(const Site& site) {
  Findings findings = partition_drift(site);
  if (const auto missing = missing_partitions(site))
    findings.errors.insert(findings.errors.begin(), *missing);
  if (site.policy->audit) {
    findings.warnings.insert(findings.warnings.end(), findings.errors.begin(),
                             findings.errors.end());
    findings.errors.clear();
  }
  NodeSet unreachable = site.owners.empty() ? NodeSet() : site.nodes().all() - site.owned;
  for (const Partition& partition : site.cluster->partitions()) unreachable -= partition.nodes;
  if (!unreachable.empty() && site.shared != nullptr) unreachable -= site.shared->wanted.nodes;
  if (!unreachable.empty()) {
    findings.warnings.push_back(text("{}: no owner and no partition, so no job runs there",
                                     printable(site.nodes().hostlist(unreachable))));
  }
  return findings;
}

/// The wrapper is on controllers only, so on other hosts only its folder can be seen.
bool wrapper_comes_first(const Settings& settings) {
  for (const std::filesystem::path folder : settings.plugin_dirs) {
    if (folder.string().ends_with("/slurm-steward/select"))
      return settings.select_type == "select/cons_tres";
    if (exists(folder / "select_cons_tres.so")) break;
  }
  return false;
}

Findings check_configuration(const Site& site) {
  const Settings settings = configured_settings();
  Findings findings = missing_plugins(
      *site.policy, {has(settings.node_features_plugins, "steward"),
                     has(settings.job_submit_plugins, "steward"), wrapper_comes_first(settings)});
  findings.add(check_partitions(site));
  if ((!site.owners_by[kByAccount].empty() || !site.policy->holders.by_account.empty()) &&
      !settings.enforces_accounts) {
    findings.errors.emplace_back(
        "the policy names accounts, but without AccountingStorageEnforce=associations anyone can "
        "claim any account");
  }
  return findings;
}

Findings check_controller(const Context& context) {
  const Site& site = *context.site;
  Result<ControllerReport> report = ask_controller();
  if (!report) return {{report.error().message}, {}};
  Findings findings;
  if (!report->knows_select) {
    report->plugins.select = report->slurm_version == built_for_slurm() &&
                             wrapper_comes_first(configured_settings()) &&
                             exists(plugin_folder() / "select/select_cons_tres.so");
    if (context.digest)
      findings.warnings.emplace_back(
          "without node_features/steward it cannot tell its policy, or whether the select wrapper "
          "is active");
  }
  if (report->slurm_version != built_for_slurm()) {
    findings.errors.push_back(text("it runs Slurm {}, but Steward was built for {}",
                                   printable(report->slurm_version), built_for_slurm()));
  }
  findings.add(missing_plugins(*site.policy, report->plugins));
  findings.add(check_partitions(site));
  if (report->policy_digest && report->policy_digest != context.digest.value_or("none")) {
    findings.warnings.push_back(
        text("its policy is {}, not this file's ({}); if the file is not new, its log says why",
             *report->policy_digest, context.digest.value_or("none")));
  }
  check_reservations(site, *context.live, findings);
  return findings;
}

Findings check_all(const Common& common, const Context& context) {
  Findings findings = review(*context.site, context.roster);
  if (!context.site->findings.errors.empty()) return findings;
  check_holders(context, findings);
  const auto configured =
      context.live ? bind_site(context.site->policy, configured_cluster(), context.roster)
                   : context.site;
  add_from(findings, "slurm.conf", check_configuration(*configured));
  if (context.live) {
    add_from(findings, "controller", check_controller(context));
  } else if (!common.offline && common.conf.empty()) {
    findings.warnings.emplace_back("the controller does not answer; only the files were checked");
  }
  return findings;
}

/// What would be left without its nodes if the plugins were removed.
Result<int> list_terms(const Common& common) {
  const Result<Context> context = load_context(common, Source::kController);
  if (!context) return failure_of(context);
  const auto jobs = load_jobs(context->site->nodes());
  if (!jobs) return failure_of(jobs);
  Json rows = Json::array();
  const auto add = [&](const char* kind, const std::string& name, const std::string& filter) {
    if (uses_steward_terms(context->site->catalog, filter))
      rows.push_back({{"kind", kind}, {"name", name}, {"filter", filter}});
  };
  for (const JobInfo& job : *jobs) {
    if (!job.is_pending && !job.is_running) continue;
    for (const std::string& filter : {job.job.features, job.prefer})
      add(job.is_pending ? "pending" : "running", std::to_string(job.id), filter);
  }
  for (const ReservationInfo& reservation : context->live->reservations)
    add("reservation", reservation.name, reservation.features);
  common.style.json ? print_json({{"terms", rows}})
                    : print_table(common.style, {"kind", "name", "filter"}, rows);
  return EXIT_SUCCESS;
}

Result<int> run_check(const Common& common, const CheckOptions& options) {
  if (options.terms) return list_terms(common);
  const Result<Context> context = load_context(common, Source::kEither);
  const Findings findings =
      context ? check_all(common, *context) : Findings{{context.error().message}, {}};
  const bool is_well = findings.errors.empty() && (!options.strict || findings.warnings.empty());
  if (common.style.json) {
    print_json({{"ok", is_well}, {"errors", findings.errors}, {"warnings", findings.warnings}});
  } else {
    for (const std::string& line : findings.errors) print_error("error: " + line);
    for (const std::string& line : findings.warnings) print_error("warning: " + line);
  }
  if (is_well && !common.style.json) {
    const Policy& policy = *context->site->policy;
    print_line(!context->digest ? text("ok: there is no {}; filters work, and jobs are left alone",
                                       context->policy_path.string())
                                : text("ok: {}, {}, {}, {}", counted(policy.owners.size(), "owner"),
                                       counted(policy.guarantees.size(), "guarantee"),
                                       counted(policy.flavors.size(), "flavor"),
                                       counted(policy.expectations.size(), "expectation")));
  }
  return is_well ? EXIT_SUCCESS : EXIT_FAILURE;
}

}  // namespace

Command check_command() {
  static CheckOptions options;
  return {"check",
          "Check the policy against slurm.conf and the controller",
          {{"--strict", &options.strict, "Fail on warnings too"},
           {"--terms", &options.terms, "List the jobs and reservations that use filter terms"}},
          [](const Common& common) { return run_check(common, options); }};
}

}  // namespace steward
