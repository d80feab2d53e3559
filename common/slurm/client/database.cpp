#include "slurm/client/database.hpp"

namespace steward {

Result<std::shared_ptr<void>> open_database() {
  // Slurm's library keeps state for one connection, so all who ask share it.
  static std::weak_ptr<void> open;
  if (auto database = open.lock()) return database;
  if (!view(slurm_conf.accounting_storage_type).ends_with("slurmdbd")) {
    return fail(
        "this needs slurmdbd, but slurm.conf has no "
        "AccountingStorageType=accounting_storage/slurmdbd");
  }
  slurm_init(slurm_conf.slurm_conf);
  errno = 0;
  std::shared_ptr<void> database(slurmdb_connection_get(nullptr), [](void* connection) {
    if (connection != nullptr) slurmdb_connection_close(&connection);
  });
  if (!database || errno != 0)
    return fail("this needs slurmdbd, which does not answer: {}", slurm_strerror(errno));
  open = database;
  return database;
}

}  // namespace steward
