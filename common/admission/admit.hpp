#pragma once

// The one answer to "what becomes of this job?". Submissions, updates, audits, `explain`, `expect`
// and `replay` all ask here.

#include <bitset>
#include "admission/rule_outcome.hpp"
#include "admission/verdict.hpp"
#include "lang/job_options.hpp"

namespace steward {

struct Request {
  Job job;                      ///< For an update: the job as it would be afterwards.
  const Job* before = nullptr;  ///< Set for an update.
  JobOptions options = {};
  std::string_view script = {};
  const Records* records = &no_records();
  bool has_select_wrapper = true;
  /// Why `job.user` is null, if the directory was asked. Such a job is told to try again.
  std::string directory_problem = {};
  bool wants_trace = false;
  bool wants_details = false;  ///< Of what each rule changed. A trace has them too.

  // For an update.
  Names placed = {};  ///< The partitions that the job is in.
  bool is_pending = true;
  bool moves = true;  ///< It is pending, and the update sets something that routing reads.

  /// The job is queued, and only its partitions may change. So of the rules, only those apply that
  /// refuse a partition.
  bool only_routes = false;

  // For a replay.
  FieldSet unknown = {};  ///< A rule that depends on one of these is undecided, and is skipped.
  bool enforces_audits = false;  ///< Rules with `mode: audit` act like any other.
};

/// The parts of a job that admission can change. kOthers is all the rest, which only rules change.
enum class Edit {
  kPartition,
  kTime,
  kQos,
  kFeatures,
  kPrefer,
  kNodelist,
  kResources,
  kOthers,
  kCount
};

class Edits {
 public:
  void add(Edit edit) { bits_.set(static_cast<std::size_t>(edit)); }
  [[nodiscard]] bool has(Edit edit) const { return bits_.test(static_cast<std::size_t>(edit)); }
  [[nodiscard]] bool empty() const { return bits_.none(); }

 private:
  std::bitset<static_cast<std::size_t>(Edit::kCount)> bits_;
};

/// It points into the site.
struct Admission {
  Job job;  ///< With the edits made. Its partitions are in `route`.
  Edits edits;
  Routed route;
  Names warnings;
  std::optional<Refused> refusal;  ///< If set, nothing is to be changed.
  Trace trace;
  std::vector<RuleOutcome> rules;  ///< Those that matched or are undecided, as they ran.
  FieldSet changed;                ///< By rules.
  bool is_exempt = false;
};

/// What the policy makes of the request, whether or not it is an audit.
Admission admit(const Site& site, const Request& request);

/// Only what the user asked of Steward, by options and node specs. An audit applies this.
Admission admit_without_policy(const Site& site, const Request& request);

/// The job's partitions, as Slurm is to get them.
std::string partitions_of(const Admission& admission);

/// Fills in the nodes, the reservation and the account that the job's names stand for.
void look_up_names(const Site& site, const Records& records, Job& job);

/// Whether `admit` needs `job.user`, which costs a look-up.
bool needs_user(const Site& site);

}  // namespace steward
