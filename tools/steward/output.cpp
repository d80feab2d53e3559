#include "output.hpp"

#include <algorithm>
#include <cctype>
#include <filesystem>
#include <fstream>
#include <iostream>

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

}  // namespace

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
