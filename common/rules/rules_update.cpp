// What is particular to an update: which rules it concerns, and what they cannot change in it.

#include "limits/look_up.hpp"
#include "rules/job_changes.hpp"
#include "rules/rules.hpp"

namespace steward {

void RuleRun::start_update() {
  earlier_job_ = std::make_unique<Job>(*request_.before);
  look_up_names(site_, *request_.records, *earlier_job_);
  earlier_job_->user = job_.user;
  earlier_ = std::make_unique<JobFacts>(site_, request_, *earlier_job_);
  earlier_->placed = &request_.placed;
  earlier_->is_earlier = true;
  facts_.before = earlier_.get();
  note_touched();
  // Routing's own changes are not the user's.
  const bool names_partition = request_.job.partitions != request_.before->partitions;
  facts_.changed =
      touched_ -
      (names_partition ? FieldSet() : FieldSet{JobField::kPartition, JobField::kPartitionMaxTime});
  // An update may widen what the job can get, and still change no size that the user sees.
  for (const JobField field : (facts_.changed & kSizeFields).fields()) {
    if (earlier_->show(field) == facts_.show(field))
      facts_.changed = facts_.changed - FieldSet{field};
  }
}

/// An update touches the fields that would read differently after it.
void RuleRun::note_touched() {
  const Job& job = *earlier_job_;
  for (const JobField field : (rules_.uses - kUserFields - touched_).fields()) {
    if (facts_.differs_from(*earlier_, field)) touched_.add(field);
  }
  touched_ |= FieldSet(given_fields(job).bits ^ given_fields(job_).bits) &
              (kOptionFields - FieldSet{JobField::kPartition, JobField::kClass});
  if (job.resources.all_memory != job_.resources.all_memory) touched_ |= kMemoryFields;
  if (job.account != job_.account) touched_ |= {JobField::kAccount, JobField::kOwners};
  if (job.qos != job_.qos && facts_.differs_from(*earlier_, JobField::kOwners))
    touched_.add(JobField::kOwners);
}

void RuleRun::remember(JobField field) {
  std::vector<FieldValue>& own = admission_.own_values;
  if (field == JobField::kConstraint && !job_.prefer.empty()) remember(JobField::kPrefer);
  // Routing has a note of its own for a job that names no partition.
  if (!kRedoneFields.has(field) || (field == JobField::kPartition && !facts_.given.has(field)))
    return;
  if (std::ranges::find(own, field, &FieldValue::field) == own.end())
    own.push_back({field, 0, redone_text(job_, field)});
}

/// What rules have added for the job's old place or state must not follow it to the new one.
void RuleRun::restore_own_values() {
  if (!request_.is_pending || request_.is_part) return;
  const FieldSet touched = touched_;
  std::erase_if(admission_.own_values, [&](const FieldValue& own) {
    const JobField written = own.field == JobField::kPrefer ? JobField::kConstraint : own.field;
    const auto is_stale = [&](const Rule& rule) {
      return rule.writes.meets({written, own.field}) && rule.reads.meets(touched);
    };
    if (facts_.placed != nullptr && std::ranges::none_of(rules_.changing, is_stale)) return false;
    give_redone_text(job_, own);
    admission_.edits.add(own.field);
    note_change(own.field);
    touched_ |= {written, own.field};
    return true;
  });
  facts_.given = present_;
  note_touched();
}

void RuleRun::finish_own_values() {
  ResourceRequest& now = job_.resources;
  // An update cannot take a job's limit of nodes away, but it can make it one that binds nothing.
  if (request_.before != nullptr && now.max_nodes == 0 &&
      request_.before->resources.max_nodes != 0) {
    remember(JobField::kMaxNodes);
    std::uint64_t most = 1;
    for (const Partition* partition : facts_.partitions())
      most = std::max(most, facts_.footprint(partition).most_nodes());
    now.max_nodes = most;
    now.prefers_fewest = !now.spreads;
  }
  std::erase_if(admission_.own_values,
                [&](const FieldValue& own) { return own.text == redone_text(job_, own.field); });
}

/// Slurm would refuse such an update halfway through, or has no way to say it.
std::optional<Error> RuleRun::beyond_an_update(FieldSet changed) const {
  const auto cannot = [](JobField field) {
    return Error{
        text("this would change the job's {}, which an update cannot do; submit the job anew",
             name_of(field))};
  };
  for (const JobField field : changed.fields()) {
    const bool is_cleared = !present_.has(field) && given_fields(*request_.before).has(field);
    if (request_.is_part || (!request_.is_pending && !fields_with(kIsLive).has(field)) ||
        (variable_of(field).type != expr::Type::kText && is_cleared && !kGpuFields.has(field) &&
         field != JobField::kMemPerGpu && field != JobField::kCpusPerGpu))
      return cannot(field);
  }
  const auto is_moved = [&](auto member) {
    return job_.resources.*member != request_.before->resources.*member &&
           job_.resources.*member != request_.job.resources.*member;
  };
  const auto has_memory = [](const Job& job) {
    return job.resources.all_memory ||
           (job.resources.memory_per_node | job.resources.memory_per_cpu) != 0;
  };
  if (has_memory(*request_.before) && !has_memory(job_)) return cannot(JobField::kMemory);
  if (is_moved(&ResourceRequest::exclusive)) return cannot(JobField::kExclusive);
  if (is_moved(&ResourceRequest::tasks_per_node)) return cannot(JobField::kTasksPerNode);
  return std::nullopt;
}

}  // namespace steward
