#include "rules/narrowing.hpp"

#include "model/node_share.hpp"

namespace steward {

Narrowing::Narrowing(JobFacts& facts, Job& job, Minutes length, Breaks breaks)
    : facts_(facts),
      job_(job),
      length_(length),
      breaks_(std::move(breaks)),
      partitions_(facts.partitions().begin(), facts.partitions().end()) {}

bool Narrowing::complies(std::size_t partition) {
  return std::ranges::none_of(facts_.corners(partitions_[partition]),
                              [&](const Size& size) { return breaks_(partition, size); });
}

bool Narrowing::is_usable(std::size_t partition) {
  const Partition* there = partitions_[partition];
  const std::uint64_t limit = job_.resources.max_nodes;
  return there != nullptr && (limit == 0 || limit >= there->min_nodes) &&
         facts_.fit().test(*there, length_);
}

bool Narrowing::works(std::size_t partition) {
  facts_.forget({JobField::kNodes});
  const auto is_good = [&](std::size_t one) { return is_usable(one) && complies(one); };
  return is_good(partition) && std::ranges::all_of(kept_, is_good);
}

/// Leaves the job the most nodes with which it complies.
bool Narrowing::works_on_fewer_nodes(std::size_t partition) {
  if (works(partition)) return true;
  ResourceRequest& now = job_.resources;
  // Where no limit binds --spread-job, a range of nodes takes its place.
  if (now.spreads && facts_.site.cluster->settings().release > 2411) {
    now.spreads = false;
    if (now.max_nodes == 0) now.max_nodes = std::max({now.tasks, now.min_nodes, std::uint64_t{1}});
    if (works(partition)) return true;
  }
  std::uint64_t good = facts_.footprint(partitions_[partition]).fewest_nodes();
  std::uint64_t bad = facts_.footprint(partitions_[partition]).most_nodes();
  for (const std::size_t other : kept_)
    good = std::max(good, facts_.footprint(partitions_[other]).fewest_nodes());
  // A job's own limit takes the place of a partition's.
  for (const Partition* other : partitions_) {
    if (now.max_nodes == 0 && other != nullptr && other->max_nodes >= good)
      bad = std::min(bad, other->max_nodes + 1);
  }
  if (good >= bad) return false;
  // Without this, Slurm would aim for the limit, and spread a job that it would have packed.
  if (now.max_nodes == 0 && !now.spreads) now.prefers_fewest = true;
  const auto works_on = [&](std::uint64_t nodes) {
    return now.max_nodes = nodes, works(partition);
  };
  if (!works_on(good)) return false;
  while (bad - good > 1) {
    const std::uint64_t middle = good + (bad - good) / 2;
    (works_on(middle) ? good : bad) = middle;
  }
  return works_on(good);
}

/// Slurm may put nearly all of a job's tasks on one of its nodes. Only an operator may update this.
bool Narrowing::even_out(std::size_t partition) {
  ResourceRequest& now = job_.resources;
  const std::uint64_t nodes = facts_.footprint(partitions_[partition]).fewest_nodes();
  if (facts_.request.before != nullptr || now.tasks <= nodes || nodes == 1 ||
      now.tasks_per_node != 0 || now.tasks_per_gpu != 0)
    return false;
  now.tasks_per_node = divide_up(now.tasks, nodes);
  return true;
}

/// Such as the larger nodes, for a job that takes whole ones.
bool Narrowing::avoid_kinds(std::size_t partition) {
  const Footprint& footprint = facts_.footprint(partitions_[partition]);
  std::vector<const NodeKind*> avoided;
  for (const auto& [kind, count] : footprint.kinds()) {
    const KindCount only{kind, UINT32_MAX};
    const Footprint alone(footprint.demand(), {&only, 1});
    if (alone.is_possible() && (breaks_(partition, alone.on(alone.fewest_nodes(), Bound::kLeast)) ||
                                breaks_(partition, alone.on(alone.fewest_nodes(), Bound::kMost))))
      avoided.push_back(kind);
  }
  if (avoided.empty() || avoided.size() == footprint.kinds().size()) return false;
  const NodeTable& table = facts_.site.nodes();
  const Result<NodeSet> named = job_.exclude.empty() ? NodeSet() : table.resolve(job_.exclude);
  if (!named) return false;
  const NodeSet nodes = partitions_[partition]->nodes.where(
      [&](NodeIndex node) { return has(avoided, &table.kind_of(node)); });
  job_.excluded |= nodes;
  job_.exclude = table.hostlist(*named | nodes);
  return true;
}

FieldSet Narrowing::narrow(std::size_t partition) {
  const Job was = job_;
  for (const auto& [avoids, evens] :
       {std::pair(false, false), {false, true}, {true, false}, {true, true}}) {
    const auto does = [&](bool is_wanted, bool (Narrowing::*step)(std::size_t)) {
      facts_.forget({JobField::kNodes});
      return !is_wanted || (this->*step)(partition);
    };
    if (does(avoids, &Narrowing::avoid_kinds) && does(evens, &Narrowing::even_out) &&
        works_on_fewer_nodes(partition)) {
      FieldSet changed;
      if (job_.resources.max_nodes != was.resources.max_nodes ||
          job_.resources.spreads != was.resources.spreads)
        changed.add(JobField::kMaxNodes);
      if (evens) changed.add(JobField::kTasksPerNode);
      if (avoids) changed.add(JobField::kExclude);
      return changed;
    }
    job_ = was;
  }
  facts_.forget({JobField::kNodes});
  return {};
}

}  // namespace steward
