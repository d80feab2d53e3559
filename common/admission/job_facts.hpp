#pragma once

// Reads a job's fields for the rules: each as what the job would get, defaults included. Whatever
// takes work, such as routing, is done only when a rule asks for it, and then only once.

#include <map>

#include "admission/admit.hpp"
#include "admission/job_size.hpp"
#include "lang/expr_evaluator.hpp"

namespace steward {

class JobFacts final : public expr::Facts {
 public:
  /// Tell `forget` whenever `job` changes.
  JobFacts(const Site& site, const Request& request, const Job& job)
      : site_(site), request_(request), job_(job) {}

  void forget(FieldSet fields);
  /// From now on, this is the job's route. It must outlive its use here.
  void settle(const Routed& routed);
  /// What routing says of the job as it stands, if a rule has made it ask.
  std::optional<Verdict> take_verdict() { return std::exchange(verdict_, std::nullopt); }
  /// Null for a name that is no partition.
  std::span<const Partition* const> partitions();
  /// All of a field's values, for a message or to tell whether it has changed.
  std::string show(JobField field);

  double amount(expr::VariableId id, const expr::Selection& at) override;
  std::string_view text(expr::VariableId id, const expr::Selection& at) override;
  const Names* items(expr::VariableId id) override;
  double count(expr::VariableId id, std::string_view item) override;
  bool is(expr::Op question, expr::VariableId id) override;
  std::size_t entries(std::size_t axis) override;

  FieldSet given;
  FieldSet changed;
  /// For an update that does not move the job: it stays in `request.placed`.
  bool stays = false;

 private:
  const Routed* route();
  const Names* partition_names();
  std::span<const Partition* const> partitions_at(const expr::Selection& at);
  double time(const expr::Selection& at);
  double size(JobField field, const expr::Selection& at);
  std::string_view class_name();
  Names list(JobField field);

  const Site& site_;
  const Request& request_;
  const Job& job_;
  const Routed* settled_ = nullptr;
  std::optional<Verdict> verdict_;
  std::vector<const Partition*> named_;
  const Names* names_ = nullptr;  ///< Those of `named_`.
  std::optional<JobSize> size_;
  std::map<JobField, Names> lists_;
};

}  // namespace steward
