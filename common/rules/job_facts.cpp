// Where the job goes, and the fields that are amounts. job_texts.cpp has the others.

#include "rules/job_facts.hpp"

#include "limits/look_up.hpp"
#include "routing/route.hpp"
#include "rules/job_lists.hpp"

namespace steward {
namespace {

constexpr Uid kNobody = 65534;

double truth(bool is_so) { return is_so ? 1 : 0; }

/// What a rule reads that only changes a job or warns. Whole nodes count as the largest, and bring
/// only the GPUs that all of them have.
Size usual_size(const Footprint& footprint, std::uint64_t nodes) {
  Size size = footprint.on(nodes, Bound::kLeast);
  const Demand& demand = footprint.demand();
  if (footprint.kinds().size() <= 1 || (!demand.takes_whole_nodes && !demand.takes_all_memory()))
    return size;
  const Size largest = footprint.on(nodes, Bound::kMost);
  for (const Resource resource : {kCpu, kMem}) {
    if (resource == kCpu && !demand.takes_whole_nodes) continue;
    size.total[resource] = largest.total[resource];
    size.fullest[resource] = largest.fullest[resource];
  }
  return size;
}

}  // namespace

double size_field(JobField field, const Size& size) {
  const auto ratio = [&](Resource resource, Resource per) {
    return size.total[per] == 0 ? 0 : real(size.total[resource]) / real(size.total[per]);
  };
  switch (field) {
    case JobField::kTasks:
      return real(size.tasks);
    case JobField::kTasksPerNode:
      return real(size.tasks_per_node);
    case JobField::kCpus:
      return real(size.total[kCpu]);
    case JobField::kCpusPerTask:
      return real(size.cpus_per_task);
    case JobField::kCpusPerNode:
      return real(size.fullest[kCpu]);
    case JobField::kCpusPerGpu:
      return ratio(kCpu, kGpu);
    case JobField::kGpus:
      return real(size.total[kGpu]);
    case JobField::kGpusPerNode:
      return real(size.fullest[kGpu]);
    case JobField::kMemory:
      return real(size.fullest[kMem]);
    case JobField::kMemPerCpu:
      return ratio(kMem, kCpu);
    case JobField::kMemPerGpu:
      return ratio(kMem, kGpu);
    default:
      return real(size.total[kNode]);
  }
}

JobFacts::JobFacts(const Site& site, const Request& request, const Job& job, bool stays)
    : site(site), request(request), job_(job) {
  if (stays) placed = request.is_part ? &request.job.partitions : &request.placed;
}

void JobFacts::forget(FieldSet fields) {
  if (!lists_.empty()) lists_.clear();
  if (!fields.meets(kPlacementFields)) return;
  verdict_.reset();
  partitions_.clear();
  association_.reset();
  sizes_.clear();
  fit_.reset();
}

const Fit& JobFacts::fit() { return fit_ ? *fit_ : fit_.emplace(site, job_); }

Verdict JobFacts::take_verdict() {
  return verdict_ ? *std::exchange(verdict_, std::nullopt)
                  : steward::route(fit(), *request.records);
}

void JobFacts::settle(const Routed& routed) {
  forget({});
  partitions_.clear();
  association_.reset();
  settled_ = &routed;
}

const Routed* JobFacts::route() {
  if (settled_ != nullptr) return settled_;
  if (!verdict_) verdict_ = steward::route(fit(), *request.records);
  return std::get_if<Routed>(&*verdict_);
}

std::span<const Partition* const> JobFacts::partitions() {
  if (!partitions_.empty()) return partitions_;
  names_ = placed != nullptr ? placed : &job_.partitions;
  for (const std::string& name : *names_) partitions_.push_back(site.cluster->find_partition(name));
  const bool needs_route =
      settled_ != nullptr || (placed == nullptr && (names_->empty() || has(partitions_, nullptr)));
  const Routed* routed = needs_route ? route() : nullptr;
  if (routed != nullptr && !routed->partitions.empty() &&
      (names_->empty() || !routed->is_left_alone)) {
    partitions_ = routed->partitions;
    names_ = nullptr;
  }
  if (partitions_.empty()) partitions_.push_back(site.cluster->default_partition());
  // Slurm turns to the Alternate only after job_submit, and only for a list that is new.
  for (const Partition*& partition : partitions_) {
    if (partition != nullptr && !partition->takes_jobs && !has(request.placed, partition->name) &&
        !has(job_.queued_in, partition->name))
      partition = site.cluster->after_alternates(partition);
  }
  return partitions_;
}

std::span<const Partition* const> JobFacts::partitions_at(const expr::Selection& at) {
  const auto all = partitions();
  if ((at.fixed & axis_bit(kPartitionAxis)) == 0) return all;
  // A rule may have shortened the list since the entry was picked.
  return all.subspan(std::min<std::size_t>(at.entry[kPartitionAxis], all.size() - 1), 1);
}

/// Slurm goes by the partition that it tries first.
const std::optional<Association>& JobFacts::association() {
  if (association_) return *association_;
  if (!request.records->has_accounts()) return association_.emplace();
  const Partition* first = nullptr;
  for (const Partition* partition : partitions()) {
    if (first == nullptr || (partition != nullptr && partition->tier > first->tier))
      first = partition;
  }
  return association_.emplace(
      association_in(site, *request.records, job_, first == nullptr ? "" : first->name));
}

const Footprint& JobFacts::footprint(const Partition* partition) {
  static const auto* const nowhere = new Partition;
  return fit().footprint(partition == nullptr ? *nowhere : *partition);
}

JobFacts::Sizes& JobFacts::sizes_in(const Partition* partition) {
  const auto known = std::ranges::find(sizes_, partition, &Sizes::partition);
  return known != sizes_.end() ? *known : sizes_.emplace_front(Sizes{partition});
}

const std::vector<Size>& JobFacts::corners(const Partition* partition) {
  std::vector<Size>& corners = sizes_in(partition).corners;
  if (corners.empty()) corners = footprint(partition).corners();
  return corners;
}

/// Where no one partition is being tried, the most that any of them would give.
template <typename Read>
double JobFacts::of_size(const expr::Selection& at, Read read) {
  if (supposed != nullptr) return read(*supposed);
  double most = 0;
  for (const Partition* partition : partitions_at(at)) {
    const Footprint& there = footprint(partition);
    std::optional<Size>& usual = sizes_in(partition).usual;
    if (!usual) usual = usual_size(there, there.fewest_nodes());
    most = std::max(
        most,
        at.entry[kSizeAxis] == 0
            ? read(*usual)
            : read(usual_size(there, std::min(there.demand().widest, job_.resources.max_nodes))));
  }
  return most;
}

Tres JobFacts::gres_at(const expr::Selection& at) {
  Tres all;
  of_size(at, [&](const Size& size) { return all = most(all, size.total), 0.0; });
  return all;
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
  if (site.cluster->settings().enforces_limits) {
    const auto qos = request.records->qos(std::string(text(id_of(JobField::kQos), at)));
    const auto limit = qos && qos->limits.max_time
                           ? qos->limits.max_time
                           : association().value_or(Association()).limits.max_time;
    longest = std::min(longest, limit.value_or(kUnlimited));
  }
  return real(longest);
}

double JobFacts::amount(expr::VariableId id, const expr::Selection& at) {
  const auto field = static_cast<JobField>(id);
  const ResourceRequest& asked = job_.resources;
  if (kSizeFields.has(field))
    return of_size(at, [&](const Size& size) { return size_field(field, size); });
  switch (field) {
    case JobField::kUid:
      return job_.uid.value_or(job_.user == nullptr ? kNobody : job_.user->uid.value_or(kNobody));
    case JobField::kPartitionMaxTime: {
      const Partition* partition = partitions_at(at).front();
      return real(partition == nullptr ? kUnlimited : partition->max_time);
    }
    case JobField::kTime:
      return time(at);
    case JobField::kTimeMin:
      return real(job_.time_min.value_or(Minutes(0)));
    case JobField::kMaxNodes:
      return asked.max_nodes != 0 && !asked.prefers_fewest ? real(asked.max_nodes)
                                                           : amount(id_of(JobField::kNodes), at);
    case JobField::kGpusPerJob:
      return real(asked.per_job[kGpu]);
    case JobField::kExclusive:
      return truth(asked.exclusive || asked.keeps_cores ||
                   std::ranges::any_of(partitions_at(at), [](const Partition* p) {
                     return p != nullptr && p->cpu_unit == CpuUnit::kNode;
                   }));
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
      return truth(request.before != nullptr);
    case JobField::kHetComponent:
      return job_.het_component.value_or(0);
    default:
      return real(asked.*row_of(field).count);
  }
}

double JobFacts::count(expr::VariableId id, std::string_view item, const expr::Selection& at) {
  if (static_cast<JobField>(id) == JobField::kGres)
    return of_size(at, [&](const Size& size) { return real(size.total[Resource(item)]); });
  double total = 0;
  for (const auto& [name, count] : licenses_of(join(licenses(true))))
    total += name == item ? real(count) : 0;
  return total;
}

bool JobFacts::is(expr::Op question, expr::VariableId id) {
  const auto field = static_cast<JobField>(id);
  if (question == expr::Op::kZeroIfAll) return job_.resources.all_memory;
  if (question == expr::Op::kChanged) return changed.has(field);
  if (field != JobField::kClass) return given.has(field);
  return std::ranges::any_of(request.job.partitions, [&](const std::string& name) {
    return site.policy->class_named(name) != nullptr;
  });
}

std::size_t JobFacts::entries(std::size_t axis) {
  const ResourceRequest& asked = job_.resources;
  if (axis == kSizeAxis)
    return !asked.prefers_fewest && asked.max_nodes > std::max<std::uint64_t>(asked.min_nodes, 1)
               ? 2
               : 1;
  if (axis == kPreferenceAxis) return job_.prefer.empty() ? 1 : 2;
  if (axis == kPartitionAxis) return partitions().size();
  const JobField field = axis == kQosAxis           ? JobField::kQos
                         : axis == kReservationAxis ? JobField::kReservation
                                                    : JobField::kGpuType;
  return std::max<std::size_t>(items(id_of(field), {})->size(), 1);
}

std::string JobFacts::show(JobField field) {
  const expr::Variable& variable = variable_of(field);
  const expr::VariableId id = id_of(field);
  const bool has_entries =
      variable.axis != 0 && (variable.traits & expr::Variable::kEntryHasItems) == 0;
  if (variable.type == expr::Type::kList || (variable.type == expr::Type::kText && has_entries))
    return join(*items(id, {}));
  if (variable.type == expr::Type::kText) return std::string(text(id, {}));
  expr::Selection at;
  std::string shown = expr::show_amount(variable.type, amount(id, at));
  if (!kSizeFields.has(field) || entries(kSizeAxis) == 1) return shown;
  at.entry[kSizeAxis] = 1;
  const std::string widest = expr::show_amount(variable.type, amount(id, at));
  return widest == shown ? shown : shown + "-" + widest;
}

bool JobFacts::differs_from(JobFacts& other, JobField field) {
  if (show(field) != other.show(field)) return true;
  if (field == JobField::kLicenses) return licenses(true) != other.licenses(true);
  if (field == JobField::kConstraint) return job_.prefer != other.job_.prefer;
  if (!kSizeFields.has(field)) return false;
  const auto values = [&](JobFacts& facts) {
    Names all;
    for (const Partition* partition : facts.partitions()) {
      for (const Size& size : facts.corners(partition)) {
        all.push_back(field == JobField::kGres ? join(gres_items(size.total))
                                               : std::to_string(size_field(field, size)));
      }
    }
    return sorted(std::move(all));
  };
  return values(*this) != values(other);
}

}  // namespace steward
