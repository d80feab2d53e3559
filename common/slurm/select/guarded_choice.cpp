#include "slurm/select/guarded_choice.hpp"

#include "guarantee/rule.hpp"
#include "slurm/select/kept_cores.hpp"
#include "slurm/select/preemptions.hpp"

namespace steward {
namespace {

thread_local const StartingAhead* starting_ahead = nullptr;

struct DestroyList {
  void operator()(std::remove_pointer_t<SlurmList>* list) const { list_destroy(list); }
};
using OwnedList = std::unique_ptr<std::remove_pointer_t<SlurmList>, DestroyList>;

std::vector<JobId> ids_in(SlurmList jobs) {
  std::vector<JobId> ids;
  for_each_in<job_record_t>(jobs, [&](const job_record_t& job) { ids.push_back(job.job_id); });
  return ids;
}

class StockSelect {
 public:
  StockSelect(const JobTest& test, const Situation& situation, const JobShape& shape,
              const Attempt& attempt)
      : test_(test), job_(*test.job), situation_(situation), shape_(shape), attempt_(attempt) {}
  StockSelect(const StockSelect&) = delete;
  StockSelect& operator=(const StockSelect&) = delete;
  ~StockSelect() { FREE_NULL_LIST(preempted_); }

  std::optional<NodePick> pick_from(const NodeOffer& offer) {
    JobTest test = test_;
    if (test.preempted == nullptr) test.preempted = &preempted_;
    test.discard();
    test.max_nodes =
        static_cast<std::uint32_t>(std::min<std::size_t>(test.max_nodes, offer.most_nodes));
    test.wanted_nodes = std::min(test.wanted_nodes, test.max_nodes);
    const OwnedList victims = victims_for(offer.victims);
    test.preemptable = victims.get();
    const KeptCores cores(offer.parts, *situation_.ledger, test.excluded_cores);
    test.excluded_cores = cores.get();
    if (attempt_(test, offer.nodes, offer.avoided) != SLURM_SUCCESS) return std::nullopt;

    const NodeSet nodes = nodes_of(test.nodes);
    const bool is_start = test.mode == SELECT_MODE_RUN_NOW;
    // Only for a start does the plugin say how much it takes of each node.
    NodePick pick{is_start && job_.job_resrcs != nullptr ? allocation_of(job_, shape_.claim, nodes)
                                                         : shape_.on(nodes.indexes()),
                  situation_.now, ids_in(*test.preempted)};
    if (!is_start && job_.start_time > std::time(nullptr)) pick.start = job_.start_time;
    pick.allocation.end = shape_.end_if_started(pick.start);
    return pick;
  }

 private:
  [[nodiscard]] OwnedList victims_for(Victims victims) const {
    if (victims == Victims::kNone) return nullptr;
    std::vector<JobId> ids =
        allowed_victims(situation_, shape_.claim, victims, ids_in(test_.preemptable));
    const bool needs_new = starting_ahead != nullptr && starting_ahead->needs_new_victims;
    const bool keeps_to_its_own = !needs_new && awaits_its_victims(job_.job_id);
    if (victims == Victims::kBorrowers || keeps_to_its_own) {
      std::erase_if(ids, [&](JobId id) {
        const std::optional<JobId> by = preemptor_of(id);
        return keeps_to_its_own ? by != job_.job_id : by.has_value();
      });
      std::stable_partition(ids.begin(), ids.end(), is_being_preempted);
    }
    if (ids.empty()) return nullptr;
    OwnedList list(list_create(nullptr));
    for (const JobId id : ids) list_append(list.get(), find_job_record(id));
    return list;
  }

  const JobTest& test_;
  job_record_t& job_;
  const Situation& situation_;
  const JobShape& shape_;
  const Attempt& attempt_;
  SlurmList preempted_ = nullptr;
};

bool choose_once(const JobTest& test, const NodeRequest& request, const Attempt& attempt) {
  const Situation situation = Guard::get().situation();
  StockSelect stock(test, situation, request.shape, attempt);
  const std::optional<NodeChoice> choice = choose_nodes(
      situation, request, [&](const NodeOffer& offer) { return stock.pick_from(offer); });
  if (!choice) return false;
  const NodePick& pick = choice->pick;
  if (!request.is_for_now) {
    NodeSet nodes;
    for (const NodeIndex node : pick.allocation.nodes) nodes.insert(node);
    if (!choice->is_last) test.discard();
    fill(test.nodes, nodes);
    test.job->start_time = pick.start;
    return true;
  }
  if (!choice->is_last) {
    const std::optional<NodePick> again = stock.pick_from(choice->offer);
    if (!again || again->allocation.nodes != pick.allocation.nodes ||
        again->allocation.amounts != pick.allocation.amounts || again->victims != pick.victims) {
      return false;
    }
  }
  if (choice->offer.victims == Victims::kBorrowers) {
    for (const JobId victim : pick.victims) note_preemption(victim, test.job->job_id);
  }
  return true;
}

}  // namespace

int choose_within_the_rule(const JobTest& test, const std::shared_ptr<const Site>& site,
                           const JobShape& shape, const NodeSet& candidates,
                           const Attempt& attempt) {
  job_record_t& job = *test.job;
  const NodeRequest request{rank_of(job, job.part_ptr),
                            shape,
                            candidates,
                            test.wanted_nodes,
                            test.mode == SELECT_MODE_RUN_NOW,
                            test.preemptable != nullptr,
                            starting_ahead == nullptr ? nullptr : &starting_ahead->start};
  const std::time_t planned_start = job.start_time;
  bool is_found = choose_once(test, request, attempt);
  // A start must hold against the nodes' states of this very moment.
  if (is_found && request.is_for_now && Guard::get().refresh(site, true))
    is_found = choose_once(test, request, attempt);
  if (is_found) return SLURM_SUCCESS;
  test.discard();
  job.start_time = planned_start;
  return SLURM_ERROR;
}

int could_ever_start(const JobTest& test, const Site& site, const JobShape& shape,
                     const NodeSet& candidates, const Attempt& attempt) {
  const Attainable left = attainable(site.guarantees, shape.claim, candidates, shape.required,
                                     shape.per_node, shape.is_exclusive);
  if (left.total[kNode] < test.min_nodes || !left.nodes.includes(shape.required) ||
      (site.guarantees.has_shares() && !left.total.covers(shape.total))) {
    return SLURM_ERROR;
  }
  JobTest capped = test;
  capped.max_nodes =
      static_cast<std::uint32_t>(std::min<std::size_t>(test.max_nodes, left.total[kNode]));
  capped.wanted_nodes = std::min(test.wanted_nodes, capped.max_nodes);
  return attempt(capped, candidates, {});
}

StartingAhead::StartingAhead(const Start& start, bool needs_new_victims)
    : start(start), needs_new_victims(needs_new_victims) {
  starting_ahead = this;
}

StartingAhead::~StartingAhead() { starting_ahead = nullptr; }

}  // namespace steward
