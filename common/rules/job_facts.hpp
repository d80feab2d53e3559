#pragma once

// Reads a job's fields for the rules: each as what the job would get, defaults included. Whatever
// takes work, such as routing or a footprint, is done only when it is asked for, and then only
// once.

#include <map>

#include "lang/expr_evaluator.hpp"
#include "limits/fit.hpp"
#include "rules/request.hpp"

namespace steward {

/// Rules compute in floating point.
inline double real(std::uint64_t count) { return static_cast<double>(count); }
inline double real(Minutes time) { return static_cast<double>(time.count()); }
inline expr::VariableId id_of(JobField field) { return static_cast<expr::VariableId>(field); }

/// One of the fields that are read from a footprint.
double size_field(JobField field, const Size& size);

class JobFacts final : public expr::Facts {
 public:
  /// Tell `forget` whenever `job` changes. With `stays`, the job is where an update leaves it.
  JobFacts(const Site& site, const Request& request, const Job& job, bool stays = false);

  void forget(FieldSet fields);
  const Fit& fit();
  /// What routing says of the job as it stands.
  Verdict take_verdict();
  /// From now on, this is the job's route. It must outlive its use here.
  void settle(const Routed& routed);
  /// Null for a name that is no partition.
  std::span<const Partition* const> partitions();
  const Footprint& footprint(const Partition* partition);
  /// Those of the footprint.
  const std::vector<Size>& corners(const Partition* partition);
  /// All of a field's values, for a message.
  std::string show(JobField field);
  /// Whether a rule could tell the two jobs apart by this field.
  bool differs_from(JobFacts& other, JobField field);

  double amount(expr::VariableId id, const expr::Selection& at) override;
  std::string_view text(expr::VariableId id, const expr::Selection& at) override;
  const Names* items(expr::VariableId id, const expr::Selection& at) override;
  double count(expr::VariableId id, std::string_view item, const expr::Selection& at) override;
  std::string_view entry(expr::VariableId id, std::string_view key) override;
  bool is(expr::Op question, expr::VariableId id) override;
  std::size_t entries(std::size_t axis) override;
  Facts* earlier() override { return before; }

  const Site& site;
  const Request& request;
  FieldSet given;
  FieldSet changed;
  const Names* placed = nullptr;   ///< If set, the job is not routed, but is in these partitions.
  const Size* supposed = nullptr;  ///< If set, the job has this size.
  JobFacts* before = nullptr;      ///< In an update.
  bool is_earlier = false;         ///< For `was()`, a field with several values is all of them.

 private:
  struct Sizes {
    const Partition* partition;
    std::optional<Size> usual;
    std::vector<Size> corners;
  };

  const Routed* route();
  std::span<const Partition* const> partitions_at(const expr::Selection& at);
  Sizes& sizes_in(const Partition* partition);
  template <typename Read>
  double of_size(const expr::Selection& at, Read read);
  Tres gres_at(const expr::Selection& at);
  double time(const expr::Selection& at);
  const std::optional<Association>& association();
  std::string_view class_name();
  std::string_view kept(JobField field, std::string text);
  Names licenses(bool with_counts);
  Names list(JobField field, const expr::Selection& at);

  const Job& job_;
  const Routed* settled_ = nullptr;
  std::optional<Fit> fit_;
  std::optional<Verdict> verdict_;
  std::vector<const Partition*> partitions_;  ///< Empty until they are asked for.
  const Names* names_ = nullptr;              ///< Theirs, unless routing chose them.
  std::forward_list<Sizes> sizes_;
  std::optional<std::optional<Association>> association_;
  std::map<std::pair<JobField, std::size_t>, Names> lists_;
  std::map<JobField, std::string> texts_;
};

}  // namespace steward
