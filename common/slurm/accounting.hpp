#pragma once

// Associations and QOSs, from the controller's records or from the copy that it gives a client.

#include "model/accounting.hpp"
#include "slurm/glue.hpp"

namespace steward {

struct AccountingTables {
  SlurmList qos = nullptr;
  std::span<char*> tres;  ///< Their names, in the order of each array of limits.
  std::uint32_t root_default_qos = 0;
};

/// The accounts above the association's, nearest first. Known from 23.11.
Names parents_of(const slurmdb_assoc_rec_t& record);
/// Nothing if the licence may be slurmdbd's, or one of resources.yaml.
std::optional<bool> is_configured_license(const std::string& name);

Association association_of(const slurmdb_assoc_rec_t& record, const AccountingTables& tables);
std::optional<Qos> find_qos(const std::string& name, const AccountingTables& tables);
SubmitCounts submit_counts_in(const std::string& name, const Job& job,
                              const AccountingTables& tables);
std::vector<GroupLimit> group_limits_in(MemberKind kind, SlurmList associations,
                                        const AccountingTables& tables);
std::vector<Qos> every_qos(const AccountingTables& tables);

}  // namespace steward
