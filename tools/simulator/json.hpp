#pragma once

#include <nlohmann/json.hpp>

namespace steward::simulator {

using Json = nlohmann::ordered_json;

/// On one line, whatever bytes its texts have.
inline std::string line_of(const Json& value) {
  return value.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace steward::simulator
