#include "output.hpp"

#include <re2/re2.h>

#include <algorithm>
#include <cctype>
#include <filesystem>
#include <fstream>
#include <iomanip>
#include <iostream>
#include <sstream>

#include "base/files.hpp"

namespace steward {
namespace {

std::string cell_text(const Json& value, bool is_parsable) {
  std::string cell = value.is_string() ? value.get<std::string>() : value.dump();
  if (value.is_array()) cell = join(value.get<Names>());
  if (value.is_boolean()) cell = value.get<bool>() ? "yes" : "no";
  if (value.is_null() || cell.empty()) return is_parsable ? "" : "-";
  return printable(cell, std::string::npos);
}

std::string csv_cell(const Json& value) {
  if (!value.is_string()) return cell_text(value, true);
  std::string cell = cell_text(value, true);
  const auto is_letter = [](unsigned char c) { return std::isalpha(c) != 0; };
  static const RE2 date_or_truth(
      R"((?i)true|false|(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*[-. ]?\d[-.\d]*)");
  if (!cell.empty() && cell != "(total)" &&
      (!is_letter(cell[0]) || RE2::FullMatch(cell, date_or_truth)))
    cell.insert(0, "'");
  if (cell.find_first_of(",;\"") == std::string::npos) return cell;
  return (std::ostringstream() << std::quoted(cell, '"', '"')).str();
}

}  // namespace

void print_csv(const Style& style, const Names& columns, const Json& rows) {
  if (!style.no_header) print_line(join(columns));
  for (const Json& row : rows) {
    Names cells;
    for (const std::string& column : columns) cells.push_back(csv_cell(row.value(column, Json())));
    print_line(join(cells));
  }
}

void print_line(const std::string& line) { std::cout << line << '\n'; }

void print_error(const std::string& line) { std::cerr << "steward: " << line << '\n'; }

void print_labelled(const std::string& label, const std::string& value) {
  print_line(text("{:<16} {}", label + ":", printable(value, std::string::npos)));
}

void print_json(const Json& value) {
  print_line(value.dump(2, ' ', false, Json::error_handler_t::replace));
}

void print_table(const Style& style, const Names& columns, const Json& rows) {
  std::vector<Names> lines;
  if (!style.no_header) {
    for (std::string& name : lines.emplace_back(columns)) {
      std::transform(name.begin(), name.end(), name.begin(),
                     [](unsigned char c) { return std::toupper(c); });
    }
  }
  for (const Json& row : rows) {
    Names& cells = lines.emplace_back();
    for (const std::string& column : columns)
      cells.push_back(cell_text(row.at(column), style.parsable));
  }
  std::vector<std::size_t> widths(columns.size());
  for (const Names& cells : lines) {
    for (std::size_t i = 0; i < cells.size(); ++i) widths[i] = std::max(widths[i], cells[i].size());
  }
  for (Names& cells : lines) {
    for (std::size_t i = 0; i + 1 < cells.size() && !style.parsable; ++i)
      cells[i].resize(widths[i], ' ');
    print_line(join(cells, style.parsable ? "|" : "  "));
  }
}

Result<void> write_file(const std::string& path, const std::string& content) {
  // A link, a pipe or /dev/stdout is written through, not replaced.
  const std::filesystem::file_status old = std::filesystem::symlink_status(path);
  std::error_code error;
  if (!exists(old) || is_regular_file(old)) {
    error = replace_file(path, content);
  } else if (!(std::ofstream(path) << content).flush()) {
    error = {errno, std::generic_category()};
  }
  if (error) return fail("cannot write {}: {}", printable(path), error.message());
  return {};
}

}  // namespace steward
