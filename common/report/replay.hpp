#pragma once

#include <bitset>

#include <array>
#include <map>

#include "admission/admit.hpp"
#include "report/attribution.hpp"

// "What would this policy have done last month?": past jobs go through `admit`, and what it would
// have changed is counted.

namespace steward {

/// A job that is refused has no other effect but kUndecided. kChanged is any change at all.
enum class Effect { kRefused, kChanged, kRerouted, kShortened, kPreemptible, kUndecided };
inline constexpr std::array<std::string_view, 6> kEffectNames{
    "refused", "changed", "rerouted", "shortened", "preemptible", "undecided"};
using Effects = std::bitset<kEffectNames.size()>;

struct EffectCounts {
  static constexpr std::size_t kSamples = 5;

  std::size_t jobs = 0;
  std::array<std::size_t, kEffectNames.size()> counts{};
  std::array<std::vector<JobId>, kEffectNames.size()> samples;

  void add(JobId job, Effects effects);
  [[nodiscard]] std::size_t of(Effect effect) const {
    return counts.at(static_cast<std::size_t>(effect));
  }
};

struct ReplayRow {
  std::string name;
  EffectCounts effects;
  std::string example;  ///< For a rule that refuses: what it said to the first job.
  FieldSet lacking;     ///< For a rule that is undecided: for want of which fields.
};

struct Replay {
  EffectCounts total;
  /// Jobs that Slurm would refuse today without any policy, as when their partition is gone.
  std::size_t obsolete = 0;
  // Each has the most refusals first, then the most changes.
  /// Refusals by `cause_name`, and changes that no rule made as `routing`.
  std::vector<ReplayRow> by_rule;
  std::vector<ReplayRow> by_owner;  ///< The one that the user belongs to; `(none)` for a guest.
  std::vector<ReplayRow> by_user;   ///< Only those with an effect.
  FieldSet missing;                 ///< The fields that the database lacks for some or all jobs.
  Names notes;
};

/// For a refusal's id: the rule's name, or `routing:ID`.
std::string cause_name(std::string_view id);

class Replayer {
 public:
  Replayer(const Site& site, const Records& records, const TimeSpan& period,
           const HistoryScope& scope, const UserSource& users);

  /// Counts a job if it was submitted in the period, and by its first record only.
  void add(const PastJob& past);
  [[nodiscard]] Replay result() const;

 private:
  bool is_first_record(JobId id);
  [[nodiscard]] Effects effects_of(const PastJob& past, const Job& asked,
                                   const std::vector<const Partition*>& placed,
                                   const Admission& admission) const;
  void count_rules(JobId id, const Admission& admission, Effects effects);

  const Site& site_;
  const Records& records_;
  TimeSpan period_;
  HistoryScope scope_;
  Attribution attribution_;
  Replay replay_;
  ByName<ReplayRow> rules_;
  std::map<std::optional<OwnerIndex>, EffectCounts> owners_;
  std::unordered_map<Uid, ReplayRow> users_;
  std::unordered_map<JobId, std::uint64_t> seen_;  ///< One bit for each job's id.
  std::size_t of_lost_users_ = 0;
};

}  // namespace steward
