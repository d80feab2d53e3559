#pragma once

// The parts of `steward check` that have files of their own. Each adds to `findings`.

#include "generated_conf.hpp"

namespace steward {

void check_reservations(const Site& site, Findings& findings);
void check_in_force(const Common& common, const Context& context, Findings& findings);
void check_members(const Context& context, Findings& findings);
/// A host that checks another site's files, as in CI, may know none of its users and groups. They
/// are then no longer called unknown. Gives a note that says so.
Names forget_directory_if_foreign(const Common& common, Context& context);

/// What an admin must do to put the context's policy in force. `configured` is its site by the
/// files, and `active` has the controller's plugins if it was asked.
Names steps_for_draft(const Context& context, const Site& configured,
                      const std::optional<Plugins>& active);
/// What removing the generated partitions now would end or break.
struct Removal {
  std::vector<JobId> jobs;
  Names obstacles;  ///< In words; empty if it is safe.
  bool has_routing_ended = false;
};
Result<Removal> check_removal(const Context& context, const Plugins& active);
/// The jobs that list a partition which is to go. It needs the controller.
void check_retirement(const Common& common, const Context& context, const Cluster& configured,
                      const GeneratedConf& retired, Findings& findings, Names& notes);
/// The generated partitions that the policy no longer needs, and that are still open.
Findings check_stale(const Site& site, const GeneratedConf& retired);

void check_holders(const Context& context, Findings& findings);

/// The dates that are near, and the running jobs that will make a start late.
void check_dates(const Common& common, const Context& context, Findings& findings);
/// The dated nodes that slurm.conf has in a generated partition, where they would stay without the
/// plugins.
Findings check_dated_nodes(const Site& site, const Cluster& configured);

}  // namespace steward
