// Finds each guarantee's holder, amount and terms, and whether all can be met together.

#include "site/binding.hpp"

#include <map>

#include "guarantee/holds.hpp"
#include "model/matching.hpp"
#include "site/guarantee_places.hpp"

namespace steward {
namespace {

class GuaranteeBinder : public Binding {
 public:
  GuaranteeBinder(const Binding& binding, Audits audits)
      : Binding(binding), audits_(audits), places_(binding) {}

  void run() {
    holders_.borrowers = policy_.borrowers;
    for (const GuaranteeEntry& guarantee : policy_.guarantees) bind_guarantee(guarantee);
    spare_siblings_ceilings();
    site_.holders = std::make_shared<const Holders>(std::move(holders_));
    site_.guarantees =
        Guarantees(bound_, capacities(), site_.nodes().column(kWeight), cpus_per_core());
    if (require_nodes_fit()) require_shares_fit();
  }

 private:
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

  /// What a job of one CPU gets by default, so that a CPU which is kept can be used.
  [[nodiscard]] Mebibytes memory_per_cpu(const Deal& deal) const {
    if (deal.amount[kMem] != 0 && deal.amount[kCpu] != 0)
      return deal.amount[kMem] / deal.amount[kCpu];
    const Partition* partition = places_.partition_in(deal.entry.from);
    if (partition == nullptr) partition = site_.cluster->default_partition();
    return std::max<Mebibytes>(partition == nullptr ? 0 : partition->memory.per_cpu, 1);
  }

  /// An owner's members are those who pass all its gates.
  Members bind_holder(const GuaranteeEntry& entry) {
    Members members = entry.members;
    PartitionAccess gates{.allowed_qos = members.qos};
    if (entry.owner) {
      const Owner& owner = site_.owners[*entry.owner];
      members = owner.members;
      PartitionAccess its{.allowed_qos = members.qos};
      if (!owner.access.empty()) its = owner.access.begin()->second;
      const bool has_qos = !narrow(gates,
                                   {.denied_accounts = its.denied_accounts,
                                    .allowed_qos = its.allowed_qos,
                                    .denied_qos = its.denied_qos},
                                   false);
      members.qos = gates.allowed_qos;
      members.everyone = false;
      if (members.empty() || !has_qos) {
        error(entry.place, text("owner {} names no members{}", owner.entry->name,
                                has_qos ? "" : " with this qos"));
        members = {};
      }
    }
    holders_.members.add(holders_.gates.size(), members);
    holders_.gates.push_back(std::move(gates));
    return members;
  }

  /// Only the amounts, and what follows from the dates.
  [[nodiscard]] Guarantee amounts_of(const GuaranteeEntry& entry, Deal& deal) const {
    if (entry.is_audit && audits_ == Audits::kDormant) return {};
    Guarantee next{entry.amount_at(site_.time, roster_.amounts)};
    Tres highest = deal.amount = next.amount;
    for (const UnixTime start : entry.starts_after(site_.time)) {
      const Tres then = entry.amount_at(start, roster_.amounts);
      highest = most(highest, then);
      if (policy_.audit || start > site_.time + policy_.notice.count() || then.empty()) continue;
      next.is_coming = true;
      if (next.amount.empty()) deal.amount = most(deal.amount, then);
    }
    const Tres kinds = entry.all_bought(roster_.amounts);
    if (entry.has_ceiling && entry.dates.contain(site_.time) && !kinds.empty()) {
      // A GrpTRES may be raised at any time.
      next.ceiling = {kinds, entry.adopts.empty() ? highest : kinds * UINT64_MAX, {}};
    }
    return next;
  }

  void bind_terms(const Deal& deal, Guarantee& next) {
    const GuaranteeEntry& entry = deal.entry;
    next.lending = {entry.lend_up_to.value_or(Minutes(0)), entry.lend_to};
    if (next.lending.up_to > Minutes(0)) next.over_time = over_time_on(next.pool);
    if (next.over_time == kUnlimited) {
      next.lending.up_to = Minutes(0);
      warn(entry.place,
           "it lends nothing by lend_up_to, since OverTimeLimit=UNLIMITED lets a job on its nodes "
           "run for ever");
    }
    if (site_.cluster->settings().counts_memory) next.memory_per_cpu = memory_per_cpu(deal);
  }

