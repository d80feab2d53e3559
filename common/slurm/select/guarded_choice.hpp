#pragma once

#include "guarantee/steering.hpp"
#include "slurm/select/guard.hpp"
#include "slurm/select/stock.hpp"

// Puts the offers of guarantee/steering.hpp to the stock plugin, and leaves the job with the pick
// that is chosen. Job and node write locks, partition read lock.

namespace steward {

/// Asks the stock plugin for some of the nodes, those to avoid last.
using Attempt = std::function<int(const JobTest&, const NodeSet& nodes, const NodeSet& avoided)>;

/// For a start, or for backfill's plan. The guard must be fresh.
int choose_within_the_rule(const JobTest& test, const std::shared_ptr<const Site>& site,
                           const JobShape& shape, const NodeSet& candidates,
                           const Attempt& attempt);

/// For a job that is being submitted: whether the guarantees leave it enough on an empty cluster.
int could_ever_start(const JobTest& test, const Site& site, const JobShape& shape,
                     const NodeSet& candidates, const Attempt& attempt);

/// Slurm's select_nodes() has no argument for the plan's leave to start a job, so this carries it
/// through that call, on this thread, for as long as it lives.
class StartingAhead {
 public:
  enum class Mode {
    kStart,
    kFurtherTask,  ///< It stands for a further task of an array that is preempting already.
    kRehearsal,    ///< The job claims what it finds, but neither starts nor preempts.
  };

  StartingAhead(const Start& start, Mode mode);
  StartingAhead(const StartingAhead&) = delete;
  StartingAhead& operator=(const StartingAhead&) = delete;
  ~StartingAhead();

  const Start& start;
  const Mode mode;
  bool has_found = false;  ///< In a rehearsal.
};

}  // namespace steward
