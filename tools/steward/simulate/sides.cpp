#include "simulate/sides.hpp"

#include "policy/as_audit.hpp"
#include "policy/loader.hpp"
#include "simulator/json.hpp"
#include "slurm/configured.hpp"

namespace steward {
namespace {

/// The jobs that were running are put in their places during this time before the period.
constexpr UnixTime kOpening = 1200;

/// From a copy of slurm.conf that has only what the simulated controllers get.
Result<std::shared_ptr<const Cluster>> simulated_cluster(const simulator::SiteConf& conf,
                                                         const std::filesystem::path& copy) {
  return simulator::write_whole(copy, join(conf.harmless_lines(), "\n") + '\n')
      .and_then([&] { return switch_configuration(copy); })
      .map(configured_cluster);
}

Result<BoundPolicy> bind_policy(const PolicyText& text,
                                const std::shared_ptr<const Cluster>& cluster) {
  Result<Policy> parsed = parse_policy(text.source, text.name);
  if (!parsed) return failure_of(parsed);
  const auto policy = std::make_shared<const Policy>(std::move(*parsed));
  auto site =
      bind_site(policy, cluster,
                look_up_roster(policy->named(&Members::users), policy->named(&Members::groups)));
  if (!site->findings.errors.empty()) return fail("{}", site->findings.errors.front());
  return BoundPolicy{text, std::move(site)};
}

Names lines_for(const BoundPolicy& policy) {
  return config_lines(*policy.site, configured_settings());
}

std::vector<const Site*> sites_of(const Sides& sides) {
  std::vector<const Site*> sites{sides.candidate.site.get()};
  if (sides.baseline) sites.push_back(sides.baseline->site.get());
  for (const auto& later : sides.later) sites.push_back(later.second.site.get());
  return sites;
}

/// Whom the policies and the reservations name. A reservation may deny a name with `-`.
std::set<std::string> named_in(const SimulationInputs& inputs, const Sides& sides,
                               Names Members::*kind, const std::string& key) {
  std::set<std::string> names;
  for (const Site* site : sites_of(sides)) {
    for (const std::string& name : site->policy->named(kind)) names.insert(name);
  }
  for (const ClusterEvent& event : inputs.events) {
    const std::string* list = lookup(event.reservation.texts, key);
    for (const std::string& name : list != nullptr ? split_list(*list) : Names())
      names.insert(name.substr(name.starts_with('-') ? 1 : 0));
  }
  return names;
}

Names existing_groups(const SimulationInputs& inputs, const Sides& sides) {
  std::set<std::string> named = named_in(inputs, sides, &Members::groups, "groups");
  for (const Cluster* cluster : {sides.cluster.get(), sides.candidate.site->cluster.get()}) {
    for (const Partition& partition : cluster->partitions())
      named.insert(partition.groups.begin(), partition.groups.end());
  }
  std::erase_if(named, [](const std::string& group) { return !look_up_group(group); });
  return {named.begin(), named.end()};
}

Json users_json(const ByName<Identity>& users) {
  Json list = Json::array();
  for (const auto& [name, user] : std::map(users.begin(), users.end())) {
    Names groups = user.groups;
    std::stable_partition(groups.begin(), groups.end(), [&user = user](const std::string& group) {
      return group == user.primary_group;
    });
    list.push_back({{"name", name}, {"uid", user.uid.value_or(0)}, {"groups", groups}});
  }
  return list;
}

Json database_json(const SimulationInputs& inputs, const Sides& sides, const JobTrace& trace) {
  Json database = *inputs.database;
  std::set<std::string> qos;
  for (const Submitter& submitter : trace.submitters) {
    qos.insert(submitter.qos);
    database["needed_associations"].push_back(
        {{"user", submitter.user}, {"account", submitter.account}});
  }
  for (const Partition& partition : sides.cluster->partitions()) qos.insert(partition.qos);
  for (const Site* site : sites_of(sides)) {
    for (const Partition& partition : site->cluster->partitions()) qos.insert(partition.qos);
    for (const JobClass& job_class : site->policy->classes) qos.insert(job_class.qos);
    for (const GeneratedPartition& partition :
         partitions_in(config_lines(*site, configured_settings()))) {
      for (const Setting& setting : partition.settings)
        qos.insert(same_word(setting.key, "QOS") ? setting.value : "");
    }
  }
  qos.erase("");
  database["needed_qos"] = qos;
  return database;
}

Json event_json(const ClusterEvent& event, const std::string& policy_file) {
  using Kind = ClusterEvent::Kind;
  Json json{{"at", event.at}, {"place", event.place}};
  if (event.kind == Kind::kPolicy) {
    json.update({{"do", "replace"}, {"file", "steward.yaml"}, {"with", policy_file}});
  } else if (event.kind == Kind::kReserve) {
    json.update(
        {{"do", "reserve"}, {"start", event.reservation.start}, {"end", event.reservation.end}});
    json.update(event.reservation.texts);
    json.update(event.reservation.counts);
  } else {
    json.update({{"do", event.kind == Kind::kDown    ? "down"
                        : event.kind == Kind::kDrain ? "drain"
                                                     : "resume"},
                 {"nodes", event.subject}});
  }
  return json;
}

/// Only the candidate has `later` policies.
Result<void> write_side(const SimulationInputs& inputs, const simulator::SiteConf& conf,
                        const BoundPolicy* policy, const std::map<std::string, BoundPolicy>& later,
                        Json scenario, const std::filesystem::path& folder) {
  if (auto written = conf.write(folder, policy != nullptr ? lines_for(*policy) : Names()); !written)
    return written;
  std::map<std::string, std::string_view> files;
  if (policy != nullptr) files["steward.yaml"] = policy->text.source;
  // A new policy stops no running job, so it only looks on while those are put in their places.
  const Result<std::string> audit =
      policy != nullptr && inputs.history ? as_audit(policy->text.source) : "";
  if (!audit) return failure_of(audit);
  if (!audit->empty()) {
    files["policy.yaml"] = std::exchange(files["steward.yaml"], *audit);
    scenario["events"].push_back(event_json(
        {"the period's start", scenario["opening"]["until"], ClusterEvent::Kind::kPolicy},
        "policy.yaml"));
  }
  for (const ClusterEvent& event : inputs.events) {
    const std::string file = text("policy-{}.yaml", files.size());
    if (event.kind == ClusterEvent::Kind::kPolicy) {
      if (later.empty()) continue;
      files[file] = later.at(event.subject).text.source;
    }
    scenario["events"].push_back(event_json(event, file));
  }
  std::filesystem::create_directory(folder / "saved");
  for (const auto& [name, content] : inputs.saved_state) files["saved/" + name] = content;
  const std::string described = simulator::line_of(scenario);
  files["scenario.json"] = described;
  for (const auto& [name, content] : files) {
    if (auto written = simulator::write_whole(folder / name, content); !written) return written;
  }
  for (const char* shared : {"jobs.jsonl", "running.jsonl"})
    std::filesystem::create_symlink(text("../{}", shared), folder / shared);
  return {};
}

}  // namespace

Result<Sides> bind_sides(const SimulationInputs& inputs, const std::filesystem::path& scratch) {
  const auto sites = simulated_cluster(inputs.conf, scratch / "slurm.conf");
  if (!sites) return failure_of(sites);
  const auto others = inputs.candidate_conf
                          ? simulated_cluster(*inputs.candidate_conf, scratch / "candidate.conf")
                          : sites;
  if (!others) return failure_of(others);
  const std::shared_ptr<const Cluster>& cluster = *sites;
  Result<BoundPolicy> candidate =
      bind_policy(inputs.candidate.value_or(PolicyText{"", "version: 1"}), *others);
  if (!candidate) return failure_of(candidate);
  Sides sides{.candidate = std::move(*candidate), .cluster = cluster};
  for (const PolicyText& text : inputs.baselines) {
    if (auto baseline = bind_policy(text, cluster); baseline && !sides.baseline)
      sides.baseline = std::move(*baseline);
  }
  if (!sides.baseline && !inputs.baselines.empty())
    return failure_of(bind_policy(inputs.baselines.front(), cluster));
  for (const auto& [subject, text] : inputs.later_policies) {
    Result<BoundPolicy> later = bind_policy(text, *others);
    if (!later) return failure_of(later);
    if (lines_for(*later) != lines_for(sides.candidate))
      return fail(
          "{} needs other partitions than {}, and a simulation cannot reconfigure; try it as "
          "--policy",
          printable(text.name), printable(sides.candidate.text.name));
    sides.later.emplace(subject, std::move(*later));
  }
  return sides;
}

ByName<Identity> look_up_users(SimulationInputs& inputs, const Sides& sides,
                               const JobTrace& trace) {
  constexpr Uid kFirstMadeUpUid = 1'900'000'000;
  constexpr std::size_t kNamed = 5;
  watch_groups(existing_groups(inputs, sides));
  ByName<Identity> users;
  Names strangers;
  for (const Submitter& submitter : trace.submitters) {
    if (users.contains(submitter.user)) continue;
    std::optional<Identity> user = look_up_user(submitter.user);
    if (!user || !has_entry(*user)) {
      user = Identity{kFirstMadeUpUid + strangers.size(), submitter.user};
      strangers.push_back(printable(submitter.user));
    }
    users.emplace(submitter.user, std::move(*user));
  }
  for (const std::string& name : named_in(inputs, sides, &Members::users, "users")) {
    if (std::optional<Identity> user = look_up_user(name))
      users.try_emplace(name, std::move(*user));
  }
  if (const std::size_t count = strangers.size(); count > 0) {
    strangers.resize(std::min(count, kNamed));
    inputs.notes.push_back(text("In no group, since this host does not know them: {} ({}{}).",
                                counted(count, "user"), join(strangers, ", "),
                                count > kNamed ? ", ..." : ""));
  }
  return users;
}

Result<void> write_sides(const SimulationInputs& inputs, const Sides& sides, const JobTrace& trace,
                         const ByName<Identity>& users, const std::filesystem::path& scratch) {
  Json scenario{{"start", trace.submissions.start},
                {"users", users_json(users)},
                {"groups", existing_groups(inputs, sides)}};
  if (inputs.database) scenario["database"] = database_json(inputs, sides, trace);
  if (inputs.history) {
    scenario["start"] = trace.submissions.start - kOpening;
    scenario["opening"] = {{"until", trace.submissions.start - kSettling},
                           {"usage", inputs.history->usage}};
  }
  return write_side(inputs, inputs.conf, sides.baseline ? &*sides.baseline : nullptr, {}, scenario,
                    scratch / "baseline")
      .and_then([&] {
        return write_side(inputs, inputs.candidate_conf.value_or(inputs.conf),
                          inputs.candidate ? &sides.candidate : nullptr, sides.later, scenario,
                          scratch / "candidate");
      });
}

}  // namespace steward
