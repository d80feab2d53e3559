#include "report/tables.hpp"

#include <cmath>

#include "report/wording.hpp"

namespace steward {
namespace {

Json use_json(const Usage& usage, const Use& use) {
  const Use::Part& all = use.nodes;
  return {{"own", std::llround(all.own)},
          {"lent", std::llround(all.lent)},
          {"borrowed", std::llround(use.borrowed)},
          {"idle", std::llround(all.idle())},
          {"pool", std::llround(use.pool)},
          {"capacity", std::llround(all.capacity)},
          {"down", usage.has_downtime ? Json(std::llround(all.down)) : Json()}};
}

Json total_json(const Usage& usage, const Use& use) {
  Json total = use_json(usage, use);
  total["used"] = std::llround(use.used());
  return total;
}

Json pool_json(const Usage& usage, const Use& use) {
  const Json all = use_json(usage, use);
  return {{"used", all["own"]},
          {"idle", all["idle"]},
          {"down", all["down"]},
          {"capacity", all["capacity"]}};
}

void add_figures(Json& entry, const Usage& usage, const Figures& figures,
                 Json (*json_of)(const Usage&, const Use&)) {
  entry["cpu_seconds"] = json_of(usage, figures.of("cpu"));
  entry["gpu_seconds"] = usage.has_gpus ? json_of(usage, figures.of("gpu")) : Json();
  entry["gpu_types"] = Json::object();
  for (const std::string& name : resources_of(usage, figures)) {
    if (const Resource resource(name); resource.is_gpu_type())
      entry["gpu_types"][std::string(resource.type())] = json_of(usage, figures.of(name));
  }
  entry["waits"] = waits_json(figures.waits);
}

Json holdings_json(const Entitlement& entitlement) {
  Json all = Json::array();
  for (const Tenure& tenure : entitlement.tenures)
    all.push_back({{"start", tenure.span.start},
                   {"end", tenure.span.end},
                   {"amount", spoken_holding(tenure.amount)},
                   {"nodes", or_null(tenure.nodes)}});
  return all;
}

Json guarantee_json(const GuaranteeUsage& guarantee, const GuaranteeUsage::Amount& amount) {
  const Keeping& keeping = guarantee.keeping;
  return {{"guarantee", guarantee.name},
          {"unit", lower(amount.unit)},
          {"guaranteed_seconds", std::llround(amount.guaranteed)},
          {"used_seconds", std::llround(amount.used)},
          {"within_seconds", std::llround(amount.within)},
          {"owner", or_null(guarantee.owner)},
          {"audit", guarantee.is_audit},
          {"kept", keeping.is_kept},
          {"fitting_jobs", keeping.fitting_jobs},
          {"longest_wait", keeping.longest_wait},
          {"longest_wait_job", keeping.longest_wait > 0 ? Json(keeping.longest_job) : Json()},
          {"promised_wait", keeping.promised},
          {"waits", waits_json(guarantee.waits)},
          {"holdings", holdings_json(guarantee)}};
}

/// The cells of the tables. A spreadsheet gets numbers, and a terminal gets texts.
class Rows {
 public:
  Rows(const Usage& usage, bool has_numbers) : usage_(usage), has_numbers_(has_numbers) {}

  [[nodiscard]] Json of_owners(Readers readers) const {
    Json rows = Json::array();
    const bool is_for_all = readers == Readers::kAll;
    if (!is_for_all && usage_.owners.empty()) return rows;
    for (const std::string& resource :
         resources_of(usage_, is_for_all ? usage_.total : usage_.owners.front())) {
      for (const OwnerUsage& owner : usage_.owners) {
        if (resource == "cpu" || !owner.of(resource).is_empty())
          rows.emplace_back(row_of(owner, resource))
              .update({{"owner", owner.name}, {"parent", owner.parent}});
      }
      if (is_for_all)
        rows.emplace_back(row_of(usage_.total, resource))
            .update({{"owner", "(total)"}, {"parent", ""}});
    }
    return rows;
  }

  [[nodiscard]] Json of_pools() const {
    Json rows = Json::array();
    for (const PoolUsage& pool : usage_.pools) {
      for (const std::string& resource : resources_of(usage_, pool)) {
        Json& row = rows.emplace_back(row_of(pool, resource));
        row["used"] = row["own"];
        for (const char* owners : {"own", "lent", "borrowed"}) row.erase(owners);
        row["pool"] = pool.name;
      }
    }
    return rows;
  }

  [[nodiscard]] Json of_guarantees() const {
    Json rows = Json::array();
    for (const GuaranteeUsage& guarantee : usage_.guarantees) {
      const Keeping& keeping = guarantee.keeping;
      for (const GuaranteeUsage::Amount& amount : guarantee.amounts) {
        Json& row = rows.emplace_back(Json{{"guarantee", guarantee.name},
                                           {"unit", lower(amount.unit) + "-hours"},
                                           {"guaranteed", hours(amount.guaranteed)},
                                           {"used", hours(amount.used)},
                                           {"within", hours(amount.within)},
                                           {"owner", guarantee.owner},
                                           {"kept", keeping.is_kept},
                                           {"fitting_jobs", keeping.fitting_jobs},
                                           {"longest_wait", wait(keeping.longest_wait)},
                                           {"promised_wait", wait(keeping.promised)}});
        add_waits(row, guarantee.waits, &amount == &guarantee.amounts.front());
      }
    }
    return rows;
  }

