// Binds a policy to a cluster: finds the nodes of each attribute, flavor and owner.

#include <algorithm>
#include <atomic>
#include <cmath>

#include "policy/loader.hpp"
#include "site/bind_owner_terms.hpp"
#include "site/binding.hpp"
#include "site/layout.hpp"
#include "site/site.hpp"

namespace steward {
namespace {

class Binder : public Binding {
 public:
  using Binding::Binding;

  void run() {
    for (const AttributeEntry& attribute : policy_.attributes) bind_attribute(attribute);
    bind_owner_terms(*this);
    for (const FlavorEntry& flavor : policy_.flavors) bind_flavor(flavor);
    for (const OwnerEntry& owner : policy_.owners) bind_owner(owner);
    lay_out_partitions(site_);
    bind_guarantees(*this);
    site_.routing_digest = routing_digest();
  }

 private:
  /// A partition's state and Slurm's lists of members come and go, and are left out.
  [[nodiscard]] std::string routing_digest() const {
    std::string facts = policy_.digest;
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

  void adopt(Owner& owner) {
    const OwnerEntry& entry = *owner.entry;
    const Partition* partition = site_.cluster->find_partition(entry.partition);
    if (partition == nullptr) {
      return error(entry.place,
                   text("there is no partition {} to adopt", printable(entry.partition)));
    }
    owner.adopted = partition;
    if (entry.nodes.empty()) owner.nodes = partition->nodes;
    if (!entry.max_time) owner.max_time = partition->max_time;
    if (!owner.members.empty()) return;
    if (!partition->groups.empty() && !partition->accounts.empty()) {
      error(entry.place,
            text("partition {} has both AllowGroups and AllowAccounts; give groups or accounts",
                 partition->name));
    }
    owner.members = {{},
                     partition->groups,
                     partition->groups.empty() ? partition->accounts : Names(),
                     partition->groups.empty() && partition->accounts.empty()};
  }

  /// The policy's lists take the place of the adopted partition's of the same kind. Every other
  /// gate of that partition closes the owner too.
  void bind_access(Owner& owner) {
    const Members& members = owner.members;
    if (members.everyone || !members.groups.empty()) owner.access[kByGroup] = {members.groups};
    if (!members.accounts.empty()) owner.access[kByAccount] = {{}, members.accounts};
    if (owner.adopted == nullptr) return;
    PartitionAccess gates = own_gates(*owner.adopted, site_.cluster->settings());
    if (members.everyone || !members.groups.empty()) gates.groups.clear();
    if (members.everyone || !members.accounts.empty()) gates.accounts.clear();
    for (std::optional<PartitionAccess>& access : owner.access) {
      const auto gate = access ? narrow(*access, gates, site_.cluster->settings().has_account_tree)
                               : std::nullopt;
      if (!gate) continue;
      error(owner.entry->place,
            text("partition {} has {}, which Slurm would ignore beside the AllowAccounts of this "
                 "owner's partitions; drop accounts here, or {} there",
                 owner.adopted->name, *gate, *gate));
      access.reset();
    }
  }

  void bind_owner(const OwnerEntry& entry) {
    Owner owner;
    owner.entry = &entry;
    owner.members = entry.members;
    owner.max_time = entry.max_time.value_or(policy_.affiliate_limit());
    if (!entry.nodes.empty()) owner.nodes = select(entry.nodes);
    if (!entry.partition.empty()) adopt(owner);
    bind_access(owner);
    for (auto up = entry.parent; up; up = policy_.owners[*up].parent) ++owner.depth;
    if (owner.nodes.intersects(site_.owned) && site_.findings.errors.size() < kMostErrors) {
      const Owner& other =
          *std::find_if(site_.owners.begin(), site_.owners.end(),
                        [&](const Owner& o) { return o.nodes.intersects(owner.nodes); });
      error(entry.nodes.empty() ? entry.place : entry.nodes.place,
            text("{} cannot have two owners: {} and {}", names(owner.nodes & other.nodes),
                 other.entry->name, entry.name));
    }
    owner.nodes -= site_.owned;
    site_.owned |= owner.nodes;
    site_.catalog.add_owner(entry.name, owner.nodes);
    warn_of_strangers(entry.place, entry.members);
    const OwnerIndex index = site_.owners.size();
    site_.members.add(index, owner.members);
    if (owner.members.everyone) site_.unlisted_owners.push_back(index);
    site_.owners.push_back(std::move(owner));
  }
};

}  // namespace

std::shared_ptr<const Site> bind_site(std::shared_ptr<const Policy> policy,
                                      std::shared_ptr<const Cluster> cluster,
                                      const Roster& roster) {
  auto site = std::make_shared<Site>(std::move(policy), std::move(cluster));
  static std::atomic<std::uint64_t> bindings = 0;
  site->binding = ++bindings;
  Binder(*site, roster).run();
  return site;
}

bool is_indifferent_to_weights(const Policy& policy) {
  const auto reads_weight = [](const auto& entry) {
    return lower(entry.nodes.filter).find("weight") != std::string::npos;
  };
  return policy.guarantees.empty() &&
         std::none_of(policy.owners.begin(), policy.owners.end(), reads_weight) &&
         std::none_of(policy.flavors.begin(), policy.flavors.end(), reads_weight);
}

std::shared_ptr<const Site> with_weights(const Site& site, Column weights) {
  auto copy = std::make_shared<Site>(site);
  copy->cluster = site.cluster->with_weights(std::move(weights));
  copy->catalog.set_nodes(copy->cluster->shared_nodes());
  return copy;
}

}  // namespace steward
