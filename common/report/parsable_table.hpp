#pragma once

// What sacct and sacctmgr print with -P or -p: a header, and then a row on each line.

#include <istream>
#include <map>

#include "base/result.hpp"
#include "base/strings.hpp"

namespace steward {

/// Lines of text, as an editor on any system saves them.
class LineReader {
 public:
  static constexpr std::size_t kLongestLine = 1 << 20;

  LineReader(std::istream& stream, std::string name);

  /// The next line that has more than blanks and delimiters. Nothing at the end.
  Result<std::optional<std::string_view>> next();
  /// `jobs.txt:12`
  [[nodiscard]] std::string place() const { return text("{}:{}", name_, number_); }
  [[nodiscard]] Failure fault(std::string_view cause) const {
    return fail("{}: {}", place(), cause);
  }

 private:
  std::istream& stream_;
  std::string name_;
  std::string buffer_;
  std::size_t number_ = 0;
};

/// By the column's name, in lower case and without spaces. The cells are trimmed.
using TableRow = std::map<std::string, std::string, std::less<>>;

class TableHeader {
 public:
  /// The delimiter is the one that the header has.
  static Result<TableHeader> parse(std::string_view line);

  [[nodiscard]] bool has_column(std::string_view name) const { return has(columns_, name); }
  /// sacct does not escape its delimiter. Extra ones are given to the only column of free text.
  [[nodiscard]] Result<TableRow> row_of(std::string_view line) const;

 private:
  Names columns_;
  std::string delimiter_;
  bool ends_with_delimiter_ = false;
};

}  // namespace steward
