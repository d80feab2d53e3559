#include "policy/policy.hpp"

#include <algorithm>

#include "policy/rules.hpp"

namespace steward {

const JobClass* Policy::class_for(Minutes time) const {
  for (const JobClass& job_class : classes) {
    if (time <= job_class.max_time) return &job_class;
  }
  return nullptr;
}

const JobClass* Policy::class_named(std::string_view name) const {
  for (const auto* kind : {&classes, &preempt_classes}) {
    for (const JobClass& job_class : *kind) {
      if (same_word(name, job_class.name)) return &job_class;
    }
  }
  return nullptr;
}

std::optional<Minutes> Policy::guest_limit() const {
  std::optional<Minutes> limit;
  for (const JobClass& job_class : classes) {
    if (job_class.runs_on_any) limit = job_class.max_time;
  }
  return limit;
}

Names Policy::class_names() const {
  Names names;
  for (const auto* kind : {&classes, &preempt_classes}) {
    for (const JobClass& job_class : *kind) names.push_back(job_class.name);
  }
  return names;
}

const JobClass* Policy::guest_class(const OwnerEntry& owner) const {
  const JobClass* longest = nullptr;
  for (const JobClass& job_class : classes) {
    if (owner.lends_to(job_class)) longest = &job_class;
  }
  return longest;
}

UnixTime Policy::next_change(UnixTime time) const {
  const auto next = [&](const std::vector<UnixTime>& dates, UnixTime before) {
    const auto found = std::ranges::upper_bound(dates, time + before);
    return found == dates.end() ? kNever : *found - before;
  };
  return std::min({next(starts, notice.count()), next(starts, 0), next(ends, 0)});
}

Minutes Policy::affiliate_limit() const {
  return classes.empty() ? kUnlimited : classes.back().max_time;
}

Names Policy::named(Names Members::*kind) const {
  Names names;
  const auto add = [&](const Names& more) { names.insert(names.end(), more.begin(), more.end()); };
  for (const OwnerEntry& owner : owners) add(owner.members.*kind);
  for (const GuaranteeEntry& guarantee : guarantees) add(guarantee.members.*kind);
  for (const Expectation& expected : expectations) {
    if (kind == &Members::users && !expected.user.name.empty()) names.push_back(expected.user.name);
  }
  if (rules && kind == &Members::groups)
    add(rules->program.compared_with(static_cast<expr::VariableId>(JobField::kGroups)));
  return sorted(std::move(names));
}

}  // namespace steward
