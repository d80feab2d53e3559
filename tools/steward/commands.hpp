#pragma once

#include "context.hpp"
#include "nodespec/options.hpp"

// Each command prints its answer, and gives the exit status or an error to print.

namespace steward {

struct NodesOptions {
  std::string filter;
  bool hostlist = false;
};
Result<int> run_nodes(const Common& common, const NodesOptions& options);

struct ReserveOptions {
  Names arguments;
  bool dry_run = false;
};
Result<int> run_reserve(const Common& common, const ReserveOptions& options);

struct ConfigOptions {
  bool plugstack = false;
  std::string output;
};
Result<int> run_config(const Common& common, const ConfigOptions& options);

struct CheckOptions {
  bool strict = false;
  bool terms = false;
};
Result<int> run_check(const Common& common, const CheckOptions& options);

struct ExplainOptions {
  std::optional<JobId> job;
  std::string user;
  std::optional<std::string> groups;
  std::string account;
  std::string time;
  std::string partition;
  std::string qos;
  std::string memory;
  std::string memory_per_cpu;
  std::string memory_per_gpu;
  std::string gres;
  std::string constraint;
  std::string nodelist;
  std::string exclude;
  std::string reservation;
  Ask ask;
  JobOptions spank;
};
Result<int> run_explain(const Common& common, const ExplainOptions& options);

Result<int> run_status(const Common& common);

}  // namespace steward
