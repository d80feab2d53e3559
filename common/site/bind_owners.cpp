// Finds each owner's members, and its nodes: at the site's time, and at any time.

#include "site/binding.hpp"
#include "site/layout.hpp"

namespace steward {
namespace {

/// It bounds the work of finding two owners of one node.
constexpr std::size_t kMostPurchasesOfNode = 32;

class OwnerBinder : public Binding {
 public:
  explicit OwnerBinder(const Binding& binding) : Binding(binding) {}

  void run() {
    if (policy_.has_dates()) deeds_.resize(site_.nodes().index_limit());
    site_.owners.reserve(policy_.owners.size());
    for (const OwnerEntry& entry : policy_.owners) bind_owner(entry);
    std::ranges::stable_sort(site_.arrivals, {}, &Arrival::since);
  }

 private:
  /// Who has a dated node, and when.
  struct Deed {
    OwnerIndex owner;
    Dates dates;
  };

  std::vector<const Partition*> partitions_of(const OwnerEntry& entry) {
    std::vector<const Partition*> found;
    for (const std::string& name : entry.partitions) {
      if (const Partition* partition = site_.cluster->find_partition(name)) {
        found.push_back(partition);
      } else {
        error(entry.place, text("there is no partition {} to adopt", printable(name)));
      }
    }
    return found;
  }

  /// The policy's `users` come on top of a partition's own members.
  void adopt_members(Owner& owner, const Partition& partition) {
    Members& members = owner.members;
    if (!members.groups.empty() || !members.accounts.empty() || members.everyone) return;
    if (!partition.groups.empty() && !partition.accounts.empty()) {
      error(owner.entry->place,
            text("partition {} has both AllowGroups and AllowAccounts; give groups or accounts",
                 partition.name));
    }
    members.groups = partition.groups;
    if (members.groups.empty()) members.accounts = partition.accounts;
    if (!members.groups.empty() || !members.accounts.empty()) return;
    members.users.clear();
    members.everyone = members.qos.empty();
  }

  /// The policy's lists take the place of the adopted partition's of the same kind. Every other
  /// gate of that partition closes the owner too.
  void bind_access(Owner& owner) {
    const Members& members = owner.members;
    if (members.everyone || !members.groups.empty()) owner.access[kByGroup].groups = members.groups;
    if (!members.accounts.empty()) owner.access[kByAccount].accounts = members.accounts;
    if (!members.users.empty())
      owner.access[kByUser] = {.groups = {std::string(kNobodysGroup)}, .users = members.users};
    if (members.lists_nobody() && !members.qos.empty()) owner.access[kWithQos] = {};
    for (auto& access : owner.access) access.second.allowed_qos = members.qos;
    if (owner.adopted == nullptr) return;
    PartitionAccess gates = own_gates(*owner.adopted, site_.cluster->settings());
    if (members.everyone || !members.groups.empty()) gates.groups.clear();
    if (members.everyone || !members.accounts.empty()) gates.accounts.clear();
    for (auto access = owner.access.begin(); access != owner.access.end();) {
      if (access->first == kByUser) gates.groups = gates.accounts = {};
      const auto gate = narrow(access->second, gates, site_.cluster->settings().has_account_tree);
      if (gate) refuse_gate(owner, *gate);
      access = gate ? owner.access.erase(access) : std::next(access);
    }
  }

  void refuse_gate(const Owner& owner, std::string_view gate) {
    error(owner.entry->place,
          gate.ends_with("Qos")
              ? text("partition {} has {}, which admits none of this owner's QOSs",
                     owner.adopted->name, gate)
              : text("partition {0} has {1}, which Slurm would ignore beside the AllowAccounts of "
                     "this owner's partitions; drop accounts here, or {1} there",
                     owner.adopted->name, gate));
  }

  void refuse_rival(const Place& place, const NodeSet& nodes, OwnerIndex rival, OwnerIndex owner,
                    const Dates& both) {
    const std::string when =
        both.since != kAlways  ? " from " + format_date(both.since, DayEdge::kStart)
        : both.until != kNever ? " until " + format_date(both.until, DayEdge::kEnd)
                               : "";
    error(place, text("{} cannot have two owners{}: {} and {}", names(nodes), when,
                      policy_.owners[rival].name, policy_.owners[owner].name));
  }