  void require_countable(const GuaranteeEntry& entry) {
    const Tres all = entry.all_bought({});
    if (all[kMem] != 0 && !site_.cluster->settings().counts_memory)
      error(entry.place,
            "Slurm does not count memory here, so none can be kept; use CR_Core_Memory or the like "
            "in SelectTypeParameters");
    gpu_types_in(all).for_each([&](Resource type, std::uint64_t /*count*/) {
      Tres known;
      for (const KindCount& each : site_.nodes().kinds_of(site_.nodes().all()))
        known = most(known, gpu_types_in(each.kind->capacity));
      if (known[type] != 0 || site_.cluster->has_dynamic_nodes()) return;
      Names types;
      known.for_each([&](Resource other, std::uint64_t) { types.emplace_back(other.type()); });
      error(entry.place,
            text("no node has GPUs of type {}{}", type.type(), suggestion(type.type(), types)));
    });
  }

  void bind_guarantee(const GuaranteeEntry& entry) {
    warn_of_strangers(entry.place, entry.members);
    require_countable(entry);
    by_type_ = by_type_ || !gpu_types_in(entry.all_bought(roster_.amounts)).empty();
    Deal deal{entry, bind_holder(entry), {}};
    Guarantee next = amounts_of(entry, deal);
    if (next.is_dormant()) return bound_.push_back(std::move(next));
    places_.find(deal, bound_.size(), next);
    bind_terms(deal, next);
    const Members& members = deal.members;
    std::vector<GuaranteeIndex>& siblings =
        by_members_[{members.users, members.groups, members.accounts, members.qos}];
    for (const GuaranteeIndex sibling : siblings) {
      const Guarantee& other = bound_[sibling];
      const NodeSet both = other.pool & next.pool;
      if (both.empty() || next.amount.empty() || other.amount.empty() ||
          (!next.is_share() && !other.is_share()))
        continue;
      error(entry.place, text("its holder also has {} on {}; give each a `from` of its own",
                              policy_.guarantees[sibling].name, names(both)));
    }
    siblings.push_back(bound_.size());
    next.holder = siblings.front();
    bound_.push_back(std::move(next));
  }

  void spare_siblings_ceilings() {
    for (const auto& [members, siblings] : by_members_) {
      for (const GuaranteeIndex index : siblings) {
        std::optional<Ceiling>& ceiling = bound_[index].ceiling;
        if (!ceiling) continue;
        for (const GuaranteeIndex other : siblings) {
          if (!bound_[other].amount.empty()) ceiling->uncapped |= bound_[other].pool;
        }
        ceiling->uncapped -= bound_[index].pool;
      }
    }
  }

  [[nodiscard]] std::vector<Tres> capacities() const {
    const NodeTable& table = site_.nodes();
    std::vector<Tres> all(table.index_limit());
    table.all().for_each([&](NodeIndex node) {
      const Tres& has = table.kind_of(node).capacity;
      if (by_type_) all[node] = gpu_types_in(has);
      for (const Resource kind : kShareKinds) all[node][kind] = has[kind];
    });
    return all;
  }

  void cannot_be_met(GuaranteeIndex index, const std::string& why) {
    (policy_.has_dates() ? site_.shortages : site_.findings.errors)
        .push_back(text("{}: cannot be met: {}", policy_.guarantees[index].place, why));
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
      cannot_be_met(rivals.back(), text("{} guaranteed to {}, but only {} can serve{}",
                                        describe(wanted), printable(join(named, ", ")), pool.size(),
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
      return cannot_be_met(index, text("of {}, {} would be missing beside the other guarantees{}",
                                       describe(guarantee.amount), describe(missing),
                                       guarantee.pool.empty() ? "; no node can serve"
                                                              : " on " + names(guarantee.pool)));
    }
  }

  Audits audits_;
  Holders holders_;
  bool by_type_ = false;  ///< Some guarantee names a type of GPU, at any time.
  GuaranteePlaces places_;
  std::vector<Guarantee> bound_;
  std::map<std::array<Names, 4>, std::vector<GuaranteeIndex>> by_members_;
};

}  // namespace

void bind_guarantees(const Binding& binding, Audits audits) {
  if (binding.has_guarantees()) GuaranteeBinder(binding, audits).run();
}

}  // namespace steward
