#pragma once

// Which jobs and reservations list a partition, and which of the jobs Slurm would end without it.

#include <set>

#include "context.hpp"
#include "slurm/client/partition_use.hpp"

namespace steward {

struct Listers {
  std::set<JobId> jobs;
  bool has_more = false;  ///< Jobs that the controller counts, but does not name.
  Names reservations;

  [[nodiscard]] bool has_jobs() const { return has_more || !jobs.empty(); }
  /// Such as `jobs 3, 4 and others`.
  [[nodiscard]] std::string describe_jobs() const;
};

class Listings {
 public:
  enum class Freshness {
    kAsItIs,
    kCurrent  ///< Waits a few seconds for the controller to go through the jobs' lists again.
  };
  static Result<Listings> load(const Context& context, const LiveCluster& live,
                               Freshness freshness);

  /// If the controller does not tell the lists of running jobs, as one of release 0.1 does not,
  /// this counts each that named no partition and was submitted by `routed_until`.
  [[nodiscard]] Listers listing(const Names& partitions,
                                std::optional<UnixTime> routed_until) const;
  /// Those that run in these partitions or named them, and would not outlive them.
  [[nodiscard]] Listers ended_without(const Names& partitions) const;

 private:
  void add_unseen(const Names& partitions, Listers& listers) const;

  std::vector<PartitionUse> uses_;
  std::vector<ReservationInfo> reservations_;
  std::optional<ListStatus> lists_;
  bool ends_jobs_by_list_ = false;
  bool has_wrapper_ = false;
};

/// Such as "CAUSE chem; without it, Slurm ends job 7", if the going of these partitions would end a
/// job.
Result<std::optional<std::string>> jobs_at_stake(const Context& context, const LiveCluster& live,
                                                 Names going, std::string_view cause);

/// The controller's partitions that slurm.conf no longer has, and that go at the next reconfigure.
Names deleted_partitions(const Cluster& live, const Cluster& configured);
inline constexpr std::string_view kDeletedCause = "slurm.conf no longer has partition";

}  // namespace steward
