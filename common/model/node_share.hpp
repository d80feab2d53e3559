#pragma once

// What cons_tres gives a job of one kind of node.

#include "model/footprint.hpp"

namespace steward {

/// The most that one idle node adds to the job, with CPUs counted as the job asks for them.
struct Room {
  Tres amount;
  std::uint64_t tasks = 0;  ///< Zero if the node does not suit the job.
};
Room room_on(const Demand& demand, const NodeKind& kind);

/// On that many such nodes, whether or not there are so many.
Size size_on(const Demand& demand, const NodeKind& kind, std::uint64_t nodes, Bound bound);

}  // namespace steward
