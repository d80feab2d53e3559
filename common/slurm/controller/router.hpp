#pragma once

#include "admission/admit.hpp"
#include "slurm/controller/runtime.hpp"

namespace steward {

/// The work of job_submit/steward. Both calls give Slurm's error code, and a refusal's text.
class Router {
 public:
  static Router& get();

  void start();
  /// Job, node and partition read locks; concurrent from 24.11.
  int submit(job_desc_msg_t& message, Uid submitter, char** note);
  /// Job and node write locks.
  int modify(job_desc_msg_t& message, const job_record_t& record, Uid submitter, char** note);

 private:
  struct Reroute {
    std::string list;
    std::string named_class;
  };

  /// What is to be done with the request. An audit logs what would be done.
  Admission decide(const Site& site, Request& request, JobId updated);
  /// What the user named for a pending job: partitions, a class, or nothing.
  Names named_partitions(const job_record_t& record);
  void catch_up();

  // What only a thread with write locks can do, after the hook has returned.
  std::mutex mutex_;
  std::unordered_map<JobId, Reroute> rerouted_;
  Ticker ticker_;
};

}  // namespace steward
