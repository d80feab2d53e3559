// `owners`: who bought which nodes.

#include "policy/section.hpp"

namespace steward {
namespace {

constexpr std::size_t kMostOwners = 10'000;
constexpr std::size_t kMostPartitions = 16;

void read_nodes(const Field& entry, OwnerEntry& owner, Policy& policy) {
  static const auto* const keys = new Names{"nodes", "match", "since", "until"};
  Selector nodes = read_selector(entry, false);
  if (const auto purchases = entry.find("purchases")) {
    if (!nodes.empty()) purchases->refuse("give purchases, or else nodes or match");
    for (const Field& item : read_purchases(*purchases, *keys))
      owner.purchases.push_back(
          {read_selector(item, true), read_dates(item, policy) & owner.dates});
  } else if (!nodes.empty()) {
    owner.purchases.push_back({std::move(nodes), owner.dates});
  }
  const auto partition = entry.find("partition");
  if (!partition) return;
  const Names names = partition->names();
  if (names.empty() || names.size() > kMostPartitions)
    return partition->refuse(text("expected from 1 to {} partitions", kMostPartitions));
  for (const std::string& name : names) add_once(owner.partitions, name);
}

Names read_borrowing_classes(const Field& field, const Policy& policy) {
  Names names;
  for (const std::string& name : field.names()) {
    const JobClass* job_class = policy.class_named(name);
    if (job_class == nullptr) {
      field.refuse(text("no class is named '{}'{}", printable(name),
                        suggestion(name, policy.class_names())));
    } else if (!job_class->runs_on_any) {
      field.refuse(text("class {} borrows nothing, since it runs on affiliated nodes", name));
    } else {
      add_once(names, job_class->name);
    }
  }
  // A partition has a longest time but no shortest, so Slurm could not enforce this.
  for (std::size_t i = 1; i < policy.classes.size(); ++i) {
    if (has(names, policy.classes[i].name) && !has(names, policy.classes[i - 1].name))
      field.refuse(text("lending to {} also lets the shorter jobs of {} in; name that class too",
                        policy.classes[i].name, policy.classes[i - 1].name));
  }
  return names;
}

void read_terms(const Field& entry, OwnerEntry& owner, const Policy& policy) {
  if (const auto max_time = entry.find("max_time")) owner.max_time = max_time->time();
  if (const auto lend = entry.find("lend_to"))
    owner.lend_to = read_borrowing_classes(*lend, policy);
  if (const auto grace = entry.find("grace")) {
    owner.grace = grace->take(parse_seconds(grace->word()));
    if (policy.preempt_classes.empty())
      grace->refuse("this is for the guests of a class with preempt, and there is no such class");
  }
  const char* key = owner.max_time ? "max_time" : owner.lend_to ? "lend_to" : "grace";
  if ((owner.max_time || owner.lend_to || owner.grace) && !owner.has_nodes())
    entry.refuse(text("{} is for an owner's own nodes, and this one has none", key));
}

OwnerEntry read_owner(const Field& entry, Policy& policy) {
  OwnerEntry owner;
  owner.name = name_of(entry);
  owner.place = entry.place();
  owner.members = read_members(entry);
  owner.dates = read_dates(entry, policy);
  read_nodes(entry, owner, policy);
  read_terms(entry, owner, policy);
  if (owner.members.empty() && owner.partitions.empty() && owner.has_nodes())
    entry.refuse("groups or accounts is missing; or give users or a qos");
  if (same_word(owner.name, "DEFAULT")) entry.refuse("Slurm allows no partition of this name");
  return owner;
}

void link_parents(const std::vector<Field>& entries, std::vector<OwnerEntry>& owners) {
  ByName<OwnerIndex> indexes;
  Names names;
  for (const OwnerEntry& owner : owners) {
    indexes[lower(owner.name)] = names.size();
    names.push_back(owner.name);
  }
  for (OwnerIndex i = 0; i < owners.size(); ++i) {
    const auto parent = entries[i].find("parent");
    if (!parent) continue;
    const OwnerIndex* index = lookup(indexes, lower(parent->word()));
    if (index == nullptr) {
      return parent->refuse(text("no owner is named '{}'{}", printable(parent->word()),
                                 suggestion(parent->word(), names)));
    }
    owners[i].parent = *index;
  }
  for (OwnerIndex i = 0; i < owners.size(); ++i) {
    std::vector<OwnerIndex> chain{i};
    for (auto up = owners[i].parent; up; up = owners[*up].parent) {
      const bool is_cycle = has(chain, *up);
      chain.push_back(*up);
      if (!is_cycle && chain.size() <= kDeepestOwner) continue;
      Names path;
      for (const OwnerIndex owner : chain) path.push_back(names[owner]);
      return entries[i].require("parent").refuse(
          is_cycle ? "parents form a cycle: " + join(path, " -> ")
                   : text("parents are at most {} deep", kDeepestOwner));
    }
  }
}

void read_owners(const Field& field, const Section& section, Policy& policy) {
  const std::vector<Field> entries = section.entries(field, kMostOwners);
  for (const Field& entry : entries) policy.owners.push_back(read_owner(entry, policy));
  link_parents(entries, policy.owners);
  if (entries.empty()) return;
  policy.plugins.require(&Plugins::job_submit, "owners or classes");
  policy.plugins.employ(&Plugins::select);  // Own nodes first, in a partition of several owners'.
}

}  // namespace

Section owners_section() {
  return {"owners",
          {"groups", "accounts", "nodes", "match", "parent", "max_time", "partition", "users",
           "qos", "purchases", "since", "until", "lend_to", "grace"},
          read_owners};
}

}  // namespace steward
