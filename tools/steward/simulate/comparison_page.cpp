// The page of `steward simulate --html`.

#include <cmath>

#include "report/page.hpp"
#include "report/wording.hpp"
#include "simulate/comparison.hpp"

namespace steward {
namespace {

/// A smaller change of a mean wait is none: this share of it, or these seconds.
constexpr double kLeastShare = 0.1;
constexpr double kLeastSeconds = 10;

/// One group of jobs on both sides.
struct Change {
  std::string name;
  const Json* before;
  const Json* after;
  const Json* actual;

  [[nodiscard]] double seconds() const { return mean_of(*after) - mean_of(*before); }
  /// Below zero if it waits less.
  [[nodiscard]] int direction() const {
    if (jobs_of(*before) == 0 || jobs_of(*after) == 0) return 0;
    const double least = std::max(kLeastSeconds, kLeastShare * mean_of(*before));
    return seconds() <= -least ? -1 : seconds() >= least ? 1 : 0;
  }
  static double mean_of(const Json& figures) { return figures["waits"]["mean"]; }
  static double jobs_of(const Json& figures) { return figures["waits"]["jobs"]; }
};

Change change_of(const Json& answer, std::string name, const Json::json_pointer& place) {
  return {std::move(name), &answer["baseline"][place], &answer["candidate"][place],
          answer.contains("actual") ? &answer["actual"][place] : nullptr};
}

/// Without all jobs, and without the groups that have none.
std::vector<Change> changes_in(const Json& answer) {
  std::vector<Change> changes;
  for (const JobGroup& group : groups_in(answer)) {
    const std::string name = group.kind == "guarantee" ? group.name + " (guarantee)"
                             : group.kind.empty()      ? "non-members"
                                                       : group.name;
    if (!group.place.empty()) changes.push_back(change_of(answer, name, group.place));
  }
  std::erase_if(changes, [](const Change& one) {
    return Change::jobs_of(*one.before) + Change::jobs_of(*one.after) == 0;
  });
  std::ranges::stable_sort(changes, {}, &Change::seconds);
  return changes;
}

std::string wait_in(const Json& figures, const char* key) {
  return Change::jobs_of(figures) == 0 ? "–" : spoken_wait(figures["waits"][key]);
}

std::string both(const Change& change, const char* key, double unit = 1) {
  return text("{} → {}", spoken_amount((*change.before)[key].get<double>() / unit),
              spoken_amount((*change.after)[key].get<double>() / unit));
}

std::string waits_table(const std::vector<Change>& changes, double widest) {
  std::vector<PageRow> rows;
  for (const Change& change : changes) {
    const double seconds = change.seconds();
    const bool is_known = Change::jobs_of(*change.before) > 0 && Change::jobs_of(*change.after) > 0;
    rows.push_back(
        {.name = change.name,
         .cells = {!is_known ? "–"
                             : text("{}{}",
                                    seconds <= -0.5  ? "−"
                                    : seconds >= 0.5 ? "+"
                                                     : "",
                                    spoken_wait(std::abs(seconds))),
                   wait_in(*change.before, "mean"), wait_in(*change.after, "mean"),
                   text("{} → {}", wait_in(*change.before, "p95"), wait_in(*change.after, "p95")),
                   spoken_amount(Change::jobs_of(*change.after))},
         .picture_html = text(R"(<div class="bar"><i class="{}" style="width:{:.0f}%"></i></div>)",
                              seconds < 0 ? "less" : "more",
                              is_known ? std::min(100.0, 100 * std::abs(seconds) / widest) : 0)});
  }
  return page_table(
      {"Jobs of", "Change", "Mean wait, baseline", "Candidate", "95% within", "Started", ""}, rows);
}

std::string waits_sections(const Json& answer, const std::vector<Change>& changes) {
  std::vector<Change> kinds{change_of(answer, "All jobs", Json::json_pointer())};
  for (const auto& [shape, name] : {std::pair("one_node", "On one node"),
                                    {"several_nodes", "On several nodes"},
                                    {"gpus", "With GPUs"}}) {
    Change change = change_of(answer, name, Json::json_pointer("/shapes") / shape);
    if (Change::jobs_of(*change.before) > 0) kinds.push_back(std::move(change));
  }
  double widest = kLeastSeconds;
  for (const auto& some : {changes, kinds}) {
    for (const Change& change : some) widest = std::max(widest, std::abs(change.seconds()));
  }
  std::string html;
  for (const auto& [direction, title] :
       {std::pair(-1, "Who waits less"), {1, "Who waits more"}, {0, "Who sees little change"}}) {
    std::vector<Change> some;
    std::ranges::copy_if(changes, std::back_inserter(some),
                         [way = direction](const Change& one) { return one.direction() == way; });
    if (direction > 0) std::ranges::reverse(some);
    if (!some.empty()) html += heading(title) + waits_table(some, widest);
  }
  return heading("Waits by the kind of job") + waits_table(kinds, widest) + html;
}

TimeSpan period_of(const Json& answer) {
  const UnixTime start = answer["baseline"]["over_time"]["start"];
  return {start, start + std::max<UnixTime>(
                             {answer["baseline"]["seconds"], answer["candidate"]["seconds"], 1})};
}

std::string use_section(const Json& answer) {
  std::vector<Series> all;
  std::vector<std::pair<std::string, std::string>> keys;
  for (const auto& [side, name] : {std::pair("baseline", "baseline"),
                                   {"candidate", "candidate"},
                                   {"actual", "what really happened"}}) {
    if (!answer.contains(side)) continue;
    const Json& figures = answer[side];
    all.push_back({side, figures["over_time"]["step"], figures["over_time"]["utilisation"]});
    keys.emplace_back(side,
                      text("{}: {} of {} CPUs", name, spoken_percent(figures["utilisation"], 1),
                           spoken_amount(figures["cpus"])));
  }
  return heading("Use over time") + legend(keys) +
         chart(period_of(answer), all, "Share of the CPUs in use, over time");
}

std::string loss_section(const Change& all, const std::vector<Change>& changes) {
  std::vector<PageRow> rows;
  const auto add = [&](const Change& change, bool is_sum) {
    const Names cells{both(change, "lost_cpu_seconds", 3600), both(change, "preempted"),
                      both(change, "refused"), both(change, "unstarted")};
    if (std::ranges::any_of(cells, [](const std::string& cell) { return cell != "0 → 0"; }))
      rows.push_back({change.name, cells, 0, is_sum});
  };
  add(all, true);
  for (const Change& change : changes) add(change, false);
  return heading("Lost work") +
         (rows.empty()
              ? paragraph("Neither side loses any work, and every job starts.")
              : paragraph("Each figure is the baseline's, and then the candidate's.", "quiet") +
                    page_table(
                        {"Jobs of", "Lost CPU-hours", "Preempted", "Refused", "Never started"},
                        rows));
}

std::string trust_section(const Json& answer, const Change& all, std::vector<Change> changes) {
  std::string html = heading("How far to trust this");
  if (all.actual != nullptr) {
    changes.insert(changes.begin(), all);
    std::vector<PageRow> rows;
    rows.reserve(changes.size());
    for (const Change& one : changes)
      rows.push_back({one.name,
                      {wait_in(*one.actual, "mean"), wait_in(*one.before, "mean"),
                       wait_in(*one.actual, "p95"), wait_in(*one.before, "p95")},
                      0,
                      rows.empty()});
    html += paragraph(judge_baseline(answer)) +
            page_table({"Jobs of", "Real mean wait", "Baseline", "Really 95% within", "Baseline"},
                       rows);
  }
  html += paragraph(
      "The same jobs ran twice through the site's own scheduler, on a simulated clock. The figures "
      "hold for "
      "groups of jobs: one job's start cannot be foretold, and a group of few jobs says little. "
      "Users would "
      "also submit otherwise if their waits changed.");
  for (const Json& note : answer["notes"]) html += paragraph(note.get<std::string>(), "note");
  return html;
}

std::string who_waits(const std::vector<Change>& changes, int direction) {
  Names names;
  for (const Change& change : changes) {
    if (change.direction() == direction) names.push_back(change.name);
  }
  return names.empty()      ? "nobody"
         : names.size() > 3 ? counted(names.size(), "group")
                            : join(names, ", ");
}

std::string overview(const Change& all, const std::vector<Change>& changes) {
  std::string words =
      text("With the candidate, jobs wait {} on average, against {} in the baseline.",
           wait_in(*all.after, "mean"), wait_in(*all.before, "mean"));
  if (!changes.empty())
    words += text(" Waits are shorter for {}, and longer for {}.", who_waits(changes, -1),
                  who_waits(changes, 1));
  if (const double fewer = Change::jobs_of(*all.before) - Change::jobs_of(*all.after); fewer > 0)
    words +=
        text(" The candidate starts {} fewer.", counted(static_cast<std::size_t>(fewer), "job"));
  return paragraph(words, "lead");
}

}  // namespace

std::string comparison_page(const Json& answer, std::string_view cluster) {
  const Change all = change_of(answer, "All jobs", Json::json_pointer());
  const std::vector<Change> changes = changes_in(answer);
  return whole_page(text("What would change on {}", cluster), period_of(answer),
                    overview(all, changes) + paragraph(name_sides(answer), "quiet") +
                        use_section(answer) + loss_section(all, changes) +
                        waits_sections(answer, changes) + trust_section(answer, all, changes));
}

}  // namespace steward
