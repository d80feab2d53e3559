#pragma once

// A site's slurm.conf, and the harmless one that a simulation makes of it.

#include <filesystem>

#include "base/result.hpp"
#include "base/strings.hpp"

namespace steward::simulator {

class SiteConf {
 public:
  /// With Slurm's own parser, which follows Include. `folder` has the topology.
  static Result<SiteConf> read(const std::filesystem::path& file,
                               const std::filesystem::path& folder);

  /// The last value of a key, or nothing.
  [[nodiscard]] std::string value_of(std::string_view key) const;
  [[nodiscard]] bool has_cloud_nodes() const;
  /// Takes out the last line of this partition.
  void remove_partition(const std::string& name);

  /// Only the settings that bear on scheduling. They name no host, port, program or file of the
  /// site's.
  [[nodiscard]] Names harmless_lines() const;
  /// Writes a controller's slurm.conf into `folder`, with those lines and then `more`.
  [[nodiscard]] Result<void> write(const std::filesystem::path& folder,
                                   const Names& more = {}) const;

  struct Line {
    std::string key;
    std::string value;
    Names words;  ///< The further `Key=Value` of a node or a partition.
  };

 private:
  std::vector<Line> lines_;
  std::vector<std::pair<std::string, std::string>> side_files_;
};

/// The whole of a small file.
Result<std::string> read_whole(const std::filesystem::path& file);
Result<void> write_whole(const std::filesystem::path& file, std::string_view content);

}  // namespace steward::simulator
