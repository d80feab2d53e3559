#include "placement/reserve_plan.hpp"

#include "lang/spec_nodes.hpp"
#include "placement/partition_search.hpp"

namespace steward {
namespace {

/// One request's search for nodes, in one partition after another.
class Search {
 public:
  Search(const Site& site, const ReservationState& reservation, const NodeUse& use)
      : site_(site),
        availability_(availability_for(reservation, use, site.nodes().all())),
        pinned_(nodes_in_use(reservation, use.jobs)) {}

  /// Reads the filter, and the nodes and the partition to which the request limits the search.
  Result<void> prepare(const ReserveRequest& request, const std::string& features) {
    plan.features = features;
    plan.count = request.count;
    cores_ = request.cores;
    const auto filter = features.empty()
                            ? Filter{site_.nodes().all()}
                            : evaluate_filter(site_.catalog, features, FilterUse::kReservation);
    if (!filter) return fail("{}", point_at(features, filter.error()));
    plan.filter = *filter;
    if (!filter->alternatives.empty())
      return fail("Slurm takes no [a|b] for a reservation; drop the brackets");
    if (request.count && *request.count < filter->counted_nodes) {
      return fail("NodeCnt is {}, but the filter's counts add up to {}", *request.count,
                  filter->counted_nodes);
    }
    const auto scope = site_.nodes().resolve(request.nodes.empty() ? "ALL" : request.nodes);
    if (!scope) return failure_of(scope);
    scope_ = *scope;
    if (!request.partition.empty() && site_.cluster->find_partition(request.partition) == nullptr)
      return fail("there is no partition {}", printable(request.partition));
    return {};
  }

  /// Null stands for the whole cluster.
  void look_in(const Partition* partition) {
    plan.partition = partition == nullptr ? "" : partition->name;
    plan.matching = plan.filter.nodes & scope_of(partition);
    plan.availability = describe_availability(plan.matching, availability_.binding);
  }

  /// Fills in the plan's nodes from `first`, or else from another partition if it `may_move`.
  Result<void> pick(const Partition* first, bool may_move) {
    const Partition* partition = first;
    look_in(first);
    if (!pick_in(first)) {
      const Partition* other = find_other();
      if (other == nullptr || !may_move) return shortage(first, other);
      plan.why_there = text("partition {} has too few: {}", plan.partition, plan.availability);
      look_in(partition = other);
    }
    plan.nodes = pick_in(partition).value_or(NodeSet());
    return {};
  }

  Result<void> take_all(const Partition* partition) {
    look_in(partition);
    if (!plan.filter.counts.empty())
      return fail("a filter with counts cannot go with Nodes= or NodeCnt=all; use NodeSpec=");
    if (plan.matching.empty())
      return fail("no node matches '{}': {}", printable(plan.features), plan.describe());
    plan.nodes = plan.matching;
    plan.count = plan.nodes.size();
    return {};
  }

  Result<void> take_spec(const Partition* partition, const std::string& spec) {
    look_in(partition);
    const auto parts = SpecNodes::of(site_.catalog, spec).and_then([&](const SpecNodes& nodes) {
      return nodes.assign(site_.nodes(), plan.matching & availability_.allowed);
    });
    if (!parts) return fail("{}; {}", parts.error().message, plan.describe());
    for (const NodeSet& part : *parts) plan.nodes |= part;
    plan.count = plan.nodes.size();
    return {};
  }

  [[nodiscard]] const Partition* find_other() const {
    return find_partition_with(site_, plan.filter.nodes,
                               [this](const Partition& other) { return pick_in(&other); });
  }
  [[nodiscard]] bool is_allowed(const NodeSet& nodes) const {
    return (availability_.allowed | pinned_).includes(nodes);
  }

  ReservePlan plan;

 private:
  [[nodiscard]] NodeSet scope_of(const Partition* partition) const {
    return partition == nullptr ? scope_ : scope_ & partition->nodes;
  }

  [[nodiscard]] std::optional<NodeSet> pick_in(const Partition* partition) const {
    const NodeSet scope = scope_of(partition);
    const NodeSet allowed = scope & availability_.allowed;
    if (site_.nodes().total(kCpus, allowed & plan.filter.nodes) < static_cast<double>(cores_))
      return std::nullopt;
    return pick_nodes(site_.catalog, plan.filter, plan.count.value_or(1),
                      {scope & pinned_, scope & availability_.free, allowed});
  }

  [[nodiscard]] Failure shortage(const Partition* first, const Partition* other) const {
    std::string advice;
    for (const auto& [nodes, count] : plan.filter.counts) {
      const NodeSet part = nodes & scope_of(first);
      if ((part & availability_.allowed).size() < count)
        advice += text("; for *{}, {}", count, describe_availability(part, availability_.binding));
    }
    if (other != nullptr) {
      advice += text("; PartitionName={} has enough", other->name);
    } else if (first != nullptr && site_.cluster->partitions().size() > 1) {
      advice += "; no other partition has enough";
    }
    if (other == nullptr && first != nullptr && plan.filter.counts.empty() && pick_in(nullptr))
      advice += "; a new reservation with Nodes=ALL beside NodeCnt picks from the whole cluster";
    const std::string asked = plan.count ? std::to_string(*plan.count) : counted(cores_, "core");
    return fail("asked {}; {}{}", asked, plan.describe(), advice);
  }

