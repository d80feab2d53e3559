#include "database.hpp"

#include "accounts.hpp"
#include "records.hpp"
#include "scenario.hpp"
#include "stand_in.hpp"

namespace steward::simulator {
namespace {

bool has_database() {
  static const bool is_there = scenario().contains("database");
  return is_there;
}

Accounts& accounts() {
  static auto* const made = new Accounts;
  return *made;
}

SlurmList hand_over(SlurmList Accounts::*list) {
  return has_database() ? std::exchange(accounts().*list, nullptr) : nullptr;
}

}  // namespace

void finish_database() {
  if (!has_database()) return;
  // Only now, so that the real plugin is not loaded. Other plugins go by this setting.
  assign(slurm_conf.accounting_storage_type, "accounting_storage/slurmdbd");
  accounting_enforce &= ~ACCOUNTING_ENFORCE_WCKEYS;
  slurm_conf.accounting_storage_enforce &= ~ACCOUNTING_ENFORCE_WCKEYS;
  Json tree{{"parents", Json::object()}, {"users", Json::array()}};
  for_each_in<slurmdb_assoc_rec_t>(assoc_mgr_assoc_list, [&](const slurmdb_assoc_rec_t& record) {
    const slurmdb_assoc_rec_t* parent = record.usage->parent_assoc_ptr;
    if (record.user == nullptr && parent != nullptr) tree["parents"][record.acct] = parent->acct;
    if (record.user == nullptr || record.uid == NO_VAL) return;
    Names qos;
    for_each_in<slurmdb_qos_rec_t>(assoc_mgr_qos_list, [&](const slurmdb_qos_rec_t& one) {
      bitstr_t* allowed = record.usage->valid_qos;
      if (allowed != nullptr && one.id < bit_size(allowed) && bit_test(allowed, one.id) != 0)
        qos.emplace_back(one.name);
    });
    tree["users"].push_back({{"user", record.user},
                             {"account", record.acct},
                             {"qos", qos},
                             {"is_default", record.is_def == 1}});
  });
  record("accounts", std::move(tree));
}

void set_usage(const Json& usage) {
  if (!has_database()) return;
  for_each_in<slurmdb_assoc_rec_t>(
      assoc_mgr_assoc_list, [](slurmdb_assoc_rec_t& record) { record.usage->usage_raw = 0; });
  for (const Json& row : usage) {
    for (slurmdb_assoc_rec_t* record =
             accounts().association_of(row.at("user"), row.at("account"), row.at("partition"));
         record != nullptr; record = record->usage->parent_assoc_ptr)
      record->usage->usage_raw += row.at("usage").get<double>();
  }
}

bool is_default_qos(const std::string& user, const std::string& account, const std::string& qos) {
  if (!has_database()) return true;
  const slurmdb_assoc_rec_t* association = accounts().association_of(user, account);
  if (association == nullptr || given(association->def_qos_id) == 0)
    return same_word(qos, "normal");
  return association->def_qos_id == accounts().qos_id(qos);
}

STAND_IN(bool, slurm_with_slurmdbd, ()) { return has_database(); }

// The controller takes an old errno for a failure of this call.
STAND_IN(void*, acct_storage_g_get_connection, ()) {
  static char connection = 0;
  errno = 0;
  return &connection;
}

STAND_IN(SlurmList, acct_storage_g_get_tres, ()) { return hand_over(&Accounts::tres); }
STAND_IN(SlurmList, acct_storage_g_get_qos, ()) { return hand_over(&Accounts::qos); }
STAND_IN(SlurmList, acct_storage_g_get_users, ()) { return hand_over(&Accounts::users); }
STAND_IN(SlurmList, acct_storage_g_get_assocs, ()) { return hand_over(&Accounts::associations); }
STAND_IN(SlurmList, acct_storage_g_get_res, ()) { return hand_over(&Accounts::resources); }
STAND_IN(SlurmList, acct_storage_g_get_wckeys, ()) { return list_create(nullptr); }

}  // namespace steward::simulator
