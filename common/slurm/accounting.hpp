#pragma once

// Associations and QOSs, from the controller's records or from the copy that it gives a client.

#include "model/accounting.hpp"
#include "slurm/glue.hpp"

namespace steward {

struct AccountingTables {
  SlurmList qos = nullptr;
  std::optional<std::size_t> gpu_position;  ///< In each array of TRES limits.
  std::uint32_t root_default_qos = 0;
};

/// The place of `gres/gpu` among the names of the TRES.
std::optional<std::size_t> gpu_position(char* const* names, std::size_t count);

Association association_of(const slurmdb_assoc_rec_t& record, const AccountingTables& tables);
std::optional<Qos> find_qos(const std::string& name, const AccountingTables& tables);
std::vector<Qos> every_qos(const AccountingTables& tables);

}  // namespace steward
