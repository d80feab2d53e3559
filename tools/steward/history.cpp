// `steward history`: the policies that were in force, from the controller's state folder.

#include <iostream>

#include "commands.hpp"
#include "report/policy_history.hpp"
#include "slurm/policy_file.hpp"

namespace steward {
namespace {

Json json_of(const HistoryRecord& record) {
  Json guarantees = Json::object();
  for (const auto& [name, amount] : record.guarantees) guarantees[name] = describe(amount);
  return {{"since", format_moment(record.since)},
          {"policy", or_null(record.digest)},
          {"owners", record.owners},
          {"guarantees", guarantees}};
}

/// Gives the records that can be read, and tells of the others.
Result<std::vector<HistoryRecord>> read_all(const PolicyHistory& history, bool& is_whole) {
  const auto numbers = history.numbers();
  if (!numbers)
    return fail("{}; run this on the controller, as root or SlurmUser", numbers.error().message);
  if (numbers->empty())
    return fail("there is no history in {}; the controller begins it with its first policy",
                printable(history_path().string(), SIZE_MAX));
  std::vector<HistoryRecord> records;
  for (const std::uint64_t number : *numbers) {
    Result<HistoryRecord> record = history.read(number);
    is_whole = is_whole && record;
    record ? records.push_back(std::move(*record)) : print_error(record.error().message);
  }
  return records;
}

Result<void> print_one(const Common& common, const PolicyHistory& history,
                       const std::vector<HistoryRecord>& records) {
  const Result<UnixTime> at = parse_at(common.at);
  if (!at) return failure_of(at);
  const auto record = std::find_if(records.rbegin(), records.rend(),
                                   [&](const HistoryRecord& one) { return one.since <= *at; });
  if (record == records.rend())
    return fail("the history does not go back to {}", format_moment(*at));
  const Result<std::string> source = history.source_of(record->number);
  if (!source) return failure_of(source);
  if (common.style.json) {
    Json answer = json_of(*record);
    answer["text"] = *source;
    print_json(answer);
    return {};
  }
  print_error(
      text("since {}, {}", format_moment(record->since),
           record->digest.empty() ? "there was no policy" : "policy " + printable(record->digest)));
  for (const std::string& line : changed_holdings({}, *record))
    print_error(printable(line, SIZE_MAX));
  std::cout << *source;
  return {};
}

Result<void> print_all(const Common& common, const PolicyHistory& history,
                       const std::vector<HistoryRecord>& records) {
  constexpr std::size_t kMostShown = 6;
  Json rows = Json::array();
  const HistoryRecord none;
  const HistoryRecord* before = &none;
  std::string last_source;
  for (const HistoryRecord& record : records) {
    Names changes;
    if (record.digest != before->digest) {
      Result<std::string> source = history.source_of(record.number);
      if (!source) return failure_of(source);
      changes = before == &none         ? Names{"the history begins"}
                : record.digest.empty() ? Names{"the policy is removed"}
                                        : changed_entries(last_source, *source);
      if (changes.empty()) changes = {"only comments or layout changed"};
      last_source = std::move(*source);
    }
    for (std::string& line : changed_holdings(*before, record)) changes.push_back(std::move(line));
    if (changes.empty() && record.cluster != before->cluster)
      changes = {"nodes or partitions changed"};
    Json& row = rows.emplace_back(json_of(record));
    row["changes"] = changes;
    if (!common.style.json) {
      if (const std::size_t count = changes.size(); count > kMostShown && !common.style.parsable) {
        changes.resize(kMostShown);
        changes.back() = text("and {} more", count - kMostShown + 1);
      }
      row["changes"] = join(changes, "; ");
    }
    before = &record;
  }
  common.style.json ? print_json({{"history", rows}})
                    : print_table(common.style, {"since", "policy", "changes"}, rows);
  return {};
}

Result<int> run_history(const Common& common) {
  if (const auto opened = open_configuration(common.conf); !opened) return failure_of(opened);
  const PolicyHistory history(history_path());
  bool is_whole = true;
  return read_all(history, is_whole)
      .and_then([&](const std::vector<HistoryRecord>& records) {
        return (common.at.empty() ? print_all : print_one)(common, history, records);
      })
      .map([&] { return is_whole ? EXIT_SUCCESS : EXIT_FAILURE; });
}

}  // namespace

Command history_command() {
  return {.name = "history",
          .help = "Show when each policy came into force, and what changed",
          .flags = {},
          .run = run_history,
          .takes_at = true};
}

}  // namespace steward
