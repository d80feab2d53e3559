#include "report/wording.hpp"

namespace steward {
namespace {

std::string listed(Names items) {
  if (items.size() < 2) return join(items);
  const std::string last = std::move(items.back());
  items.pop_back();
  return text("{} and {}", join(items, ", "), last);
}

std::string spoken_end(UnixTime until) {
  return until == kNever ? "with no end date" : "until " + format_date(until, DayEdge::kEnd);
}

/// "2 nodes with 8 CPUs until 2028-06-30"
std::string spoken_deal(const Entitlement& deal, const std::string& holding,
                        const TimeSpan& period) {
  const UnixTime last = deal.tenures.back().span.end;
  if (last < period.end) return text("{} {}", holding, spoken_end(last));
  std::map<UnixTime, Names> by_end;
  for (const Deed& deed : deal.deeds) by_end[deed.until].push_back(deed.what);
  if (by_end.size() <= 1)
    return text("{}, {}", holding, spoken_end(by_end.empty() ? kNever : by_end.begin()->first));
  Names parts;
  for (const auto& [until, what] : by_end)
    parts.push_back(text("{} {}", listed(what), spoken_end(until)));
  return text("{} ({})", holding, join(parts, "; "));
}

std::string what_is_owned(const Usage& usage) {
  Names parts;
  bool goes_on = false;
  const auto add = [&](const Entitlement& deal, const char* before) {
    if (deal.tenures.empty()) return;
    goes_on = goes_on || deal.tenures.back().span.end == usage.period.end;
    parts.push_back(
        spoken_deal(deal, before + spoken_holding(deal.tenures.back().amount), usage.period));
  };
  for (const OwnerUsage& owner : usage.owners) add(owner, "");
  for (const GuaranteeUsage& guarantee : usage.guarantees) add(guarantee, "a guarantee of ");
  if (parts.empty()) return "owns no nodes";
  return (goes_on ? "owns " : "owned ") + join(parts, ", and ");
}

/// "960 CPU-hours and 12 GPU-hours"
template <typename Pick>
std::string hours_of(const Usage& usage, const Figures& figures, Pick pick) {
  Names parts;
  for (const char* resource : {"cpu", "gpu"}) {
    const double seconds = pick(figures.of(resource));
    if (seconds > 0 && has(resources_of(usage, figures), resource))
      parts.push_back(text("{} {}-hours", spoken_hours(seconds), spoken_resource(resource)));
  }
  return parts.empty() ? "nothing" : listed(parts);
}

std::string what_was_used(const Usage& usage) {
  Names parts;
  for (const OwnerUsage& owner : usage.owners) {
    const auto add = [&](const char* verb, const char* where, auto pick) {
      parts.push_back(text("{} {}{}", verb, hours_of(usage, owner, pick), where));
    };
    if (!owner.tenures.empty()) {
      add("used", " on its nodes", [](const Use& use) { return use.nodes.own; });
      add("lent", "", [](const Use& use) { return use.nodes.lent; });
    }
    add("borrowed", "", [](const Use& use) { return use.borrowed; });
    if (owner.of("cpu").pool > 0)
      add("used", " in the pools", [](const Use& use) { return use.pool; });
  }
  for (const GuaranteeUsage& guarantee : usage.guarantees) {
    const GuaranteeUsage::Amount& amount = guarantee.amounts.front();
    parts.push_back(text("took up {} of its {} guaranteed {}-hours", spoken_hours(amount.within),
                         spoken_hours(amount.guaranteed), amount.unit));
  }
  return listed(parts);
}

std::string how_long_it_waited(const WaitSummary& waits) {
  const auto said = [](std::int64_t seconds) { return spoken_wait(static_cast<double>(seconds)); };
  if (waits.jobs == 0) return "none of its jobs started";
  if (waits.jobs == 1) return "its one job waited " + said(waits.max);
  return text("half of its {} jobs started within {}, and the longest wait was {}",
              spoken_amount(static_cast<double>(waits.jobs)), said(waits.median), said(waits.max));
}

}  // namespace

std::string spoken_amount(double value) {
  if (value < 0.005) return "0";
  const bool is_whole = value == static_cast<double>(static_cast<std::int64_t>(value));
  if (value < 99.95 && !is_whole)
    return value < 0.995 ? text("{:.2f}", value) : text("{:.1f}", value);
  std::string digits = text("{:.0f}", value);
  for (auto end = static_cast<std::ptrdiff_t>(digits.size()) - 3; end > 0; end -= 3)
    digits.insert(end, ",");
  return digits;
}

std::string spoken_hours(double seconds) { return spoken_amount(seconds / 3600); }

std::string spoken_wait(double seconds) {
  if (seconds < 120) return text("{:.0f} s", seconds);
  if (seconds < 600) return text("{:.1f} min", seconds / 60);
  if (seconds < 2 * 3600) return text("{:.0f} min", seconds / 60);
  return seconds < 48 * 3600 ? text("{:.1f} h", seconds / 3600)
                             : text("{:.1f} days", seconds / 86400);
}

std::string spoken_percent(double part, double whole) {
  return whole > 0 ? text("{:.0f}%", std::max(0.0, 100 * part / whole)) : "–";
}

std::string spoken_resource(std::string_view resource) {
  const std::string_view type = Resource(resource).type();
  return resource == "cpu" ? "CPU" : type.empty() ? "GPU" : text("{} GPU", type);
}

std::string spoken_holding(const Tres& amount) {
  Names parts;
  if (amount[kCpu] != 0) parts.push_back(counted(amount[kCpu], "CPU"));
  const Tres types = gpu_types_in(amount);
  types.for_each([&](Resource type, std::uint64_t count) {
    parts.push_back(counted(count, spoken_resource(type.name())));
  });
  if (amount[kGpu] > gpus_in(types)) parts.push_back(counted(amount[kGpu] - gpus_in(types), "GPU"));
  if (amount[kNode] != 0)
    return counted(amount[kNode], "node") + (parts.empty() ? "" : " with " + listed(parts));
  if (amount[kMem] != 0) parts.push_back(format_memory(amount[kMem]) + " of memory");
  return listed(parts);
}

std::string answer_for_owner(const Usage& usage) {
  const bool is_owner = !usage.owners.empty();
  const Waits& waits = is_owner ? usage.owners.front().waits : usage.guarantees.front().waits;
  return text("{} {}. In this period it {}; {}.",
              is_owner ? usage.owners.front().name : usage.guarantees.front().name,
              what_is_owned(usage), what_was_used(usage), how_long_it_waited(waits.summary()));
}

}  // namespace steward
