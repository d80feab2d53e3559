#include "simulate/comparison.hpp"

#include <cmath>

#include "report/wording.hpp"

namespace steward {
namespace {

Json table_row(const std::string& group, const char* side, const Json& figures) {
  const Json& waits = figures["waits"];
  const auto wait = [&](const char* key) {
    return waits["jobs"] == 0
               ? Json()
               : Json(format_seconds(std::chrono::seconds(std::llround(waits[key].get<double>()))));
  };
  return {{"jobs_of", group},
          {"side", side},
          {"started", waits["jobs"]},
          {"mean_wait", wait("mean")},
          {"median", wait("median")},
          {"p95", wait("p95")},
          {"max", wait("max")},
          {"use", text("{:.1f}%", 100 * figures["utilisation"].get<double>())},
          {"refused", figures["refused"]},
          {"unstarted", figures["unstarted"]},
          {"preempted", figures["preempted"]},
          {"lost_cpu_hours", text("{:.1f}", figures["lost_cpu_seconds"].get<double>() / 3600)}};
}

}  // namespace

std::vector<JobGroup> groups_in(const Json& answer) {
  std::vector<JobGroup> groups{{"", "all", Json::json_pointer()}};
  for (const std::string kind : {"owner", "guarantee"}) {
    const Json& entries = answer["candidate"][kind + "s"];
    for (std::size_t i = 0; i < entries.size(); ++i)
      groups.push_back({kind, entries[i][kind], Json::json_pointer(text("/{}s/{}", kind, i))});
  }
  if (groups.size() > 1) groups.push_back({"", "others", Json::json_pointer("/others")});
  return groups;
}

std::string name_sides(const Json& answer) {
  const auto name_of = [&](const char* side) {
    const Json& policy = answer[side]["policy"];
    return policy.is_null() ? "stock Slurm" : printable(policy.get<std::string>());
  };
  const Json& conf = answer["candidate"]["conf"];
  return text("The baseline is {}, and the candidate is {}{}.", name_of("baseline"),
              name_of("candidate"),
              conf.is_null() ? "" : " with " + printable(conf.get<std::string>()));
}

std::string judge_baseline(const Json& answer) {
  if (!answer.contains("actual")) return "";
  const auto mean_of = [&](const char* side) { return spoken_wait(answer[side]["waits"]["mean"]); };
  return text(
      "Jobs really waited {} on average, and {} in the baseline. A change that is smaller than "
      "this gap may be chance.",
      mean_of("actual"), mean_of("baseline"));
}

void print_comparison(const Style& style, const Json& answer) {
  Json rows = Json::array();
  for (const JobGroup& group : groups_in(answer)) {
    for (const char* side : {"actual", "baseline", "candidate"}) {
      if (answer.contains(side))
        rows.push_back(
            table_row(group.kind.empty() ? group.name : text("{}:{}", group.kind, group.name), side,
                      answer[side][group.place]));
    }
  }
  Names columns;
  for (const auto& cell : rows.front().items()) columns.push_back(cell.key());
  print_table(style, columns, rows);
  // Sentences would get in the way of a program that reads the table.
  const auto say = style.parsable ? print_error : print_line;
  if (!style.parsable) print_line("");
  say(name_sides(answer));
  if (answer.contains("actual")) say(judge_baseline(answer));
  for (const Json& note : answer["notes"]) say(note);
}

}  // namespace steward
