#include "site/guarantee_places.hpp"

#include "lang/filter.hpp"

namespace steward {
namespace {

bool is_up(const Partition& partition) { return partition.starts_jobs && partition.takes_jobs; }

}  // namespace

GuaranteePlaces::GuaranteePlaces(const Binding& binding)
    : Binding(binding), borrowers_{.borrowers = policy_.borrowers} {
  for (const Partition& partition : site_.cluster->partitions()) {
    if (site_.managed_named(partition.name) == nullptr && !partition.is_retired)
      unmanaged_.push_back(&partition);
    if (!is_up(partition) && !partition.is_retired) stopped_ |= partition.nodes;
  }
}

bool GuaranteePlaces::has_its_gpus(const Deal& deal, NodeIndex node) const {
  const Tres& has = site_.nodes().kind_of(node).capacity;
  return deal.amount[kGpu] != 0 ? has[kGpu] != 0
                                : !has.in_kinds_of(gpu_types_in(deal.amount)).empty();
}
/// Also if it has none.
bool GuaranteePlaces::has_its_gpus(const Deal& deal, const NodeSet& nodes) const {
  return gpus_in(deal.amount) == 0 ||
         nodes.any_of([&](NodeIndex node) { return has_its_gpus(deal, node); });
}

/// The pool that routing gives the jobs which a guarantee is for. It may be null.
const Partition* GuaranteePlaces::home_pool(const Deal& deal) const {
  const auto found = std::ranges::find_if(
      site_.pools, [&](const Partition* pool) { return has_its_gpus(deal, pool->nodes); });
  return found != site_.pools.end() ? *found : site_.pools.empty() ? nullptr : site_.pools.front();
}

/// The nodes where every member may run jobs of any class.
NodeSet GuaranteePlaces::home_ground(const Deal& deal, Reach reach) const {
  const Members& members = deal.members;
  const Partition* pool = home_pool(deal);
  const NodeSet everyones = pool == nullptr ? NodeSet() : pool->nodes - site_.owned;
  if (const std::optional<OwnerIndex>& owner = deal.entry.owner)
    return site_.affiliated_nodes({{*owner, kByGroup}}) | everyones;
  NodeSet common = site_.nodes().all();
  const auto narrow = [&](const Identity* user, std::string_view account) {
    const Job job{.user = user,
                  .account = std::string(account),
                  .qos = members.qos.size() == 1 ? members.qos.front() : ""};
    const NodeSet nodes = site_.affiliated_nodes(
        reach == Reach::kWithAnyQos ? site_.memberships(job) : site_.candidates(job.principal()));
    common &= nodes | everyones;
  };
  for (const std::string& user : members.users) narrow(lookup(roster_.users, user), "");
  for (const std::string& account : members.accounts) narrow(nullptr, account);
  for (const std::string& group : members.groups) {
    const Identity member{std::nullopt, "", "", {group}};
    narrow(&member, "");
  }
  if (members.lists_nobody()) narrow(nullptr, "");
  return common;
}

/// Whether every member may run there, and otherwise than as a borrower.
bool GuaranteePlaces::admits_all(const Partition& partition, const Deal& deal) const {
  const Members& members = deal.members;
  const auto only_borrows = [&](const std::string& qos) {
    return (borrowers_.kinds_of(partition.name, qos) & deal.entry.lend_to) != 0;
  };
  const auto is_denied = [&](const std::string& account) {
    return has(partition.denied_accounts, account);
  };
  if (partition.needs_reservation || partition.is_root_only || only_borrows("") ||
      (!partition.allowed_qos.empty() &&
       std::ranges::all_of(partition.allowed_qos, only_borrows)) ||
      std::ranges::any_of(members.accounts, is_denied) ||
      !std::ranges::all_of(members.qos, [&](auto& qos) { return partition.admits_qos(qos); })) {
    return false;
  }
  // Who has a QOS is not known here. So its holders are taken to be let in where they are sent.
  if (members.lists_nobody())
    return (partition.groups.empty() && partition.accounts.empty()) || partition.is_default ||
           !partition.allowed_qos.empty() || partition.name == deal.entry.from.filter;
  const auto within = [](const Names& some, const Names& all) {
    return std::includes(all.begin(), all.end(), some.begin(), some.end());
  };
  const auto in_groups = [&](const std::string& name) {
    return partition.admits_groups_of({lookup(roster_.users, name)});
  };
  return (partition.groups.empty() ||
          (members.accounts.empty() && within(members.groups, partition.groups) &&
           std::all_of(members.users.begin(), members.users.end(), in_groups))) &&
         (partition.accounts.empty() || (members.users.empty() && members.groups.empty() &&
                                         within(members.accounts, partition.accounts)));
}

/// The nodes of the site's own partitions that admit every member.
NodeSet GuaranteePlaces::open_nodes(const Deal& deal, bool default_only) const {
  NodeSet nodes;
  for (const Partition* partition : unmanaged_) {
    if ((partition->is_default || !default_only) && admits_all(*partition, deal))
      nodes |= partition->nodes;
  }
  return site_.cluster->partitions().empty() && site_.owners.empty() ? site_.nodes().all() : nodes;
}

/// The nodes in a partition that is not up, unless the holder can reach them through another.
NodeSet GuaranteePlaces::closed_nodes(const Deal& deal, const NodeSet& pool) const {
  NodeSet closed = pool & stopped_;
  for (const Partition& partition : site_.cluster->partitions()) {
    if (closed.empty()) break;
    if (is_up(partition) && admits_all(partition, deal)) closed -= partition.nodes;
  }
  return closed;
}

bool GuaranteePlaces::are_enough(const NodeSet& nodes, const Tres& amount) const {
  Tres all;
  return nodes.any_of([&](NodeIndex node) {
    return (all += site_.nodes().kind_of(node).capacity + Tres{{kNode, 1}}).covers(amount);
  });
}

NodeSet GuaranteePlaces::pool_of(const Deal& deal) {
  const NodeSet home =
      site_.chooses_partitions() ? home_ground(deal, Reach::kWithAnyQos) : open_nodes(deal, true);
  NodeSet usable = home | open_nodes(deal, false);
  if (!site_.owners.empty() && !deal.entry.from.empty())
    usable |= home_ground(deal, Reach::kWithSomeQos);
  const NodeSet as_guest = site_.guests.empty() ? NodeSet() : site_.guests.front()->wanted.nodes;
  if (deal.entry.from.empty() && !home.empty() && has_its_gpus(deal, home))
    return home - site_.restricted;
  for (const Owner& owner : site_.owners) {
    if (same_word(owner.entry->name, deal.entry.from.filter))
      return owner.nodes & (usable | as_guest);
  }
  const Partition* partition = partition_in(deal.entry.from);
  const NodeSet named = deal.entry.from.empty() ? site_.nodes().all() - site_.restricted
                        : partition != nullptr  ? partition->nodes
                                                : select(deal.entry.from);
  // A hold on a third owner's nodes would keep that owner off them.
  for (const NodeSet& nodes :
       {usable - (site_.owned - home_ground(deal, Reach::kWithSomeQos)), usable}) {
    if (are_enough(named & nodes, deal.amount)) return named & nodes;
  }
  return named & (usable | as_guest);
}

/// The partition that `from` names comes first, and then the pools.
void GuaranteePlaces::find_ways_to(const Deal& deal, GuaranteeIndex index, const NodeSet& pool) {
  constexpr std::size_t kMostWays = 3;  // Each entry of a job's list is a record in the queue.
  if (deal.entry.from.empty() && gpus_in(deal.amount) == 0) return;
  NodeSet left = pool - (home_ground(deal, Reach::kWithSomeQos) & site_.owned);
  // A job that names no partition gets there by itself.
  if (!site_.chooses_partitions() && site_.site_default != nullptr)
    left -= site_.site_default->nodes;
  std::vector<const Partition*> ways;
  const auto consider = [&](const Partition* partition) {
    if (ways.size() == kMostWays || !partition->nodes.intersects(left) ||
        !has(unmanaged_, partition) || !admits_all(*partition, deal)) {
      return;
    }
    ways.push_back(partition);
    left -= partition->nodes;
  };
  if (const Partition* named = partition_in(deal.entry.from)) consider(named);
  std::ranges::for_each(site_.pools, consider);
  std::ranges::for_each(unmanaged_, consider);
  if (!ways.empty()) site_.ways_to_guarantees[index] = std::move(ways);
}

/// A flavor or a feature wins over a partition of the same name.
const Partition* GuaranteePlaces::partition_in(const Selector& from) const {
  const Partition* partition = site_.cluster->find_partition(from.filter);
  const bool is_filter =
      partition != nullptr && evaluate_filter(site_.catalog, from.filter, FilterUse::kPolicy);
  return is_filter ? nullptr : partition;
}

void GuaranteePlaces::find(const Deal& deal, GuaranteeIndex index, Guarantee& next) {
  const GuaranteeEntry& entry = deal.entry;
  next.pool = pool_of(deal);
  if (deal.amount == gpu_types_in(deal.amount) && !deal.amount.empty())
    next.pool = next.pool.where([&](NodeIndex node) { return has_its_gpus(deal, node); });
  const NodeSet as_guest = (next.pool - home_ground(deal, Reach::kWithSomeQos)) & site_.owned;
  const auto guests = std::ranges::find_if(
      site_.guests.rbegin(), site_.guests.rend(),
      [&](const ManagedPartition* one) { return one->wanted.nodes.includes(as_guest); });
  if (!as_guest.empty() && guests != site_.guests.rend()) {
    warn(entry.place,
         text("it may be kept on nodes where its holder is a guest, for jobs of up to {}",
              format_time((*guests)->wanted.max_time)));
  }
  next.closed = closed_nodes(deal, next.pool);
  if (!next.amount.empty()) find_ways_to(deal, index, next.pool);
}

}  // namespace steward
