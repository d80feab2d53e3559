#pragma once

#include <deque>
#include <memory>

#include "guarantee/rule.hpp"

namespace steward {

/// The cluster as it is, or as it would be once some jobs had ended and others had started. It lays
/// out the holds when they are first needed, so make all changes before that.
class Outlook {
 public:
  /// What the holds mean for one kind of job.
  struct View {
    Barrier barrier;
    NodeSet touched;  ///< By the barrier.
    /// The CPUs of pooled nodes that are free or borrowed, and not kept for others.
    std::uint64_t spare_cpus = 0;
    mutable std::optional<NodeSet> kept = {};
  };

  explicit Outlook(const Scene& base) : usage_(base.usage->what_if()), scene_(base.with(usage_)) {}
  /// The other one must outlive this.
  static std::unique_ptr<Outlook> after(const Outlook& base);
  Outlook(const Outlook&) = delete;
  Outlook& operator=(const Outlook&) = delete;
  ~Outlook() = default;

  void end(const Ledger& ledger, const std::vector<JobId>& units);
  /// Takes off the jobs that have reached their limits by then.
  void advance(UnixTime time);
  void start(const Allocation& job);
  /// Starts the job in place of its victims. What it leaves of them stays in use, until `end`.
  void claim(const Ledger& ledger, const std::vector<JobId>& victims, const Allocation& job);

  [[nodiscard]] const Scene& scene() const { return scene_; }
  /// The nodes of the jobs that have started only here. Slurm knows nothing of those.
  [[nodiscard]] const NodeSet& promised() const { return promised_; }
  /// What is in use here of a job, or of a het job's components.
  [[nodiscard]] std::vector<const Allocation*> parts_of(const Ledger& ledger, JobId unit) const;
  const Holds& holds();
  std::shared_ptr<const View> view(const Claim& claim);
  /// The nodes with anything that is held for others, or that will be when their jobs have ended.
  NodeSet kept_from(const Claim& claim);
  /// Whether the job leaves the promised jobs their room.
  [[nodiscard]] bool has_room_for(const Allocation& job) const;
  /// Whether it also obeys the rule here.
  bool allows(const Allocation& job, Leeway leeway = Leeway::kNone, std::size_t scattered = 0);
  bool fits_guarantee(const Allocation& job);

 private:
  /// Slurm 22.05 may give a holder a GPU that has shards, and would then offer another for shards.
  [[nodiscard]] bool is_contested(NodeIndex node) const {
    return usage_.at(node).shared_gpus != 0 && !usage_.at(node).counted.empty();
  }

  NodeUsage usage_;
  Scene scene_;
  std::deque<Allocation> started_;
  std::map<JobId, std::vector<const Allocation*>> rests_;  ///< Of the victims of claims.
  NodeSet promised_;
  std::optional<Holds> holds_;
  std::map<Claim, std::shared_ptr<const View>> views_;
};

}  // namespace steward
