#pragma once

#include "lang/job_fields.hpp"
#include "model/user.hpp"
#include "policy/entry.hpp"

namespace steward {

struct Expectation {
  Place place;
  std::optional<UnixTime> at;  ///< Nothing for the present.
  Identity user;
  std::vector<FieldValue> job;
  std::optional<std::vector<FieldValue>> update;

  // What must become of it.
  std::vector<FieldValue> gets;
  std::optional<Names> owners;
  bool refused = false;
  std::string refused_by;
  std::optional<Names> warned_by;
  std::string says;
};

}  // namespace steward
