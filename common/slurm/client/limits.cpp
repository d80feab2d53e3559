// Reads limits and their use from the controller's cache, as `scontrol show assoc_mgr` does.

#include "slurm/client/limits.hpp"

#include "slurm/client/database.hpp"
#include "slurm/client/privacy.hpp"

namespace steward {
namespace {

/// Adds one holder's limits to a list, leaving out those that are not set.
struct LimitList {
  const assoc_mgr_info_msg_t& message;
  std::vector<Limit>& limits;
  std::string holder;
  std::string qos;

  void add(const char* setting, std::uint32_t value, std::optional<std::uint64_t> used = {}) const {
    if (value < NO_VAL) limits.push_back({holder, qos, setting, "", value, used});
  }

  /// `used` may be null. It counts in 1/`scale` of the limit's unit.
  template <typename Amount = std::uint64_t>
  void add_tres(const char* setting, const std::uint64_t* values, const Amount* used = nullptr,
                int scale = 1) const {
    for (std::uint32_t i = 0; values != nullptr && i < message.tres_cnt; ++i) {
      if (values[i] >= NO_VAL64) continue;
      limits.push_back({holder, qos, setting, std::string(view(message.tres_names[i])), values[i]});
      if (used != nullptr) limits.back().used = static_cast<std::uint64_t>(used[i] / scale);
    }
  }

