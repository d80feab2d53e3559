#include "slurm/select/sharing.hpp"

#include <array>

#include "slurm/controller/feature_hooks.hpp"

namespace steward {
namespace {

struct Sharing {
  std::uint32_t job = 0;
  std::uint8_t share_res = NO_VAL8;
  std::uint8_t whole_node = 0;
};

/// What jobs asked for, as seen at submission and at each attempt to start. Slurm keeps it on its
/// stack during the test. An entry may be lost or old: then a plan is off, but never a start.
Sharing& remembered(std::uint32_t job) {
  static std::array<Sharing, 16384> table;
  return table[job % table.size()];
}

}  // namespace

bool may_be_taken_for_reboot(const job_record_t& job) noexcept {
  return job.details != nullptr && features_in_use(job).find_first_of("[*") != std::string::npos &&
         is_only_features_plugin();
}

SharingAsAsked::SharingAsAsked(job_record_t& job, std::uint16_t mode) noexcept {
  if (!may_be_taken_for_reboot(job)) return;
  JobDetails& details = *job.details;
  Sharing& known = remembered(job.job_id);
  if (mode != SELECT_MODE_WILL_RUN) {
    known = {job.job_id, details.share_res, details.whole_node};
    return;
  }
  const bool looks_exclusive =
      details.share_res == 0 && (details.whole_node & WHOLE_NODE_REQUIRED) != 0;
  if (!looks_exclusive || job.part_ptr == nullptr || job.part_ptr->max_share == 0) return;
  // Backfill flags a job that asked for no kind of whole node. `--test-only` does not.
  const std::uint64_t flag = job.bit_flags & BF_WHOLE_NODE_TEST;
  if (flag == 0 && known.job != job.job_id) return;
  const Sharing asked = known.job == job.job_id ? known : Sharing();
  job_ = &job;
  flag_ = flag;
  whole_node_ = std::exchange(details.whole_node, flag != 0 ? 0 : asked.whole_node);
  details.share_res = asked.share_res;
  job.bit_flags &= ~flag;
}

SharingAsAsked::~SharingAsAsked() {
  if (job_ == nullptr) return;
  job_->details->share_res = 0;
  job_->details->whole_node = whole_node_;
  job_->bit_flags |= flag_;
}

}  // namespace steward
