#pragma once

// Runs the policy's rules on one request: those that change the job before it is routed, and those
// that only refuse or warn afterwards.

#include "rules/job_facts.hpp"

namespace steward {

/// Of a job's partitions, QOSs, reservations and GPU types. Each rule may be tried for all of them.
inline constexpr std::size_t kMostCombinations = 256;

/// The fields that say what a job needs, as opposed to where it goes.
inline constexpr FieldSet kShapingFields =
    kPlacementFields - FieldSet{JobField::kAccount, JobField::kQos, JobField::kPartition,
                                JobField::kClass, JobField::kReservation};

class RuleRun {
 public:
  /// The policy must have rules, and the facts must be those of the admission's job. The job gets
  /// no default for the fields that are `withheld`. If all are, no rule changes its shape at all.
  RuleRun(JobFacts& facts, Admission& admission, FieldSet withheld);

  void change();
  /// Call it once the admission has its route, or a refusal.
  void check();

 private:
  using Kind = RuleOutcome::Kind;
  using Rules = std::vector<const Rule*>;

  /// Another component of the same het job.
  struct Component {
    Component(const Site& site, const Request& request, Job other);
    Job job;
    JobFacts facts;
    Size largest;
  };

  // rules.cpp
  bool starts();
  [[nodiscard]] bool applies(const Rule& rule) const;
  bool matches(const Rule& rule, expr::Axes axes);
  [[nodiscard]] bool is_audit(const Rule& rule) const {
    return rule.is_audit && !request_.enforces_audits;
  }
  void refuse(const Rule& rule, std::string reason);
  void warn(const Rule& rule, const std::string& words);
  void run_checking(const Rule& rule);
  void note_room();

  // rules_update.cpp
  void start_update();
  void note_touched();
  void remember(JobField field);
  void restore_own_values();
  void finish_own_values();
  [[nodiscard]] std::optional<Error> beyond_an_update(FieldSet changed) const;

  // rules_change.cpp
  void run_changing(const Rule& rule);
  /// Makes a change of some of the `written` fields, and notes it. That of an audit is taken back.
  void record(const Rule& rule, Kind kind, FieldSet written,
              const std::function<Result<FieldSet>()>& change);
  void pick_entries(const Rule& rule);
  Result<FieldSet> act(const Rule& rule);
  [[nodiscard]] bool may_change(JobField field) const;
  [[nodiscard]] bool has_value(JobField field) const;
  Result<bool> apply(const FieldChange& change);
  Result<std::optional<FieldValue>> compute(const FieldChange& change);
  Result<bool> change_partitions(const FieldValue& value, bool adds);
  void note_change(JobField field);

  // rules_choose.cpp
  Result<bool> choose(const Rule& rule, const Choice& choice);
  Result<bool> choose_qos(const Rule& rule, const Choice& choice);
  Result<bool> choose_partitions(const Rule& rule, const Choice& choice);
  bool suits(const Candidate& candidate);
  bool slurm_admits_qos();
  bool slurm_admits_partition(const Partition* partition);
  Failure objection(const Rule& rule, std::string otherwise);
  bool fails_choice(const Rule& rule, std::string* words);

  // rules_bounds.cpp
  [[nodiscard]] bool is_bound(const Rule& rule) const;
  bool holds_in(const Rule& rule, std::size_t partition, const Size* size, std::string* words);
  bool is_broken(const Rule& rule, std::size_t partition, const Size& size, std::string* words);
  bool is_broken(const Rule& rule, std::size_t partition, std::string* words);
  Size with_other_components(const Rule& rule, std::size_t partition, Size size);
  void narrow(const Rules& bounds, const Rules& caps);
  void leave_room_for_components(const Rules& bounds);
  void keep_within_bounds();
  bool is_anothers_fault(const Rule& rule, std::size_t partition);
  void strike(const Rule& rule);
  [[nodiscard]] bool is_named(const std::string& partition) const;
  void keep_partitions(std::vector<const Partition*> kept);

  JobFacts& facts_;
  const Site& site_;
  const Request& request_;
  const RuleSet& rules_;
  Admission& admission_;
  Job& job_;
  expr::Evaluator evaluator_;
  FieldSet withheld_;
  bool is_running_ = false;   ///< Neither exempt nor refused.
  bool has_account_ = false;  ///< The job's is more than the user's default.
  bool is_within_bounds_ = false;
  FieldSet present_;
  FieldSet touched_;
  FieldSet unknown_;
  Rules choosers_;  ///< Those that have chosen by the job's size.
  Rules bounds_;    ///< Those, and the rules that refuse by a size.
  std::unique_ptr<Job> earlier_job_;
  std::unique_ptr<JobFacts> earlier_;
  std::forward_list<Component> others_;
};

}  // namespace steward
