#pragma once

// What the kernel denies a simulated controller, whatever its configuration says. A real one kills
// the process of its pid file, takes over from its backups and runs the site's programs.

#include <filesystem>

#include "base/result.hpp"

namespace steward::simulator {

/// Becomes the user `nobody` for good, if the process is root's.
Result<void> give_up_root();

/// Whether the kernel has Landlock, without which only file modes guard the other folders.
bool can_confine_writes();

/// For this process and what it runs: no socket, no signal to others, no write outside `folder`.
Result<void> confine_to(const std::filesystem::path& folder);

/// For the controller, once it has been started: no other program, and no child process.
Result<void> forbid_programs();

}  // namespace steward::simulator
