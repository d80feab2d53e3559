#include "slurm/controller/live_records.hpp"

#include "slurm/accounting.hpp"

extern "C" {
#include <src/slurmctld/licenses.h>
}

namespace steward {
namespace {

class AssociationLock {
 public:
  AssociationLock() {
    levels_.assoc = levels_.qos = levels_.tres = levels_.user = READ_LOCK;
    assoc_mgr_lock(&levels_);
  }
  AssociationLock(const AssociationLock&) = delete;
  AssociationLock& operator=(const AssociationLock&) = delete;
  ~AssociationLock() { assoc_mgr_unlock(&levels_); }

 private:
  assoc_mgr_lock_t levels_{};
};

AccountingTables live_tables() {
  return {assoc_mgr_qos_list,
          {assoc_mgr_tres_name_array, assoc_mgr_tres_name_array == nullptr ? 0 : g_tres_count},
          assoc_mgr_root_assoc == nullptr
              ? 0
              : static_cast<std::uint32_t>(given(assoc_mgr_root_assoc->def_qos_id))};
}

}  // namespace

bool LiveRecords::has_accounts() const {
  return view(slurm_conf.accounting_storage_type).ends_with("slurmdbd");
}

std::optional<Association> LiveRecords::association(const Job& job,
                                                    const std::string& partition) const {
  if (!job.uid || !has_accounts()) return std::nullopt;
  const auto name = [](const std::string& value) {
    return value.empty() ? nullptr : const_cast<char*>(value.c_str());
  };
  slurmdb_assoc_rec_t query{};
  query.uid = *job.uid;
  query.acct = name(job.account);
  query.partition = name(partition);
  slurmdb_assoc_rec_t* found = nullptr;
  const AssociationLock lock;
  assoc_mgr_fill_in_assoc(acct_db_conn, &query, 0, &found, true);
  return found == nullptr ? std::nullopt : std::optional(association_of(*found, live_tables()));
}

std::string LiveRecords::default_account(const Job& job) const {
  if (!job.uid || !has_accounts()) return {};
  slurmdb_user_rec_t query{};
  query.uid = *job.uid;
  slurmdb_user_rec_t* found = nullptr;
  const AssociationLock lock;
  assoc_mgr_fill_in_user(acct_db_conn, &query, 0, &found, true);
  return found == nullptr ? "" : lower(view(found->default_acct));
}

std::optional<bool> LiveRecords::has_license(const std::string& name) const {
  const std::optional<bool> is_configured = is_configured_license(name);
  if (is_configured || !is_serving() || !has(name, '@')) return is_configured;
  return get_total_license_cnt(const_cast<char*>(name.c_str())) != 0;
}

std::optional<Qos> LiveRecords::qos(const std::string& name) const {
  const AssociationLock lock;
  return find_qos(name, live_tables());
}

std::vector<Qos> LiveRecords::all_qos() const {
  const AssociationLock lock;
  return every_qos(live_tables());
}

std::vector<GroupLimit> LiveRecords::group_limits(MemberKind kind) const {
  const AssociationLock lock;
  return group_limits_in(kind, assoc_mgr_assoc_list, live_tables());
}

SubmitCounts LiveRecords::submit_counts(const std::string& qos, const Job& job) const {
  const AssociationLock lock;
  return submit_counts_in(qos, job, live_tables());
}

Names LiveRecords::accounts_of(const Job& job) const {
  Names accounts;
  const AssociationLock lock;
  for_each_in<slurmdb_assoc_rec_t>(assoc_mgr_assoc_list, [&](const slurmdb_assoc_rec_t& record) {
    if (record.user != nullptr && record.uid == job.uid)
      accounts.push_back(lower(view(record.acct)));
  });
  return sorted(std::move(accounts));
}

std::optional<Reservation> LiveRecords::reservation(const std::string& name) const {
  const slurmctld_resv_t* found = find_resv_name(const_cast<char*>(name.c_str()));
  return found == nullptr ? std::nullopt
                          : std::optional(reservation_of(*found, nodes_of(found->node_bitmap)));
}

bool LiveRecords::is_from_operator() const { return validate_operator(submitter_); }

std::string qos_of(const job_record_t& job) {
#if STEWARD_SLURM_SINCE(24, 11)
  if (job.qos_list != nullptr && job.details != nullptr) return lower(view(job.details->qos_req));
#endif
  const AssociationLock lock;
  return job.qos_ptr == nullptr ? "" : lower(view(job.qos_ptr->name));
}

Names parent_accounts(const job_record_t& job) {
  if (!STEWARD_SLURM_SINCE(23, 11) || job.assoc_ptr == nullptr) return {};
  const AssociationLock lock;
  return job.assoc_ptr == nullptr ? Names() : parents_of(*job.assoc_ptr);
}

std::string default_qos(const job_record_t& job) {
  const AssociationLock lock;
  return job.assoc_ptr == nullptr ? "normal"
                                  : association_of(*job.assoc_ptr, live_tables()).default_qos;
}

}  // namespace steward
