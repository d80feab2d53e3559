#include "askers.hpp"

#include <unistd.h>

#include "report/attribution.hpp"
#include "slurm/client/accounts.hpp"
#include "slurm/client/privacy.hpp"

namespace steward {

Result<Identity> user_named(const std::string& name) {
  const std::optional<Identity> user = name.empty() ? look_up_uid(getuid()) : look_up_user(name);
  if (user) return *user;
  return name.empty() ? fail("the user directory does not answer")
                      : fail("there is no user {}", printable(name));
}

bool has_controller(const Context& context) { return context.live || context.hidden.nodes; }

bool is_private_user(const Identity& user) {
  return user.uid != getuid() && (is_hidden(Private::kUsers) || is_hidden(Private::kUsage));
}

std::unique_ptr<Records> records_for(const Context& context, const std::string& user) {
  static const LiveCluster unseen;
  if (!has_controller(context)) return std::make_unique<Records>();
  return load_records(context.live ? *context.live : unseen, user);
}

std::unique_ptr<Records> records_of_members(const Context& context) {
  const Site& site = *context.site;
  const auto goes_by_account = [](const Owner& owner) {
    return !owner.members.accounts.empty() ||
           (owner.adopted != nullptr &&
            !(owner.adopted->accounts.empty() && owner.adopted->denied_accounts.empty()));
  };
  const bool matter = site.cluster->settings().has_account_tree &&
                      (site.holders->members.names_any(kByAccount) ||
                       std::ranges::any_of(site.owners, goes_by_account));
  return matter || (!site.owners.empty() && has_guests_accounts(site))
             ? records_for(context, "")
             : std::make_unique<Records>();
}

}  // namespace steward
