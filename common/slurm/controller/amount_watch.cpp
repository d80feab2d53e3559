#include "slurm/controller/amount_watch.hpp"

#include "slurm/controller/date_keeper.hpp"
#include "slurm/controller/live_records.hpp"
#include "slurm/controller/status_board.hpp"
#include "slurm/partitions.hpp"

namespace steward {

std::optional<AdoptedAmounts> live_amounts(const Policy& policy) {
  AdoptedAmounts wanted;
  const bool is_read = adopted_keys(policy).empty() || while_serving(kReadCluster, [&] {
                         wanted = wanted_amounts(policy, LiveRecords(0), settings_of(slurm_conf));
                       });
  return is_read ? std::optional(std::move(wanted)) : std::nullopt;
}

bool AmountWatch::follow(const Site& site) {
  const std::shared_ptr<const PolicyInForce> before = Runtime::get().in_force();
  const std::optional<AdoptedAmounts> wanted = live_amounts(*before->policy);
  // What was refused may fit a changed cluster.
  if (!wanted || (before == in_force_ && *wanted == wanted_ &&
                  (findings_.errors.empty() || site.binding == binding_)))
    return false;
  Adoption adoption =
      adopt_amounts(before->policy, site.cluster, before->roster, *wanted, site.time);
  const bool has_changed = adoption.amounts != before->roster.amounts;
  if (has_changed) {
    PolicyInForce after = *before;
    after.roster.amounts = adoption.amounts;
    if (!enact(std::make_shared<const PolicyInForce>(std::move(after)))) return false;
  }
  for (const auto& [key, amount] : adoption.amounts) {
    const Tres* was = lookup(before->roster.amounts, key);
    if (was == nullptr || *was != amount)
      log_info(text("the GrpTRES of {} is adopted: {}", printable(key),
                    amount.empty() ? "nothing" : describe(amount)));
  }
  in_force_ = Runtime::get().in_force();
  wanted_ = *wanted;
  binding_ = site.binding;
  findings_ = std::move(adoption.findings);
  StatusBoard::get().update([&](ControllerStatus& status) {
    show_amounts(*in_force_, status);
    status.refused_amounts = findings_.errors.size();
  });
  return has_changed;
}

void show_amounts(const PolicyInForce& in_force, ControllerStatus& status) {
  status.adopted.clear();
  for (const std::string& key : adopted_keys(*in_force.policy)) {
    const Tres* amount = lookup(in_force.roster.amounts, key);
    status.adopted.push_back(amount != nullptr ? *amount : Tres());
  }
}

}  // namespace steward
