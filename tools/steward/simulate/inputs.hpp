#pragma once

// The files that a simulation needs. They are read first, since root may be needed for that.

#include <fstream>

#include "generated_conf.hpp"
#include "report/cluster_events.hpp"
#include "simulate/site_history.hpp"
#include "simulator/site_conf.hpp"

namespace steward {

struct SimulateOptions {
  std::string jobs;
  PeriodOptions period;
  std::string candidate_conf;
  std::string html;
  std::string against;
  std::string events;
  std::string qos;
  std::string associations;
};

struct PolicyText {
  std::string name;
  std::string source;
};

struct SimulationInputs {
  simulator::SiteConf conf;                           ///< Without Steward's partitions.
  std::optional<simulator::SiteConf> candidate_conf;  ///< Likewise, if it has its own.
  /// Those of Steward's partitions that only routing gives a job.
  Names routed_partitions;
  std::optional<PolicyText> candidate;  ///< Nothing for stock Slurm.
  /// The first one that is sound is the baseline. There is none for stock Slurm.
  std::vector<PolicyText> baselines;
  std::vector<ClusterEvent> events;
  std::map<std::string, PolicyText> later_policies;  ///< By an event's subject.

  /// Nothing if the site has no slurmdbd. Otherwise the `database` of a scenario, so far.
  std::optional<Json> database;
  std::map<std::string, std::string> saved_state;  ///< The controller's files, by name.

  std::string jobs_name;
  std::ifstream jobs;
  std::optional<SiteHistory> history;  ///< If the jobs are slurmdbd's.
  Names notes;
};

Result<SimulationInputs> read_simulation_inputs(const Common& common,
                                                const SimulateOptions& options);

}  // namespace steward
