#pragma once

// What became of the jobs on one side, added up from the simulator's records.

#include "report/account_tree.hpp"
#include "report/attribution.hpp"
#include "report/waits.hpp"
#include "simulate/trace.hpp"

namespace steward {

class SideOutcome {
 public:
  /// Jobs are grouped by the owners and the guarantees of `site`.
  SideOutcome(const Site& site, const JobTrace& trace, const ByName<Identity>& users);

  void add(const Json& record);
  /// In place of the records of jobs.
  void add(const ActualRun& run);

  /// How many jobs have been refused or have started, and how far the clock has come.
  [[nodiscard]] std::uint64_t jobs_settled() const;
  [[nodiscard]] UnixTime clock() const { return clock_; }
  [[nodiscard]] Json to_json() const;

  /// A submission whose jobs did not all get to run as they were recorded.
  struct Mishap {
    std::string what;  ///< Such as "refuses".
    std::string cause;
    std::uint64_t jobs = 0;
  };
  /// By the time of eligibility and the id, for the order of the notes.
  using Mishaps = std::map<std::pair<UnixTime, std::string>, Mishap>;
  [[nodiscard]] const Mishaps& mishaps() const { return mishaps_; }
  [[nodiscard]] const Names& notes() const { return notes_; }

 private:
  struct Figures {
    Waits waits;
    std::uint64_t refused = 0;
    std::uint64_t unstarted = 0;
    std::uint64_t preempted = 0;
    std::uint64_t cpu_seconds = 0;
    std::uint64_t gpu_seconds = 0;
    std::uint64_t lost_cpu_seconds = 0;
  };

  struct Run {
    TimeSpan span;
    std::int64_t seconds = 0;  ///< Without its suspensions.
    std::uint64_t cpus = 0;
    std::uint64_t gpus = 0;
    std::int64_t lost_seconds = 0;
    bool is_preempted = false;
  };

  std::vector<Figures*> groups_of(const JobTag& tag);
  void add_accounts(const Json& record);
  void add_run(const JobTag& tag, const Run& run);
  void add_over_time(const TimeSpan& span, double cpus);
  [[nodiscard]] TimeSpan measured() const;
  void add_job_record(const std::string& kind, const JobTag& tag, const Json& record);
  void add_end(const JobTag& tag, const Json& record);
  void add_mishap(const JobTag& tag, const Mishap& mishap);
  [[nodiscard]] Json to_json(const Figures& figures) const;

  const Site& site_;
  const JobTrace& trace_;
  const ByName<Identity>& users_;
  AccountTree accounts_;
  Figures all_;
  Figures others_;
  std::array<Figures, kShapes.size()> shapes_;
  std::vector<Figures> owners_;
  std::vector<Figures> guarantees_;
  std::vector<std::vector<Figures*>> groups_;  ///< By submitter; empty until it is asked for.
  const Identity* asked_user_ = nullptr;
  Attribution attribution_;
  Mishaps mishaps_;
  Names notes_;
  std::uint64_t cpus_ = 0;
  UnixTime clock_ = 0;
  UnixTime last_end_ = 0;
  std::int64_t step_;
  std::vector<double> cpu_seconds_by_step_;
};

/// Sentences on the jobs that one side, or neither, refused, never started or cut short.
Names explain_mishaps(const SideOutcome& baseline, const SideOutcome& candidate);

}  // namespace steward
