#pragma once

// The file of `steward simulate --events`: what happens to the cluster, and when.

#include "base/units.hpp"
#include "report/parsable_table.hpp"

namespace steward {

struct ClusterEvent {
  enum class Kind { kDown, kDrain, kResume, kPolicy, kReserve };

  struct Reservation {
    UnixTime start = 0;
    UnixTime end = 0;
    std::map<std::string, std::string> texts;     ///< `name`, `nodes`, `users` and the like.
    std::map<std::string, std::uint32_t> counts;  ///< `node_count` and `core_count`.
  };

  std::string place;
  UnixTime at = 0;
  Kind kind = Kind::kDown;
  std::string subject;  ///< The nodes, or the policy's file.
  Reservation reservation;
};

/// In the order of time.
Result<std::vector<ClusterEvent>> read_cluster_events(LineReader& lines);

}  // namespace steward
