// `steward report`: each owner's use of the cluster in a period.

#include "report/chapters.hpp"
#include "report/tables.hpp"
#include "report/usage_meter.hpp"
#include "report/usage_page.hpp"
#include "slurm/client/past_cluster.hpp"

namespace steward {
namespace {

struct ReportOptions {
  PeriodOptions period;
  std::optional<std::string> owner;
  std::string html;
  bool csv = false;
};

NodeEvents outages_and_maintenance(const PastJobs& past, Names& notes) {
  NodeEvents events = read_node_events(past.history, past.period);
  const auto reservations = read_reservations(past.history, past.period);
  if (!events.are_known) {
    notes.emplace_back(
        "only an operator may see when nodes were added or down (PrivateData), so today's nodes "
        "count "
        "throughout, and their downtime as idle");
    return events;
  }
  if (!reservations)
    notes.emplace_back(
        "only an operator may see reservations (PrivateData), so maintenance counts as idle");
  for (const PastReservation& one : reservations.value_or(std::vector<PastReservation>())) {
    if (one.is_maintenance)
      events.outages.push_back({NodeOutage::Kind::kMaintenance, one.nodes, one.span});
  }
  return events;
}

/// The latest size of a node comes first.
std::vector<std::pair<std::string, Tres>> recorded_sizes(const std::vector<Chapter>& chapters) {
  std::vector<std::pair<std::string, Tres>> sizes;
  for (auto chapter = chapters.rbegin(); chapter != chapters.rend(); ++chapter) {
    if (!chapter->record) continue;
    for (const std::pair<std::string, Tres> size : chapter->record->cluster.sizes)
      add_once(sizes, size);
  }
  return sizes;
}

void add_doubts(Usage& usage, std::vector<Doubt> doubts) {
  const TimeSpan& period = usage.period;
  std::erase_if(doubts, [&](const Doubt& doubt) { return doubt.until <= period.start; });
  std::ranges::stable_sort(doubts, std::greater(), &Doubt::until);
  usage.sure_since = doubts.empty() ? period.start : doubts.front().until;
  const auto said = [](UnixTime time) { return format_moment(time, "%Y-%m-%d %H:%M"); };
  std::string note = "figures are sure only from " + said(usage.sure_since);
  for (const Doubt& doubt : doubts) {
    note += &doubt == &doubts.front() ? ". Before that, "
            : said(doubt.until) == said(usage.sure_since)
                ? ", and "
                : text(". Before {}, ", said(doubt.until));
    note += doubt.note;
  }
  if (!doubts.empty()) usage.notes.push_back(note);
}

Result<Usage> measure_usage(const Common& common, PastJobs& past) {
  const History& history = past.history;
  const Result<std::string> purged = leave_out_purged(history, past.period);
  if (!purged) return failure_of(purged);
  Names notes;
  if (!purged->empty()) notes.push_back(*purged);
  Result<Chapters> chapters = find_chapters(common, past);
  if (!chapters) return failure_of(chapters);
  const NodeEvents events = outages_and_maintenance(past, notes);
  const Site& today = *past.context.site;
  const PastNodes nodes(today.nodes(), events, recorded_sizes(chapters->all));
  if (events.are_known)
    chapters->doubts.push_back(
        {std::max(events.registrations.empty() ? past.period.end : nodes.known_since(),
                  history.scope.keeps_events_from),
         "slurmdbd does not tell which nodes there were, or when they were down"});
  if (history.scope.hides_accounts)
    notes.emplace_back(
        "only an operator may see all accounts (PrivateData), so sub-accounts and guests may lack "
        "their owners");
  const auto accounts = read_account_tree(history);

  const Past known{
      past.period, today.cluster.get(),   &nodes, std::move(chapters->all), accounts.get(),
      cached_user, history.scope.has_gpus};
  UsageMeter meter(known);
  const auto read = read_past_jobs(
      history, past.period, [&](const PastJob& job) { meter.add(job); },
      [&](UnixTime time) { meter.forget_before(time); });
  if (!read) return failure_of(read);
  Usage usage = meter.finish();
  usage.has_downtime = events.are_known;
  usage.notes.insert(usage.notes.begin(), notes.begin(), notes.end());
  add_doubts(usage, std::move(chapters->doubts));
  std::ranges::move(chapters->policy_notes, std::back_inserter(usage.policy_notes));
  return usage;
}

Result<int> run_report(const Common& common, const ReportOptions& options) {
  if (options.csv && common.style.json) return fail("--csv does not go with --json");
  Result<PastJobs> past = open_past_jobs(common, options.period);
  if (!past) return failure_of(past);
  if (past->history.scope.hides_others)
    return fail("PrivateData hides other users' jobs, so only an operator can make this report");
  Result<Usage> usage = measure_usage(common, *past);
  if (!usage) return failure_of(usage);
  const Readers readers = options.owner ? Readers::kOneOwner : Readers::kAll;
  if (!common.style.json || options.owner) std::ranges::for_each(usage->policy_notes, print_error);
  if (options.owner) usage = only_owner(std::move(*usage), *options.owner);
  if (!usage) return failure_of(usage);
  if (!options.html.empty()) {
    const auto written = write_file(
        options.html, (options.owner ? owner_page : usage_page)(*usage, past->history.cluster));
    if (!written) return failure_of(written);
  }
  if (common.style.json) {
    print_json(usage_json(*usage, readers));
    return EXIT_SUCCESS;
  }
  std::ranges::for_each(usage->notes, print_error);
  if (options.csv || options.html.empty())
    (options.csv ? print_usage_csv : print_usage)(common.style, *usage, readers);
  return EXIT_SUCCESS;
}

}  // namespace

Command report_command() {
  static ReportOptions options;
  std::vector<Flag> flags = period_flags(options.period);
  flags.push_back(
      {"--owner", &options.owner, "Only this owner or guarantee, and no other's name", "NAME"});
  flags.push_back({"--html", &options.html, "Write a page with charts, not the table", "FILE"});
  flags.push_back({"--csv", &options.csv, "Print one table for a spreadsheet"});
  return {"report", "Show what each owner used, lent and borrowed, and how long it waited", flags,
          [](const Common& common) { return run_report(common, options); }};
}

}  // namespace steward
