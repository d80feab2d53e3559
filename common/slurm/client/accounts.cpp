#include "slurm/client/accounts.hpp"

#include "slurm/accounting.hpp"

namespace steward {
namespace {

class CopiedRecords : public Records {
 public:
  CopiedRecords(const LiveCluster& live, assoc_mgr_info_msg_t* message)
      : live_(live), message_(message, slurm_free_assoc_mgr_info_msg) {
    if (message == nullptr) return;
    tables_ = {message->qos_list, {message->tres_names, message->tres_cnt}, 0};
    for_each_in<slurmdb_assoc_rec_t>(message->assoc_list, [&](const slurmdb_assoc_rec_t& record) {
      if (record.user != nullptr) by_user_[record.user].push_back(&record);
      if (record.user == nullptr && view(record.acct) == "root")
        tables_.root_default_qos = given(record.def_qos_id);
    });
  }

  [[nodiscard]] bool has_accounts() const override { return !by_user_.empty(); }

  [[nodiscard]] std::optional<Association> association(
      const Job& job, const std::string& partition) const override {
    const std::string account = job.account.empty() ? default_account(job) : job.account;
    const slurmdb_assoc_rec_t* found = nullptr;
    for (const slurmdb_assoc_rec_t* record : associations_of(job)) {
      if (!same_word(view(record->acct), account)) continue;
      if (same_word(view(record->partition), partition) ||
          (found == nullptr && view(record->partition).empty()))
        found = record;
    }
    return found == nullptr ? std::nullopt : std::optional(association_of(*found, tables_));
  }

  /// Of the default account's associations for several partitions, Slurm may mark only one.
  [[nodiscard]] std::string default_account(const Job& job) const override {
    for (const slurmdb_assoc_rec_t* record : associations_of(job)) {
      if (record->is_def == 1) return lower(view(record->acct));
    }
    return {};
  }

  [[nodiscard]] std::optional<bool> has_license(const std::string& name) const override {
    license_info_msg_t* message = nullptr;
    const std::optional<bool> is_configured = is_configured_license(name);
    if (is_configured == true || slurm_load_licenses(0, &message, SHOW_ALL) != SLURM_SUCCESS)
      return is_configured;
    const std::unique_ptr<license_info_msg_t, void (*)(license_info_msg_t*)> owner(
        message, slurm_free_license_info_msg);
    return std::ranges::any_of(
        std::span(message->lic_array, message->num_lic),
        [&](const slurm_license_info_t& license) { return view(license.name) == name; });
  }

  [[nodiscard]] std::optional<Qos> qos(const std::string& name) const override {
    return find_qos(name, tables_);
  }
  [[nodiscard]] std::vector<Qos> all_qos() const override { return every_qos(tables_); }
  [[nodiscard]] std::vector<GroupLimit> group_limits(MemberKind kind) const override {
    return group_limits_in(kind, message_ ? message_->assoc_list : nullptr, tables_);
  }

  [[nodiscard]] SubmitCounts submit_counts(const std::string& qos, const Job& job) const override {
    return submit_counts_in(qos, job, tables_);
  }

  [[nodiscard]] Names accounts_of(const Job& job) const override {
    Names accounts;
    for (const slurmdb_assoc_rec_t* record : associations_of(job))
      accounts.push_back(lower(view(record->acct)));
    return sorted(std::move(accounts));
  }

  [[nodiscard]] std::vector<UserAssociation> all_associations() const override {
    std::vector<UserAssociation> all;
    for (const auto& [user, records] : by_user_) {
      for (const slurmdb_assoc_rec_t* record : records)
        all.push_back(
            {user, std::string(view(record->partition)), association_of(*record, tables_)});
    }
    return all;
  }

  [[nodiscard]] std::optional<Reservation> reservation(const std::string& name) const override {
    for (const ReservationInfo& reservation : live_.reservations) {
      if (reservation.name == name) return reservation.place;
    }
    return std::nullopt;
  }

 private:
  [[nodiscard]] std::span<const slurmdb_assoc_rec_t* const> associations_of(const Job& job) const {
    const auto* all = job.user == nullptr ? nullptr : lookup(by_user_, lower(job.user->name));
    return all == nullptr ? std::span<const slurmdb_assoc_rec_t* const>() : *all;
  }

  const LiveCluster& live_;
  std::unique_ptr<assoc_mgr_info_msg_t, void (*)(assoc_mgr_info_msg_t*)> message_;
  AccountingTables tables_;
  ByName<std::vector<const slurmdb_assoc_rec_t*>> by_user_;
};

class ConfiguredRecords : public Records {
  [[nodiscard]] std::optional<bool> has_license(const std::string& name) const override {
    return is_configured_license(name);
  }
};

}  // namespace

std::unique_ptr<Records> configured_records() { return std::make_unique<ConfiguredRecords>(); }

std::unique_ptr<Records> load_records(const LiveCluster& live, const std::string& user) {
  assoc_mgr_info_msg_t* message = nullptr;
  if (view(slurm_conf.accounting_storage_type).ends_with("slurmdbd")) {
    assoc_mgr_info_request_msg_t request{};
    request.flags = ASSOC_MGR_INFO_FLAG_ASSOC | ASSOC_MGR_INFO_FLAG_QOS;
    if (!user.empty()) {
      request.user_list = list_create(nullptr);
      list_append(request.user_list, const_cast<char*>(user.c_str()));
    }
    if (slurm_load_assoc_mgr_info(&request, &message) != SLURM_SUCCESS) message = nullptr;
    FREE_NULL_LIST(request.user_list);
  }
  return std::make_unique<CopiedRecords>(live, message);
}

}  // namespace steward
