#pragma once

// The owners' report: what each owner had, used, lent, borrowed and left idle in a period, and how
// long its members waited. docs/reports.md states the method.

#include "report/keeping.hpp"
#include "report/waits.hpp"

namespace steward {

/// Seconds of CPUs or GPUs. An owner's figures take in the owners below it, as if they were one.
struct Use {
  struct Part {
    double own = 0;   ///< Its members, on its nodes. For a pool, everyone.
    double lent = 0;  ///< Others, on its nodes.
    double down = 0;
    double capacity = 0;

    /// Where jobs shared CPUs, it stops at zero.
    [[nodiscard]] double idle() const { return std::max(0.0, capacity - own - lent - down); }
  };

  Part nodes;
  std::vector<Part> by_step;
  double borrowed = 0;  ///< Its members, on other owners' nodes.
  double pool = 0;      ///< Its members, on nodes that have no owner.

  [[nodiscard]] bool is_empty() const { return nodes.capacity + used() + borrowed <= 0; }
  /// In the total: by all jobs on all nodes, as sacct counts.
  [[nodiscard]] double used() const { return nodes.own + nodes.lent + pool; }
};

struct Figures {
  /// By resource: `cpu`, `gpu`, and each type, such as `gpu:a100`.
  std::map<std::string, Use, std::less<>> use;
  Waits waits;

  [[nodiscard]] const Use& of(std::string_view resource) const;
};

/// What was owned or guaranteed for a while.
struct Tenure {
  TimeSpan span;
  Tres amount;
  std::string nodes;  ///< An owner's, without those of the owners below it.
};

/// A purchase as the policy names it, and when it ends.
struct Deed {
  std::string what;
  UnixTime until = kNever;
};

/// Owners and guarantees alike.
struct Entitlement {
  std::string name;
  std::vector<Tenure> tenures;
  std::vector<Deed> deeds;  ///< Those of its last tenure.

  void add(Tenure tenure);
};

struct OwnerUsage : Entitlement, Figures {
  std::string parent;
  unsigned depth = 0;
};

struct PoolUsage : Figures {
  std::string name;
};

struct GuaranteeUsage : Entitlement {
  /// In seconds of that resource.
  struct Amount {
    std::string unit;  ///< "node", "CPU", "GPU" or "GiB".
    double guaranteed = 0;
    double used = 0;    ///< By the holder on the guarantee's nodes; it may be more than guaranteed.
    double within = 0;  ///< The part of that which the amount covered.
  };

  std::string owner;  ///< Whose members hold it, if an owner's.
  bool is_audit = false;
  std::vector<Amount> amounts;
  Keeping keeping;
  Waits waits;  ///< Of all the holder's jobs.
};

struct Usage {
  TimeSpan period;
  UnixTime sure_since = 0;  ///< What lies before that rests on a guess, which a note names.
  std::int64_t step = 0;    ///< The seconds of each entry of `Use::by_step`; the last is cut.
  std::size_t records = 0;
  bool has_gpus = true;  ///< Whether the GPU figures mean anything; the next likewise.
  bool has_downtime = true;
  std::vector<OwnerUsage> owners;  ///< Each is followed by those below it.
  /// All the top owners together. Here `pool` and the waits are those of all users.
  Figures total;
  std::vector<PoolUsage> pools;
  std::vector<GuaranteeUsage> guarantees;
  Names notes;         ///< What the reader should know of these figures.
  Names policy_notes;  ///< Likewise, but they can name any owner.
};

/// The resources of which these figures have any, CPUs first. Types of GPU follow all GPUs.
Names resources_of(const Usage& usage, const Figures& figures);

/// Only this owner and its guarantees, or only the guarantee of this name. It names no other.
Result<Usage> only_owner(Usage usage, std::string_view name);

}  // namespace steward