 private:
  [[nodiscard]] Json hours(double seconds) const {
    seconds = std::max(seconds, 0.0);
    return has_numbers_ ? Json(std::round(seconds / 36) / 100)
                        : Json(text("{:.2f}", seconds / 3600));
  }
  [[nodiscard]] Json wait(std::int64_t seconds) const {
    return has_numbers_ ? Json(seconds) : Json(format_seconds(std::chrono::seconds(seconds)));
  }

  /// They stand once, in the first row of those who waited.
  void add_waits(Json& row, const Waits& waits, bool is_first) const {
    const WaitSummary all = is_first ? waits.summary() : WaitSummary();
    row["started"] = is_first ? Json(all.jobs) : Json();
    for (const auto& [column, seconds] :
         {std::pair<const char*, std::int64_t>("mean_wait", std::llround(all.mean)),
          {"median", all.median},
          {"p95", all.p95},
          {"max", all.max}})
      row[column] = all.jobs > 0 ? wait(seconds) : Json();
  }

  [[nodiscard]] Json row_of(const Figures& figures, const std::string& resource) const {
    const Use& use = figures.of(resource);
    Json row{{"unit", resource + "-hours"},
             {"own", hours(use.nodes.own)},
             {"lent", hours(use.nodes.lent)},
             {"borrowed", hours(use.borrowed)},
             {"idle", hours(use.nodes.idle())},
             {"pool", hours(use.pool)},
             {"down", usage_.has_downtime ? hours(use.nodes.down) : Json()},
             {"capacity", hours(use.nodes.capacity)}};
    add_waits(row, figures.waits, resource == "cpu");
    return row;
  }

  const Usage& usage_;
  bool has_numbers_;
};

constexpr std::string_view kOwnerColumns = "owner,parent,unit,own,lent,borrowed,idle,pool,down";
constexpr std::string_view kWaitColumns = "started,mean_wait,median,p95,max";
constexpr std::string_view kPromiseColumns = "kept,fitting_jobs,longest_wait,promised_wait";

}  // namespace

Json usage_json(const Usage& usage, Readers readers) {
  Json answer{
      {"start", usage.period.start}, {"end", usage.period.end}, {"sure_since", usage.sure_since}};
  if (readers == Readers::kOneOwner) answer["summary"] = answer_for_owner(usage);
  if (readers == Readers::kAll) answer["records"] = usage.records;
  answer["owners"] = Json::array();
  for (const OwnerUsage& owner : usage.owners) {
    Json& entry = answer["owners"].emplace_back(
        Json{{"owner", owner.name}, {"parent", or_null(owner.parent)}});
    add_figures(entry, usage, owner, use_json);
    entry["holdings"] = holdings_json(owner);
  }
  if (readers == Readers::kAll) {
    add_figures(answer["total"], usage, usage.total, total_json);
    answer["pools"] = Json::array();
  }
  for (const PoolUsage& pool : usage.pools)
    add_figures(answer["pools"].emplace_back(Json{{"pool", pool.name}}), usage, pool, pool_json);
  answer["guarantees"] = Json::array();
  for (const GuaranteeUsage& guarantee : usage.guarantees) {
    for (const GuaranteeUsage::Amount& amount : guarantee.amounts)
      answer["guarantees"].push_back(guarantee_json(guarantee, amount));
  }
  answer["notes"] = usage.notes;
  for (const std::string& note : usage.policy_notes) answer["notes"].push_back(note);
  return answer;
}

void print_usage(const Style& style, const Usage& usage, Readers readers) {
  const Rows rows(usage, false);
  bool has_printed = readers == Readers::kOneOwner && !style.parsable;
  if (has_printed) print_line(answer_for_owner(usage));
  const auto print = [&](const std::string& columns, const Json& table) {
    if (table.empty()) return;
    if (std::exchange(has_printed, true)) print_line("");
    print_table(style, split_list(columns), table);
  };
  print(text("{},{}", kOwnerColumns, kWaitColumns), rows.of_owners(readers));
  print(text("guarantee,unit,guaranteed,used,within,owner,{}", kPromiseColumns),
        rows.of_guarantees());
  print(text("pool,unit,used,idle,down,{}", kWaitColumns), rows.of_pools());
}

void print_usage_csv(const Style& style, const Usage& usage, Readers readers) {
  const Rows rows(usage, true);
  Json all = rows.of_owners(readers);
  for (Json row : rows.of_guarantees()) {
    row.update({{"parent", row["owner"]}, {"capacity", row["guaranteed"]}});
    row["owner"] = "guarantee:" + row["guarantee"].get<std::string>();
    all.push_back(std::move(row));
  }
  for (Json row : rows.of_pools()) {
    row["owner"] = "pool:" + row["pool"].get<std::string>();
    row.erase("pool");
    all.push_back(std::move(row));
  }
  print_csv(style,
            split_list(text("{},{},capacity,used,within,{}", kOwnerColumns, kWaitColumns,
                            kPromiseColumns)),
            all);
}

}  // namespace steward
