#include "slurm/accounting.hpp"

#include <filesystem>

#include "rules/job_lists.hpp"
#include "slurm/partitions.hpp"

#pragma weak slurm_conf

namespace steward {
namespace {

/// Visits each of an array's limits that is set, and is on a resource that a footprint has.
template <typename Visit>
void for_each_limit(const std::uint64_t* limits, const AccountingTables& tables, Visit visit) {
  constexpr std::string_view kGres = "gres/";
  for (std::size_t i = 0; limits != nullptr && i < tables.tres.size(); ++i) {
    if (limits[i] >= NO_VAL64) continue;
    if (i == TRES_ARRAY_CPU || i == TRES_ARRAY_MEM || i == TRES_ARRAY_NODE) {
      // A limit of no CPUs is how a site suspends an account, whose jobs are meant to wait.
      if (limits[i] != 0)
        visit(i == TRES_ARRAY_CPU ? kCpu : i == TRES_ARRAY_MEM ? kMem : kNode, limits[i]);
    } else if (view(tables.tres[i]).starts_with(kGres)) {
      visit(Resource(view(tables.tres[i]).substr(kGres.size())), limits[i]);
    }
  }
}

/// No single job can exceed any of these limits.
void lower_to(JobLimits& limits, const std::uint64_t* tres, const AccountingTables& tables) {
  for_each_limit(tres, tables, [&](Resource resource, std::uint64_t limit) {
    std::uint64_t& too_much = limits.too_much[resource];
    if (too_much == 0 || limit < too_much) too_much = limit + 1;
  });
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
  for (const std::uint64_t* tres : {record.max_tres_pj_ctld, record.max_tres_pu_ctld,
                                    record.max_tres_pa_ctld, record.grp_tres_ctld})
    lower_to(qos.limits, tres, tables);
  for_each_limit(record.min_tres_pj_ctld, tables, [&](Resource resource, std::uint64_t limit) {
    qos.limits.least[resource] = limit;
  });
  qos.lifts_max_time = (record.flags & QOS_FLAG_PART_TIME_LIMIT) != 0;
  qos.lifts_max_nodes = (record.flags & QOS_FLAG_PART_MAX_NODE) != 0;
  qos.lifts_min_nodes = (record.flags & QOS_FLAG_PART_MIN_NODE) != 0;
  qos.overrides_partition_qos = (record.flags & QOS_FLAG_OVER_PART_QOS) != 0;
  qos.needs_reservation = (record.flags & QOS_FLAG_REQ_RESV) != 0;
  qos.preempts = qos_names(record.preempt_bitstr, tables);
  if (given(record.preempt_mode) != 0) qos.preempt_mode = preempt_mode_of(record.preempt_mode);
  qos.grace = std::chrono::seconds(given(record.grace_time));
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
  for (const std::uint64_t* tres : {record.max_tres_ctld, record.grp_tres_ctld})
    lower_to(association.limits, tres, tables);
  return association;
}

std::optional<Qos> find_qos(const std::string& name, const AccountingTables& tables) {
  std::optional<Qos> found;
  for_each_in<slurmdb_qos_rec_t>(tables.qos, [&](const slurmdb_qos_rec_t& qos) {
    if (same_word(view(qos.name), name)) found = qos_of(qos, tables);
  });
  return found;
}

std::vector<Qos> every_qos(const AccountingTables& tables) {
  std::vector<Qos> all;
  for_each_in<slurmdb_qos_rec_t>(
      tables.qos, [&](const slurmdb_qos_rec_t& qos) { all.push_back(qos_of(qos, tables)); });
  return all;
}

}  // namespace steward
