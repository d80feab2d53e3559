#pragma once

// A job as plain data. A submission, a record of the controller's, a client's message, a past job
// and an `expect` entry all become one of these.

#include "model/partition_access.hpp"
#include "model/reservation.hpp"
#include "model/resources.hpp"

namespace steward {

using JobId = std::uint32_t;

/// Empty text stands for "not given".
struct Job {
  const Identity* user = nullptr;  ///< Null if the directory has not answered, or was not asked.
  std::optional<Uid> uid;
#define STEWARD_TEXT(id, name, traits, member, slurm) std::string member;
  STEWARD_JOB_FIELDS(STEWARD_TEXT, STEWARD_SKIP, STEWARD_SKIP, STEWARD_SKIP)
#undef STEWARD_TEXT
  std::optional<Minutes> time_limit;
  std::optional<Minutes> time_min;
  Names partitions;              ///< Those that the user named, and classes.
  Names queued_in;               ///< Those that it waits in, which a drain does not close to it.
  Names counted_in;              ///< Those whose submit limits count it already.
  bool is_immediate = false;     ///< It gives up if it cannot start at once.
  bool may_replace_qos = false;  ///< The qos is not part of this request, but was there before.
  ResourceRequest resources;
  std::string submit_host;
  std::optional<Uid> submitter;  ///< Nothing if it is the job's own user.

  /// Slurm hands over a het job one component at a time. Each has the others that are known so far,
  /// with the partitions that they got and their names looked up.
  std::optional<std::uint32_t> het_component;
  const std::vector<Job>* other_components = nullptr;

  // Only rules change these.
  std::string task_licenses;  ///< Those of each task.
  std::string gres_flags;
  std::vector<Setting> spank_options;  ///< By `plugin_option`, as Slurm spells them.
  std::uint64_t array_size = 0;
  std::uint64_t argument_count = 0;
  std::uint64_t argument_length = 0;
  std::optional<bool> requeue;
  bool requeues_by_default = true;
  bool names_sharing = false;  ///< It has some form of --exclusive or --oversubscribe.
  bool steps_name_gpus =
      false;  ///< Its steps repeat its GPUs for a node. Only srun passes on --gres.
  bool is_interactive = false;
  bool wants_mail = false;

  // `look_up_names` fills these in, where the job names them.
  NodeSet required;
  NodeSet excluded;
  std::optional<Reservation> reservation;
  Names parent_accounts;
  std::string default_qos;  ///< The association's.

  friend bool operator==(const Job&, const Job&) = default;
  [[nodiscard]] Principal principal() const {
    return {user, account, parent_accounts, qos.empty() ? default_qos : qos};
  }
};

}  // namespace steward
