#include "site/binding.hpp"

#include "lang/filter.hpp"

namespace steward {
namespace {

/// Every hostlist is limited in itself; this limits their sum.
constexpr std::size_t kMostNamedHosts = 1'000'000;

}  // namespace

void Binding::error(const Place& place, const std::string& what) {
  if (site_.findings.errors.size() < kMostErrors)
    site_.findings.errors.push_back(place + ": " + what);
}

void Binding::warn(const Place& place, const std::string& what) {
  site_.findings.warnings.push_back(place + ": " + what);
}

std::string Binding::names(const NodeSet& nodes) const {
  return printable(site_.nodes().hostlist(nodes));
}

NodeSet Binding::select(const Selector& selector) {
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

void Binding::warn_of_strangers(const Place& place, const Members& members) {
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

}  // namespace steward
