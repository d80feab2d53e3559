// The columns of `sacctmgr -P show qos` and `sacctmgr -P show associations`, under the names that
// its header has and those that its `format=` takes.

#include "accounts.hpp"
#include "base/format.hpp"
#include "records.hpp"

namespace steward::simulator {
namespace {

using QosRecord = slurmdb_qos_rec_t;
using AssociationRecord = slurmdb_assoc_rec_t;

template <typename Record, typename Field>
using Columns = std::initializer_list<std::pair<const char*, Field Record::*>>;

class Row {
 public:
  Row(const Json& row, Accounts& accounts) : row_(row), accounts_(accounts) {}

  /// `names` are those of one column, with commas between them.
  [[nodiscard]] std::string cell(const char* names) const {
    for (const std::string& name : split_list(names)) {
      if (row_.contains(name)) return row_[name];
    }
    return "";
  }

  [[noreturn]] void refuse(const char* names, const char* wanted) const {
    give_up(text("{}: {} is '{}', which is not {}", cell("place"), split_list(names).front(),
                 printable(cell(names)), wanted));
  }

  template <typename Record>
  void read_counts(Record& record, Columns<Record, std::uint32_t> columns) const {
    for (const auto& [names, field] : columns) {
      if (cell(names).empty()) continue;
      const auto count = parse_whole(cell(names));
      if (!count || *count >= NO_VAL) refuse(names, "a whole number");
      record.*field = *count;
    }
  }

  template <typename Record>
  void read_times(Record& record, std::uint32_t unit,
                  Columns<Record, std::uint32_t> columns) const {
    for (const auto& [names, field] : columns) {
      if (cell(names).empty()) continue;
      const auto seconds = static_cast<std::uint32_t>(time_str2secs(cell(names).c_str()));
      if (seconds == NO_VAL) refuse(names, "a time");
      record.*field = seconds == INFINITE ? INFINITE : (seconds + unit - 1) / unit;
    }
  }

  template <typename Record>
  void read_tres(Record& record, Columns<Record, char*> columns) const {
    for (const auto& [names, field] : columns) {
      std::string amounts = cell(names);
      if (amounts.empty()) continue;
      for (const std::string& amount : split_list(amounts)) {
        if (amount.find('/') < amount.find('='))
          accounts_.need_tres(amount.substr(0, amount.find('=')));
      }
      record.*field = slurmdb_format_tres_str(amounts.data(), accounts_.tres, true);
      if (record.*field == nullptr) refuse(names, "a list such as cpu=8,mem=4G");
    }
  }

  void read_factor(const char* names, double& factor) const {
    if (cell(names).empty()) return;
    const Result<double> number = parse_decimal(cell(names));
    if (!number) refuse(names, "a number");
    factor = *number;
  }

