// The part of `steward check` that says whether the generated partitions can go.

#include "checks.hpp"

#include <sys/stat.h>
#include "slurm/client/partition_use.hpp"

namespace steward {
namespace {

constexpr std::size_t kMostNamed = 10;

/// Since when no job can have been routed. Nothing if jobs still are.
std::optional<UnixTime> routing_ended(const Context& context, const Plugins& active) {
  struct stat file {};
  if (context.site->policy->audit && stat(context.policy_path.c_str(), &file) == 0)
    return file.st_ctime + kEditArrivesIn.count();
  return active.job_submit ? std::nullopt : std::optional<UnixTime>(std::time(nullptr));
}

}  // namespace

Result<Removal> check_removal(const Context& context, const Plugins& active) {
  const Site& site = *context.site;
  const auto is_generated = [&](const std::string& name) {
    const Partition* partition = site.cluster->find_partition(name);
    return partition != nullptr && !site.is_sites_own(*partition);
  };
  const auto uses = load_partition_use();
  if (!uses) return failure_of(uses);
  Removal removal;
  const std::optional<UnixTime> ended = routing_ended(context, active);
  if (!ended) removal.obstacles.emplace_back("new jobs are still routed to them");
  if (site.site_default == nullptr && site.cluster->default_partition() != nullptr)
    removal.obstacles.push_back(
        text("{} is the default partition", site.cluster->default_partition()->name));
  if (context.hidden.jobs) removal.obstacles.emplace_back("PrivateData hides the jobs of others");
  Names ids;
  for (const PartitionUse& use : *uses) {
    const bool may_hide_one =
        !use.is_pending && use.named_none && (!ended || use.submitted <= *ended);
    if (!may_hide_one && std::none_of(use.partitions.begin(), use.partitions.end(), is_generated))
      continue;
    removal.jobs.push_back(use.job);
    if (ids.size() < kMostNamed) ids.push_back(std::to_string(use.job));
  }
  if (!ids.empty())
    removal.obstacles.push_back(text("{} may list one, and would end ({}{})",
                                     counted(removal.jobs.size(), "job"), join(ids, ", "),
                                     ids.size() < removal.jobs.size() ? ", ..." : ""));
  for (const ReservationInfo& reservation : context.live->reservations) {
    if (is_generated(reservation.place.partition))
      removal.obstacles.push_back(text("reservation {} is in {}", printable(reservation.name),
                                       reservation.place.partition));
  }
  return removal;
}

}  // namespace steward