  /// Associations and QOSs name these alike. `usage` is null where it must not be shown.
  template <typename Record, typename Usage>
  void add_group_limits(const Record& record, const Usage* usage, std::uint32_t jobs,
                        std::uint32_t submitted) const {
    const bool shows = usage != nullptr;
    const auto shown = [&](auto used) {
      return shows ? std::optional(static_cast<std::uint64_t>(used)) : std::nullopt;
    };
    add("GrpJobs", record.grp_jobs, shown(jobs));
    add("GrpSubmitJobs", record.grp_submit_jobs, shown(submitted));
    add("GrpWall", record.grp_wall, shown(shows ? usage->grp_used_wall / 60 : 0));
    add_tres("GrpTRES", record.grp_tres_ctld, shows ? usage->grp_used_tres : nullptr);
    add_tres("GrpTRESMins", record.grp_tres_mins_ctld, shows ? usage->usage_tres_raw : nullptr, 60);
    add_tres("GrpTRESRunMins", record.grp_tres_run_mins_ctld,
             shows ? usage->grp_used_tres_run_secs : nullptr, 60);
  }
};

void add_association(const LimitList& list, const slurmdb_assoc_rec_t& record) {
  const slurmdb_assoc_usage_t& usage = *record.usage;
  list.add_group_limits(record, &usage, usage.used_jobs, usage.used_submit_jobs);
  if (record.user == nullptr) return;  // A user's association has inherited the others.
  list.add("MaxJobs", record.max_jobs, usage.used_jobs);
  list.add("MaxSubmitJobs", record.max_submit_jobs, usage.used_submit_jobs);
  list.add("MaxWall", record.max_wall_pj);
  list.add_tres("MaxTRESPerJob", record.max_tres_ctld);
  list.add_tres("MaxTRESPerNode", record.max_tres_pn_ctld);
  list.add_tres("MaxTRESMinsPerJob", record.max_tres_mins_ctld);
}

void add_qos(const LimitList& list, const slurmdb_qos_rec_t& record, const Identity& user,
             const std::string& account) {
  const slurmdb_qos_usage_t& usage = *record.usage;
  const bool shows_others = !is_hidden(Private::kUsage);
  list.add_group_limits(record, shows_others ? &usage : nullptr, usage.grp_used_jobs,
                        usage.grp_used_submit_jobs);
  slurmdb_used_limits_t by_user{};
  slurmdb_used_limits_t by_account{};
  for_each_in<slurmdb_used_limits_t>(usage.user_limit_list, [&](const slurmdb_used_limits_t& one) {
    if (one.uid == user.uid) by_user = one;
  });
  for_each_in<slurmdb_used_limits_t>(usage.acct_limit_list, [&](const slurmdb_used_limits_t& one) {
    if (shows_others && same_word(view(one.acct), account)) by_account = one;
  });
  const auto shown = [&](std::uint64_t used) {
    return shows_others ? std::optional(used) : std::nullopt;
  };
  list.add("MaxJobsPerUser", record.max_jobs_pu, by_user.jobs);
  list.add("MaxSubmitJobsPerUser", record.max_submit_jobs_pu, by_user.submit_jobs);
  list.add_tres("MaxTRESPerUser", record.max_tres_pu_ctld, by_user.tres);
  list.add_tres("MaxTRESRunMinsPerUser", record.max_tres_run_mins_pu_ctld);
  list.add("MaxJobsPerAccount", record.max_jobs_pa, shown(by_account.jobs));
  list.add("MaxSubmitJobsPerAccount", record.max_submit_jobs_pa, shown(by_account.submit_jobs));
  list.add_tres("MaxTRESPerAccount", record.max_tres_pa_ctld, by_account.tres);
  list.add_tres("MaxTRESRunMinsPerAccount", record.max_tres_run_mins_pa_ctld);
  list.add("MaxWall", record.max_wall_pj);
  list.add_tres("MaxTRESPerJob", record.max_tres_pj_ctld);
  list.add_tres("MaxTRESPerNode", record.max_tres_pn_ctld);
  list.add_tres("MaxTRESMinsPerJob", record.max_tres_mins_pj_ctld);
  list.add_tres("MinTRESPerJob", record.min_tres_pj_ctld);
}

std::string holder_of(const slurmdb_assoc_rec_t& record) {
  if (record.user == nullptr) return text("account {}", view(record.acct));
  return text("{} in account {}{}{}", record.user, view(record.acct),
              view(record.partition).empty() ? "" : " and partition ", view(record.partition));
}

using Cache = std::unique_ptr<assoc_mgr_info_msg_t, void (*)(assoc_mgr_info_msg_t*)>;

/// The user's associations, those of all accounts, and the QOSs.
Result<Cache> load_cache(const Identity& user) {
  const OwnedList users(list_create(nullptr));
  list_append(users.get(), const_cast<char*>(user.name.c_str()));
  assoc_mgr_info_request_msg_t request{};
  request.flags = ASSOC_MGR_INFO_FLAG_ASSOC | ASSOC_MGR_INFO_FLAG_QOS;
  request.user_list = users.get();
  assoc_mgr_info_msg_t* message = nullptr;
  if (slurm_load_assoc_mgr_info(&request, &message) != SLURM_SUCCESS || message == nullptr)
    return fail("cannot load the accounts of {}: {}", printable(user.name), slurm_strerror(errno));
  return Cache(message, slurm_free_assoc_mgr_info_msg);
}

}  // namespace

Result<Names> load_accounts(const Identity& user) {
  if (!view(slurm_conf.accounting_storage_type).ends_with("slurmdbd")) return Names();
  return load_cache(user).map([](const Cache& cache) {
    Names accounts;
    for_each_in<slurmdb_assoc_rec_t>(cache->assoc_list, [&](const slurmdb_assoc_rec_t& record) {
      if (record.user != nullptr && !has(accounts, view(record.acct)))
        accounts.emplace(record.is_def == 1 ? accounts.begin() : accounts.end(), view(record.acct));
    });
    return accounts;
  });
}

Result<std::vector<Limit>> load_limits(const Identity& user, const std::string& account,
                                       const Names& partitions, const Names& qos) {
  std::vector<Limit> limits;
  if ((slurm_conf.accounting_storage_enforce & ACCOUNTING_ENFORCE_LIMITS) == 0) return limits;
  const Result<Cache> cache = load_cache(user);
  if (!cache) return failure_of(cache);
  const assoc_mgr_info_msg_t* message = cache->get();
  std::unordered_map<std::uint32_t, const slurmdb_assoc_rec_t*> accounts;
  std::uint32_t above = 0;
  for_each_in<slurmdb_assoc_rec_t>(message->assoc_list, [&](const slurmdb_assoc_rec_t& record) {
    if (record.user == nullptr) accounts[record.id] = &record;
    if (record.user == nullptr || !same_word(view(record.acct), account)) return;
    if (!view(record.partition).empty() && !has(partitions, record.partition)) return;
    add_association({*message, limits, holder_of(record)}, record);
    above = record.parent_id;
  });
  while (const auto next = accounts.extract(above)) {
    add_association({*message, limits, holder_of(*next.mapped())}, *next.mapped());
    above = next.mapped()->parent_id;
  }
  for_each_in<slurmdb_qos_rec_t>(message->qos_list, [&](const slurmdb_qos_rec_t& record) {
    if (has(qos, record.name))
      add_qos({*message, limits, text("QOS {}", record.name), record.name}, record, user, account);
  });
  return limits;
}

}  // namespace steward
