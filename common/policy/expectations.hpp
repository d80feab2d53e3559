#pragma once

#include "model/user.hpp"
#include "policy/entry.hpp"

namespace steward {

struct Expectation {
  Place place;
  Identity user;
  std::string account;
  std::optional<Minutes> time;
  Names partitions;
  std::size_t nodes = 1;
  std::optional<Mebibytes> memory;
  std::optional<Names> owners;
  bool refused = false;
};

}  // namespace steward
