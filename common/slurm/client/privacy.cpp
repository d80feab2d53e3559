#include "slurm/client/privacy.hpp"

#include <unistd.h>

#include "directory/lookup.hpp"
#include "slurm/client/database.hpp"

namespace steward {
namespace {

bool is_operator_in_database() {
  const auto database = open_database();
  if (!database) return false;
  std::string name = look_up_uid(getuid()).value_or(Identity()).name;
  const OwnedList names(list_create(nullptr));
  list_append(names.get(), name.data());
  slurmdb_assoc_cond_t association{};
  association.user_list = names.get();
  slurmdb_user_cond_t condition{};
  condition.assoc_cond = &association;
  const OwnedList users(slurmdb_users_get(database->get(), &condition));
  bool found = false;
  for_each_in<slurmdb_user_rec_t>(users.get(), [&](const slurmdb_user_rec_t& user) {
    found = found || (view(user.name) == name && user.admin_level >= SLURMDB_ADMIN_OPERATOR);
  });
  return found;
}

}  // namespace

bool caller_is_operator() {
  static const bool is_operator =
      getuid() == 0 || getuid() == slurm_conf.slurm_user_id || is_operator_in_database();
  return is_operator;
}

bool is_hidden(Private kind) {
  constexpr std::array<unsigned, 6> kFlags{PRIVATE_DATA_JOBS,       PRIVATE_DATA_NODES,
                                           PRIVATE_DATA_PARTITIONS, PRIVATE_DATA_RESERVATIONS,
                                           PRIVATE_DATA_USAGE,      PRIVATE_DATA_USERS};
  return (slurm_conf.private_data & kFlags.at(static_cast<std::size_t>(kind))) != 0 &&
         !caller_is_operator();
}

}  // namespace steward
