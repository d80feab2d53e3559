#pragma once

// A pretended slurmdbd, without which Slurm has no fair share, QOS or limits.

#include <string>

#include "../json.hpp"

namespace steward::simulator {

/// Once the controller has read its configuration.
void finish_database();

/// Replaces all fair-share usage. Each row has a `user`, `account`, `partition` and `usage`.
void set_usage(const Json& usage);

/// Whether the user's jobs under this account get the QOS without asking.
bool is_default_qos(const std::string& user, const std::string& account, const std::string& qos);

}  // namespace steward::simulator
