#include "slurm/select/stock.hpp"

#include <dlfcn.h>

namespace steward {
namespace {

template <typename Function>
void find(Function& function, const char* name) {
  function = reinterpret_cast<Function>(dlsym(RTLD_NEXT, name));
}

}  // namespace

Bitmap bitmap_of(const NodeSet& nodes) {
  Bitmap bitmap(bit_alloc(node_record_count));
  fill(bitmap.get(), nodes);
  return bitmap;
}

const Stock& Stock::get() {
  static const Stock stock = [] {
    Stock found;
    find(found.job_test, "select_p_job_test");
    find(found.resv_test, "select_p_resv_test");
    find(found.init, "init");
    find(found.node_init, "select_p_node_init");
    find(found.reconfigure, "select_p_reconfigure");
    find(found.nodeinfo_set, "select_p_select_nodeinfo_set");
    find(found.job_fini, "select_p_job_fini");
    return found;
  }();
  return stock;
}

bool Stock::is_complete() const {
  return job_test != nullptr && init != nullptr && node_init != nullptr && reconfigure != nullptr &&
         nodeinfo_set != nullptr && job_fini != nullptr;
}

int JobTest::run() const {
  return Stock::get().job_test(job, nodes, min_nodes, max_nodes, wanted_nodes, mode, preemptable,
                               preempted, excluded_cores, will_run);
}

int JobTest::run_on(const NodeSet& candidates) const {
  if (candidates.size() < min_nodes ||
      !candidates.includes(nodes_of(job->details->req_node_bitmap)))
    return SLURM_ERROR;
  job->details->pn_min_memory = memory;
  fill(nodes, candidates);
  return run();
}

void JobTest::discard() const {
  job->details->pn_min_memory = memory;
  if (IS_JOB_PENDING(job)) free_job_resources(&job->job_resrcs);
  if (preempted != nullptr && *preempted != nullptr)
    list_destroy(std::exchange(*preempted, nullptr));
}

}  // namespace steward
