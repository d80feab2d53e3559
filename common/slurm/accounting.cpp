#include "slurm/accounting.hpp"

#include <filesystem>

#include "rules/job_lists.hpp"
#include "slurm/partitions.hpp"

#pragma weak slurm_conf

namespace steward {
namespace {

/// Visits each of an array's limits that is set, and is on billing or a resource that a footprint
/// has. `visit` also gets its place in the array.
template <typename Visit>
void for_each_limit(const std::uint64_t* limits, const AccountingTables& tables, Visit visit) {
  constexpr std::string_view kGres = "gres/";
  for (std::size_t i = 0; limits != nullptr && i < tables.tres.size(); ++i) {
    if (limits[i] >= NO_VAL64) continue;
    if (i == TRES_ARRAY_CPU || i == TRES_ARRAY_MEM || i == TRES_ARRAY_NODE) {
      visit(i == TRES_ARRAY_CPU ? kCpu : i == TRES_ARRAY_MEM ? kMem : kNode, limits[i], i);
    } else if (i == TRES_ARRAY_BILLING) {
      visit(kBilling, limits[i], i);
    } else if (view(tables.tres[i]).starts_with(kGres)) {
      visit(Resource(view(tables.tres[i]).substr(kGres.size())), limits[i], i);
    }
  }
}

void lower_to(Tres& too_much, Resource resource, std::uint64_t limit) {
  std::uint64_t& known = too_much[resource];
  if (known == 0 || limit < known) known = limit + 1;
}

/// No single job can exceed any of these limits.
void lower_to(Tres& too_much, std::initializer_list<const std::uint64_t*> arrays,
              const AccountingTables& tables) {
  for (const std::uint64_t* limits : arrays) {
    for_each_limit(limits, tables,
                   [&](Resource resource, std::uint64_t limit, std::size_t /*place*/) {
                     lower_to(too_much, resource, limit);
                   });
  }
}

/// The limits that QOSs and associations spell alike.
template <typename Record>
void read_shared_limits(const Record& record, const AccountingTables& tables, JobLimits& limits) {
  lower_to(limits.too_much, {record.grp_tres_ctld}, tables);
  lower_to(limits.too_much_per_node, {record.max_tres_pn_ctld}, tables);
  lower_to(limits.too_long, {record.grp_tres_mins_ctld, record.grp_tres_run_mins_ctld}, tables);
  if (record.grp_wall < NO_VAL) lower_to(limits.too_long, kWall, record.grp_wall);
  // A limit of no CPUs is how a site suspends an account, whose jobs are meant to wait. So it
  // counts as a budget that is spent, which closes no pool.
  for (const Resource resource : {kCpu, kMem, kNode}) {
    if (limits.too_much[resource] != 1) continue;
    limits.too_much[resource] = 0;
    limits.too_long[resource] = 1;
  }
}

template <typename Record>
Tres beyond_budget(const Record& record, const AccountingTables& tables) {
  Tres beyond;
  const auto* usage = record.usage;
  if (usage == nullptr || usage->usage_tres_raw == nullptr) return beyond;
  const auto minutes = [](long double seconds) { return static_cast<std::uint64_t>(seconds / 60); };
  for_each_limit(record.grp_tres_mins_ctld, tables,
                 [&](Resource resource, std::uint64_t limit, std::size_t place) {
                   if (place < usage->tres_cnt)
                     lower_to(beyond, resource,
                              minus(limit, minutes(usage->usage_tres_raw[place])));
                 });
  if (record.grp_wall < NO_VAL)
    lower_to(beyond, kWall, minus(record.grp_wall, minutes(usage->grp_used_wall)));
  return beyond;
}

std::optional<SubmitCounts::Count> count_of(std::uint32_t limit, std::uint32_t used) {
  return limit >= NO_VAL ? std::nullopt : std::optional(SubmitCounts::Count{limit, used});
}

/// Of the GrpSubmitJobs above an association, the one with the least room. A client sees only its
/// own.
SubmitCounts submit_counts_of(const slurmdb_assoc_rec_t& record) {
  SubmitCounts counts;
  if (record.usage == nullptr) return counts;
  counts.of_user = count_of(record.max_submit_jobs, record.usage->used_submit_jobs);
  for (const auto* up = &record; up != nullptr && up->usage != nullptr;
       up = up->usage->parent_assoc_ptr) {
    const auto next = count_of(up->grp_submit_jobs, up->usage->used_submit_jobs);
    if (next && (!counts.of_all ||
                 minus(next->limit, next->used) < minus(counts.of_all->limit, counts.of_all->used)))
      counts.of_all = next;
  }
  return counts;
}

std::optional<Minutes> max_wall(std::uint32_t minutes) {
  return minutes >= NO_VAL ? std::nullopt : std::optional(Minutes(minutes));
}

Names qos_names(bitstr_t* ids, const AccountingTables& tables) {
  Names names;
  if (ids == nullptr) return names;
  for_each_in<slurmdb_qos_rec_t>(tables.qos, [&](const slurmdb_qos_rec_t& qos) {
    if (qos.id < bit_size(ids) && bit_test(ids, qos.id)) names.push_back(lower(view(qos.name)));
  });
  return names;
}

Qos qos_of(const slurmdb_qos_rec_t& record, const AccountingTables& tables) {
  Qos qos;
  qos.name = lower(view(record.name));
  qos.limits.max_time = max_wall(record.max_wall_pj);
  lower_to(qos.limits.too_much,
           {record.max_tres_pj_ctld, record.max_tres_pu_ctld, record.max_tres_pa_ctld}, tables);
  lower_to(qos.limits.too_long,
           {record.max_tres_mins_pj_ctld, record.max_tres_run_mins_pu_ctld,
            record.max_tres_run_mins_pa_ctld},
           tables);
  read_shared_limits(record, tables, qos.limits);
  for_each_limit(record.min_tres_pj_ctld, tables,
                 [&](Resource resource, std::uint64_t limit, std::size_t /*place*/) {
                   qos.limits.least[resource] = limit;
                 });
  qos.beyond_budget = beyond_budget(record, tables);
  qos.denies = (record.flags & QOS_FLAG_DENY_LIMIT) != 0;
  qos.lifts_max_time = (record.flags & QOS_FLAG_PART_TIME_LIMIT) != 0;
  qos.lifts_max_nodes = (record.flags & QOS_FLAG_PART_MAX_NODE) != 0;
  qos.lifts_min_nodes = (record.flags & QOS_FLAG_PART_MIN_NODE) != 0;
  qos.overrides_partition_qos = (record.flags & QOS_FLAG_OVER_PART_QOS) != 0;
  qos.needs_reservation = (record.flags & QOS_FLAG_REQ_RESV) != 0;
  qos.preempts = qos_names(record.preempt_bitstr, tables);
  if (given(record.preempt_mode) != 0) qos.preempt_mode = preempt_mode_of(record.preempt_mode);
  qos.priority = static_cast<std::uint32_t>(given(record.priority));
  qos.grace = std::chrono::seconds(given(record.grace_time));
  if (record.preempt_exempt_time < NO_VAL)
    qos.preempt_exempt_time = std::chrono::seconds(record.preempt_exempt_time);
  return qos;
}

}  // namespace

Names parents_of([[maybe_unused]] const slurmdb_assoc_rec_t& record) {
  Names parents;
#if STEWARD_SLURM_SINCE(23, 11)
  // A lineage is `/faculty/lab/0-user/`, and leaves out the root.
  parents.emplace_back("root");
  for (const std::string_view level : split(view(record.lineage), '/')) {
    if (same_word(level, view(record.acct))) break;
    if (!level.empty()) parents.emplace(parents.begin(), level);
  }
#endif
  return parents;
}

std::optional<bool> is_configured_license(const std::string& name) {
  for (const auto& license : licenses_of(view(slurm_conf.licenses))) {
    if (license.first == name) return true;
  }
  std::error_code error;
  const auto resources =
      std::filesystem::path(view(slurm_conf.slurm_conf)).parent_path() / "resources.yaml";
  return has(name, '@') || exists(resources, error) ? std::nullopt : std::optional(false);
}

Association association_of(const slurmdb_assoc_rec_t& record, const AccountingTables& tables) {
  Association association;
  association.account = lower(view(record.acct));
  association.is_for_partition = !view(record.partition).empty();
  association.parents = parents_of(record);
  if (record.usage != nullptr) association.qos = qos_names(record.usage->valid_qos, tables);
  // As assoc_mgr_get_default_qos_info() chooses.
  std::uint32_t id = given(record.def_qos_id);
  if (id == 0 && association.qos.size() != 1) id = tables.root_default_qos;
  association.default_qos = association.qos.size() == 1 ? association.qos.front() : "normal";
  if (id != 0) {
    for_each_in<slurmdb_qos_rec_t>(tables.qos, [&](const slurmdb_qos_rec_t& qos) {
      if (qos.id == id) association.default_qos = lower(view(qos.name));
    });
  }
  association.limits.max_time = max_wall(record.max_wall_pj);
  lower_to(association.limits.too_much, {record.max_tres_ctld}, tables);
  lower_to(association.limits.too_long, {record.max_tres_mins_ctld}, tables);
  read_shared_limits(record, tables, association.limits);
  association.beyond_budget = beyond_budget(record, tables);
  association.submits = submit_counts_of(record);
  return association;
}

std::optional<Qos> find_qos(const std::string& name, const AccountingTables& tables) {
  std::optional<Qos> found;
  for_each_in<slurmdb_qos_rec_t>(tables.qos, [&](const slurmdb_qos_rec_t& qos) {
    if (same_word(view(qos.name), name)) found = qos_of(qos, tables);
  });
  return found;
}

SubmitCounts submit_counts_in(const std::string& name, const Job& job,
                              const AccountingTables& tables) {
  SubmitCounts counts;
  for_each_in<slurmdb_qos_rec_t>(tables.qos, [&](const slurmdb_qos_rec_t& qos) {
    if (qos.usage == nullptr || !same_word(view(qos.name), name)) return;
    counts = {count_of(qos.grp_submit_jobs, qos.usage->grp_used_submit_jobs),
              count_of(qos.max_submit_jobs_pa, 0), count_of(qos.max_submit_jobs_pu, 0)};
    const auto fill_in = [](std::optional<SubmitCounts::Count>& count, SlurmList list,
                            auto is_its) {
      if (!count) return;
      for_each_in<slurmdb_used_limits_t>(list, [&](const slurmdb_used_limits_t& used) {
        if (is_its(used)) count->used = used.submit_jobs;
      });
    };
    fill_in(counts.of_account, qos.usage->acct_limit_list, [&](const slurmdb_used_limits_t& used) {
      return same_word(view(used.acct), job.account);
    });
    fill_in(counts.of_user, qos.usage->user_limit_list,
            [&](const slurmdb_used_limits_t& used) { return used.uid == job.uid; });
  });
  return counts;
}

std::vector<GroupLimit> group_limits_in(MemberKind kind, SlurmList associations,
                                        const AccountingTables& tables) {
  std::vector<GroupLimit> all;
  const auto add = [&](const char* name, const std::uint64_t* limits) {
    Tres too_much;
    lower_to(too_much, {limits}, tables);
    if (!too_much.empty()) all.push_back({kind, lower(view(name)), std::move(too_much)});
  };
  if (kind == kWithQos) {
    for_each_in<slurmdb_qos_rec_t>(
        tables.qos, [&](const slurmdb_qos_rec_t& qos) { add(qos.name, qos.grp_tres_ctld); });
    return all;
  }
  for_each_in<slurmdb_assoc_rec_t>(associations, [&](const slurmdb_assoc_rec_t& record) {
    if (record.user == nullptr) add(record.acct, record.grp_tres_ctld);
  });
  return all;
}

std::vector<Qos> every_qos(const AccountingTables& tables) {
  std::vector<Qos> all;
  for_each_in<slurmdb_qos_rec_t>(
      tables.qos, [&](const slurmdb_qos_rec_t& qos) { all.push_back(qos_of(qos, tables)); });
  return all;
}

}  // namespace steward
