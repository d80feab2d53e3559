#include "slurm/select/reboot_test.hpp"

#include <array>

#include "lang/filter.hpp"
#include "slurm/controller/feature_hooks.hpp"

#pragma weak avail_node_bitmap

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

bool may_be_taken_for_reboot(const job_record_t& job) noexcept {
  return job.details != nullptr && features_in_use(job).find_first_of("[*") != std::string::npos &&
         is_only_features_plugin();
}

/// Those of `nodes` that Slurm is sure to offer the job, apart from backfill's own plans.
NodeSet usable_by(job_record_t& job, NodeSet nodes) {
  nodes &= nodes_of(job.part_ptr->node_bitmap) & nodes_of(avail_node_bitmap);
  nodes -= nodes_of(job.details->exc_node_bitmap);
  if (job.resv_ptr != nullptr) nodes &= nodes_of(job.resv_ptr->node_bitmap);
  for_each_in<slurmctld_resv_t>(resv_list, [&](const slurmctld_resv_t& other) {
    if (&other != job.resv_ptr) nodes -= nodes_of(other.node_bitmap);
  });
  if (nodes.empty()) return nodes;
  // Without the features, of which backfill has put one part in place.
  const Bitmap bitmap = bitmap_of(nodes);
  SlurmList in_use = std::exchange(job.details->feature_list_use, nullptr);
  const int result = job_req_node_filter(&job, bitmap.get(), true);
  job.details->feature_list_use = in_use;
  return result == SLURM_SUCCESS ? nodes_of(bitmap.get()) : NodeSet();
}

}  // namespace

bool leaves_out_nodes(const JobTest& test, const Catalog& catalog, const NodeSet& offered) {
  job_record_t& job = *test.job;
  if (test.mode != SELECT_MODE_WILL_RUN || !may_be_taken_for_reboot(job) ||
      job.details->whole_node != 0 || job.details->features_use == nullptr ||
      job.part_ptr == nullptr)
    return false;
  const Result<Filter> filter = evaluate_filter(catalog, features_in_use(job), FilterUse::kJob);
  if (!filter) return false;
  NodeSet with_all = filter->nodes;
  for (const auto& part : filter->counts) with_all &= part.first;
  for (const NodeSet& alternative : filter->alternatives) with_all &= alternative;
  return with_all.includes(offered) && !usable_by(job, filter->nodes - with_all).empty();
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
