#pragma once

#include <sys/types.h>

#include <filesystem>

#include "base/result.hpp"

namespace steward::simulator {

/// Makes a private temporary folder that lasts as long as this process. A small child removes it,
/// so it goes however the process ends. Call this once.
Result<std::filesystem::path> make_scratch_folder();

/// A child that writes in the folder. It is killed first if this process is interrupted.
void add_writer(pid_t child);
/// Kills it if it still runs, and gives its wait status.
int end_writer(pid_t child);

}  // namespace steward::simulator