  /// Takes out of `nodes` those that another owner has at any of these dates.
  void yield_to_rivals(const Place& place, OwnerIndex index, NodeSet& nodes, const Dates& dates) {
    if (!nodes.intersects(site_.bought)) return;
    if (const NodeSet lasting = nodes & (site_.bought - site_.dated); !lasting.empty()) {
      const auto has_some = [&](const Owner& other) { return other.bought.intersects(lasting); };
      const Owner* rival = site_.findings.errors.size() < kMostErrors
                               ? std::find_if(site_.owners.begin(), site_.owners.end(), has_some)
                               : site_.owners.end();
      if (rival != site_.owners.end())
        refuse_rival(place, lasting & rival->bought, rival - site_.owners.begin(), index, dates);
      nodes -= lasting;
    }
    NodeSet contested;
    std::optional<Deed> first;
    (nodes & site_.dated).for_each([&](NodeIndex node) {
      for (const Deed& deed : deeds_[node]) {
        if (deed.owner == index || (deed.dates & dates).empty()) continue;
        if (!first) first = deed;
        contested.insert(node);
      }
    });
    if (first) refuse_rival(place, contested, first->owner, index, first->dates & dates);
    nodes -= contested;
  }

  void note_dates(const Place& place, OwnerIndex index, const NodeSet& nodes, const Dates& dates) {
    site_.dated |= nodes;
    nodes.for_each([&](NodeIndex node) {
      if (deeds_[node].size() < kMostPurchasesOfNode) return deeds_[node].push_back({index, dates});
      error(place, text("a node is in at most {} purchases", kMostPurchasesOfNode));
    });
    const auto horizon = std::max(policy_.notice, kDatesAreNear).count();
    if (dates.since > site_.time && dates.since <= site_.time + horizon && !dates.empty())
      site_.arrivals.push_back({dates.since, index, nodes});
  }

  void buy(Owner& owner, const Place& place, NodeSet nodes, const Dates& dates) {
    const OwnerIndex index = site_.owners.size();
    yield_to_rivals(place, index, nodes, dates);
    if (dates.are_given()) note_dates(place, index, nodes, dates);
    if (dates.contain(site_.time)) owner.nodes |= nodes;
    owner.bought |= nodes;
  }

  void bind_nodes(Owner& owner, const std::vector<const Partition*>& adopted) {
    const OwnerEntry& entry = *owner.entry;
    const std::size_t earlier = site_.arrivals.size();
    NodeSet lasting;
    for (const Purchase& purchase : entry.purchases) {
      NodeSet nodes = select(purchase.nodes);
      if (!purchase.dates.are_given()) lasting |= nodes;
      buy(owner, purchase.nodes.place, std::move(nodes), purchase.dates);
    }
    if (entry.purchases.empty()) {
      for (const Partition* partition : adopted)
        buy(owner, entry.place, partition->nodes, entry.dates);
    }
    // A renewal changes nothing for the nodes that the owner has already.
    site_.dated -= lasting & owner.nodes;
    for (Arrival& arrival : std::span(site_.arrivals).subspan(earlier))
      arrival.nodes -= owner.nodes;
    site_.owned |= owner.nodes;
    site_.bought |= owner.bought;
  }

  void bind_owner(const OwnerEntry& entry) {
    Owner owner;
    owner.entry = &entry;
    owner.members = entry.members;
    owner.max_time = entry.max_time.value_or(policy_.affiliate_limit());
    const std::vector<const Partition*> adopted = partitions_of(entry);
    if (!adopted.empty()) {
      owner.adopted = adopted.front();
      owner.max_time = entry.max_time.value_or(owner.adopted->max_time);
      adopt_members(owner, *owner.adopted);
    }
    bind_access(owner);
    bind_nodes(owner, adopted);
    for (auto up = entry.parent; up; up = policy_.owners[*up].parent) ++owner.depth;
    if (entry.grace && site_.cluster->settings().preemption == ClusterSettings::Preemption::kByQos)
      error(entry.place,
            "under preempt/qos the grace time is the QOS's, so an owner cannot have one");
    site_.catalog.add_owner(entry.name, owner.nodes);
    warn_of_strangers(entry.place, entry.members);
    const OwnerIndex index = site_.owners.size();
    site_.members.add(index, owner.members);
    // Each further partition is routed to for whomever it admits.
    for (const Partition* partition : adopted) {
      if (partition != owner.adopted && entry.members.groups.empty() &&
          entry.members.accounts.empty())
        site_.members.add(index, {{}, partition->groups, partition->accounts});
    }
    if (owner.members.everyone) site_.unlisted_owners.push_back(index);
    site_.owners.push_back(std::move(owner));
  }

  std::vector<std::vector<Deed>> deeds_;  ///< By node.
};

}  // namespace

void bind_owners(const Binding& binding) { OwnerBinder(binding).run(); }

}  // namespace steward