  const Site& site_;
  Availability availability_;
  NodeSet pinned_;
  NodeSet scope_;
  std::uint64_t cores_ = 0;
};

Result<void> choose_list(Search& search, const ReserveRequest& request, const Partition* named) {
  search.plan.is_listed = true;
  if (!request.spec.empty()) return search.take_spec(named, request.spec);
  if (!request.count || !search.plan.filter.counts.empty()) return search.take_all(named);
  return search.pick(named, false);
}

Result<void> choose_by_count(const Site& site, Search& search, const ReserveRequest& request,
                             const Partition* named) {
  ReservePlan& plan = search.plan;
  if (!plan.count && !plan.filter.counts.empty()) plan.count = plan.filter.counted_nodes;
  if (plan.filter.has_brackets && plan.count != plan.filter.counted_nodes &&
      !site.cluster->settings().fills_counted_reservations) {
    return fail("NodeCnt is {}, but this Slurm gives only the {} that the filter counts",
                plan.count.value_or(0), counted(plan.filter.counted_nodes, "node"));
  }
  const Partition* first = named != nullptr ? named : site.cluster->default_partition();
  if (!plan.count && request.cores == 0) {  // Such as licenses alone.
    search.look_in(first);
    return {};
  }
  if (first != nullptr) return search.pick(first, named == nullptr);
  Result<void> picked = search.pick(search.find_other(), false);
  plan.why_there = "there is no default partition";
  if (picked && plan.partition.empty())
    return fail("no partition has enough nodes; add Nodes=ALL to pick from the whole cluster");
  return picked;
}

/// What the admin meant by the reservation's present size.
struct Size {
  bool is_all_matching = false;
  bool is_sum_of_counts = false;
};

Size size_of(const Site& site, const ReservationState& target, const Partition* partition) {
  const auto old = evaluate_filter(site.catalog, target.features, FilterUse::kReservation);
  if (!old) return {};
  const NodeSet matching = partition == nullptr ? old->nodes : old->nodes & partition->nodes;
  return {target.is_listed && target.nodes == matching, target.nodes.size() == old->counted_nodes};
}

Result<void> choose_again(const Site& site, Search& search, const ReserveRequest& request,
                          const ReservationState& target, bool has_pending_jobs) {
  ReservePlan& plan = search.plan;
  const Partition* own = site.cluster->find_partition(target.partition);
  const Partition* partition =
      request.partition.empty() ? own : site.cluster->find_partition(request.partition);
  if (!target.has_whole_nodes) {
    search.look_in(own);
    plan.nodes = target.nodes;
    if (satisfies(target.nodes, plan.filter) && !plan.count && request.nodes.empty()) return {};
    return fail("Slurm cannot change the nodes of a reservation of cores; delete and create it");
  }
  const Size size = size_of(site, target, own);
  const std::size_t sum = plan.filter.counted_nodes;
  if (!plan.count && (!request.nodes.empty() || (size.is_all_matching && sum == 0))) {
    Result<void> taken = search.take_all(partition);
    if (!taken || search.is_allowed(plan.nodes)) return taken;
    return fail("asked all; {}", plan.describe());
  }
  if (!plan.count)
    plan.count = sum > 0 && size.is_sum_of_counts ? sum : std::max(sum, target.nodes.size());
  const bool may_move = request.partition.empty() && !has_pending_jobs && own != nullptr &&
                        own == site.cluster->default_partition();
  return search.pick(partition, may_move);
}

}  // namespace

std::string ReservePlan::describe() const {
  return partition.empty() ? text("{} (in any partition)", availability)
                           : text("{} (partition {})", availability, partition);
}

Result<ReservePlan> plan_creation(const Site& site, const ReserveRequest& request,
                                  const NodeUse& use) {
  Search search(site, request.wanted, use);
  const Result<void> done = search.prepare(request, request.filter).and_then([&] {
    const Partition* named = site.cluster->find_partition(request.partition);
    return request.nodes.empty() && request.spec.empty()
               ? choose_by_count(site, search, request, named)
               : choose_list(search, request, named);
  });
  if (!done) return failure_of(done);
  return std::move(search.plan);
}

Result<ReservePlan> plan_update(const Site& site, const ReserveRequest& request, const NodeUse& use,
                                bool has_pending_jobs) {
  if (request.name.empty()) return fail("--update needs ReservationName=");
  if (!request.other_keys.empty() || !request.spec.empty()) {
    return fail(
        "--update takes a filter, NodeCnt, Nodes and PartitionName; change the rest with scontrol "
        "update, not '{}'",
        request.other_keys.empty() ? "nodespec" : printable(request.other_keys.front()));
  }
  const auto target = std::ranges::find(use.reservations, request.name, &ReservationState::name);
  if (target == use.reservations.end())
    return fail("there is no reservation {}", printable(request.name));
  if (target->nodes.empty()) return fail("reservation {} has no nodes", printable(request.name));
  const std::string& features = request.filter.empty() ? target->features : request.filter;
  if (features.empty()) return fail("give a filter, such as MinWeight=40");

  Search search(site, *target, use);
  if (const auto read = search.prepare(request, features); !read) return failure_of(read);
  const Result<void> chosen = choose_again(site, search, request, *target, has_pending_jobs);
  const ReservePlan& plan = search.plan;
  const NodeSet& kept = chosen ? plan.nodes : plan.filter.nodes;
  if (const auto jobs = jobs_left_outside(site.nodes(), *target, use.jobs, kept))
    return fail("{}", *jobs);
  if (!chosen) return failure_of(chosen);
  search.plan.is_listed = true;
  return std::move(search.plan);
}

}  // namespace steward
