#include <algorithm>
#include <cmath>

#include "filter/filter.hpp"
#include "nodes/matching.hpp"
#include "site/layout.hpp"
#include "site/site.hpp"

namespace steward {
namespace {

constexpr std::size_t kMostErrors = 5;
/// Every hostlist is limited in itself; this limits their sum.
constexpr std::size_t kMostNamedHosts = 1'000'000;

class Binder {
 public:
  Binder(Site& site, const Roster& roster) : site_(site), policy_(*site.policy), roster_(roster) {}

  void run() {
    for (std::size_t i = 0; i < kBuiltinCount; ++i) {
      const Column& column = site_.nodes().column(static_cast<Builtin>(i));
      site_.least[i] = HUGE_VAL;
      site_.nodes().all().for_each(
          [&](NodeIndex n) { site_.least[i] = std::min(site_.least[i], column[n]); });
    }
    for (const AttributeEntry& attribute : policy_.attributes) bind_attribute(attribute);
    for (const FlavorEntry& flavor : policy_.flavors) bind_flavor(flavor);
    for (const OwnerEntry& owner : policy_.owners) bind_owner(owner);
    lay_out_partitions(site_);
    for (const GuaranteeEntry& guarantee : policy_.guarantees) bind_guarantee(guarantee);
    require_guarantees_fit();
  }

 private:
  void error(const Place& place, const std::string& what) {
    if (site_.findings.errors.size() < kMostErrors)
      site_.findings.errors.push_back(place + ": " + what);
  }
  void warn(const Place& place, const std::string& what) {
    site_.findings.warnings.push_back(place + ": " + what);
  }
  [[nodiscard]] std::string names(const NodeSet& nodes) const {
    return printable(site_.nodes().hostlist(nodes));
  }

  NodeSet select(const Selector& selector) {
    if (!selector.filter.empty()) {
      Result<Filter> filter = evaluate_filter(site_.catalog, selector.filter, FilterUse::kPolicy);
      if (!filter) error(selector.place, filter.error().message);
      if (filter && filter->nodes.empty()) warn(selector.place, "no node matches");
      return filter ? std::move(filter->nodes) : NodeSet();
    }
    Result<NodeTable::Found> found =
        named_hosts_ > kMostNamedHosts
            ? fail("a policy names at most {} hosts in all", kMostNamedHosts)
            : site_.nodes().search(selector.hostlist);
    if (!found) {
      error(selector.place, found.error().message);
      return {};
    }
    named_hosts_ += found->nodes.size() + found->unknown.size();
    if (!found->unknown.empty()) {
      const std::string what = found->describe_unknown();
      site_.cluster->has_dynamic_nodes() ? warn(selector.place, what) : error(selector.place, what);
    }
    return std::move(found->nodes);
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

  void warn_of_strangers(const Place& place, const Members& members) {
    const auto check = [&](const Names& named, const Names& unknown, const char* kind) {
      for (const std::string& name : named) {
        if (std::binary_search(unknown.begin(), unknown.end(), name)) {
          warn(place, text("unknown {} {}", kind, printable(name)));
        }
      }
    };
    check(members.groups, roster_.unknown_groups, "group");
    check(members.users, roster_.unknown_users, "user");
  }

  void adopt(Owner& owner) {
    const OwnerEntry& entry = *owner.entry;
    const Partition* partition = site_.cluster->find_partition(entry.partition);
    if (partition == nullptr) {
      return error(entry.place,
                   text("there is no partition {} to adopt", printable(entry.partition)));
    }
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

  void bind_owner(const OwnerEntry& entry) {
    Owner owner;
    owner.entry = &entry;
    owner.members = entry.members;
    owner.max_time = entry.max_time.value_or(policy_.affiliate_limit());
    if (!entry.nodes.empty()) owner.nodes = select(entry.nodes);
    if (!entry.partition.empty()) adopt(owner);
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
    warn_of_strangers(entry.place, entry.members);
    const OwnerIndex index = site_.owners.size();
    for (const std::string& group : owner.members.groups)
      site_.owners_by[kByGroup][group].push_back(index);
    for (const std::string& name : owner.members.accounts)
      site_.owners_by[kByAccount][name].push_back(index);
    if (owner.members.everyone) site_.public_owners.push_back(index);
    site_.owners.push_back(std::move(owner));
  }

  /// The nodes where every member may run jobs of any class.
  [[nodiscard]] NodeSet home_ground(const Members& members) const {
    NodeSet common = site_.nodes().all();
    const auto narrow = [&](const Identity* user, std::string_view account) {
      NodeSet nodes = site_.affiliated_nodes(site_.memberships(user, account));
      if (site_.commons != nullptr) nodes |= site_.commons->nodes;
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
      if ((partition.is_default || !default_only) && site_.lane_named(partition.name) == nullptr &&
          admits(partition)) {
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
    if (site_.shared_lane != nullptr) usable |= site_.shared_lane->wanted.nodes;
    if (entry.from.empty()) return (home.empty() ? usable : home) - site_.restricted;
    for (const Owner& owner : site_.owners) {
      if (same_word(owner.entry->name, entry.from.filter)) return owner.nodes & usable;
    }
    return select(entry.from) & usable;
  }

  void bind_guarantee(const GuaranteeEntry& entry) {
    warn_of_strangers(entry.place, entry.members);
    NodeSet pool = pool_of(entry);
    if (site_.shared_lane != nullptr &&
        (pool - home_ground(entry.members)).intersects(site_.owned)) {
      warn(entry.place,
           text("it may be kept on nodes where its holder is a guest, for jobs of up to {}",
                format_time(site_.shared_lane->wanted.max_time)));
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

  Site& site_;
  const Policy& policy_;
  const Roster& roster_;
  std::size_t named_hosts_ = 0;
};

}  // namespace

std::shared_ptr<const Site> bind_site(std::shared_ptr<const Policy> policy,
                                      std::shared_ptr<const Cluster> cluster,
                                      const Roster& roster) {
  auto site = std::make_shared<Site>(std::move(policy), std::move(cluster));
  Binder(*site, roster).run();
  return site;
}

}  // namespace steward
