// `steward report`: each owner's use of the cluster in a period.

#include <cmath>

#include "past_jobs.hpp"
#include "report/html.hpp"

namespace steward {
namespace {

struct ReportOptions {
  PeriodOptions period;
  std::string html;
};

Json use_json(const Use& use) {
  return {{"own", std::llround(use.own)},           {"lent", std::llround(use.lent)},
          {"borrowed", std::llround(use.borrowed)}, {"idle", std::llround(use.idle())},
          {"pool", std::llround(use.pool)},         {"capacity", std::llround(use.capacity)}};
}

Json usage_json(const Usage& usage) {
  Json answer{{"start", usage.period.start}, {"end", usage.period.end},
              {"records", usage.records},    {"owners", Json::array()},
              {"total", Json::object()},     {"guarantees", Json::array()},
              {"notes", usage.notes}};
  for (const OwnerUsage& owner : usage.owners) {
    answer["owners"].push_back(
        {{"owner", owner.name},
         {"parent", or_null(owner.parent)},
         {"cpu_seconds", use_json(owner.use[kCpuTime])},
         {"gpu_seconds", usage.has_gpus ? use_json(owner.use[kGpuTime]) : Json()}});
  }
  for (const auto& [key, resource] :
       {std::pair{"cpu_seconds", kCpuTime}, {"gpu_seconds", kGpuTime}}) {
    Json total = use_json(usage.total[resource]);
    total["used"] = std::llround(usage.used(resource));
    answer["total"][key] = resource == kCpuTime || usage.has_gpus ? total : Json();
  }
  for (const GuaranteeUsage& guarantee : usage.guarantees) {
    answer["guarantees"].push_back({{"guarantee", guarantee.name},
                                    {"unit", lower(guarantee.unit)},
                                    {"guaranteed_seconds", std::llround(guarantee.guaranteed)},
                                    {"used_seconds", std::llround(guarantee.used)}});
  }
  return answer;
}

std::string hours(double seconds) { return text("{:.2f}", seconds / 3600); }

void print_usage(const Style& style, const Usage& usage) {
  Json rows = Json::array();
  const auto add = [&](const std::string& name, const std::string& parent, const Use& use,
                       const char* unit) {
    rows.push_back({{"owner", name},
                    {"parent", parent},
                    {"unit", unit},
                    {"own", hours(use.own)},
                    {"lent", hours(use.lent)},
                    {"borrowed", hours(use.borrowed)},
                    {"idle", hours(use.idle())},
                    {"pool", hours(use.pool)}});
  };
  for (const auto& [unit, resource] : {std::pair{"cpu-hours", kCpuTime}, {"gpu-hours", kGpuTime}}) {
    if (resource == kGpuTime && (!usage.has_gpus || usage.total[resource].is_empty())) continue;
    for (const OwnerUsage& owner : usage.owners) {
      if (resource == kCpuTime || !owner.use[resource].is_empty())
        add(owner.name, owner.parent, owner.use[resource], unit);
    }
    add("(total)", "", usage.total[resource], unit);
  }
  print_table(style, {"owner", "parent", "unit", "own", "lent", "borrowed", "idle", "pool"}, rows);
  if (usage.guarantees.empty()) return;
  rows = Json::array();
  for (const GuaranteeUsage& guarantee : usage.guarantees) {
    rows.push_back({{"guarantee", guarantee.name},
                    {"unit", lower(guarantee.unit) + "-hours"},
                    {"guaranteed", hours(guarantee.guaranteed)},
                    {"used", hours(guarantee.used)}});
  }
  print_line("");
  print_table(style, {"guarantee", "unit", "guaranteed", "used"}, rows);
}

Result<int> run_report(const Common& common, const ReportOptions& options) {
  const Result<PastJobs> past = open_past_jobs(common, options.period);
  if (!past) return failure_of(past);
  if (past->history.scope.hides_others)
    return fail("PrivateData hides other users' jobs, so only an operator can make this report");
  const auto records = records_of_members(past->context);
  UsageMeter meter(*past->context.site, *records, past->period, past->history.scope, cached_user);
  const auto read = read_past_jobs(*past, [&](const PastJob& job) { meter.add(job); });
  if (!read) return failure_of(read);
  const Usage usage = meter.result();
  if (!options.html.empty()) {
    const auto written = write_file(options.html, usage_page(usage, past->history.cluster));
    if (!written) return failure_of(written);
  }
  if (common.style.json) {
    print_json(usage_json(usage));
    return EXIT_SUCCESS;
  }
  for (const std::string& note : usage.notes) print_error(note);
  if (options.html.empty()) print_usage(common.style, usage);
  return EXIT_SUCCESS;
}

}  // namespace

Command report_command() {
  static ReportOptions options;
  std::vector<Flag> flags = period_flags(options.period);
  flags.push_back({"--html", &options.html, "Write a page with charts, not the table", "FILE"});
  return {"report", "Show what each owner used, lent, borrowed and left idle", flags,
          [](const Common& common) { return run_report(common, options); }};
}

}  // namespace steward
