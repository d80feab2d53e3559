#pragma once

#include <set>

#include "admission/verdict.hpp"
#include "slurm/controller/runtime.hpp"

namespace steward {

/// The work of job_submit/steward. Both calls give Slurm's error code, and a refusal's text.
class Router {
 public:
  static Router& get();

  void start();
  /// Job, node and partition read locks; concurrent from 24.11.
  int submit(job_desc_msg_t& request, Uid submitter, char** message);
  /// Job and node write locks.
  int modify(job_desc_msg_t& request, const job_record_t& record, Uid submitter, char** message);

 private:
  Verdict decide(const Site& site, Job& job, Uid uid, Directory::Found& user);
  bool is_automatic(const job_record_t& record);
  void catch_up();

  // What only a thread with write locks can do, after the hook has returned.
  std::mutex mutex_;
  std::set<std::pair<std::string, Uid>> admissions_;
  std::unordered_map<JobId, std::string> rerouted_;
  Ticker ticker_;
};

}  // namespace steward
