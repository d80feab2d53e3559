#pragma once

#include "model/reservation.hpp"
#include "model/resources.hpp"

namespace steward {

using JobId = std::uint32_t;

/// A job as routing sees it.
struct Job {
  const Identity* user = nullptr;  ///< Null if unknown.
  std::string account;
  std::optional<Minutes> time_limit;
  std::optional<Minutes> time_min;
  Names partitions;  ///< Those that the user named, and classes.
  std::string qos;
  bool may_replace_qos = false;  ///< The qos is not part of this request, but was there before.
  ResourceRequest resources;
  std::string features;
  NodeSet required;
  NodeSet excluded;
  std::optional<Reservation> reservation;
  friend bool operator==(const Job&, const Job&) = default;
};

}  // namespace steward
