#pragma once

// How the figures and the notes of a simulation know a job.

#include "output.hpp"
#include "report/traced_job.hpp"

namespace steward {

/// A user, under one account and QOS.
struct Submitter {
  std::string user;
  std::string account;
  std::string qos;
};

/// Numbers each one when it is first met.
class Submitters {
 public:
  std::size_t index_of(const TracedJob::Request& request);
  [[nodiscard]] const std::vector<Submitter>& all() const { return all_; }

 private:
  std::vector<Submitter> all_;
  std::map<std::array<std::string, 3>, std::size_t> indexes_;
};

inline constexpr std::array kShapes{"one_node", "several_nodes", "gpus"};
/// An index into those.
std::size_t shape_of(const TracedSize& size);

/// The simulator gives this back with each record of a submission's jobs.
struct JobTag {
  std::string id;
  std::size_t submitter = 0;
  std::uint64_t jobs = 0;
  UnixTime eligible = 0;  ///< For a job that was running, its real start.
  std::size_t shape = 0;
  bool was_running = false;  ///< At the period's start.
};
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(JobTag, id, submitter, jobs, eligible, shape, was_running)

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

}  // namespace steward
