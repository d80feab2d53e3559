#pragma once

// What is asked about a job, and the answer that the steps of `admit` fill in.

#include "lang/job_options.hpp"
#include "limits/verdict.hpp"
#include "rules/rule_outcome.hpp"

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
  /// What the user had asked, of the fields that still are as rules left them.
  std::vector<FieldValue> own_values = {};
  /// This is only the part of an update that Slurm may leave behind. The job is then in
  /// `job.partitions`, and any change by a rule means that the rule does not hold.
  bool is_part = false;

  /// The job is queued, and only its partitions may change. So of the rules, only those apply that
  /// refuse a partition or a size.
  bool only_routes = false;

  // For a replay.
  FieldSet unknown = {};  ///< A rule that depends on one of these is undecided, and is skipped.
  bool enforces_audits = false;  ///< Rules with `mode: audit` act like any other.
};

/// It points into the site.
struct Admission {
  Job job;         ///< With the edits made. Its partitions are in `route`.
  FieldSet edits;  ///< Each stands for the fields that go with it, as the CPUs do with the tasks.
  Routed route;
  Names warnings;
  std::optional<Refused> refusal;  ///< If set, nothing is to be changed.
  Trace trace;
  std::vector<RuleOutcome> rules;  ///< Those that matched or are undecided, as they ran.
  FieldSet changed;                ///< By rules.
  /// What the user has asked, of the fields that rules work out anew in an update.
  std::vector<FieldValue> own_values;
  FieldSet defaults;  ///< The fields that rules have filled.
  /// Why no partition can run the job, if rules have changed what it needs.
  std::optional<std::string> no_room;
  bool is_exempt = false;
};

}  // namespace steward
