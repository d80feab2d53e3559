// Rules that bound a size. They are tried on the corners of the job's footprint in each of its
// partitions. Where one is broken, the job is narrowed, or else loses the partition.

#include "routing/route.hpp"
#include "rules/job_changes.hpp"
#include "rules/narrowing.hpp"
#include "rules/rules.hpp"

namespace steward {
namespace {

/// Whether the rule also holds for all components of a het job together.
bool is_about_totals(const Rule& rule) {
  return rule.writes.empty() && !rule.reads.meets((kSizeFields - fields_with(kAddsUp)) |
                                                  FieldSet{JobField::kHetComponent});
}

}  // namespace

/// A job that has started has its size, and a past job's is not known well enough.
bool RuleRun::is_bound(const Rule& rule) const {
  const bool reads_size =
      rule.choices.empty() ? rule.when && (rule.when->axes & axis_bit(kSizeAxis)) != 0 : true;
  return reads_size && (rule.refusal || !rule.writes.empty()) && request_.is_pending &&
         unknown_.empty();
}

/// Without a size, the job has its usual one.
bool RuleRun::holds_in(const Rule& rule, std::size_t partition, const Size* size,
                       std::string* words) {
  const expr::Axes fixed = axis_bit(kPartitionAxis) | (size != nullptr ? axis_bit(kSizeAxis) : 0);
  evaluator_.selection() = {fixed, {static_cast<std::uint16_t>(partition)}};
  facts_.supposed = size;
  const bool holds =
      !rule.choices.empty() ? fails_choice(rule, words) : evaluator_.any(rule.when->axes, [&] {
        evaluator_.forget_captures();
        if (!evaluator_.holds(*rule.when)) return false;
        if (words != nullptr) *words = evaluator_.message(*rule.refusal);
        return true;
      });
  facts_.supposed = nullptr;
  return holds;
}

RuleRun::Component::Component(const Site& site, const Request& request, Job other)
    : job(std::move(other)), facts(site, request, job) {
  job.user = request.job.user;
  facts.given = given_fields(job);
  if (!job.partitions.empty()) facts.placed = &job.partitions;
  for (const Partition* partition : facts.partitions()) {
    const Size size = facts.footprint(partition).bound(Bound::kMost);
    largest = {most(largest.total, size.total), {}, std::max(largest.tasks, size.tasks)};
  }
}

/// Only those count for which the rule would hold, if they had all that the job has.
Size RuleRun::with_other_components(const Rule& rule, std::size_t partition, Size size) {
  const auto add = [](Size& sum, const Size& more) {
    sum.total += more.total;
    sum.tasks += more.tasks;
  };
  if (others_.empty()) {
    for (const Job& other : *job_.other_components) others_.emplace_front(site_, request_, other);
  }
  Size all = size;
  for (const Component& other : others_) add(all, other.largest);
  const bool is_by_partition = (rule.when->axes & axis_bit(kPartitionAxis)) != 0;
  for (Component& other : others_) {
    if (is_by_partition && !has(other.facts.partitions(), facts_.partitions()[partition])) continue;
    other.facts.supposed = &all;
    if (expr::Evaluator(rules_.program, other.facts).holds(*rule.when)) add(size, other.largest);
    other.facts.supposed = nullptr;
  }
  return size;
}

bool RuleRun::is_broken(const Rule& rule, std::size_t partition, const Size& size,
                        std::string* words) {
  if (holds_in(rule, partition, &size, words)) return true;
  if (job_.other_components == nullptr || job_.other_components->empty() || !is_about_totals(rule))
    return false;
  const Size all = with_other_components(rule, partition, size);
  return holds_in(rule, partition, &all, words);
}

bool RuleRun::is_broken(const Rule& rule, std::size_t partition, std::string* words) {
  if (!is_bound(rule)) return holds_in(rule, partition, nullptr, words);
  const std::vector<Size>& corners = facts_.corners(facts_.partitions()[partition]);
  const auto broken = std::ranges::find_if(
      corners, [&](const Size& size) { return is_broken(rule, partition, size, words); });
  if (broken == corners.end()) return false;
  if (words != nullptr && broken != corners.begin()) {
    *words +=
        job_.resources.binds_gres
            ? "; with --gres-flags=enforce-binding, Slurm may give the job more than it asks for"
            : "; Slurm may give the job that much, unless it says what it needs on each node";
  }
  return true;
}

void RuleRun::keep_within_bounds() {
  Rules& bounds = bounds_ = choosers_;
  Rules caps;
  for (const auto* rules : {&rules_.changing, &rules_.checking}) {
    for (const Rule& rule : *rules) {
      if (rule.choices.empty() && (rule.writes.empty() || rule.is_cap) && is_bound(rule) &&
          !is_audit(rule) && applies(rule))
        (rule.is_cap ? caps : bounds).push_back(&rule);
    }
  }
  if (!unknown_.empty() || (bounds.empty() && caps.empty())) return;
  const auto is_kept = [&](const Rule* rule) {
    for (std::size_t i = 0; i < facts_.partitions().size(); ++i) {
      if (is_broken(*rule, i, nullptr)) return false;
    }
    return true;
  };
  is_within_bounds_ = std::ranges::all_of(bounds, is_kept);
  if (!request_.only_routes && !request_.is_part) {
    if (!is_within_bounds_) narrow(bounds, {});
    // What a rule would have cut, had the job asked for it, the job must not get by chance.
    if (!std::ranges::all_of(caps, is_kept)) narrow(bounds, caps);
    if (job_.het_component) leave_room_for_components(bounds);
  }
  for (const Rule* rule : choosers_) {
    if (is_running_ && !is_within_bounds_) strike(*rule);
  }
}

void RuleRun::narrow(const Rules& bounds, const Rules& caps) {
  const std::vector<const Partition*> listed(facts_.partitions().begin(),
                                             facts_.partitions().end());
  std::vector<Rules> in_force(listed.size(), bounds);
  for (std::size_t i = 0; i < listed.size(); ++i) {
    for (const Rule* cap : caps) {
      if (!holds_in(*cap, i, nullptr, nullptr)) in_force[i].push_back(cap);
    }
  }
  const Rule* broken = nullptr;
  Narrowing narrowing(facts_, job_, length_of(job_, admission_.route),
                      [&](std::size_t i, const Size& size) {
                        return std::ranges::any_of(in_force[i], [&](const Rule* rule) {
                          return is_broken(*(broken = rule), i, size, nullptr);
                        });
                      });
  std::vector<bool> was_usable;
  // A range of nodes that the user gave is not cut to gain one more partition.
  bool keeps_range = false;
  for (std::size_t i = 0; i < listed.size(); ++i) {
    was_usable.push_back(narrowing.is_usable(i));
    keeps_range = keeps_range || (facts_.entries(kSizeAxis) > 1 && caps.empty() && was_usable[i] &&
                                  narrowing.complies(i));
  }
  bool is_lost = false;
  for (std::size_t i = 0; i < listed.size(); ++i) {
    const auto strikes = [&](const Rule& rule) {
      return rule.refusal && rule.when && !is_bound(rule) && !is_audit(rule) && applies(rule) &&
             holds_in(rule, i, nullptr, nullptr);
    };
    if (std::ranges::any_of(rules_.checking, strikes)) continue;
    bool complies = narrowing.complies(i);
    if (!complies && narrowing.is_usable(i) && (!keeps_range || is_named(listed[i]->name))) {
      record(*broken, Kind::kNarrowed,
             {JobField::kMaxNodes, JobField::kTasksPerNode, JobField::kExclude}, [&] {
               remember(JobField::kMaxNodes);
               remember(JobField::kExclude);
               const FieldSet changed = narrowing.narrow(i);
               complies = !changed.empty();
               return changed;
             });
    }
    is_lost = is_lost || !complies;
    if (complies && narrowing.complies(i) && narrowing.is_usable(i)) narrowing.keep(i);
  }
  if (!bounds.empty() && is_audit(*bounds.front()))
    return is_lost ? strike(*bounds.front()) : void();
  std::vector<const Partition*> kept;
  for (std::size_t i = 0; i < listed.size(); ++i) {
    if (!was_usable[i] || narrowing.is_usable(i) || is_named(listed[i]->name))
      kept.push_back(listed[i]);
  }
  if (kept.size() != listed.size()) keep_partitions(std::move(kept));
}

/// Slurm has not yet said what the later components need. So under a bound on the whole job, each
/// component takes no more than it must.
void RuleRun::leave_room_for_components(const Rules& bounds) {
  constexpr std::uint64_t kMany = 1'000'000;
  const Partition* partition = facts_.partitions().front();
  for (const Rule* rule : bounds) {
    const Footprint& footprint = facts_.footprint(partition);
    const Size top = footprint.on(footprint.fewest_nodes(), Bound::kMost);
    const Size huge{top.total * kMany, top.fullest, top.tasks * kMany};
    if (!is_about_totals(*rule) || !holds_in(*rule, 0, &huge, nullptr)) continue;
    Narrowing narrowing(facts_, job_, length_of(job_, admission_.route),
                        [&](std::size_t /*partition*/, const Size& size) {
                          return size.total[kNode] > top.total[kNode] &&
                                 std::ranges::any_of(
                                     (rule->reads & kSizeFields).fields(), [&](JobField field) {
                                       return size_field(field, size) > size_field(field, top);
                                     });
                        });
    if (narrowing.complies(0)) continue;
    record(*rule, Kind::kNarrowed, {JobField::kMaxNodes},
           [&] { return remember(JobField::kMaxNodes), narrowing.narrow(0); });
  }
}

bool RuleRun::is_named(const std::string& partition) const {
  const Names& named = request_.job.partitions;
  // An owner's name may have become that of another of its partitions.
  return has(named, partition) ||
         (!named.empty() && job_.partitions == named && !admission_.route.is_automatic &&
          !admission_.route.is_class_named);
}

void RuleRun::keep_partitions(std::vector<const Partition*> kept) {
  std::erase(kept, nullptr);
  admission_.route.partitions = std::move(kept);
  admission_.route.is_left_alone = false;
  admission_.edits.add(JobField::kPartition);
  admission_.changed.add(JobField::kPartition);
  facts_.settle(admission_.route);
}

/// A job that is too large for one rule was not narrowed, and must not be blamed on the others.
bool RuleRun::is_anothers_fault(const Rule& rule, std::size_t partition) {
  const auto fails = [&](const Rule* bound) {
    return is_broken(*bound, partition, facts_.corners(facts_.partitions()[partition]).front(),
                     nullptr);
  };
  return has(bounds_, &rule) && !fails(&rule) && std::ranges::any_of(bounds_, fails);
}

void RuleRun::strike(const Rule& rule) {
  const Names listed = *facts_.items(id_of(JobField::kPartition), {});
  // A queued job is not turned out for its size.
  const bool may_refuse =
      !request_.only_routes || (rule.when->axes & axis_bit(kPartitionAxis)) != 0;
  std::vector<const Partition*> kept;
  Names struck;
  std::string words;
  for (std::size_t i = 0; i < listed.size(); ++i) {
    const bool is_users = is_named(listed[i]);
    const bool is_refused = !is_anothers_fault(rule, i) &&
                            is_broken(rule, i, struck.empty() || is_users ? &words : nullptr);
    if (is_refused && is_users) return may_refuse ? refuse(rule, words) : void();
    if (is_refused) struck.push_back(listed[i]);
    if (!is_refused && facts_.partitions()[i] != nullptr) kept.push_back(facts_.partitions()[i]);
  }
  if (struck.empty()) return;
  if (kept.empty()) return may_refuse ? refuse(rule, words) : void();
  admission_.rules.push_back(
      {&rule, Kind::kStruck, is_audit(rule), {JobField::kPartition}, {}, join(struck)});
  if (!is_audit(rule)) keep_partitions(std::move(kept));
}

}  // namespace steward
