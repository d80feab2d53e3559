#pragma once

// A job as plain data. A submission, a record of the controller's, a client's message and an
// `expect` entry all become one of these.

#include "model/reservation.hpp"
#include "model/resources.hpp"

namespace steward {

using JobId = std::uint32_t;

/// Empty text stands for "not given".
struct Job {
  const Identity* user = nullptr;  ///< Null if the directory has not answered, or was not asked.
  std::optional<Uid> uid;
  std::string account;  ///< Lower case.
  std::optional<Minutes> time_limit;
  std::optional<Minutes> time_min;
  Names partitions;  ///< Those that the user named, and classes.
  Names queued_in;   ///< Those that it waits in, which a drain does not close to it.
  std::string qos;
  bool may_replace_qos = false;  ///< The qos is not part of this request, but was there before.
  ResourceRequest resources;
  std::string features;
  std::string prefer;
  std::string nodelist;
  std::string exclude;
  std::string reservation_name;
  std::string name;
  std::string submit_host;
  std::optional<Uid> submitter;  ///< Nothing if it is the job's own user.

  // Only rules read and change these.
  std::string comment;
  std::string admin_comment;
  std::string wckey;
  std::string licenses;
  std::string work_dir;
  std::string output;
  std::string error;
  std::string mail_user;
  Names gpu_types;
  std::uint64_t array_size = 0;
  std::uint64_t argument_count = 0;
  std::uint64_t argument_length = 0;
  std::optional<bool> requeue;
  bool requeues_by_default = true;
  bool names_sharing = false;  ///< It has some form of --exclusive or --oversubscribe.
  bool is_interactive = false;
  bool wants_mail = false;

  // `admit` looks these up, where the job names them.
  NodeSet required;
  NodeSet excluded;
  std::optional<Reservation> reservation;
  Names parent_accounts;    ///< Only where AllowAccounts covers sub-accounts.
  std::string default_qos;  ///< The association's.

  friend bool operator==(const Job&, const Job&) = default;
};

}  // namespace steward
