#include "slurm/select/job_features.hpp"

#include "slurm/controller/feature_hooks.hpp"
#include "slurm/controller/terms.hpp"
#include "slurm/select/ranking.hpp"
#include "slurm/select/reboot_test.hpp"

namespace steward {
namespace {

/// The sets of nodes to try, one after the other.
std::vector<NodeSet> choices_of(const Filter& filter, NodeSet offered) {
  if (filter.beside_counts) offered &= *filter.beside_counts;
  std::vector<NodeSet> choices;
  for (const NodeSet& alternative : filter.alternatives) {
    if (alternative.includes(offered)) return {offered};
    choices.push_back(offered & alternative);
  }
  return choices.empty() ? std::vector{offered} : choices;
}

int test_with_terms(const JobTest& test, const Catalog& catalog, const NodeSet& offered,
                    const std::function<int(const JobTest&)>& next) {
  const std::string_view features = features_in_use(*test.job);
  if (!uses_steward_terms(catalog, features)) return next(test);
  // A term that has lost its meaning matches no node, and Slurm sees to that.
  const Result<Filter> filter = evaluate_filter(catalog, features, FilterUse::kJob);
  if (!filter) return next(test);
  const bool is_ordered = !filter->orders.empty() && test.mode != SELECT_MODE_TEST_ONLY;
  const Reweighting weights(order_levels(catalog, *filter, is_ordered ? offered : NodeSet()));
  const NodeSet required = nodes_of(test.job->details->req_node_bitmap);
  int result = SLURM_ERROR;
  for (const NodeSet& nodes : choices_of(*filter, offered)) {
    if (nodes != offered && (nodes.size() < test.min_nodes || !nodes.includes(required))) continue;
    test.job->details->pn_min_memory = test.memory;
    fill(test.nodes, nodes);
    result = next(test);
    if (result == SLURM_SUCCESS) return result;
  }
  fill(test.nodes, offered);
  return result;
}

}  // namespace

bool has_special_features(const job_record_t& job) noexcept {
  if (job.details == nullptr) return false;
  const std::string_view features = features_in_use(job);
  return features.find_first_of("[*") != std::string_view::npos ||
         (has(features, '=') && xstrcasestr(features.data(), "est") != nullptr);
}

int test_with_features(const JobTest& test, const std::function<int(const JobTest&)>& next) {
  if (!has_special_features(*test.job)) return next(test);
  const auto site = site_for_terms();
  const NodeSet offered = nodes_of(test.nodes);
  const bool has_second_try = leaves_out_nodes(test, site->catalog, offered);
  const SharingAsAsked sharing(*test.job, test.mode);
  const int result = test_with_terms(test, site->catalog, offered, next);
  if (result != SLURM_SUCCESS || !has_second_try || test.job->start_time <= std::time(nullptr))
    return result;
  test.discard();
  return ESLURM_NODES_BUSY;
}

}  // namespace steward
