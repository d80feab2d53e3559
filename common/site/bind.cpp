// Binds a policy to a cluster: finds the nodes of each attribute and flavor, and calls the other
// steps.

#include <algorithm>
#include <atomic>
#include <cmath>

#include "policy/loader.hpp"
#include "site/bind_owner_terms.hpp"
#include "site/binding.hpp"
#include "site/dated_nodes.hpp"
#include "site/layout.hpp"
#include "site/site.hpp"

namespace steward {
namespace {

class Binder : public Binding {
 public:
  using Binding::Binding;

  void run(Audits audits) {
    for (const AttributeEntry& attribute : policy_.attributes) bind_attribute(attribute);
    bind_owner_terms(*this);
    for (const FlavorEntry& flavor : policy_.flavors) bind_flavor(flavor);
    bind_owners(*this);
    lay_out_partitions(site_, roster_);
    give_dated_nodes(site_);
    bind_guarantees(*this, audits);
    site_.routing_digest = routing_digest();
  }

 private:
  /// A partition's state and Slurm's lists of members come and go, and are left out.
  [[nodiscard]] std::string routing_digest() const {
    std::string facts = policy_.digest;
    if (policy_.has_dates()) facts += text(" {}", policy_.next_change(site_.time));
    for (const auto& [guarantee, ways] : site_.ways_to_guarantees) facts += text(" {}", guarantee);
    const auto add = [&](const Partition* partition) {
      if (partition != nullptr)
        facts += text("\n{} {} {} {} {}", partition->name, partition->node_count,
                      partition->max_time.count(), partition->tier, describe(*partition));
    };
    add(site_.cluster->default_partition());
    for (const Partition* pool : site_.pools) {
      if (!pool->is_default) add(pool);
    }
    for (const ManagedPartition& managed : site_.managed) add(managed.actual);
    return policy_digest(facts);
  }

  void bind_attribute(const AttributeEntry& attribute) {
    Column column(site_.nodes().index_limit(), NAN);
    NodeSet seen;
    for (const AttributeEntry::Value& value : attribute.values) {
      const NodeSet nodes = select(value.nodes);
      if (nodes.intersects(seen))
        error(value.nodes.place, names(nodes & seen) + " has a value already");
      nodes.for_each([&](NodeIndex node) { column[node] = value.number; });
      seen |= nodes;
    }
    site_.catalog.add_attribute(attribute.name, std::move(column));
  }

  void bind_flavor(const FlavorEntry& flavor) {
    const NodeSet nodes = select(flavor.nodes);
    const NodeSet* feature = lookup(site_.nodes().features(), flavor.name);
    if (feature != nullptr && *feature != nodes) {
      warn(flavor.place, "in filters, the node feature of the same name wins");
    }
    if (!flavor.only_for.empty()) site_.restricted |= nodes;
    site_.catalog.add_flavor(flavor.name, nodes);
    site_.flavors.push_back({&flavor, nodes});
  }
};

/// Each costs a layout of the holds for every job that starts.
constexpr std::size_t kMostComingDates = 8;

std::shared_ptr<Site> bind_alone(std::shared_ptr<const Policy> policy,
                                 std::shared_ptr<const Cluster> cluster, const Roster& roster,
                                 UnixTime time, Audits audits) {
  auto site = std::make_shared<Site>(std::move(policy), std::move(cluster));
  static std::atomic<std::uint64_t> bindings = 0;
  site->binding = ++bindings;
  site->time = time;
  Binder(*site, roster).run(audits);
  return site;
}

/// What is wrong only once the audits are enforced is a note.
void add_trial(Site& site, const Roster& roster) {
  site.trial = bind_alone(site.policy, site.cluster, roster, site.time, Audits::kEnforced);
  const Findings& then = site.trial->findings;
  for (const Names* lines : {&then.errors, &site.trial->shortages, &then.warnings}) {
    for (const std::string& line : *lines) {
      if (!has(site.findings.errors, line) && !has(site.shortages, line) &&
          !has(site.findings.warnings, line))
        site.findings.notes.push_back(line + ", once the audits are enforced");
    }
  }
}

}  // namespace

std::shared_ptr<const Site> bind_moment(std::shared_ptr<const Policy> policy,
                                        std::shared_ptr<const Cluster> cluster,
                                        const Roster& roster, UnixTime time, Audits audits) {
  return bind_alone(std::move(policy), std::move(cluster), roster, time, audits);
}

std::vector<UnixTime> guarantee_starts(const Site& site, UnixTime until, std::size_t most,
                                       Audits audits) {
  std::set<UnixTime> all;
  for (const GuaranteeEntry& entry : site.policy->guarantees) {
    if (entry.is_audit && audits == Audits::kDormant) continue;
    for (const UnixTime start : entry.starts_after(site.time)) {
      if (start <= until) all.insert(start);
    }
  }
  std::vector<UnixTime> first(all.begin(), all.end());
  first.resize(std::min(first.size(), most));
  return first;
}

std::shared_ptr<const Site> bind_site(std::shared_ptr<const Policy> policy,
                                      std::shared_ptr<const Cluster> cluster, const Roster& roster,
                                      UnixTime time) {
  const auto site =
      bind_alone(std::move(policy), std::move(cluster), roster, time, Audits::kDormant);
  const Policy& bound = *site->policy;
  if (std::ranges::any_of(bound.guarantees, &GuaranteeEntry::is_audit)) add_trial(*site, roster);
  if (bound.audit) return site;
  for (const UnixTime start :
       guarantee_starts(*site, time + bound.notice.count(), kMostComingDates))
    site->coming.push_back(bind_moment(site->policy, site->cluster, roster, start));
  return site;
}

bool is_indifferent_to_weights(const Policy& policy) {
  const auto reads_weight = [](const auto& entry) {
    return lower(entry.nodes.filter).find("weight") != std::string::npos;
  };
  return policy.guarantees.empty() &&
         std::ranges::none_of(policy.owners,
                              [&](const OwnerEntry& owner) {
                                return std::ranges::any_of(owner.purchases, reads_weight);
                              }) &&
         std::none_of(policy.flavors.begin(), policy.flavors.end(), reads_weight);
}

std::shared_ptr<const Site> with_weights(const Site& site, Column weights) {
  auto copy = std::make_shared<Site>(site);
  copy->cluster = site.cluster->with_weights(std::move(weights));
  copy->catalog.set_nodes(copy->cluster->shared_nodes());
  return copy;
}

}  // namespace steward
