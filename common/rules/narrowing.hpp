#pragma once

// Takes from Slurm the freedom to give a job an allocation that breaks a rule.

#include <functional>

#include "rules/job_facts.hpp"

namespace steward {

class Narrowing {
 public:
  /// Says whether an allocation in that one of the job's partitions breaks a rule.
  using Breaks = std::function<bool(std::size_t partition, const Size& size)>;

  /// The facts are those of `job`, whose route is settled.
  Narrowing(JobFacts& facts, Job& job, Minutes length, Breaks breaks);

  bool complies(std::size_t partition);
  /// Whether it has the nodes for the job as it now stands.
  bool is_usable(std::size_t partition);
  /// No later narrowing may spoil this one.
  void keep(std::size_t partition) { kept_.push_back(partition); }
  /// Changes as little as makes the job comply there, and gives those fields. None if it cannot.
  FieldSet narrow(std::size_t partition);

 private:
  bool works(std::size_t partition);
  bool works_on_fewer_nodes(std::size_t partition);
  bool even_out(std::size_t partition);
  bool avoid_kinds(std::size_t partition);

  JobFacts& facts_;
  Job& job_;
  Minutes length_;
  Breaks breaks_;
  std::vector<const Partition*> partitions_;
  std::vector<std::size_t> kept_;
};

}  // namespace steward
