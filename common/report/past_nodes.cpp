#include "report/past_nodes.hpp"

namespace steward {
namespace {

Names unknown_among(const NodeTable& table, std::string_view hostlist) {
  Result<NodeTable::Found> found = table.search(hostlist);
  return found ? std::move(found->unknown) : Names();
}

void add_gone(NodeTable& table, std::string_view hostlist, const Tres& size) {
  Names gres;
  gpu_types_in(size).for_each([&](Resource type, std::uint64_t count) {
    gres.push_back(text("{}:{}", type.name(), count));
  });
  const std::string all_gres = join(gres);
  NodeFacts facts{.gres = all_gres};
  for (const auto& [row, resource] : {std::pair(kCpus, kCpu), {kGpus, kGpu}, {kMemory, kMem}})
    facts.numbers.at(row) = static_cast<double>(size[resource]);
  for (const std::string& name : unknown_among(table, hostlist))
    table.add(static_cast<NodeIndex>(table.index_limit()), name, facts);
}

}  // namespace

PastNodes::PastNodes(const NodeTable& today, const NodeEvents& events,
                     const std::vector<std::pair<std::string, Tres>>& recorded) {
  const std::shared_ptr<NodeTable> table = today.copy();
  for (const auto& [nodes, size] : recorded) add_gone(*table, nodes, size);
  for (const NodeOutage& outage : events.outages) {
    if (!outage.size.empty()) add_gone(*table, outage.nodes, outage.size);
  }
  // The latest has the fewest that are unknown.
  for (auto next = events.registrations.rbegin(); next != events.registrations.rend(); ++next)
    add_estimates(*table, *next);
  table_ = table;
  find_presence(events);
  find_downtime(events);
}

void PastNodes::add_estimates(NodeTable& table, const Registration& registration) {
  const Result<NodeTable::Found> found = table.search(registration.nodes);
  if (!found || found->unknown.empty()) return;
  Tres each;
  for (const auto& [row, resource] : {std::pair(kCpus, kCpu), {kGpus, kGpu}, {kMemory, kMem}}) {
    const auto known = static_cast<std::uint64_t>(table.total(row, found->nodes));
    each[resource] = minus(registration.total[resource], known) / found->unknown.size();
  }
  const NodeSet before = table.all();
  add_gone(table, registration.nodes, each);
  estimated_ |= table.all() - before;
}

NodeSet PastNodes::named(std::string_view hostlist) const {
  Result<NodeTable::Found> found = table_->search(hostlist);
  return found ? std::move(found->nodes) : NodeSet();
}

void PastNodes::find_presence(const NodeEvents& events) {
  const std::vector<Registration>& all = events.registrations;
  if (!all.empty()) known_since_ = all.front().since;
  struct Change {
    const Registration* registration = nullptr;
    NodeSet leaving;
    NodeSet arriving;
  };
  const auto moment = [&](UnixTime time) { return time <= known_since_ ? kAlways : time; };
  std::map<UnixTime, Change> changes{{kAlways, {}}};
  for (const Registration& next : all) changes[moment(next.since)].registration = &next;
  for (const NodeOutage& outage : events.outages) {
    if (outage.kind != NodeOutage::Kind::kFuture || outage.span.seconds() == 0) continue;
    changes[moment(outage.span.start)].leaving |= named(outage.nodes);
    changes[outage.span.end].arriving |= named(outage.nodes);
  }
  NodeSet registered = table_->all();
  NodeSet future;
  for (const auto& [time, change] : changes) {
    if (change.registration != nullptr) registered = named(change.registration->nodes);
    future = (future - change.arriving) | change.leaving;
    if (presence_.empty() || presence_.rbegin()->second != registered - future)
      presence_[time] = registered - future;
  }
}

void PastNodes::find_downtime(const NodeEvents& events) {
  downtime_.resize(table_->index_limit());
  std::vector<const NodeOutage*> outages;
  for (const NodeOutage& outage : events.outages) {
    if (outage.kind != NodeOutage::Kind::kFuture) outages.push_back(&outage);
  }
  std::ranges::sort(outages, {}, [](const NodeOutage* outage) { return outage->span.start; });
  for (const NodeOutage* outage : outages) {
    named(outage->nodes).for_each([&](NodeIndex node) {
      std::vector<TimeSpan>& spans = downtime_[node];
      if (spans.empty() || spans.back().end < outage->span.start) spans.push_back(outage->span);
      spans.back().end = std::max(spans.back().end, outage->span.end);
    });
  }
}

const NodeSet& PastNodes::present_at(UnixTime time) const {
  return std::prev(presence_.upper_bound(time))->second;
}

UnixTime PastNodes::next_change(UnixTime time) const {
  const auto next = presence_.upper_bound(time);
  return std::min(next == presence_.end() ? kNever : next->first,
                  time < known_since_ ? known_since_ : kNever);
}

}  // namespace steward
