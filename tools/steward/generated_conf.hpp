#pragma once

// steward.conf: the one that a policy needs, one that `steward config` wrote earlier, and those of
// its partitions that the policy no longer needs.

#include "context.hpp"

namespace steward {

inline constexpr std::string_view kGeneratedHeading =
    "# Written by `steward config`. Include it at the end of slurm.conf.";

/// The line of one partition.
struct GeneratedPartition {
  std::string name;
  std::vector<Setting>
      settings;  ///< After its name. Values are as written, with quotes and escapes.
};
using GeneratedConf = std::vector<GeneratedPartition>;

/// The lines of the site's steward.conf, apart from those of retired partitions.
Names config_lines(const Site& site, const Settings& settings);

GeneratedConf partitions_in(const Names& lines);
/// Nothing if the file is missing, or is not Steward's.
std::optional<GeneratedConf> read_generated_conf(const std::filesystem::path& path);
/// Of the one that slurm.conf includes.
GeneratedConf included_partitions(const std::filesystem::path& slurm_conf);

/// Those that the policy does not need, unless the site has taken them over in `configured`.
GeneratedConf retired_among(GeneratedConf earlier, const Site& site, const Cluster& configured);
/// The site on a cluster where these partitions count as retired, and so have no say in the others.
std::shared_ptr<const Site> with_retired(const std::shared_ptr<const Site>& site,
                                         const GeneratedConf& retired, const Roster& roster);
/// Tells the admin what a retired partition waits for.
std::string kept_note(const std::string& partition, const std::string& awaited);
/// Its line from now on: closed to new jobs, and without the nodes that are gone.
std::string retired_line(const GeneratedPartition& partition, const Cluster& cluster);

}  // namespace steward
