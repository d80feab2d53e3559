#pragma once

#include "context.hpp"
#include "model/accounting.hpp"

// Whom a question is about, and what the asker may learn of that user.

namespace steward {

/// The user of that name or number; without one, whoever runs the command.
Result<Identity> user_named(const std::string& name);

/// Whether the controller answered, even if PrivateData kept its nodes from the asker.
bool has_controller(const Context& context);

/// Whether PrivateData keeps this user's accounts from the asker.
bool is_private_user(const Identity& user);

/// The controller's, for one user or for all. They are empty without a controller.
std::unique_ptr<Records> records_for(const Context& context, const std::string& user);
/// Everyone's, but only if they bear on who is whose member. They are costly at a large site.
std::unique_ptr<Records> records_of_members(const Context& context);

}  // namespace steward
