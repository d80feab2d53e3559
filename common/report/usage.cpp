#include "report/usage.hpp"

namespace steward {

const Use& Figures::of(std::string_view resource) const {
  static const Use none;
  const Use* found = lookup(use, resource);
  return found != nullptr ? *found : none;
}

void Entitlement::add(Tenure tenure) {
  const bool goes_on = !tenures.empty() && tenures.back().span.end == tenure.span.start &&
                       tenures.back().amount == tenure.amount &&
                       tenures.back().nodes == tenure.nodes;
  if (goes_on) {
    tenures.back().span.end = tenure.span.end;
  } else {
    tenures.push_back(std::move(tenure));
  }
}

Names resources_of(const Usage& usage, const Figures& figures) {
  Names resources{"cpu"};
  for (const auto& [resource, use] : figures.use) {
    if (usage.has_gpus && !use.is_empty()) add_once(resources, resource);
  }
  return resources;
}

Result<Usage> only_owner(Usage usage, std::string_view name) {
  Names names;
  for (const OwnerUsage& owner : usage.owners) names.push_back(owner.name);
  for (const GuaranteeUsage& guarantee : usage.guarantees) names.push_back(guarantee.name);
  name = trim(name);
  auto found = std::ranges::find(names, name);
  if (found == names.end())
    found =
        std::ranges::find_if(names, [&](const std::string& one) { return same_word(one, name); });
  if (found == names.end())
    return fail("there was no owner or guarantee {} {}{}", printable(name), describe(usage.period),
                suggestion(name, names));
  std::erase_if(usage.owners, [&](const OwnerUsage& owner) { return owner.name != *found; });
  std::erase_if(usage.guarantees, [&](const GuaranteeUsage& guarantee) {
    return (usage.owners.empty() ? guarantee.name : guarantee.owner) != *found;
  });
  for (OwnerUsage& owner : usage.owners) owner.parent.clear(), owner.depth = 0;
  if (usage.owners.empty()) usage.guarantees.front().owner.clear();
  usage.pools.clear();
  usage.policy_notes.clear();
  return usage;
}

}  // namespace steward
