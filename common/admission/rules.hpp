#pragma once

// Runs the policy's rules on one request: those that change the job before it is routed, and those
// that only refuse or warn afterwards.

#include "admission/job_facts.hpp"

namespace steward {

/// Of a job's partitions, QOSs, reservations and GPU types. Each rule may be tried for all of them.
inline constexpr std::size_t kMostCombinations = 256;

class RuleRun {
 public:
  /// The policy must have rules. With `stays`, the request is an update that does not move the job.
  RuleRun(const Site& site, const Request& request, Admission& admission, bool stays);

  void change();
  /// Saves routing the job again, if a rule has had it routed since its last change.
  std::optional<Verdict> take_verdict() { return facts_.take_verdict(); }
  /// Call it once the admission has its route.
  void check();

 private:
  using Kind = RuleOutcome::Kind;

  bool starts();
  void note_touched();
  [[nodiscard]] bool applies(const Rule& rule) const;
  bool matches(const Rule& rule, expr::Axes axes);
  [[nodiscard]] bool is_audit(const Rule& rule) const {
    return rule.is_audit && !request_.enforces_audits;
  }
  void refuse(const Rule& rule, std::string reason);
  void warn(const Rule& rule, const std::string& words);

  void run_changing(const Rule& rule);
  void pick_entries(const Rule& rule);
  Result<FieldSet> act(const Rule& rule);
  [[nodiscard]] bool has_value(JobField field) const;
  Result<bool> apply(const FieldChange& change);
  Result<std::optional<FieldValue>> compute(const FieldChange& change);
  Result<bool> add_partitions(const FieldValue& value);
  void note_change(JobField field);
  [[nodiscard]] std::optional<JobField> beyond_an_update(FieldSet changed) const;

  Result<bool> choose(const Rule& rule, const Choice& choice);
  Result<bool> choose_qos(const Rule& rule, const Choice& choice);
  Result<bool> choose_partitions(const Rule& rule, const Choice& choice);
  bool suits(const Candidate& candidate);
  bool slurm_admits_qos();
  bool slurm_admits_partition(const Partition* partition);
  Failure objection(const Rule& rule, std::string otherwise);

  void run_checking(const Rule& rule);
  void strike(const Rule& rule);

  const Site& site_;
  const Request& request_;
  const RuleSet& rules_;
  Admission& admission_;
  Job& job_;
  JobFacts facts_;
  expr::Evaluator evaluator_;
  bool is_running_ = false;   ///< Neither exempt nor refused.
  bool has_account_ = false;  ///< The job's is more than the user's default.
  FieldSet present_;
  FieldSet touched_;
  FieldSet unknown_;
};

}  // namespace steward
