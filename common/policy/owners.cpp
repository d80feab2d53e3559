// `owners`: who bought which nodes.

#include "policy/section.hpp"

namespace steward {
namespace {

constexpr std::size_t kMostOwners = 10'000;

OwnerEntry read_owner(const Field& entry) {
  OwnerEntry owner;
  owner.name = name_of(entry);
  owner.place = entry.place();
  owner.members = read_members(entry);
  if (const auto partition = entry.find("partition")) owner.partition = partition->word();
  if (const auto max_time = entry.find("max_time")) owner.max_time = max_time->time();
  owner.nodes = read_selector(entry, false);
  if (owner.members.empty() && owner.partition.empty() && !owner.nodes.empty())
    entry.refuse("groups or accounts is missing");
  if (owner.max_time && !owner.has_nodes())
    entry.refuse("max_time is for an owner's own nodes, and this one has none");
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
  for (const Field& entry : entries) policy.owners.push_back(read_owner(entry));
  link_parents(entries, policy.owners);
  if (entries.empty()) return;
  policy.plugins.require(&Plugins::job_submit, "owners or classes");
  policy.plugins.employ(&Plugins::select);  // Own nodes first, in a partition of several owners'.
}

}  // namespace

Section owners_section() {
  return {"owners",
          {"groups", "accounts", "nodes", "match", "parent", "max_time", "partition"},
          read_owners};
}

}  // namespace steward
