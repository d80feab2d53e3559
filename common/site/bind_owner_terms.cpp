#include "site/bind_owner_terms.hpp"

#include "lang/feature_expression.hpp"

namespace steward {
namespace {

/// A flavor or an owner.
struct Definition {
  std::string name;
  std::vector<const Selector*> selectors;
  const OwnerEntry* owner = nullptr;
  std::vector<std::size_t> needed_by;
  std::size_t unmet = 0;  ///< How many of those that it names have no nodes yet.
};

/// The flavors, then the owners, then one that stands for `owner=none` and needs all owners.
std::vector<Definition> definitions_of(const Policy& policy) {
  std::vector<Definition> all;
  all.reserve(policy.flavors.size() + policy.owners.size() + 1);
  for (const FlavorEntry& flavor : policy.flavors) all.push_back({flavor.name, {&flavor.nodes}});
  for (const OwnerEntry& owner : policy.owners) {
    all.push_back({owner.name, {}, &owner});
    for (const Purchase& purchase : owner.purchases)
      all.back().selectors.push_back(&purchase.nodes);
  }
  all.emplace_back();
  return all;
}

/// Notes who needs whom. False if no owner term is used.
bool link(std::vector<Definition>& all, const Catalog& catalog) {
  const std::size_t nobody = all.size() - 1;
  const auto add_need = [&](std::size_t user, std::size_t needed) {
    all[needed].needed_by.push_back(user);
    ++all[user].unmet;
  };
  ByName<std::size_t> flavors;
  ByName<std::size_t> owners{{std::string(kNoOwner), nobody}};
  for (std::size_t i = 0; i < nobody; ++i) {
    (all[i].owner != nullptr ? owners[lower(all[i].name)] : flavors[all[i].name]) = i;
    if (all[i].owner != nullptr) add_need(nobody, i);
  }
  bool has_owner_terms = false;
  for (std::size_t i = 0; i < nobody; ++i) {
    std::string filters;
    for (const Selector* selector : all[i].selectors) filters += selector->filter + '&';
    for (const std::string_view spaced : words_of(filters)) {
      const std::string_view word = trim(spaced);
      if (catalog.nodes().features().contains(word)) continue;
      const std::optional<OwnerTerm> term = catalog.owner_term(word);
      has_owner_terms = has_owner_terms || term;
      const std::size_t* needed = term ? lookup(owners, term->name) : lookup(flavors, word);
      if (needed != nullptr) add_need(i, *needed);
    }
  }
  return has_owner_terms;
}

class OwnerTermBinder : public Binding {
 public:
  explicit OwnerTermBinder(const Binding& binding) : Binding(binding) {}

  void run() {
    const auto has_filter = [](const auto& entry) { return !entry.nodes.filter.empty(); };
    if (std::ranges::none_of(policy_.flavors, has_filter) &&
        std::ranges::none_of(policy_.owners, [&](const OwnerEntry& owner) {
          return std::ranges::any_of(owner.purchases, has_filter);
        }))
      return;
    std::vector<Definition> all = definitions_of(policy_);
    if (!link(all, site_.catalog)) return;
    const Findings so_far = site_.findings;
    add_in_order(all);
    site_.findings = so_far;
    report_circle(all);
  }

 private:
  void add(const Definition& definition, NodeSet nodes) {
    if (definition.owner == nullptr) return site_.catalog.add_flavor(definition.name, nodes);
    site_.catalog.add_owner(definition.name, std::move(nodes));
  }

  NodeSet nodes_of(const Definition& definition) {
    const OwnerEntry* owner = definition.owner;
    if (owner == nullptr) return select(*definition.selectors.front());
    NodeSet nodes;
    for (const Purchase& purchase : owner->purchases) {
      if (purchase.dates.contain(site_.time)) nodes |= select(purchase.nodes);
    }
    if (!owner->purchases.empty() || !owner->dates.contain(site_.time)) return nodes;
    for (const std::string& name : owner->partitions) {
      if (const Partition* adopted = site_.cluster->find_partition(name)) nodes |= adopted->nodes;
    }
    return nodes;
  }

  void add_in_order(std::vector<Definition>& all) {
    std::vector<std::size_t> ready;
    for (std::size_t i = 0; i < all.size(); ++i) {
      if (all[i].unmet == 0) ready.push_back(i);
    }
    while (!ready.empty()) {
      const Definition& next = all[ready.back()];
      ready.pop_back();
      if (&next != &all.back()) add(next, nodes_of(next));
      for (const std::size_t user : next.needed_by) {
        if (--all[user].unmet == 0) ready.push_back(user);
      }
    }
  }

  void report_circle(const std::vector<Definition>& all) {
    Names stuck;
    const Selector* first = nullptr;
    for (const Definition& definition : all) {
      if (definition.unmet == 0 || definition.selectors.empty()) continue;
      if (first == nullptr) first = definition.selectors.front();
      stuck.push_back(definition.name);
      add(definition, {});
    }
    if (first == nullptr) return;
    error(first->place,
          text("the nodes of {} are defined in a circle; list the nodes of one of them",
               printable(join(stuck, ", "))));
  }
};

}  // namespace

void bind_owner_terms(const Binding& binding) { OwnerTermBinder(binding).run(); }

}  // namespace steward
