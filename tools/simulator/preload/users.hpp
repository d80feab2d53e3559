#pragma once

#include <pwd.h>

#include <string>

namespace steward::simulator {

/// One of the scenario's users.
const passwd& user_named(const std::string& name);

}  // namespace steward::simulator
