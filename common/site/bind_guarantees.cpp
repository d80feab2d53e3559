// Finds the nodes that each guarantee may be kept on, and whether all can be met together.

#include "site/binding.hpp"

#include <map>

#include "guarantee/holds.hpp"
#include "lang/filter.hpp"
#include "model/billing.hpp"
#include "model/matching.hpp"

namespace steward {
namespace {

class GuaranteeBinder : public Binding {
 public:
  explicit GuaranteeBinder(const Binding& binding) : Binding(binding) {}

  void run() {
    if (policy_.guarantees.empty()) return;
    for (const Partition& partition : site_.cluster->partitions()) {
      if (site_.managed_named(partition.name) == nullptr && !partition.is_retired)
        unmanaged_.push_back(&partition);
      if (!is_up(partition) && !partition.is_retired) stopped_ |= partition.nodes;
    }
    for (const GuaranteeEntry& guarantee : policy_.guarantees) bind_guarantee(guarantee);
    site_.guarantees =
        Guarantees(bound_, capacities(), site_.nodes().column(kWeight), cpus_per_core());
    if (require_nodes_fit()) require_shares_fit();
  }

 private:
  enum class Reach { kWithAnyQos, kWithSomeQos };

  static bool is_up(const Partition& partition) {
    return partition.starts_jobs && partition.takes_jobs;
  }

  /// The pool that routing gives the jobs which a guarantee is for. It may be null.
  [[nodiscard]] const Partition* home_pool(const GuaranteeEntry& entry) const {
    const auto found = std::ranges::find_if(site_.pools, [&](const Partition* pool) {
      return entry.amount[kGpu] == 0 || has_resource(*pool, "gres/gpu");
    });
    return found != site_.pools.end() ? *found
           : site_.pools.empty()      ? nullptr
                                      : site_.pools.front();
  }

