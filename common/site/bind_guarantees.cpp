// Finds the nodes that each guarantee may be kept on, and whether all can be met together.

#include "site/binding.hpp"

#include "model/matching.hpp"

namespace steward {
namespace {

class GuaranteeBinder : public Binding {
 public:
  explicit GuaranteeBinder(const Binding& binding) : Binding(binding) {}

  void run() {
    for (const GuaranteeEntry& guarantee : policy_.guarantees) bind_guarantee(guarantee);
    require_guarantees_fit();
  }

 private:
  /// The nodes where every member may run jobs of any class.
  [[nodiscard]] NodeSet home_ground(const Members& members) const {
    NodeSet common = site_.nodes().all();
    const auto narrow = [&](const Identity* user, std::string_view account) {
      NodeSet nodes = site_.affiliated_nodes(site_.memberships(user, account));
      if (site_.pool != nullptr) nodes |= site_.pool->nodes;
      common &= nodes;
    };
    for (const std::string& user : members.users) narrow(lookup(roster_.users, user), "");
    for (const std::string& account : members.accounts) narrow(nullptr, account);
    for (const std::string& group : members.groups) {
      const Identity member{std::nullopt, "", "", {group}};
      narrow(&member, "");
    }
    return common;
  }

  /// The nodes of the partitions that admit every member.
  [[nodiscard]] NodeSet open_nodes(const Members& members, bool default_only) const {
    const auto admits = [&](const Partition& partition) {
      const auto within = [](const Names& some, const Names& all) {
        return std::includes(all.begin(), all.end(), some.begin(), some.end());
      };
      const auto in_groups = [&](const std::string& name) {
        const Identity* user = lookup(roster_.users, name);
        return user != nullptr && std::find_first_of(user->groups.begin(), user->groups.end(),
                                                     partition.groups.begin(),
                                                     partition.groups.end()) != user->groups.end();
      };
      const bool by_group = members.accounts.empty() && within(members.groups, partition.groups) &&
                            std::all_of(members.users.begin(), members.users.end(), in_groups);
      const bool by_account = members.users.empty() && members.groups.empty() &&
                              within(members.accounts, partition.accounts);
      return (partition.groups.empty() || by_group) && (partition.accounts.empty() || by_account);
    };
    NodeSet nodes;
    for (const Partition& partition : site_.cluster->partitions()) {
      if ((partition.is_default || !default_only) &&
          site_.managed_named(partition.name) == nullptr && admits(partition)) {
        nodes |= partition.nodes;
      }
    }
    return site_.cluster->partitions().empty() && site_.owners.empty() ? site_.nodes().all()
                                                                       : nodes;
  }

  NodeSet pool_of(const GuaranteeEntry& entry) {
    const NodeSet home =
        site_.owners.empty() ? open_nodes(entry.members, true) : home_ground(entry.members);
    NodeSet usable = home | open_nodes(entry.members, false);
    if (site_.shared != nullptr) usable |= site_.shared->wanted.nodes;
    if (entry.from.empty()) return (home.empty() ? usable : home) - site_.restricted;
    for (const Owner& owner : site_.owners) {
      if (same_word(owner.entry->name, entry.from.filter)) return owner.nodes & usable;
    }
    return select(entry.from) & usable;
  }

  void bind_guarantee(const GuaranteeEntry& entry) {
    warn_of_strangers(entry.place, entry.members);
    NodeSet pool = pool_of(entry);
    if (site_.shared != nullptr && (pool - home_ground(entry.members)).intersects(site_.owned)) {
      warn(entry.place,
           text("it may be kept on nodes where its holder is a guest, for jobs of up to {}",
                format_time(site_.shared->wanted.max_time)));
    }
    site_.guarantees.push_back({entry.count, std::move(pool), entry.lend_up_to});
    site_.guaranteed_nodes += entry.count;
  }

  void require_guarantees_fit() {
    std::vector<Matching::Demand> demands;
    for (const Guarantee& guarantee : site_.guarantees)
      demands.push_back({&guarantee.pool, guarantee.count});
    Matching matching(demands, Matching::From::kBack);
    matching.offer(site_.nodes().all());
    for (Holder holder = 0; holder < demands.size(); ++holder) {
      if (matching.missing(holder) == 0) continue;
      Names rivals;
      NodeSet pool;
      std::size_t wanted = 0;
      for (const Holder rival : matching.rivals(holder)) {
        rivals.push_back(policy_.guarantees[rival].name);
        pool |= *demands[rival].pool;
        wanted += demands[rival].count;
      }
      return error(policy_.guarantees[holder].place,
                   text("cannot be met: {} guaranteed to {}, but only {} can serve{}",
                        counted(wanted, "node"), printable(join(rivals, ", ")), pool.size(),
                        pool.empty() ? "" : " (" + names(pool) + ")"));
    }
  }
};

}  // namespace

void bind_guarantees(const Binding& binding) { GuaranteeBinder(binding).run(); }

}  // namespace steward
