#pragma once

// slurmdbd's outages and reservations, as the events of a simulation.

#include "report/cluster_events.hpp"
#include "slurm/client/past_cluster.hpp"

namespace steward {

class PastEvents {
 public:
  /// Only `nodes` get events. None comes before `first`.
  PastEvents(const History& history, const NodeTable& nodes, UnixTime first, Names& notes);

  /// Lets the user into the reservation that had this name at that time, and gives the name that it
  /// has in the simulation. Without one, the name is one that no reservation has there.
  std::string admit(std::string_view reservation, UnixTime time, const std::string& user);
  /// What begins before `end`.
  std::vector<ClusterEvent> until(UnixTime end);

 private:
  struct Booking {
    PastReservation past;
    std::string name;
    Names users;
  };
  void add_outages(UnixTime end, std::vector<ClusterEvent>& events);

  const History& history_;
  const NodeTable& nodes_;
  UnixTime first_;
  Names& notes_;
  std::map<std::string, std::vector<Booking>, std::less<>> bookings_;  ///< By the real name.
};

}  // namespace steward
