// `steward status --prometheus`. docs/monitoring.md lists the metrics.

#include "metrics.hpp"

#include <prometheus/text_serializer.h>

#include "askers.hpp"
#include "report/replay.hpp"
#include "review/dates.hpp"

namespace steward {
namespace {

using Labels = std::vector<prometheus::ClientMetric::Label>;

constexpr double kBytesPerMebibyte = 1 << 20;

class Metrics {
 public:
  /// A name that ends in `_total` is a counter's.
  template <typename Number>
  void add(const std::string& name, const char* help, Number value, Labels labels = {}) {
    const auto [index, is_new] = indexes_.try_emplace(name, families_.size());
    if (is_new) {
      families_.push_back({"steward_" + name, help,
                           name.ends_with("_total") ? prometheus::MetricType::Counter
                                                    : prometheus::MetricType::Gauge});
    }
    prometheus::ClientMetric& sample = families_[index->second].metric.emplace_back();
    sample.label = std::move(labels);
    sample.counter.value = sample.gauge.value = static_cast<double>(value);
  }

  [[nodiscard]] std::string serialized() const {
    return prometheus::TextSerializer().Serialize(families_);
  }

 private:
  std::vector<prometheus::MetricFamily> families_;
  ByName<std::size_t> indexes_;
};

void add_job_counts(Metrics& metrics, const Tally::Counts& jobs) {
  metrics.add("jobs_accepted_total", "Submissions that the policy accepted.", jobs.accepted);
  metrics.add("jobs_routed_total", "Submissions whose partitions the policy chose.", jobs.routed);
  for (const auto& [cause, count] : jobs.refused) {
    metrics.add("jobs_refused_total", "Submissions that a rule or routing refused.", count,
                {{"rule", cause_name(cause)}});
  }
  for (const auto& [rule, count] : jobs.changed)
    metrics.add("jobs_changed_total", "Submissions that a rule changed.", count, {{"rule", rule}});
  for (const auto& [rule, count] : jobs.warned)
    metrics.add("jobs_warned_total", "Submissions that a rule warned of.", count, {{"rule", rule}});
}

void add_controller(Metrics& metrics, const ControllerStatus& status) {
  if (!status.digest.empty()) {
    metrics.add("policy_info", "The digest of the controller's policy.", 1,
                {{"digest", status.digest}});
    metrics.add("policy_age_seconds", "Time since the controller took its policy.",
                std::max<UnixTime>(0, std::time(nullptr) - status.since));
  }
  metrics.add("policy_failed_reloads_total", "Edits of the policy that the controller refused.",
              status.failed_reloads);
  metrics.add("policy_saved", "Whether the last good copy of the policy is up to date.",
              status.save_error.empty());
  metrics.add("policy_history_saved", "Whether the policy's history is up to date.",
              status.history_error.empty());
  metrics.add("policy_refused_amounts", "Adopted GrpTRES that the controller does not follow.",
              status.refused_amounts);
  for (const char* state : {"ok", "slow", "failing"}) {
    metrics.add("directory_state", "How the user directory answers the controller.",
                status.directory == state, {{"state", state}});
  }
  metrics.add("directory_cached_users", "Users whose groups the controller has.",
              status.known_users);
  add_job_counts(metrics, status.jobs);
}

void add_owners(Metrics& metrics, const Site& site, const std::vector<OwnerLoad>& loads) {
  for (OwnerIndex index = 0; index < loads.size(); ++index) {
    if (site.owners[index].nodes.empty()) continue;
    const OwnerLoad& load = loads[index];
    const std::string& owner = site.owners[index].entry->name;
    for (const auto& [state, amount] : {std::pair{"own", load.own},
                                        {"lent", load.lent},
                                        {"idle", load.idle},
                                        {"unavailable", load.unavailable}}) {
      const Labels labels{{"owner", owner}, {"state", state}};
      metrics.add("owner_cpus", "An owner's CPUs, by who has them.", amount[kCpu], labels);
      metrics.add("owner_gpus", "An owner's GPUs, by who has them.", amount[kGpu], labels);
    }
    metrics.add("owner_waiting_jobs", "Jobs of an owner's members that wait for nodes.",
                load.waiting_jobs, {{"owner", owner}});
  }
}

void add_guarantee(Metrics& metrics, const GuaranteeStatus& status) {
  for (const auto& [resource, kind] : resources_in(status.amount, "memory")) {
    const double unit = kind == kMem ? kBytesPerMebibyte : 1;
    const auto add = [&, kind = kind, resource = resource](const char* name, const char* help,
                                                           const Tres& amount) {
      metrics.add(name, help, unit * static_cast<double>(amount[kind]),
                  {{"guarantee", status.name}, {"resource", resource}});
    };
    add("guarantee_amount", "What is guaranteed. Memory is in bytes.", status.amount);
    add("guarantee_in_use", "What the holder uses, also beyond its guarantee.", status.in_use);
    add("guarantee_held", "What is kept free for the holder.", status.held);
    add("guarantee_lent", "What borrowers have of a guarantee.", status.lent);
    add("guarantee_lacking", "What is neither in use, held nor lent.", status.lacking);
  }
  const Labels labels{{"guarantee", status.name}};
  metrics.add("guarantee_audit", "Whether the guarantee only shows what it would do.",
              status.is_audit, labels);
  metrics.add("guarantee_waiting_jobs", "The holder's jobs that wait for nodes.",
              status.waiting_jobs, labels);
  metrics.add("guarantee_longest_wait_seconds", "How long the oldest of them has waited.",
              status.longest_wait.count(), labels);
  if (status.max_wait) {
    metrics.add("guarantee_promised_wait_seconds", "The longest wait for borrowers to leave.",
                status.max_wait->count(), labels);
  }
}

void add_endings(Metrics& metrics, const Site& site) {
  std::set<std::pair<std::string_view, std::string>> told;
  for (const Ending& ending : endings(site)) {
    if (!told.emplace(ending.kind, ending.name).second) continue;
    metrics.add(
        "deal_remaining_seconds", "Time until an owner or a guarantee next loses something.",
        ending.until - site.time, {{"kind", std::string(ending.kind)}, {"name", ending.name}});
  }
}

/// What the controller answers, as far as it can be had.
struct Reading {
  Result<void> outcome;
  std::optional<ControllerStatus> controller;
  bool lacks_plugin = false;
};

Reading read_cluster(const Common& common, Metrics& metrics) {
  const Result<Context> context = load_sound_context(common, Source::kController);
  if (!context) return {failure_of(context), load_controller_status().value_or(std::nullopt)};
  const Site& site = *context->site;
  Reading reading{require_all_jobs(*context), context->controller};
  const Result<ControllerReport> report = ask_controller();
  reading.lacks_plugin = !report || !site.policy->plugins.missing(report->plugins).empty();
  metrics.add("policy_audit", "Whether the policy only logs what it would do.", site.policy->audit);
  add_endings(metrics, site);
  if (!reading.outcome) return reading;
  reading.outcome = load_occupancy(*context).map([&](const Occupancy& now) {
    add_owners(metrics, site, owner_loads(*context, now));
    for (const GuaranteeStatus& status : now.guarantees) {
      if (!status.amount.empty()) add_guarantee(metrics, status);
    }
  });
  return reading;
}

}  // namespace

std::vector<OwnerLoad> owner_loads(const Context& context, const Occupancy& now) {
  const auto records = records_of_members(context);
  LoadMeter meter(*context.site, *records, [&](Uid uid) { return &now.users.at(uid); });
  for (const JobInfo& job : now.jobs) {
    if (job.is_running) {
      meter.add_running(job.uid, job.job.account, job.nodes, job.amounts, job.job.qos);
    } else if (job.waits_for_nodes) {
      meter.add_waiting(job.uid, job.job.account, job.job.qos);
    }
  }
  return meter.result(context.live.value().health);
}

Result<std::string> metrics_text(const Common& common) {
  if (const auto opened = open_configuration(common.conf); !opened) return failure_of(opened);
  if (common.offline) return fail("this needs the controller, which --offline rules out");
  Metrics metrics;
  const bool is_up = controller_answers();
  const Reading reading =
      is_up ? read_cluster(common, metrics) : Reading{fail("the controller does not answer")};
  const std::optional<ControllerStatus>& status = reading.controller;
  if (!reading.outcome) print_error(reading.outcome.error().message);
  if (is_up && !status)
    print_error("without node_features/steward, the controller cannot tell about its policy");
  metrics.add("controller_up", "Whether the controller answers.", is_up);
  metrics.add(
      "policy_in_force",
      "Whether the controller runs the policy in its file, with the plugins for it.",
      status && !status->digest.empty() && status->complaint.empty() && !reading.lacks_plugin);
  if (status) add_controller(metrics, *status);
  metrics.add("metrics_complete", "Whether the owners and guarantees could be read.",
              reading.outcome.has_value());
  metrics.add("metrics_timestamp_seconds", "When these metrics were taken.", std::time(nullptr));
  return metrics.serialized();
}

}  // namespace steward
