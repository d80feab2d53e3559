#pragma once

#include <nlohmann/json.hpp>

#include "base/result.hpp"
#include "base/strings.hpp"
#include "report/waits.hpp"

namespace steward {

using Json = nlohmann::ordered_json;

struct Style {
  bool json = false;
  bool no_header = false;
  bool parsable = false;
};

inline Json or_null(const std::string& word) { return word.empty() ? Json() : Json(word); }

inline Json waits_json(const Waits& waits) {
  const WaitSummary all = waits.summary();
  return {{"jobs", all.jobs},
          {"mean", std::round(all.mean * 10) / 10},
          {"median", all.median},
          {"p95", all.p95},
          {"max", all.max}};
}

void print_line(const std::string& line);
void print_error(const std::string& line);
/// `label:` and the value, in the columns of `steward explain`.
void print_labelled(const std::string& label, const std::string& value);
void print_json(const Json& value);
/// `rows` is an array of objects with the keys `columns`, which in capitals are the header.
void print_table(const Style& style, const Names& columns, const Json& rows);
/// The same for a spreadsheet. No text can be taken for a formula, a number or a date.
void print_csv(const Style& style, const Names& columns, const Json& rows);
/// Replaces the file in one step, so that no reader sees half of it.
Result<void> write_file(const std::string& path, const std::string& content);

}  // namespace steward
