// How a cluster's partitions differ from those that the policy needs.

#include "site/drift.hpp"
#include "site/conf_lines.hpp"
#include "site/layout.hpp"

#include <algorithm>

namespace steward {
namespace {

constexpr std::string_view kQosIsFree =
    "goes by a qos, but without AccountingStorageEnforce=qos anyone can claim any QOS";

std::string gate_text(const Setting& gate) {
  if (!gate.value.empty()) return printable(gate.value);
  return gate.key.starts_with("Allo") ? "ALL" : gate.key.starts_with("Deny") ? "(none)" : "NO";
}

/// Guests must not come before an owner on its own nodes, and nobody after a preemptible job.
void compare_adopted_tier(const Site& site, const ManagedPartition& managed, Findings& findings) {
  if (!managed.is_owners() || site.shared == nullptr ||
      managed.actual->tier > site.shared->partition().tier)
    return;
  const bool could_be_lower = site.shared->wanted.tier < managed.actual->tier;
  (could_be_lower ? findings.errors : findings.warnings)
      .push_back(text("partition {} has PriorityTier={}, but the policy needs {} or more, or "
                      "guests may start before its owner",
                      managed.wanted.name, managed.actual->tier,
                      site.shared->partition().tier + 1));
}

void compare_settings(const Site& site, const ConfLines& lines, const ManagedPartition& managed,
                      Names& warnings) {
  const Inheritance inheritance = lines.inheritance_of(managed);
  warnings.insert(warnings.end(), inheritance.disputes.begin(), inheritance.disputes.end());
  if (managed.actual == nullptr) return;
  const std::vector<Setting> options = options_for(*site.policy, managed.wanted.name);
  for (const Setting& setting : inheritance.settings) {
    // An option may have a spelling that Slurm does not give back, so only an inherited value is
    // compared.
    const auto* const name =
        std::find(kInheritedSettings.begin(), kInheritedSettings.end(), setting_name(setting.key));
    if (name == kInheritedSettings.end() || has(options, setting)) continue;
    if (managed.actual->settings.at(name - kInheritedSettings.begin()) != setting) {
      warnings.push_back(
          text("partition {} lacks {}={}, which follows from the site's partitions; run "
               "'steward config'",
               managed.wanted.name, setting.key, printable(setting.value)));
    }
  }
}

/// A class with `preempt` promises that its jobs give way to the owners'.
void require_giving_way(const Site& site, const ManagedPartition& preemptible, Findings& findings) {
  if (site.cluster->settings().preemption != ClusterSettings::Preemption::kByPartition) return;
  const Partition& victim = preemptible.partition();
  for (const Partition& other : site.cluster->partitions()) {
    const ManagedPartition* managed = site.managed_named(other.name);
    const bool matters =
        managed == nullptr ? has(site.pools, &other) : managed->job_class == nullptr;
    if (matters && !other.is_retired && other.tier <= victim.tier &&
        other.nodes.intersects(victim.nodes)) {
      return findings.errors.push_back(
          text("partition {} has PriorityTier={}, so the jobs of {} (PriorityTier={}) cannot "
               "preempt class {}; raise the one or lower the other",
               victim.name, victim.tier, other.name, other.tier, preemptible.job_class->name));
    }
  }
}

void find_overlaps(const Site& site, Names& warnings) {
  for (const Partition& partition : site.cluster->partitions()) {
    if (!partition.groups.empty() || !partition.accounts.empty() || partition.is_retired ||
        site.managed_named(partition.name) != nullptr ||
        has(site.policy->ignored_partitions, partition.name) ||
        (site.policy->pools && has(site.pools, &partition)))
      continue;
    NodeSet beyond_terms = partition.nodes & site.owned;
    for (const ManagedPartition* guests : site.guests) {
      if (partition.max_time <= guests->wanted.max_time) beyond_terms -= guests->wanted.nodes;
    }
    if (!beyond_terms.empty()) {
      warnings.push_back(
          text("partition {} is not the policy's, and lets anyone run for {} on the owned nodes "
               "{}; if that is meant, add it to ignore_partitions",
               partition.name, format_time(partition.max_time),
               printable(site.nodes().hostlist(beyond_terms))));
    }
  }
}

void find_idle_options(const Site& site, Names& warnings) {
  for (const PartitionOptions& options : site.policy->partition_options) {
    const auto is_matched = [&](const ManagedPartition& m) {
      return !m.is_adopted && options.matches(m.wanted.name);
    };
    if (std::none_of(site.managed.begin(), site.managed.end(), is_matched))
      warnings.push_back(options.place + ": no generated partition matches");
  }
}

void compare(const Site& site, const ManagedPartition& managed, Names& errors) {
  const Partition& wanted = managed.wanted;
  const Partition& actual = *managed.actual;
  const auto differs = [&](std::string_view key, const std::string& is, const std::string& should) {
    errors.push_back(
        text("partition {} has {}={}, but the policy needs {}", wanted.name, key, is, should));
  };
  if (actual.nodes != wanted.nodes) {
    const auto hosts = [&](const NodeSet& nodes) {
      return nodes.empty() ? "\"\"" : printable(site.nodes().hostlist(nodes));
    };
    differs("Nodes", hosts(actual.nodes), hosts(wanted.nodes));
  }
  const GateSettings needed = gate_settings(wanted);
  const GateSettings present = gate_settings(actual);
  for (std::size_t i = 0; i < needed.size(); ++i) {
    // Beyond its members, a partition may have more gates, as from a PartitionName=DEFAULT line.
    const bool lists_members = needed[i].key == "AllowGroups" || needed[i].key == "AllowAccounts";
    if (present[i] != needed[i] && (lists_members || !needed[i].value.empty()))
      differs(needed[i].key, gate_text(present[i]), gate_text(needed[i]));
  }
  if ((actual.takes_jobs && !wanted.takes_jobs) || (actual.starts_jobs && !wanted.starts_jobs))
    differs("State", actual.state(), text("{}, as its owner's partition has", wanted.state()));
  if (actual.max_time != wanted.max_time) {
    differs("MaxTime", format_time(actual.max_time), format_time(wanted.max_time));
  }
  if (actual.tier != wanted.tier)
    differs("PriorityTier", std::to_string(actual.tier), std::to_string(wanted.tier));
  // Whether an adopted owner's partition can be preempted is the site's affair.
  if (managed.is_adopted && managed.job_class == nullptr) return;
  if (site.cluster->settings().preemption != ClusterSettings::Preemption::kByPartition) return;
  if (actual.preempt_mode != wanted.preempt_mode)
    differs("PreemptMode", std::string(name_of(actual.preempt_mode)),
            std::string(name_of(wanted.preempt_mode)));
  if (managed.job_class != nullptr && actual.grace != wanted.grace &&
      (managed.job_class->grace || wanted.name != managed.job_class->partition_name()))
    differs("GraceTime", std::to_string(actual.grace.count()),
            std::to_string(wanted.grace.count()));
}

}  // namespace

std::optional<std::string> missing_partitions(const Site& site) {
  Names missing;
  const ManagedPartition* first = nullptr;
  for (const ManagedPartition& managed : site.managed) {
    if (managed.actual != nullptr) continue;
    missing.push_back(managed.wanted.name);
    if (first == nullptr) first = &managed;
  }
  if (first == nullptr) return std::nullopt;
  const Place& place = place_of(site, *first);
  return text(
      "{}: the cluster lacks {} {}; include the output of 'steward config' in slurm.conf and "
      "reconfigure",
      place, missing.size() == 1 ? "partition" : "partitions", printable(join(missing, ", ")));
}

Findings partition_drift(const Site& site) {
  const ConfLines lines(site);
  Findings findings;
  for (const ManagedPartition& managed : site.managed) {
    if (managed.actual != nullptr) compare(site, managed, findings.errors);
    if (managed.actual != nullptr && managed.is_adopted)
      compare_adopted_tier(site, managed, findings);
    if (!managed.is_adopted) compare_settings(site, lines, managed, findings.warnings);
    if (managed.job_class != nullptr) require_giving_way(site, managed, findings);
  }
  find_overlaps(site, findings.warnings);
  find_idle_options(site, findings.warnings);
  return findings;
}

Findings unenforced_gates(const Site& site) {
  const ClusterSettings& settings = site.cluster->settings();
  Findings findings;
  for (const Owner& owner : site.owners) {
    if (!owner.entry->members.qos.empty() && !settings.enforces_qos && findings.errors.empty())
      findings.errors.push_back(text("owner {} {}", owner.entry->name, kQosIsFree));
    const PartitionAccess* gates = lookup(owner.access, kByGroup);
    if (gates == nullptr || gates->is_open() || !owner.span[kByGroup]) continue;
    PartitionAccess enforced = *gates;
    if (!settings.enforces_associations) enforced.denied_accounts.clear();
    if (!settings.enforces_qos) enforced.allowed_qos = enforced.denied_qos = {};
    if (!enforced.is_open()) continue;
    findings.errors.push_back(text(
        "only {} closes owner {}, but without AccountingStorageEnforce={} anyone can pass that, "
        "and then use its parents' nodes",
        printable(describe(*gates)), owner.entry->name,
        gates->denied_accounts.empty() ? "qos" : "associations"));
  }
  for (const GuaranteeEntry& entry : site.policy->guarantees) {
    if (!entry.members.qos.empty() && !settings.enforces_qos && findings.errors.empty())
      findings.errors.push_back(text("guarantee {} {}", entry.name, kQosIsFree));
  }
  return findings;
}

Findings missing_plugins(const Policy& policy, const Plugins& plugins) {
  return {policy.plugins.missing(plugins), {}};
}

}  // namespace steward
