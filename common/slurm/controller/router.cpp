#include "slurm/controller/router.hpp"

#include "slurm/controller/decision.hpp"
#include "slurm/controller/job_edits.hpp"
#include "slurm/controller/live_records.hpp"
#include "slurm/controller/pbs_jobs.hpp"
#include "slurm/jobs.hpp"

namespace steward {
namespace {

/// As many as Slurm's own clients send.
constexpr std::size_t kMostComponents = 128;

/// Slurm hands over the components of a het job in one thread, in order, and nothing between them.
std::vector<Job>& earlier_components() {
  thread_local std::vector<Job> components;
  return components;
}

}  // namespace

int route_submission(job_desc_msg_t& message, Uid submitter, char** note) {
  if (const auto refusal = refusal_of_long_lists(message)) return refuse(*refusal, note);
  const auto site = Runtime::get().site();
  const RuleSet* rules = site->policy->rules.get();
  const LiveRecords records(submitter);
  Request request{.job = submitted_job(message, rules == nullptr ? FieldSet() : rules->uses),
                  .options = options_of(message),
                  .script = view(message.script),
                  .records = &records};
  request.options.ignores_pbs = ignores_pbs(message);
  request.job.uid = message.user_id;
  request.job.submitter = submitter;
  const std::optional<std::uint32_t> component = request.job.het_component;
  if (component && *component != earlier_components().size()) earlier_components().clear();
  if (component) join_components(request.job, earlier_components());
  const Directory::Found user = find_user(*site, request);
  Admission admission = decide(*site, request, 0);
  if (component >= kMostComponents && rules != nullptr)
    admission.refusal = {Refused::Cause::kAccess, "too_many_entries",
                         text("a job can have at most {} components", kMostComponents)};
  Runtime::get().tally.count(admission);
  if (admission.refusal) {
    // scrontab does not show the note.
    if ((message.bitflags & CRON_JOB) != 0) {
      log_info(text("a scrontab job of uid {} is refused: {}", message.user_id,
                    admission.refusal->reason));
    }
    return refuse(*admission.refusal, note);
  }
  if (component && rules != nullptr) earlier_components().push_back(as_component(admission));
  write_edits(request.job, admission, message);
  mark_pbs_job(message);
  if (gets_mark(request, admission)) message.bitflags |= JOB_PART_ASSIGNED;
  if (message.spank_job_env_size != 0 || !admission.own_values.empty())
    write_own_values(message.spank_job_env, message.spank_job_env_size, admission);
  note_routed_memory(message.spank_job_env, message.spank_job_env_size, admission.route.memory);
  write_route_note(message.spank_job_env, message.spank_job_env_size,
                   note_for(*site, request, admission, 0));
  if (!admission.warnings.empty() && note != nullptr) assign(*note, join(admission.warnings, "\n"));
  return SLURM_SUCCESS;
}

}  // namespace steward
