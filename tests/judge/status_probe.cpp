// Preloaded beside the simulator, this gives the guarantees' rows of `steward status --json`. It
// runs the command's own code, whose requests reach the simulated controller without a socket.

#include "guarantee_status.hpp"
#include "policy/loader.hpp"
#include "review/adopted.hpp"
#include "slurm/client/accounts.hpp"
#include "slurm/policy_file.hpp"

namespace steward {
namespace {

Json status_now() {
  Context context;
  context.live = load_cluster().value();
  const auto policy = std::make_shared<const Policy>(
      parse_policy(load_policy_file("steward.yaml").value().source.value(), "steward.yaml")
          .value());
  context.roster = look_up_roster(policy->named(&Members::users), policy->named(&Members::groups));
  if (!adopted_keys(*policy).empty())
    context.roster.amounts =
        wanted_amounts(*policy, *load_records(*context.live), context.live->cluster->settings());
  context.site = bind_site(policy, context.live->cluster, context.roster);
  return guarantee_rows(*context.site, load_occupancy(context).value());
}

}  // namespace
}  // namespace steward

extern "C" [[gnu::visibility("default")]] const char* steward_status() {
  static std::string answer;
  return (answer = steward::status_now().dump()).c_str();
}