 private:
  const Json& row_;
  Accounts& accounts_;
};

void read_preemption(const Row& row, QosRecord& qos, Accounts& accounts) {
  for (const std::string& name : split_list(row.cell("preempt"))) {
    if (accounts.qos_id(name) == 0) row.refuse("preempt", "a list of QOSs of this file");
    if (qos.preempt_bitstr == nullptr) qos.preempt_bitstr = bit_alloc(list_count(accounts.qos) + 1);
    bit_set(qos.preempt_bitstr, accounts.qos_id(name));
  }
  const std::string mode = row.cell("preemptmode");
  if (mode.empty() || same_word(mode, "cluster")) return;
  qos.preempt_mode = preempt_mode_num(mode.c_str());
  if (qos.preempt_mode == NO_VAL16) row.refuse("preemptmode", "a mode of preemption");
}

}  // namespace

void read_qos_row(const Json& cells, Accounts& accounts) {
  const Row row(cells, accounts);
  QosRecord& qos = accounts.need_qos(row.cell("name"));
  row.read_counts(qos,
                  {{"priority", &QosRecord::priority},
                   {"grpjobs", &QosRecord::grp_jobs},
                   {"grpjobsaccrue", &QosRecord::grp_jobs_accrue},
                   {"grpsubmit,grpsubmitjobs", &QosRecord::grp_submit_jobs},
                   {"maxjobspu,maxjobsperuser,maxjobs", &QosRecord::max_jobs_pu},
                   {"maxjobspa,maxjobsperaccount", &QosRecord::max_jobs_pa},
                   {"maxjobsaccruepu", &QosRecord::max_jobs_accrue_pu},
                   {"maxjobsaccruepa", &QosRecord::max_jobs_accrue_pa},
                   {"maxsubmitpu,maxsubmitjobsperuser,maxsubmit", &QosRecord::max_submit_jobs_pu},
                   {"maxsubmitpa,maxsubmitjobsperaccount", &QosRecord::max_submit_jobs_pa},
                   {"minpriothres", &QosRecord::min_prio_thresh}});
  row.read_times(qos, 1,
                 {{"gracetime", &QosRecord::grace_time},
                  {"preemptexempttime", &QosRecord::preempt_exempt_time}});
  row.read_times(qos, 60,
                 {{"grpwall", &QosRecord::grp_wall}, {"maxwall", &QosRecord::max_wall_pj}});
  row.read_tres(qos, {{"grptres", &QosRecord::grp_tres},
                      {"grptresmins", &QosRecord::grp_tres_mins},
                      {"grptresrunmins", &QosRecord::grp_tres_run_mins},
                      {"maxtres,maxtresperjob", &QosRecord::max_tres_pj},
                      {"maxtrespernode", &QosRecord::max_tres_pn},
                      {"maxtresmins", &QosRecord::max_tres_mins_pj},
                      {"maxtrespu,maxtresperuser", &QosRecord::max_tres_pu},
                      {"maxtrespa,maxtresperaccount", &QosRecord::max_tres_pa},
                      {"maxtresrunminspu", &QosRecord::max_tres_run_mins_pu},
                      {"maxtresrunminspa", &QosRecord::max_tres_run_mins_pa},
                      {"mintres", &QosRecord::min_tres_pj}});
  row.read_factor("usagefactor", qos.usage_factor);
  row.read_factor("usagethres", qos.usage_thres);
  row.read_factor("limitfactor", qos.limit_factor);
  if (std::string flags = row.cell("flags"); !flags.empty()) {
    const std::uint32_t bits = str_2_qos_flags(flags.data(), 0);
    if (bits == QOS_FLAG_NOTSET) row.refuse("flags", "a list of a QOS's flags");
    qos.flags = static_cast<decltype(qos.flags)>(bits);
  }
  read_preemption(row, qos, accounts);
}

void read_association_row(const Json& cells, Accounts& accounts) {
  using Record = AssociationRecord;
  const Row row(cells, accounts);
  if (!row.cell("cluster").empty() && !same_word(row.cell("cluster"), slurm_conf.cluster_name))
    return;
  Record& record =
      accounts.need_association(row.cell("account"), row.cell("user"), row.cell("partition"));
  if (const std::string parent = row.cell("parentname,parname");
      !parent.empty() && record.user == nullptr)
    record.parent_id = accounts.need_association(parent).id;
  if (same_word(row.cell("share,fairshare"), "parent")) {
    record.shares_raw = SLURMDB_FS_USE_PARENT;
  } else {
    row.read_counts(record, {{"share,fairshare", &Record::shares_raw}});
  }
  row.read_counts(record, {{"priority", &Record::priority},
                           {"grpjobs", &Record::grp_jobs},
                           {"grpjobsaccrue", &Record::grp_jobs_accrue},
                           {"grpsubmit,grpsubmitjobs", &Record::grp_submit_jobs},
                           {"maxjobs", &Record::max_jobs},
                           {"maxjobsaccrue", &Record::max_jobs_accrue},
                           {"maxsubmit,maxsubmitjobs", &Record::max_submit_jobs}});
  row.read_times(record, 60, {{"grpwall", &Record::grp_wall}, {"maxwall", &Record::max_wall_pj}});
  row.read_tres(record, {{"grptres", &Record::grp_tres},
                         {"grptresmins", &Record::grp_tres_mins},
                         {"grptresrunmins", &Record::grp_tres_run_mins},
                         {"maxtres,maxtresperjob", &Record::max_tres_pj},
                         {"maxtrespernode", &Record::max_tres_pn},
                         {"maxtresmins", &Record::max_tres_mins_pj}});
  for (const std::string& name : split_list(row.cell("qos"))) {
    if (record.qos_list == nullptr) record.qos_list = list_create(xfree_ptr);
    list_append(record.qos_list, slurm_copy(std::to_string(accounts.need_qos(name).id)));
  }
  if (const std::string name = row.cell("defqos,defaultqos"); !name.empty())
    record.def_qos_id = accounts.need_qos(name).id;
}

}  // namespace steward::simulator
