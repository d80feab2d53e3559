#pragma once

#include "guarantee/queue.hpp"

namespace steward {

/// Whether `room_on` of these nodes adds up to what the job needs. It stops as soon as it does.
template <typename RoomOn>
bool is_enough(const JobShape& shape, const NodeSet& nodes, RoomOn room_on) {
  if (!nodes.includes(shape.required)) return false;
  Tres found;
  const auto add = [&](NodeIndex node) {
    Tres room = room_on(node);
    if (room[kCpu] == 0 || !room.covers(shape.per_node)) return false;
    room[kNode] = 1;
    found += room;
    return true;
  };
  if (shape.required.any_of([&](NodeIndex node) { return !add(node); })) return false;
  return found.covers(shape.total) || nodes.any_of([&](NodeIndex node) {
    return !shape.required.contains(node) && add(node) && found.covers(shape.total);
  });
}

/// By shape: enough is free for such a job, but not enough that it may have.
std::vector<bool> held_shapes(const std::vector<JobShape>& shapes, const Scene& scene,
                              const Holds& holds);

}  // namespace steward