  /// The nodes where every member may run jobs of any class.
  [[nodiscard]] NodeSet home_ground(const GuaranteeEntry& entry, Reach reach) const {
    const Members& members = entry.members;
    const Partition* pool = home_pool(entry);
    const NodeSet everyones = pool == nullptr ? NodeSet() : pool->nodes - site_.owned;
    NodeSet common = site_.nodes().all();
    const auto narrow = [&](const Identity* user, std::string_view account) {
      const Job job{.user = user, .account = std::string(account)};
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
    return common;
  }

  /// Whether every member may run there, and otherwise than as a borrower.
  [[nodiscard]] bool admits_all(const Partition& partition, const GuaranteeEntry& entry) const {
    const Members& members = entry.members;
    const auto only_borrows = [&](const std::string& qos) {
      return (policy_.holders.kinds_of(partition.name, qos) & entry.lend_to) != 0;
    };
    const auto is_denied = [&](const std::string& account) {
      return has(partition.denied_accounts, account);
    };
    if (partition.needs_reservation || partition.is_root_only || only_borrows("") ||
        (!partition.allowed_qos.empty() &&
         std::ranges::all_of(partition.allowed_qos, only_borrows)) ||
        std::ranges::any_of(members.accounts, is_denied)) {
      return false;
    }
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
  [[nodiscard]] NodeSet open_nodes(const GuaranteeEntry& entry, bool default_only) const {
    NodeSet nodes;
    for (const Partition* partition : unmanaged_) {
      if ((partition->is_default || !default_only) && admits_all(*partition, entry))
        nodes |= partition->nodes;
    }
    return site_.cluster->partitions().empty() && site_.owners.empty() ? site_.nodes().all()
                                                                       : nodes;
  }

  /// The nodes in a partition that is not up, unless the holder can reach them through another.
  [[nodiscard]] NodeSet closed_nodes(const GuaranteeEntry& entry, const NodeSet& pool) const {
    NodeSet closed = pool & stopped_;
    for (const Partition& partition : site_.cluster->partitions()) {
      if (closed.empty()) break;
      if (is_up(partition) && admits_all(partition, entry)) closed -= partition.nodes;
    }
    return closed;
  }

  [[nodiscard]] bool are_enough(const NodeSet& nodes, const Tres& amount) const {
    Tres all;
    return nodes.any_of([&](NodeIndex node) {
      return (all += site_.nodes().kind_of(node).capacity + Tres{{kNode, 1}}).covers(amount);
    });
  }

  NodeSet pool_of(const GuaranteeEntry& entry) {
    const NodeSet home = site_.chooses_partitions() ? home_ground(entry, Reach::kWithAnyQos)
                                                    : open_nodes(entry, true);
    NodeSet usable = home | open_nodes(entry, false);
    if (!site_.owners.empty() && !entry.from.empty())
      usable |= home_ground(entry, Reach::kWithSomeQos);
    const NodeSet as_guest = site_.shared != nullptr ? site_.shared->wanted.nodes : NodeSet();
    if (entry.from.empty() && !home.empty()) return home - site_.restricted;
    for (const Owner& owner : site_.owners) {
      if (same_word(owner.entry->name, entry.from.filter)) return owner.nodes & (usable | as_guest);
    }
    const Partition* partition = partition_in(entry.from);
    const NodeSet named = entry.from.empty()     ? site_.nodes().all() - site_.restricted
                          : partition != nullptr ? partition->nodes
                                                 : select(entry.from);
    // A hold on a third owner's nodes would keep that owner off them.
    for (const NodeSet& nodes :
         {usable - (site_.owned - home_ground(entry, Reach::kWithSomeQos)), usable}) {
      if (are_enough(named & nodes, entry.amount)) return named & nodes;
    }
    return named & (usable | as_guest);
  }

  /// The partition that `from` names comes first, and then the pools.
  void find_ways_to(const GuaranteeEntry& entry, const NodeSet& pool) {
    constexpr std::size_t kMostWays = 3;  // Each entry of a job's list is a record in the queue.
    if (entry.from.empty() || !site_.chooses_partitions()) return;
    NodeSet left = pool - (home_ground(entry, Reach::kWithSomeQos) & site_.owned);
    std::vector<const Partition*> ways;
    const auto consider = [&](const Partition* partition) {
      if (ways.size() == kMostWays || !partition->nodes.intersects(left) ||
          !has(unmanaged_, partition) || !admits_all(*partition, entry)) {
        return;
      }
      ways.push_back(partition);
      left -= partition->nodes;
    };
    if (const Partition* named = partition_in(entry.from)) consider(named);
    std::ranges::for_each(site_.pools, consider);
    std::ranges::for_each(unmanaged_, consider);
    if (!ways.empty()) site_.ways_to_guarantees[bound_.size()] = std::move(ways);
  }

  /// The longest OverTimeLimit on these nodes.
  [[nodiscard]] Minutes over_time_on(const NodeSet& nodes) const {
    Minutes longest{};
    for (const Partition& partition : site_.cluster->partitions()) {
      if (!partition.nodes.intersects(nodes)) continue;
      const std::string& own = partition.settings[inherited_index("OverTimeLimit")].value;
      const std::optional<std::uint64_t> minutes = parse_whole(own);
      longest = std::max(longest, own.empty() ? site_.cluster->settings().over_time_limit
                                  : minutes   ? Minutes(*minutes)
                                              : kUnlimited);
    }
    return longest;
  }

  /// A flavor or a feature wins over a partition of the same name.
  [[nodiscard]] const Partition* partition_in(const Selector& from) const {
    const Partition* partition = site_.cluster->find_partition(from.filter);
    const bool is_filter =
        partition != nullptr && evaluate_filter(site_.catalog, from.filter, FilterUse::kPolicy);
    return is_filter ? nullptr : partition;
  }

  /// What a job of one CPU gets by default, so that a CPU which is kept can be used.
  [[nodiscard]] Mebibytes memory_per_cpu(const GuaranteeEntry& entry) const {
    if (entry.amount[kMem] != 0 && entry.amount[kCpu] != 0)
      return entry.amount[kMem] / entry.amount[kCpu];
    const Partition* partition = partition_in(entry.from);
    if (partition == nullptr) partition = site_.cluster->default_partition();
    return std::max<Mebibytes>(partition == nullptr ? 0 : partition->memory.per_cpu, 1);
  }

  void bind_guarantee(const GuaranteeEntry& entry) {
    warn_of_strangers(entry.place, entry.members);
    Guarantee next{
        entry.amount, pool_of(entry), {entry.lend_up_to.value_or(Minutes(0)), entry.lend_to}};
    if (site_.shared != nullptr &&
        (next.pool - home_ground(entry, Reach::kWithSomeQos)).intersects(site_.owned)) {
      warn(entry.place,
           text("it may be kept on nodes where its holder is a guest, for jobs of up to {}",
                format_time(site_.shared->wanted.max_time)));
    }
    next.closed = closed_nodes(entry, next.pool);
    find_ways_to(entry, next.pool);
    if (next.lending.up_to > Minutes(0)) next.over_time = over_time_on(next.pool);
    if (next.over_time == kUnlimited) {
      next.lending.up_to = Minutes(0);
      warn(entry.place,
           "it lends nothing by lend_up_to, since OverTimeLimit=UNLIMITED lets a job on its nodes "
           "run for ever");
    }
    if (site_.cluster->settings().counts_memory) {
      next.memory_per_cpu = memory_per_cpu(entry);
    } else if (entry.amount[kMem] != 0) {
      error(entry.place,
            "Slurm does not count memory here, so none can be kept; use CR_Core_Memory or the like "
            "in SelectTypeParameters");
    }
    const Members& members = entry.members;
    std::vector<GuaranteeIndex>& siblings =
        by_members_[{sorted(members.users), sorted(members.groups), sorted(members.accounts)}];
    for (const GuaranteeIndex sibling : siblings) {
      const NodeSet both = bound_[sibling].pool & next.pool;
      if (both.empty() || (!next.is_share() && !bound_[sibling].is_share())) continue;
      error(entry.place, text("its holder also has {} on {}; give each a `from` of its own",
                              policy_.guarantees[sibling].name, names(both)));
    }
    siblings.push_back(bound_.size());
    next.holder = siblings.front();
    bound_.push_back(std::move(next));
  }

  [[nodiscard]] std::vector<Tres> capacities() const {
    const NodeTable& table = site_.nodes();
    std::vector<Tres> all(table.index_limit());
    table.all().for_each([&](NodeIndex node) {
      const Tres& has = table.kind_of(node).capacity;
      for (const Resource kind : kShareKinds) all[node][kind] = has[kind];
    });
    return all;
  }

  [[nodiscard]] std::vector<std::uint64_t> cpus_per_core() const {
    const NodeTable& table = site_.nodes();
    std::vector<std::uint64_t> all(table.index_limit(), 1);
    table.all().for_each([&](NodeIndex node) { all[node] = table.kind_of(node).cpus_per_core; });
    return all;
  }

  bool require_nodes_fit() {
    const std::vector<GuaranteeIndex>& order = site_.guarantees.narrowest_first();
    std::vector<Matching::Demand> demands;
    demands.reserve(order.size());
    for (const GuaranteeIndex index : order)
      demands.push_back({&bound_[index].pool, bound_[index].amount[kNode]});
    if (site_.guarantees.most_nodes() <= site_.guarantees.pool_of(order.front()).size) return true;
    Matching matching(demands, Matching::From::kBack);
    matching.offer(site_.nodes().all());
    for (std::size_t place = 0; place < order.size(); ++place) {
      if (matching.missing(place) == 0) continue;
      std::vector<GuaranteeIndex> rivals;
      for (const std::size_t rival : matching.rivals(place)) rivals.push_back(order[rival]);
      std::sort(rivals.begin(), rivals.end());
      Names named;
      NodeSet pool;
      Tres wanted;
      for (const GuaranteeIndex rival : rivals) {
        named.push_back(policy_.guarantees[rival].name);
        pool |= bound_[rival].pool;
        wanted += bound_[rival].amount;
      }
      error(policy_.guarantees[rivals.back()].place,
            text("cannot be met: {} guaranteed to {}, but only {} can serve{}", describe(wanted),
                 printable(join(named, ", ")), pool.size(),
                 pool.empty() ? "" : " (" + names(pool) + ")"));
      return false;
    }
    return true;
  }

  /// Lays all guarantees out on the empty cluster, unless a partition is down. Those that would
  /// have to share a core are no error, but show as short.
  void require_shares_fit() {
    if (!site_.guarantees.has_shares()) return;
    const Guarantees by_threads(bound_, capacities(), site_.nodes().column(kWeight));
    const NodeUsage usage(by_threads);
    const Health health{site_.nodes().all(), {}, {}};
    const std::vector<bool> waiting;
    const Holds holds({&usage, &health, &waiting});
    for (GuaranteeIndex index = 0; index < bound_.size(); ++index) {
      const Guarantee& guarantee = bound_[index];
      if (holds.of(index).missing().empty() || !guarantee.closed.empty()) continue;
      const Tres missing = holds.of(index).missing();
      return error(
          policy_.guarantees[index].place,
          text("cannot be met: of {}, {} would be missing beside the other guarantees{}",
               describe(guarantee.amount), describe(missing),
               guarantee.pool.empty() ? "; no node can serve" : " on " + names(guarantee.pool)));
    }
  }

  std::vector<const Partition*> unmanaged_;
  NodeSet stopped_;  ///< The nodes of partitions that start no jobs.
  std::vector<Guarantee> bound_;
  std::map<std::array<Names, 3>, std::vector<GuaranteeIndex>> by_members_;
};

}  // namespace

void bind_guarantees(const Binding& binding) { GuaranteeBinder(binding).run(); }

}  // namespace steward
