// The fields that are texts and lists.

#include <filesystem>

#include "model/hostlist.hpp"
#include "rules/job_facts.hpp"
#include "rules/job_lists.hpp"

namespace steward {
namespace {

bool has_classes(const Site& site) {
  return !site.policy->classes.empty() || !site.policy->preempt_classes.empty();
}

/// A rule may have shortened the list since the entry was picked.
std::size_t entry_of(const expr::Selection& at, JobAxis axis, std::size_t size) {
  return std::min<std::size_t>(at.entry[axis], size - 1);
}

}  // namespace

std::string_view JobFacts::kept(JobField field, std::string text) {
  std::string& known = texts_[field];
  if (known != text) known = std::move(text);  // A capture may point into it.
  return known;
}

std::string_view JobFacts::class_name() {
  if (!has_classes(site)) return {};
  const Routed* routed = placed != nullptr ? nullptr : route();
  const JobClass* found = routed != nullptr ? routed->job_class : nullptr;
  if (routed == nullptr && !job_.partitions.empty())
    found = site.policy->class_named(job_.partitions.front());
  if (routed == nullptr && found == nullptr)
    found = site.policy->class_for(Minutes(static_cast<std::int64_t>(time({}))));
  return found == nullptr ? std::string_view() : found->name;
}

std::string_view JobFacts::text(expr::VariableId id, const expr::Selection& at) {
  const auto field = static_cast<JobField>(id);
  const auto entry = [&](JobAxis axis) {
    const Names& all = *items(id, at);
    if (is_earlier) return kept(field, join(all));
    return all.empty() ? std::string_view() : all[entry_of(at, axis, all.size())];
  };
  switch (field) {
    case JobField::kUser:
      return job_.user == nullptr ? std::string_view() : job_.user->name;
    case JobField::kPrimaryGroup:
      return job_.user == nullptr ? std::string_view() : job_.user->primary_group;
    case JobField::kAccount:
      return request.before == nullptr && association() ? kept(field, association()->account)
                                                        : job_.account;
    case JobField::kPartition: {
      if (is_earlier) return entry(kPartitionAxis);
      const auto all = partitions();
      const std::size_t index = entry_of(at, kPartitionAxis, all.size());
      if (all[index] != nullptr) return all[index]->name;
      return names_ == nullptr || names_->empty() ? std::string_view() : (*names_)[index];
    }
    case JobField::kClass:
      return class_name();
    case JobField::kQos:
      return entry(kQosAxis);
    case JobField::kReservation:
      return entry(kReservationAxis);
    case JobField::kGpuType:
      return entry(kGpuTypeAxis);
    case JobField::kConstraint:
      return at.entry[kPreferenceAxis] == 0 ? job_.features : job_.prefer;
    case JobField::kGres:
      return kept(field, join(gres_items(gres_at(at))));
    case JobField::kGresFlags:
      return job_.gres_flags;
    case JobField::kSpank:
      return kept(field, join(*items(id, at)));
    default:
      break;
  }
  const std::string& value = job_.*row_of(field).text;
  // `/groups/optics/../lasers` is not in optics.
  const bool is_crooked =
      (row_of(field).traits & kIsPath) != 0 &&
      (value.find("/.") != std::string::npos || value.find("//") != std::string::npos);
  return is_crooked ? kept(field, std::filesystem::path(value).lexically_normal()) : value;
}

std::string_view JobFacts::entry(expr::VariableId /*id*/, std::string_view key) {
  const auto found = std::ranges::find(job_.spank_options, spank_key(key), &Setting::key);
  return found == job_.spank_options.end() ? std::string_view() : found->value;
}

/// Those of its tasks too, and those of all components.
Names JobFacts::licenses(bool with_counts) {
  Names all;
  const auto add = [&](const Job& job) {
    for (const auto& [list, factor] :
         {std::pair(&job.licenses, std::uint64_t{1}),
          {&job.task_licenses,
           std::max({job.resources.tasks, job.resources.min_nodes * job.resources.tasks_per_node,
                     std::uint64_t{1}})}}) {
      for (const auto& [name, count] : licenses_of(*list)) {
        if (count != 0)
          all.push_back(
              with_counts ? steward::text("{}:{}", name,
                                          std::min<std::uint64_t>(times(count, factor), UINT32_MAX))
                          : name);
      }
    }
  };
  add(job_);
  if (job_.other_components != nullptr) std::ranges::for_each(*job_.other_components, add);
  return all;
}

Names JobFacts::list(JobField field, const expr::Selection& at) {
  Names names;
  switch (field) {
    case JobField::kGroups:
      return names;
    case JobField::kOwners:
      for (const Membership& membership : site.memberships(job_))
        add_once(names, site.policy->owners[membership.owner].name);
      return names;
    case JobField::kPartition:
      for (const Partition* partition : partitions())
        names.push_back(partition != nullptr                   ? partition->name
                        : names_ == nullptr || names_->empty() ? ""
                                                               : (*names_)[names.size()]);
      return names;
    case JobField::kQos: {
      const bool may_be_routed =
          placed == nullptr && has_classes(site) && (job_.qos.empty() || job_.may_replace_qos);
      const Routed* routed = may_be_routed ? route() : nullptr;
      names = split_list(lower(routed != nullptr && routed->qos ? *routed->qos : job_.qos));
      return names.empty() && association() ? split_list(association()->default_qos) : names;
    }
    case JobField::kGpuType:
      return job_.resources.gpu_types();
    case JobField::kConstraint:
    case JobField::kPrefer:
    case JobField::kClusterConstraint:
      return feature_names(text(id_of(field), at));
    case JobField::kLicenses:
      return licenses(false);
    case JobField::kGres:
      gres_at(at).for_each([&](Resource gres, std::uint64_t /*count*/) {
        if (gres.is_gres()) names.emplace_back(gres.name());
      });
      return names;
    case JobField::kGresFlags:
      return split_list(job_.gres_flags);
    case JobField::kSpank:
      for (const Setting& option : job_.spank_options)
        names.push_back(option.key + '=' + option.value);
      return names;
    case JobField::kNodelist:
    case JobField::kExclude:
      return expand_hostlist(job_.*row_of(field).text).value_or(names);
    default:
      return split_list(job_.*row_of(field).text);
  }
}

const Names* JobFacts::items(expr::VariableId id, const expr::Selection& at) {
  const auto field = static_cast<JobField>(id);
  if (field == JobField::kGroups && job_.user != nullptr) return &job_.user->groups;
  const std::pair key(field,
                      field == JobField::kConstraint ? std::size_t{at.entry[kPreferenceAxis]} : 0);
  const Names* known = field == JobField::kGres ? nullptr : lookup(lists_, key);
  if (known != nullptr) return known;
  Names names = list(field, at);
  Names& stored = lists_[key];
  if (stored != names) stored = std::move(names);
  return &stored;
}

}  // namespace steward
