#include "model/reservation.hpp"

#include "base/format.hpp"

namespace steward {

NodeSet without(const NodeSet& nodes, const Obstacles& obstacles) {
  return nodes - obstacles.reserved - obstacles.down - obstacles.busy;
}

std::string describe_availability(const NodeSet& matching, const Obstacles& obstacles) {
  std::string description = text("{} match", matching.size());
  NodeSet rest = matching;
  const auto note = [&](const NodeSet& lost, const char* cause) {
    if (const std::size_t count = (rest & lost).size(); count > 0) {
      description += text(", {} {}{}", count, rest == matching ? "of them " : "", cause);
      rest -= lost;
    }
  };
  note(obstacles.reserved, "reserved");
  note(obstacles.down, "down or drained");
  note(obstacles.busy, "busy");
  return description;
}

}  // namespace steward
