#pragma once

// The jobs of the file, as the simulator's submissions.

#include <set>

#include "model/cluster.hpp"
#include "report/time_span.hpp"
#include "simulate/inputs.hpp"

namespace steward {

/// A user, under one account and QOS.
struct Submitter {
  std::string user;
  std::string account;
  std::string qos;
  friend bool operator<(const Submitter& a, const Submitter& b) {
    return std::tie(a.user, a.account, a.qos) < std::tie(b.user, b.account, b.qos);
  }
};

/// The simulator gives this back with each record of a submission's jobs.
struct JobTag {
  std::string id;
  std::size_t submitter = 0;
  std::uint64_t jobs = 0;
  UnixTime eligible = 0;
};
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(JobTag, id, submitter, jobs, eligible)

/// Counts jobs, and remembers the first few.
class JobSample {
 public:
  void add(const std::string& id, std::uint64_t jobs = 1);
  [[nodiscard]] std::uint64_t count() const { return count_; }
  /// "4 jobs (12, 13, 17, ...)"
  [[nodiscard]] std::string describe() const;

 private:
  std::uint64_t count_ = 0;
  Names ids_;
  bool has_more_ = false;
};

struct JobTrace {
  std::uint64_t jobs = 0;
  TimeSpan submissions;
  std::vector<Submitter> submitters;
};

/// Writes `folder`/jobs.jsonl, in the order of submission, and adds to the inputs' notes. Of each
/// job, only its place in that order stays in memory.
Result<JobTrace> write_trace(SimulationInputs& inputs, const Cluster& cluster,
                             const std::filesystem::path& folder);

}  // namespace steward
