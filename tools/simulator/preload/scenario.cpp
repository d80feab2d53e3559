#include "scenario.hpp"

#include <fstream>

namespace steward::simulator {

const Json& scenario() {
  static const Json* const read = new Json(Json::parse(std::ifstream("scenario.json")));
  return *read;
}

const Json& listed(const char* name) {
  static const Json* const none = new Json(Json::array());
  return scenario().contains(name) ? scenario()[name] : *none;
}

}  // namespace steward::simulator
