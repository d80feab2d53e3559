#include "limits/look_up.hpp"

namespace steward {
namespace {

/// Names that are no nodes are for Slurm to refuse.
NodeSet known_nodes(const Site& site, const std::string& hostlist) {
  Result<NodeTable::Found> found = site.nodes().search(hostlist);
  return found ? std::move(found->nodes) : NodeSet();
}

std::optional<Reservation> reservations_named(const Records& records, const std::string& names) {
  std::optional<Reservation> all;
  for (const std::string& name : split_list(names)) {
    const std::optional<Reservation> next = records.reservation(name);
    if (!next) continue;
    if (!all) all = next;
    all->nodes =
        all->nodes && next->nodes ? std::optional(*all->nodes | *next->nodes) : std::nullopt;
  }
  return all;
}

}  // namespace

void look_up_names(const Site& site, const Records& records, Job& job) {
  if (!job.nodelist.empty()) job.required = known_nodes(site, job.nodelist);
  if (!job.exclude.empty()) job.excluded = known_nodes(site, job.exclude);
  // From 23.11, -w may list more nodes than -N, for Slurm to choose among.
  const std::uint64_t wanted =
      site.cluster->settings().release >= 2311 ? job.resources.min_nodes : job.resources.max_nodes;
  if (wanted != 0 && job.required.size() > wanted) {
    job.excluded |= site.nodes().all() - std::exchange(job.required, {});
  }
  if (!job.reservation_name.empty())
    job.reservation = reservations_named(records, job.reservation_name);
  if (!records.has_accounts()) return;
  // The user's only associations may be for single partitions.
  std::optional<Association> association = records.association(job, "");
  if (!association && job.account.empty()) job.account = records.default_account(job);
  for (const Partition& partition : site.cluster->partitions()) {
    if (association || job.account.empty()) break;
    association = records.association(job, partition.name);
  }
  if (!association) return;
  job.account = std::move(association->account);
  if (!association->is_for_partition) job.default_qos = std::move(association->default_qos);
  if (site.cluster->settings().has_account_tree)
    job.parent_accounts = std::move(association->parents);
}

std::optional<Association> association_in(const Site& site, const Records& records, const Job& job,
                                          const std::string& partition) {
  std::optional<Association> association = records.association(job, partition);
  if (association || !records.has_accounts() || site.cluster->settings().enforces_associations)
    return association;
  // Slurm then replaces an account that is not the user's by the default one.
  return records.association({.user = job.user, .uid = job.uid}, partition);
}

}  // namespace steward
