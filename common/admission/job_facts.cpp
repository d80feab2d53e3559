#include "admission/job_facts.hpp"

#include "admission/job_changes.hpp"
#include "admission/route.hpp"
#include "model/hostlist.hpp"

namespace steward {
namespace {

constexpr Uid kNobody = 65534;

double truth(bool is_so) { return is_so ? 1 : 0; }
expr::VariableId id_of(JobField field) { return static_cast<expr::VariableId>(field); }

bool has_classes(const Site& site) {
  return !site.policy->classes.empty() || !site.policy->preempt_classes.empty();
}

/// A rule may have shortened the list since the entry was picked.
std::size_t entry_of(const expr::Selection& at, JobAxis axis, std::size_t size) {
  return std::min<std::size_t>(at.entry[axis], size - 1);
}

/// The features of a constraint, without its operators and counts.
Names feature_names(std::string features) {
  std::replace_if(
      features.begin(), features.end(), [](char c) { return has(std::string_view("&|[]()"), c); },
      ',');
  Names words = split_list(features);
  for (std::string& word : words) word.erase(std::min(word.find('*'), word.size()));
  return words;
}

}  // namespace

void JobFacts::forget(FieldSet fields) {
  if (!lists_.empty()) lists_.clear();
  if (!fields.meets(kPlacementFields)) return;
  verdict_.reset();
  names_ = nullptr;
  size_.reset();
}

void JobFacts::settle(const Routed& routed) {
  forget(kPlacementFields);
  settled_ = &routed;
}

const Routed* JobFacts::route() {
  if (settled_ != nullptr) return settled_;
  if (!verdict_) verdict_ = steward::route(site_, job_, *request_.records);
  return std::get_if<Routed>(&*verdict_);
}

/// Null if the job's partitions are those of its route.
const Names* JobFacts::partition_names() {
  if (names_ != nullptr) return names_;
  if (settled_ != nullptr && !settled_->is_left_alone && !settled_->partitions.empty())
    return nullptr;
  const Names& names = stays ? request_.placed : job_.partitions;
  named_.clear();
  for (const std::string& name : names) named_.push_back(site_.cluster->find_partition(name));
  if (!stays && (named_.empty() || has(named_, nullptr))) {
    const Routed* routed = route();
    if (routed != nullptr && !routed->partitions.empty() &&
        (names.empty() || !routed->is_left_alone))
      return nullptr;
  }
  if (named_.empty()) named_.push_back(site_.cluster->default_partition());
  return names_ = &names;
}

std::span<const Partition* const> JobFacts::partitions() {
  return partition_names() != nullptr ? named_ : route()->partitions;
}

std::span<const Partition* const> JobFacts::partitions_at(const expr::Selection& at) {
  const auto all = partitions();
  if ((at.fixed & axis_bit(kPartitionAxis)) == 0) return all;
  return all.subspan(entry_of(at, kPartitionAxis, all.size()), 1);
}

/// Slurm gives a job without a limit its first partition's default, or else the most that it may
/// have.
double JobFacts::time(const expr::Selection& at) {
  if (job_.time_limit) return real(*job_.time_limit);
  if (const Routed* routed = route(); routed != nullptr && routed->time_limit)
    return real(*routed->time_limit);
  const auto listed = partitions_at(at);
  if (listed.front() != nullptr && listed.front()->default_time)
    return real(*listed.front()->default_time);
  Minutes longest{};
  for (const Partition* partition : listed)
    longest = std::max(longest, partition == nullptr ? kUnlimited : partition->max_time);
  if (site_.cluster->settings().enforces_limits) {
    const auto qos = request_.records->qos(std::string(text(id_of(JobField::kQos), at)));
    const auto association = request_.records->association(job_, "");
    const auto limit = qos && qos->limits.max_time ? qos->limits.max_time
                       : association               ? association->limits.max_time
                                                   : std::nullopt;
    longest = std::min(longest, limit.value_or(kUnlimited));
  }
  return real(longest);
}

/// Where the partition matters and none is being tried, the most that any of them would give.
double JobFacts::size(JobField field, const expr::Selection& at) {
  const bool is_widest = at.entry[kSizeAxis] != 0;
  if (!size_) size_ = size_of(job_, false, nullptr, site_.nodes());
  if (!size_->by_partition.has(field))
    return is_widest ? size_of(job_, true, nullptr, site_.nodes()).of(field) : size_->of(field);
  double most = 0;
  for (const Partition* partition : partitions_at(at))
    most = std::max(most, size_of(job_, is_widest, partition, site_.nodes()).of(field));
  return most;
}

double JobFacts::amount(expr::VariableId id, const expr::Selection& at) {
  switch (const auto field = static_cast<JobField>(id)) {
    case JobField::kUid:
      return job_.uid.value_or(job_.user == nullptr ? kNobody : job_.user->uid.value_or(kNobody));
    case JobField::kPartitionMaxTime: {
      const Partition* partition = partitions_at(at).front();
      return real(partition == nullptr ? kUnlimited : partition->max_time);
    }
    case JobField::kTime:
      return time(at);
    case JobField::kMaxNodes:
      return job_.resources.max_nodes != 0 ? real(job_.resources.max_nodes)
                                           : size(JobField::kNodes, at);
    case JobField::kThreadsPerCore:
      return real(job_.resources.threads_per_core);
    case JobField::kExclusive:
      return truth(job_.resources.exclusive);
    case JobField::kInteractive:
      return truth(job_.is_interactive);
    case JobField::kRequeue:
      return truth(!job_.is_interactive && job_.requeue.value_or(job_.requeues_by_default));
    case JobField::kArraySize:
      return real(job_.array_size);
    case JobField::kWantsMail:
      return truth(job_.wants_mail);
    case JobField::kArgumentCount:
      return real(job_.argument_count);
    case JobField::kArgumentLength:
      return real(job_.argument_length);
    case JobField::kUpdating:
      return truth(request_.before != nullptr);
    default:
      return size(field, at);
  }
}

std::string_view JobFacts::class_name() {
  if (!has_classes(site_)) return {};
  const Routed* routed = stays ? nullptr : route();
  const JobClass* found = routed != nullptr ? routed->job_class : nullptr;
  if (routed == nullptr && !job_.partitions.empty())
    found = site_.policy->class_named(job_.partitions.front());
  if (routed == nullptr && found == nullptr)
    found = site_.policy->class_for(Minutes(static_cast<std::int64_t>(time({}))));
  return found == nullptr ? std::string_view() : found->name;
}

std::string_view JobFacts::text(expr::VariableId id, const expr::Selection& at) {
  const auto entry = [&](JobAxis axis) {
    const Names& all = *items(id);
    return all.empty() ? std::string_view() : all[entry_of(at, axis, all.size())];
  };
  switch (const auto field = static_cast<JobField>(id)) {
    case JobField::kUser:
      return job_.user == nullptr ? std::string_view() : job_.user->name;
    case JobField::kPartition: {
      const auto all = partitions();
      const std::size_t index = entry_of(at, kPartitionAxis, all.size());
      if (all[index] != nullptr) return all[index]->name;
      return names_->empty() ? std::string_view() : (*names_)[index];
    }
    case JobField::kClass:
      return class_name();
    case JobField::kQos:
      return entry(kQosAxis);
    case JobField::kReservation:
      return entry(kReservationAxis);
    case JobField::kGpuType:
      return entry(kGpuTypeAxis);
    default:
      return job_.*text_member(field);
  }
}

Names JobFacts::list(JobField field) {
  Names names;
  switch (field) {
    case JobField::kOwners:
      for (const Membership& membership : site_.memberships(job_))
        add_once(names, site_.policy->owners[membership.owner].name);
      return names;
    case JobField::kPartition:
      for (std::uint16_t i = 0; i < partitions().size(); ++i)
        names.emplace_back(text(id_of(field), {axis_bit(kPartitionAxis), {i}}));
      return names;
    case JobField::kQos: {
      const bool may_be_routed =
          !stays && has_classes(site_) && (job_.qos.empty() || job_.may_replace_qos);
      const Routed* routed = may_be_routed ? route() : nullptr;
      names = split_list(lower(routed != nullptr && routed->qos ? *routed->qos : job_.qos));
      if (!names.empty()) return names;
      const auto association = request_.records->association(job_, "");
      return association ? split_list(association->default_qos) : names;
    }
    case JobField::kConstraint:
      return feature_names(job_.features + "," + job_.prefer);
    case JobField::kLicenses:
      for (Equipment& license : licenses_of(job_.licenses))
        names.push_back(std::move(license.name));
      return names;
    case JobField::kNodelist:
    case JobField::kExclude:
      return expand_hostlist(job_.*text_member(field)).value_or(names);
    case JobField::kReservation:
      return split_list(job_.reservation_name);
    default:
      return names;
  }
}

const Names* JobFacts::items(expr::VariableId id) {
  const auto field = static_cast<JobField>(id);
  if (field == JobField::kGroups && job_.user != nullptr) return &job_.user->groups;
  if (field == JobField::kGpuType) return &job_.gpu_types;
  if (const Names* known = lookup(lists_, field)) return known;
  return &lists_.emplace(field, list(field)).first->second;
}

double JobFacts::count(expr::VariableId /*id*/, std::string_view item) {
  double total = 0;
  for (const Equipment& license : licenses_of(job_.licenses))
    total += license.name == item ? real(license.count) : 0;
  return total;
}

bool JobFacts::is(expr::Op question, expr::VariableId id) {
  const auto field = static_cast<JobField>(id);
  if (question == expr::Op::kZeroIfAll) return job_.resources.all_memory;
  if (question == expr::Op::kChanged) return changed.has(field);
  if (field != JobField::kClass) return given.has(field);
  const Names& named = request_.job.partitions;
  return std::any_of(named.begin(), named.end(), [&](const std::string& name) {
    return site_.policy->class_named(name) != nullptr;
  });
}

std::size_t JobFacts::entries(std::size_t axis) {
  if (axis == kSizeAxis)
    return job_.resources.max_nodes > std::max<std::uint64_t>(job_.resources.min_nodes, 1) ? 2 : 1;
  if (axis == kPartitionAxis) return partitions().size();
  const JobField field = axis == kQosAxis           ? JobField::kQos
                         : axis == kReservationAxis ? JobField::kReservation
                                                    : JobField::kGpuType;
  return std::max<std::size_t>(items(id_of(field))->size(), 1);
}

std::string JobFacts::show(JobField field) {
  const expr::Variable& variable = variable_of(field);
  const expr::VariableId id = id_of(field);
  if (variable.type == expr::Type::kList ||
      (variable.type == expr::Type::kText && variable.axis != 0))
    return join(*items(id));
  if (variable.type == expr::Type::kText) return std::string(text(id, {}));
  expr::Selection at;
  std::string shown = expr::show_amount(variable.type, amount(id, at));
  if (variable.axis != axis_bit(kSizeAxis) || entries(kSizeAxis) == 1) return shown;
  at.entry[kSizeAxis] = 1;
  const std::string widest = expr::show_amount(variable.type, amount(id, at));
  return widest == shown ? shown : shown + "-" + widest;
}

}  // namespace steward
