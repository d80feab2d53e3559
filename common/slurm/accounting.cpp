#include "slurm/accounting.hpp"

#include "slurm/partitions.hpp"

namespace steward {
namespace {

/// Lowers `limits` to an array of TRES limits, none of which a single job can exceed.
void lower_to(JobLimits& limits, const std::uint64_t* tres, const AccountingTables& tables) {
  if (tres == nullptr) return;
  const auto lower_one = [&](std::uint64_t& limit, std::size_t position) {
    const std::uint64_t value = given(tres[position]);
    if (value != 0 && (limit == 0 || value < limit)) limit = value;
  };
  lower_one(limits.max_cpus, TRES_ARRAY_CPU);
  lower_one(limits.max_nodes, TRES_ARRAY_NODE);
  lower_one(limits.max_memory, TRES_ARRAY_MEM);
  if (!tables.gpu_position) return;
  lower_one(limits.max_gpus, *tables.gpu_position);
  limits.forbids_gpus = limits.forbids_gpus || tres[*tables.gpu_position] == 0;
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
  JobLimits least;
  lower_to(least, record.min_tres_pj_ctld, tables);
  qos.limits.min_cpus = least.max_cpus;
  qos.limits.min_gpus = least.max_gpus;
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

std::optional<std::size_t> gpu_position(char* const* names, std::size_t count) {
  for (std::size_t i = 0; names != nullptr && i < count; ++i) {
    if (view(names[i]) == "gres/gpu") return i;
  }
  return std::nullopt;
}

Association association_of(const slurmdb_assoc_rec_t& record, const AccountingTables& tables) {
  Association association;
  association.account = lower(view(record.acct));
  association.is_for_partition = !view(record.partition).empty();
#if STEWARD_SLURM_SINCE(23, 11)
  // A lineage is `/faculty/lab/0-user/`, and leaves out the root.
  association.parents.emplace_back("root");
  for (const std::string_view level : split(view(record.lineage), '/')) {
    if (level == association.account) break;
    if (!level.empty()) association.parents.emplace_back(level);
  }
#endif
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
