#pragma once

#include <atomic>

#include "admission/tally.hpp"
#include "directory/directory.hpp"
#include "site/drift.hpp"
#include "slurm/controller/state.hpp"

namespace steward {

struct ControllerStatus;
struct ListStatus;

/// A policy that has passed every check, with what was looked up for it.
struct PolicyInForce {
  std::shared_ptr<const Policy> policy = std::make_shared<const Policy>();
  Roster roster;
};

/// What all of Steward's plugins in one controller share: one policy, one view of the cluster, one
/// cache of users. Each plugin has its own copy of the code, but they all find this one object.
/// It is never destroyed, since its threads outlive the plugins' fini().
class Runtime {
 public:
  static Runtime& get();

  /// For init(). The first call loads the policy. False if the controller must not start.
  bool join(bool Plugins::*plugin);
  void leave(bool Plugins::*plugin);
  [[nodiscard]] Plugins plugins() const;

  [[nodiscard]] std::shared_ptr<const PolicyInForce> in_force() const;
  /// The policy on the cluster as it is now. Node and partition read locks.
  std::shared_ptr<const Site> site();
  /// The same, but only its catalog is sure to be current. Node read lock.
  std::shared_ptr<const Site> site_for_filters();
  /// The site as it was when it was last asked for. Null before the first time. It needs no lock.
  [[nodiscard]] std::shared_ptr<const Site> last_site() const;
  /// Puts a policy in force, with its dates as of now. Job and node write locks, so that no request
  /// sees two policies.
  void put_in_force(const std::shared_ptr<const PolicyInForce>& in_force);
  /// Whether a date has come since then, or the clock was set back before one.
  [[nodiscard]] bool has_passed_a_date() const;
  /// Slurm has read its configuration anew, and its partitions have no dated nodes.
  void start_over();
  /// The next `site` reads all of the cluster again.
  void forget_cluster();

  /// The hostlists of the dated nodes that partitions have been given.
  using AddedNodes = std::map<std::string, std::string>;
  void note_added(AddedNodes added);
  [[nodiscard]] bool has_added_nodes() const;

  [[nodiscard]] Directory& directory() const { return *directory_; }

  Tally tally;  ///< Of the jobs that job_submit/steward has seen.

  // Read without a lock, to keep the select wrapper free for sites that do not need it.
  std::atomic<bool> has_guarantees = false;
  std::atomic<bool> steers_jobs = false;

  /// Set by the select wrapper, and called by `enact`.
  std::atomic<void (*)()> on_new_policy = nullptr;
  /// Set by node_features/steward: makes a term known to Slurm. Job and node write locks.
  std::atomic<bool (*)(const std::string&)> add_term = nullptr;
  /// Set by the policy watch before any plugin has joined. Needs no lock.
  std::atomic<ControllerStatus (*)()> report_status = nullptr;
  /// Set by job_submit/steward. Needs no lock.
  std::atomic<ListStatus (*)()> report_lists = nullptr;

 private:
  Runtime() = default;
  std::shared_ptr<const Site> refresh(bool with_partitions);

  mutable std::mutex mutex_;
  Plugins plugins_;
  bool is_started_ = false;
  std::shared_ptr<const PolicyInForce> in_force_ = std::make_shared<const PolicyInForce>();
  std::shared_ptr<const Site> site_;
  UnixTime time_ = 0;  ///< For which the site is bound.
  AddedNodes added_;
  UpdateClock node_clock_;
  UpdateClock partition_clock_;
  std::uint64_t node_print_ = 0;
  std::uint64_t shape_print_ = 0;  ///< Of the nodes without their weights; zero if unknown.
  std::uint64_t partition_print_ = 0;
  std::shared_ptr<Directory> directory_ = Directory::make(look_up_uid);
};

}  // namespace steward
