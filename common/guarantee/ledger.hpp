#pragma once

#include <unordered_map>
#include <unordered_set>

#include "guarantee/guarantee.hpp"
#include "model/job.hpp"

// Who is on which node: as it is (`Ledger`), and as it would be if some jobs ended or started
// (`NodeUsage`). Each change costs as much as the job has nodes.

namespace steward {

/// A job's stay on its nodes.
struct Allocation {
  Claim claim;
  UnixTime end = 0;
  std::vector<NodeIndex> nodes;
  /// What it has of each of `nodes`, or one amount for all of them. Empty for whole nodes.
  std::vector<Tres> amounts = {};
  /// No stranger's job can join it, as with `--exclusive=user`.
  bool is_exclusive = false;
  JobId id = 0;  ///< The ledger fills it in.
  JobId het_leader = 0;
  /// Orders the jobs by their starts. The ledger counts on within a second.
  std::pair<UnixTime, std::uint64_t> start = {};
  /// A bit for each GPU that it has shards or MPS of, for each of `nodes`. Empty for none.
  std::vector<std::uint64_t> shared_gpus = {};
  NodeSet reserved = {};  ///< The nodes of its reservation.

  /// Slurm starts and preempts the components of a het job together.
  [[nodiscard]] JobId unit() const { return het_leader != 0 ? het_leader : id; }
  [[nodiscard]] bool takes_whole_nodes() const { return is_exclusive || amounts.empty(); }
  [[nodiscard]] Tres amount_on(std::size_t place, const Guarantees& guarantees) const {
    return amounts.empty() ? guarantees.capacity(nodes[place])
                           : amounts[std::min(place, amounts.size() - 1)];
  }
  [[nodiscard]] std::uint64_t shared_gpus_on(std::size_t place) const {
    return place < shared_gpus.size() ? shared_gpus[place] : 0;
  }
  /// What it has of these nodes, with their number. A GPU that it shares counts as one.
  [[nodiscard]] Tres amount_within(const NodeSet& among, const Guarantees& guarantees) const;
  [[nodiscard]] bool touches(const NodeSet& among) const {
    return std::ranges::any_of(nodes, [&](NodeIndex node) { return among.contains(node); });
  }
};

inline NodeSet nodes_of(const Allocation& job) { return NodeSet::of(job.nodes); }

/// The jobs on one node, and their sums.
struct NodeTenants {
  struct Tenant {
    const Allocation* job;
    Tres amount;
    std::uint64_t shared_gpus;
  };
  std::vector<Tenant> tenants;
  Tres used;  ///< A GPU is used once any job has a shard of it.
  std::uint64_t shared_gpus = 0;
  std::uint64_t reserved_cpus = 0;  ///< Those that jobs use within their reservations.
  UnixTime end = 0;                 ///< When the last one ends.
  Minutes longest{};
  Minutes shortest{};
  BorrowerKinds kinds = 0;  ///< Those of any tenant.
  bool is_exclusive = false;
  /// What the tenants use here of each guarantee. A whole node is in use when all of them are the
  /// holder's or its borrowers.
  std::vector<std::pair<GuaranteeIndex, Tres>> counted;

  [[nodiscard]] bool counts_for(GuaranteeIndex index) const {
    return std::ranges::any_of(counted, [&](const auto& use) { return use.first == index; });
  }
  [[nodiscard]] bool has_only_borrowers(const Lending& lending) const;
  /// What would be free of `capacity` if the borrowers were gone.
  [[nodiscard]] Tres free_without_borrowers(const Tres& capacity, const Lending& lending) const;
  [[nodiscard]] Tres free(const Tres& capacity) const {
    return is_exclusive ? Tres() : capacity - used;
  }
  /// What the job would add to `used`, where this is the node at that place of its own.
  [[nodiscard]] Tres added_by(const Allocation& job, std::size_t place,
                              const Guarantees& guarantees) const;
};

/// It keeps pointers to the guarantees, to its allocations, and to the usage that it departs from.
class NodeUsage {
 public:
  explicit NodeUsage(const Guarantees& guarantees) : guarantees_(&guarantees) {}
  /// A usage to try changes on, which leave this one as it is.
  [[nodiscard]] NodeUsage what_if() const;

  [[nodiscard]] const Guarantees& guarantees() const { return *guarantees_; }
  [[nodiscard]] const NodeSet& busy() const { return busy_; }
  [[nodiscard]] const NodeTenants& at(NodeIndex node) const;

  void add(const Allocation& job);
  void remove(const Allocation& job);
  void vacate(const NodeSet& nodes) { busy_ -= nodes; }
  void vacate(NodeIndex node) { busy_.erase(node); }

 private:
  NodeTenants& edit(NodeIndex node);
  void sum_up(NodeIndex node, NodeTenants& use);

  const Guarantees* guarantees_;
  const NodeUsage* base_ = nullptr;
  NodeSet busy_;
  std::vector<NodeTenants> nodes_;  ///< Without a base.
  NodeSet changed_;                 ///< With one; and the next too.
  std::unordered_map<NodeIndex, NodeTenants> changes_;
};

/// What a holder's jobs have that counts against its ceiling.
struct Drawn {
  Tres amount;
  NodeSet nodes;
  std::map<NodeIndex, std::uint64_t> shared_gpus;

  void add(const Allocation& job, const Guarantees& guarantees, GuaranteeIndex index);
};

/// The running jobs.
class Ledger {
 public:
  struct Entry {
    Claim matched;  ///< As it was given; the allocation's is narrowed.
    Allocation allocation;
  };

  /// The jobs that may still run on a date, under the guarantees of that date.
  struct Later {
    UnixTime since;
    NodeUsage usage;
  };

  Ledger();
  Ledger(const Ledger&) = delete;
  Ledger& operator=(const Ledger&) = delete;
  Ledger(Ledger&&) = default;
  Ledger& operator=(Ledger&&) = default;
  ~Ledger() = default;

  /// Counts all jobs for these guarantees from now on. They must outlive that.
  void bind(const Guarantees& guarantees, std::span<const Coming> coming = {});
  /// Replaces an earlier entry of the same job.
  void add(JobId job, Allocation allocation);
  void remove(JobId job);

  [[nodiscard]] const std::unordered_map<JobId, Entry>& jobs() const { return jobs_; }
  [[nodiscard]] const Allocation* find(JobId job) const;
  /// The job with this id, or all components of the het job that it leads.
  [[nodiscard]] std::vector<const Allocation*> parts_of(JobId unit) const;
  [[nodiscard]] const NodeUsage& usage() const { return usage_; }
  [[nodiscard]] const NodeSet& busy() const { return usage_.busy(); }
  /// The soonest first.
  [[nodiscard]] const std::vector<Later>& later() const { return later_; }
  /// For a guarantee with a ceiling.
  [[nodiscard]] const Drawn& drawn_from(GuaranteeIndex index) const;

 private:
  struct Capped {
    std::unordered_set<const Allocation*> jobs;
    std::optional<Drawn> drawn;  ///< Their sum, once it is asked for.
  };

  void count(const Allocation& job);
  void uncount(const Allocation& job);

  std::unordered_map<JobId, Entry> jobs_;
  std::unordered_multimap<JobId, const Allocation*> components_;  ///< By the leader.
  NodeUsage usage_;
  std::vector<Later> later_;
  mutable std::map<GuaranteeIndex, Capped> capped_;
  std::uint64_t starts_ = 0;
};

}  // namespace steward
