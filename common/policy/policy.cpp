#include "policy/policy.hpp"

#include <algorithm>

namespace steward {

const JobClass* Policy::class_for(Minutes time) const {
  for (const JobClass& job_class : classes) {
    if (time <= job_class.max_time) return &job_class;
  }
  return nullptr;
}

const JobClass* Policy::class_named(std::string_view name) const {
  for (const JobClass& job_class : classes) {
    if (same_word(name, job_class.name)) return &job_class;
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

Minutes Policy::affiliate_limit() const {
  return classes.empty() ? kUnlimited : classes.back().max_time;
}

Holder Policy::holder_of(const Identity* user, std::string_view account) const {
  if (user != nullptr) {
    if (const Holder* holder = lookup(holder_by_user, user->name)) return *holder;
  }
  if (const Holder* holder = lookup(holder_by_account, account)) return *holder;
  Holder first = kNoHolder;
  if (user == nullptr || holder_by_group.empty()) return first;
  for (const std::string& group : user->groups) {
    if (const Holder* holder = lookup(holder_by_group, group)) first = std::min(first, *holder);
  }
  return first;
}

bool Policy::has_only_for() const {
  return std::any_of(flavors.begin(), flavors.end(),
                     [](const FlavorEntry& flavor) { return !flavor.only_for.empty(); });
}

Names Policy::named(Names Members::*kind) const {
  Names names;
  const auto add = [&](const Names& more) { names.insert(names.end(), more.begin(), more.end()); };
  for (const OwnerEntry& owner : owners) add(owner.members.*kind);
  for (const GuaranteeEntry& guarantee : guarantees) add(guarantee.members.*kind);
  for (const Expectation& expected : expectations) {
    if (kind == &Members::users && !expected.user.name.empty()) names.push_back(expected.user.name);
  }
  return sorted(std::move(names));
}

}  // namespace steward
