#pragma once

// Inside a simulated controller, Slurm's client library works without a socket. A request is packed
// and unpacked as on the wire, and goes to the controller's own handler on the caller's thread.

#include <pwd.h>

#include <cstdint>
#include <string>

namespace steward::simulator {

/// Requests come from this user while it lives, and otherwise from root.
class AsUser {
 public:
  explicit AsUser(const passwd& user);
  AsUser(const AsUser&) = delete;
  AsUser& operator=(const AsUser&) = delete;
  ~AsUser();
};

/// Why the last request failed, in the words that a client would print.
std::string last_refusal();

/// For what only slurmd sends.
void tell_controller(std::uint16_t type, void* message);

}  // namespace steward::simulator
