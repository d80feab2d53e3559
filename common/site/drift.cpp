#include "site/drift.hpp"

#include <algorithm>

namespace steward {
namespace {

std::string gate_text(const Names& names) { return names.empty() ? "ALL" : printable(join(names)); }

/// An adopted partition keeps the site's tier, as long as the order of lanes holds.
unsigned least_tier(const Site& site, const ManagedPartition& lane) {
  unsigned tier = site.shared == nullptr ? 0 : site.shared->partition().tier + 1;
  const auto parent = site.owners[lane.owner].entry->parent;
  if (!parent) return tier;
  for (const auto& door : site.owners[*parent].affiliates) {
    if (door) tier = std::max(tier, site.managed[*door].partition().tier + 1);
  }
  return tier;
}

void compare(const Site& site, const ManagedPartition& lane, Names& errors) {
  const Partition& wanted = lane.wanted;
  const Partition& actual = *lane.actual;
  const auto differs = [&](const char* key, const std::string& is, const std::string& should) {
    errors.push_back(
        text("partition {} has {}={}, but the policy needs {}", wanted.name, key, is, should));
  };
  if (actual.nodes != wanted.nodes) {
    differs("Nodes", printable(site.nodes().hostlist(actual.nodes)),
            printable(site.nodes().hostlist(wanted.nodes)));
  }
  if (actual.groups != wanted.groups)
    differs("AllowGroups", gate_text(actual.groups), gate_text(wanted.groups));
  if (actual.accounts != wanted.accounts) {
    differs("AllowAccounts", gate_text(actual.accounts), gate_text(wanted.accounts));
  }
  if (actual.max_time != wanted.max_time) {
    differs("MaxTime", format_time(actual.max_time), format_time(wanted.max_time));
  }
  if (lane.is_adopted ? actual.tier < least_tier(site, lane) : actual.tier != wanted.tier) {
    differs(
        "PriorityTier", std::to_string(actual.tier),
        lane.is_adopted ? text("{} or more", least_tier(site, lane)) : std::to_string(wanted.tier));
  }
}

}  // namespace

std::optional<std::string> missing_partitions(const Site& site) {
  Names missing;
  const ManagedPartition* first = nullptr;
  for (const ManagedPartition& lane : site.managed) {
    if (lane.actual != nullptr) continue;
    missing.push_back(lane.wanted.name);
    if (first == nullptr) first = &lane;
  }
  if (first == nullptr) return std::nullopt;
  const Place& place = first == site.shared ? site.policy->classes.front().place
                                            : site.owners[first->owner].entry->place;
  return text(
      "{}: the cluster lacks {} {}; include the output of 'steward config' in slurm.conf and "
      "reconfigure",
      place, missing.size() == 1 ? "partition" : "partitions", printable(join(missing, ", ")));
}

Findings partition_drift(const Site& site) {
  Findings findings;
  for (const ManagedPartition& lane : site.managed) {
    if (lane.actual != nullptr) compare(site, lane, findings.errors);
  }
  const Minutes guests = site.policy->guest_limit().value_or(Minutes(0));
  for (const Partition& partition : site.cluster->partitions()) {
    const bool is_open =
        partition.groups.empty() && partition.accounts.empty() && partition.max_time > guests;
    if (is_open && site.managed_named(partition.name) == nullptr &&
        partition.nodes.intersects(site.owned)) {
      findings.warnings.push_back(
          text("partition {} is not the policy's, and lets anyone run for {} on the owned nodes {}",
               partition.name, format_time(partition.max_time),
               printable(site.nodes().hostlist(partition.nodes & site.owned))));
    }
  }
  return findings;
}

Findings missing_plugins(const Policy& policy, const Plugins& plugins) {
  return {policy.plugins.missing(plugins), {}};
}

}  // namespace steward
