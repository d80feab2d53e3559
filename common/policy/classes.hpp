#pragma once

#include "policy/entry.hpp"

namespace steward {

struct JobClass {
  std::string name;
  Place place;
  Minutes max_time{};
  bool runs_on_any = false;
  std::string qos;
};

}  // namespace steward
