#include "review/dates.hpp"

#include "lang/filter.hpp"

namespace steward {
namespace {

NodeSet nodes_of(const Site& site, const Selector& selector) {
  if (selector.filter.empty())
    return site.nodes().search(selector.hostlist).value_or(NodeTable::Found()).nodes;
  return evaluate_filter(site.catalog, selector.filter, FilterUse::kPolicy)
      .value_or(Filter())
      .nodes;
}

/// The distinct ends of an entry and of its purchases, within `period`.
template <typename Entry>
std::set<UnixTime> ends_of(const Entry& entry, const Dates& period) {
  std::set<UnixTime> ends;
  const auto add = [&](const Dates& dates) {
    if (!dates.empty() && dates.until != kNever && period.contain(dates.until - 1))
      ends.insert(dates.until);
  };
  add(entry.dates);
  for (const auto& purchase : entry.purchases) add(purchase.dates);
  return ends;
}

std::string loss_of(const Site& site, const OwnerEntry& owner, UnixTime end) {
  if (end == owner.dates.until) return "it";
  NodeSet lost;
  NodeSet kept;
  for (const Purchase& purchase : owner.purchases) {
    if (purchase.dates.until == end) lost |= nodes_of(site, purchase.nodes);
    if (purchase.dates.contain(end)) kept |= nodes_of(site, purchase.nodes);
  }
  lost -= kept;
  return lost.empty() ? "" : "its purchase of " + printable(site.nodes().hostlist(lost));
}

std::string loss_of(const Site& /*site*/, const GuaranteeEntry& guarantee, UnixTime end) {
  if (end == guarantee.dates.until) return "it";
  const Tres lost = guarantee.amount_at(end - 1, {}) - guarantee.amount_at(end, {});
  return lost.empty() ? "" : "its purchase of " + describe(lost);
}

std::string from_then(const std::string& line, UnixTime date) {
  return text("{}, from {}", line, format_date(date, DayEdge::kStart));
}

void add_changes_to_adopted(const Site& before, const Site& after, Names& lines) {
  for (const ManagedPartition& managed : after.managed) {
    const ManagedPartition* was = before.managed_named(managed.wanted.name);
    const NodeSet& nodes = managed.wanted.nodes;
    if (!managed.is_adopted || was == nullptr || was->wanted.nodes == nodes) continue;
    lines.push_back(
        text("on {}, give partition {} Nodes={}; Steward edits no partition of the site's",
             format_date(after.time, DayEdge::kStart), managed.wanted.name,
             nodes.empty() ? "\"\"" : printable(after.nodes().hostlist(nodes))));
  }
}

}  // namespace

std::vector<Ending> endings(const Site& site, UnixTime until) {
  std::vector<Ending> found;
  const auto add = [&](std::string_view kind, const auto& entries) {
    for (const auto& entry : entries) {
      for (const UnixTime end : ends_of(entry, {site.time, until})) {
        std::string what = loss_of(site, entry, end);
        if (!what.empty()) found.push_back({kind, entry.name, entry.place, end, std::move(what)});
      }
    }
  };
  add("owner", site.policy->owners);
  add("guarantee", site.policy->guarantees);
  std::ranges::stable_sort(found, {}, &Ending::until);
  return found;
}

Names coming_shortages(const Site& site, const Roster& roster) {
  for (const UnixTime start : guarantee_starts(site, kNever, kMostCheckedDates)) {
    const auto then = bind_moment(site.policy, site.cluster, roster, start);
    const Names& lines = then->findings.errors.empty() ? then->shortages : then->findings.errors;
    if (!lines.empty()) return {from_then(lines.front(), start)};
  }
  return {};
}

Names near_dates(const Site& site, const Roster& roster) {
  const Policy& policy = *site.policy;
  const UnixTime horizon = site.time + kDatesAreNear.count();
  Names lines;
  for (const Ending& ending : endings(site, horizon)) {
    const auto days = static_cast<std::size_t>((ending.until - site.time) / 86400);
    lines.push_back(text("{}: {} lasts until {}, which is {} from now", ending.place, ending.what,
                         format_date(ending.until, DayEdge::kEnd),
                         days == 0 ? "less than a day" : counted(days, "day")));
  }
  if (policy.guarantees.empty() &&
      std::ranges::none_of(site.managed, &ManagedPartition::is_adopted))
    return lines;
  std::set<UnixTime> dates(policy.starts.begin(), policy.starts.end());
  dates.insert(policy.ends.begin(), policy.ends.end());
  std::shared_ptr<const Site> last;
  std::size_t left = kMostCheckedDates;
  for (auto date = dates.upper_bound(site.time);
       date != dates.end() && *date <= horizon && left > 0; ++date, --left) {
    const auto then = bind_moment(site.policy, site.cluster, roster, *date);
    const Site& before = last ? *last : site;
    add_changes_to_adopted(before, *then, lines);
    if (before.shortages.empty() && !then->shortages.empty())
      lines.push_back(from_then(then->shortages.front(), *date));
    last = then;
  }
  return lines;
}

}  // namespace steward
