#pragma once

// The records of the pretended database. The controller takes the lists over.

#include <map>

#include "../json.hpp"
#include "slurm.hpp"

namespace steward::simulator {

class Accounts {
 public:
  /// From what a real controller has saved, or else from the scenario's tables. Whatever else the
  /// scenario needs is added, without limits.
  Accounts();

  SlurmList tres = list_create(slurmdb_destroy_tres_rec);
  SlurmList qos = list_create(slurmdb_destroy_qos_rec);
  SlurmList users = list_create(slurmdb_destroy_user_rec);
  SlurmList associations = list_create(slurmdb_destroy_assoc_rec);
  SlurmList resources = list_create(slurmdb_destroy_res_rec);

  /// Each of these finds the record, or adds it.
  void need_tres(const std::string& name);
  slurmdb_qos_rec_t& need_qos(const std::string& name);
  slurmdb_assoc_rec_t& need_association(const std::string& account, const std::string& user = "",
                                        const std::string& partition = "");

  [[nodiscard]] std::uint32_t qos_id(const std::string& name) const;
  /// The user's for this partition, or else any one under this account. Without an account, the
  /// default one.
  [[nodiscard]] slurmdb_assoc_rec_t* association_of(const std::string& user,
                                                    const std::string& account,
                                                    const std::string& partition = "") const;

 private:
  void load_saved();
  void add_what_jobs_need(bool knows_associations);
  void link_tree();
  void add_users();

  std::map<std::string, slurmdb_qos_rec_t*> qos_by_name_;
  /// By user, account and partition.
  std::map<std::array<std::string, 3>, slurmdb_assoc_rec_t*> by_names_;
  std::uint32_t last_qos_id_ = 0;
  std::uint32_t last_association_id_ = 0;
};

/// Each fills in a record from one row of `sacctmgr -P show`, whose keys are in lower case.
void read_qos_row(const Json& row, Accounts& accounts);
void read_association_row(const Json& row, Accounts& accounts);

}  // namespace steward::simulator
