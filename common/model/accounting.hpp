#pragma once

// What Slurm knows beyond its nodes and partitions: associations, QOSs and reservations.

#include "model/job.hpp"
#include "model/partition.hpp"

namespace steward {

/// The bounds on any one job, however they arise.
struct JobLimits {
  std::optional<Minutes> max_time;
  Tres too_much;  ///< One more than each limit, so that a limit of zero differs from none.
  Tres least;
  Tres too_much_per_node = {};  ///< As `too_much`; the next likewise.
  Tres too_long = {};           ///< In TRES-minutes.
};

/// Beside the resources of a footprint, limits count these two. A job has one of the second, so its
/// TRES-minutes are those of GrpWall.
inline constexpr Resource kBilling{"billing"};
inline constexpr Resource kWall{"wall"};

/// The limits on the number of jobs that are queued or running.
struct SubmitCounts {
  struct Count {
    std::uint64_t limit = 0;
    std::uint64_t used = 0;
  };

  std::optional<Count> of_all;
  std::optional<Count> of_account;
  std::optional<Count> of_user;
};

struct Qos {
  std::string name;
  JobLimits limits;
  bool lifts_max_time = false;  ///< PartitionTimeLimit; the next two likewise.
  bool lifts_max_nodes = false;
  bool lifts_min_nodes = false;
  bool overrides_partition_qos = false;
  bool needs_reservation = false;
  Names preempts;                           ///< The QOSs whose jobs it may preempt.
  std::optional<PreemptMode> preempt_mode;  ///< Nothing if it is the cluster's.
  std::chrono::seconds grace{};
  std::optional<std::chrono::seconds> preempt_exempt_time = {};
  bool denies = false;      ///< DenyOnLimit
  Tres beyond_budget = {};  ///< One more than what is left of its GrpTRESMins and GrpWall.
  std::uint32_t priority = 0;
};

struct Association {
  std::string account;
  Names parents;  ///< The accounts above it, nearest first. Known from 23.11.
  bool is_for_partition = false;
  Names qos;
  std::string default_qos;
  JobLimits limits;
  SubmitCounts submits = {};
  Tres beyond_budget = {};  ///< As a QOS's.
};

/// A user's association, with whom and where it is for.
struct UserAssociation {
  std::string user;
  std::string partition;  ///< Empty for every partition.
  Association association;
};

/// The GrpTRES of a QOS or of an account.
struct GroupLimit {
  MemberKind kind = kWithQos;
  std::string name;
  Tres too_much;  ///< As in `JobLimits`.
};

/// Look-ups that the controller answers from its own records, and a client from a copy of them.
/// This base is a cluster without any of them.
class Records {
 public:
  Records() = default;
  Records(const Records&) = delete;
  Records& operator=(const Records&) = delete;
  virtual ~Records() = default;

  /// False if there is no accounting, or this caller may not see it. The next eight then know
  /// nothing.
  [[nodiscard]] virtual bool has_accounts() const { return false; }
  /// The job's user's, under its account or else the default one. As in Slurm, one for `partition`
  /// wins over one without a partition.
  [[nodiscard]] virtual std::optional<Association> association(
      const Job& /*job*/, const std::string& /*partition*/) const {
    return std::nullopt;
  }
  /// Also if all the user's associations are for single partitions.
  [[nodiscard]] virtual std::string default_account(const Job& /*job*/) const { return {}; }
  [[nodiscard]] virtual std::optional<Qos> qos(const std::string& /*name*/) const {
    return std::nullopt;
  }
  [[nodiscard]] virtual std::vector<Qos> all_qos() const { return {}; }
  /// Of all QOSs, or all accounts, that have any.
  [[nodiscard]] virtual std::vector<GroupLimit> group_limits(MemberKind /*kind*/) const {
    return {};
  }
  /// Those of that QOS, for the job's user and account.
  [[nodiscard]] virtual SubmitCounts submit_counts(const std::string& /*qos*/,
                                                   const Job& /*job*/) const {
    return {};
  }
  /// All of the job's user's, sorted. In the controller this is a walk over every association.
  [[nodiscard]] virtual Names accounts_of(const Job& /*job*/) const { return {}; }
  /// Only a client lists them, and only those of the users that it asked for.
  [[nodiscard]] virtual std::vector<UserAssociation> all_associations() const { return {}; }
  [[nodiscard]] virtual std::optional<Reservation> reservation(const std::string& /*name*/) const {
    return std::nullopt;
  }
  /// Nothing if that cannot be told from here.
  [[nodiscard]] virtual std::optional<bool> has_license(const std::string& /*name*/) const {
    return std::nullopt;
  }
  /// Whether the request comes from root, Slurm's own user or an operator.
  [[nodiscard]] virtual bool is_from_operator() const { return false; }
  /// Whether the answer goes to Slurm, which refuses a job that lists a partition yet to be made.
  [[nodiscard]] virtual bool is_controller() const { return false; }
};

/// Never destroyed, so that a thread may use it while the process exits.
const Records& no_records();

}  // namespace steward
