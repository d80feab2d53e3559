#pragma once

#include <array>

#include "report/attribution.hpp"

// The owners' report: what each owner used, lent, borrowed and left idle in a period.
// docs/reports.md states the method.

namespace steward {

/// CPU-seconds or GPU-seconds. An owner's figures take in the owners below it, as if they were one.
struct Use {
  double own = 0;       ///< Its members, on its nodes.
  double lent = 0;      ///< Others, on its nodes.
  double borrowed = 0;  ///< Its members, on other owners' nodes.
  double pool = 0;      ///< Its members, on nodes that have no owner.
  double capacity = 0;  ///< Of its nodes.
  std::vector<double> own_by_step;
  std::vector<double> lent_by_step;

  /// Nodes that were down count too. Where jobs shared CPUs, it stops at zero.
  [[nodiscard]] double idle() const { return std::max(0.0, capacity - own - lent); }
  [[nodiscard]] bool is_empty() const { return capacity + borrowed + pool <= 0; }
};

enum Metered : std::size_t { kCpuTime, kGpuTime };

struct OwnerUsage {
  std::string name;
  std::string parent;
  unsigned depth = 0;
  std::array<Use, 2> use;  ///< By `Metered`.
};

/// One amount of a guarantee, in seconds of that resource.
struct GuaranteeUsage {
  std::string name;
  std::string unit;  ///< "node", "CPU", "GPU" or "GiB".
  double guaranteed = 0;
  double used = 0;  ///< By the holder on the guarantee's nodes; it may be more than guaranteed.
};

struct Usage {
  TimeSpan period;
  std::int64_t step = 0;  ///< The seconds of each entry of `Use::own_by_step`; the last is cut.
  std::size_t records = 0;
  bool has_gpus = true;            ///< Whether the GPU figures mean anything.
  std::vector<OwnerUsage> owners;  ///< Each is followed by those below it.
  /// All the top owners together. Here `pool` is that of all users.
  std::array<Use, 2> total;
  std::vector<GuaranteeUsage> guarantees;
  Names notes;  ///< What the reader should know of these figures.

  /// By all jobs on all nodes, as sacct counts.
  [[nodiscard]] double used(Metered resource) const {
    return total[resource].own + total[resource].lent + total[resource].pool;
  }
};

/// Adds up records one by one, in memory that does not grow with their number.
class UsageMeter {
 public:
  UsageMeter(const Site& site, const Records& records, const TimeSpan& period,
             const HistoryScope& scope, UserSource users);

  void add(const PastJob& job);
  [[nodiscard]] Usage result() const;

 private:
  /// What a job has on the nodes of one owner, or on the pool.
  struct Share {
    std::optional<OwnerIndex> host;
    std::array<double, 2> amounts{};
  };

  void find_nodes(const PastJob& job);
  [[nodiscard]] std::vector<double> divide(std::uint64_t total, Builtin attribute) const;
  void book(const PastJob& job, const Party& party, const Share& share, Metered resource);
  void book_guarantees(const PastJob& job, const Party& party);
  [[nodiscard]] std::vector<GuaranteeUsage> guarantee_usage() const;
  void add_over_time(std::vector<double>& steps, const TimeSpan& ran, double amount) const;

  const Site& site_;
  Attribution attribution_;
  Usage usage_;  ///< Its owners are in the policy's order here.
  /// By guarantee: seconds of nodes, CPUs, GPUs and MiB.
  std::vector<std::array<double, 4>> holders_use_;
  std::vector<NodeIndex> nodes_;  ///< Of the record at hand.
  std::size_t lost_nodes_ = 0;    ///< Likewise: those that the cluster no longer has.
  std::size_t on_lost_nodes_ = 0;
  std::size_t of_lost_users_ = 0;
};

}  // namespace steward
