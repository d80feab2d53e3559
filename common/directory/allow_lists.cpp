#include "directory/allow_lists.hpp"

namespace steward {
namespace {

using Uids = std::vector<Uid>;

Uids in_order(std::span<const Uid> uids) {
  Uids ordered(uids.begin(), uids.end());
  std::sort(ordered.begin(), ordered.end());
  ordered.erase(std::unique(ordered.begin(), ordered.end()), ordered.end());
  return ordered;
}

Uids without(const Uids& all, const Uids& some) {
  Uids rest;
  std::set_difference(all.begin(), all.end(), some.begin(), some.end(), std::back_inserter(rest));
  return rest;
}

Uids together(const Uids& a, const Uids& b) {
  Uids all;
  std::set_union(a.begin(), a.end(), b.begin(), b.end(), std::back_inserter(all));
  return all;
}

}  // namespace

void AllowLists::expect(const Site& site, const std::vector<Directory::ActiveUser>& users) {
  ByName<List> lists;
  ByName<std::vector<List*>> by_group;
  for (const ManagedPartition& managed : site.managed) {
    if (managed.actual == nullptr || managed.actual->groups.empty()) continue;
    List& list = lists[managed.actual->name];
    list.groups = managed.actual->groups;
    list.needed = list.named = without(in_order(managed.user_ids), {0});
    for (const std::string& group : list.groups) by_group[group].push_back(&list);
  }
  for (const auto& [name, old] : lists_) {
    const Uids were_named = without(old.named, without(old.named, old.added));
    if (were_named.empty() && !lists.contains(name)) continue;
    List& list = lists[name];
    list.added = old.added;
    list.named = together(list.named, were_named);
  }
  Uids active;
  std::unordered_map<const List*, Uids> members;
  for (const auto& [user, is_remembered] : users) {
    const Uid uid = user->uid.value_or(0);
    if (uid == 0) continue;  // Root needs no entry, and on 22.05 a zero ends the list.
    active.push_back(uid);
    for (const std::string& group : user->groups) {
      const auto* gated = lookup(by_group, group);
      if (gated == nullptr) continue;
      for (List* list : *gated) {
        members[list].push_back(uid);
        // Slurm finds a primary group by itself, and each change interrupts a backfill cycle.
        if (is_remembered ||
            !std::binary_search(list->groups.begin(), list->groups.end(), user->primary_group))
          list->needed.push_back(uid);
      }
    }
  }
  active = in_order(active);
  for (auto& [name, list] : lists) {
    list.needed = in_order(list.needed);
    list.revoked = without(list.added, together(list.needed, in_order(members[&list])));
    std::erase_if(list.revoked, [&named = list.named, &active](Uid uid) {
      return !std::ranges::binary_search(active, uid) && !std::ranges::binary_search(named, uid);
    });
  }
  lists_ = std::move(lists);
}

std::optional<Uids> AllowLists::amended(std::string_view partition,
                                        std::span<const Uid> listed) const {
  const List* list = lookup(lists_, partition);
  if (list == nullptr) return std::nullopt;
  if (list->needed.empty() && list->revoked.empty() && !listed.empty()) return std::nullopt;
  const Uids before = in_order(listed);
  Uids after = together(without(before, list->revoked), list->needed);
  if (after.empty()) after.push_back(kNobodysUid);
  return after == before ? std::nullopt : std::optional(std::move(after));
}

void AllowLists::applied(std::string_view partition, std::span<const Uid> before) {
  const auto found = lists_.find(partition);
  if (found == lists_.end()) return;
  List& list = found->second;
  const Uids listed = in_order(before);
  const Uids dropped_by_slurm = without(list.added, listed);
  list.added = together(without(without(list.added, dropped_by_slurm), list.revoked),
                        without(list.needed, listed));
  list.revoked.clear();
}

}  // namespace steward
