// job_submit/steward: a job gets the partitions that its owners allow.

#include "slurm/plugin.hpp"

#include <cerrno>

#include "slurm/controller/list_keeper.hpp"
#include "slurm/controller/router.hpp"

using namespace steward;  // NOLINT(google-build-using-namespace)

STEWARD_PLUGIN("job_submit/steward", "Steward job routing");

namespace {

int refuse_on_fault(char** message) {
  if (message != nullptr)
    assign(*message, "job_submit/steward failed; try again, or tell an administrator");
  return SLURM_ERROR;
}

int modify(job_desc_msg_t* request, job_record_t* job, uid_t submitter, char** message) {
  const int result = guarded(
      "job_modify", [&] { return refuse_on_fault(message); },
      [&] { return route_update(*request, *job, submitter, message); });
  // Without slurmdbd, Slurm takes whatever errno holds for the outcome of a change of partition.
  errno = 0;
  return result;
}

}  // namespace

// Fallback: the controller does not start.
STEWARD_EXPORT int init() {
  if (!in_controller()) return SLURM_SUCCESS;
  return guarded(
      "job_submit init", [] { return SLURM_ERROR; },
      [] {
        if (!Runtime::get().join(&Plugins::job_submit)) return SLURM_ERROR;
        ListKeeper::get().start();
        return SLURM_SUCCESS;
      });
}

STEWARD_EXPORT int fini() {
  if (in_controller())
    guarded("job_submit fini", [] { Runtime::get().leave(&Plugins::job_submit); });
  return SLURM_SUCCESS;
}

// Fallback: the job is refused.
STEWARD_EXPORT int job_submit(job_desc_msg_t* request, std::uint32_t submitter, char** message) {
  return guarded(
      "job_submit", [&] { return refuse_on_fault(message); },
      [&] { return route_submission(*request, submitter, message); });
}

// Fallback: the update is refused.
#if STEWARD_SLURM_SINCE(23, 11)
STEWARD_EXPORT int job_modify(job_desc_msg_t* request, job_record_t* job, std::uint32_t submitter,
                              char** message) {
  return modify(request, job, submitter, message);
}
#else
STEWARD_EXPORT int job_modify(job_desc_msg_t* request, job_record_t* job, std::uint32_t submitter) {
  return modify(request, job, submitter, nullptr);
}
#endif
