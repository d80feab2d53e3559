#include "report/parsable_table.hpp"

#include <array>
#include <cctype>

namespace steward {
namespace {

constexpr std::array<std::string_view, 7> kFreeTextColumns{
    "constraints", "jobname", "comment", "submitline", "workdir", "admincomment", "descr"};

/// A spreadsheet puts quotes around a cell that has the delimiter.
std::vector<std::string_view> cells_of(std::string_view line, std::string_view delimiter) {
  std::vector<std::string_view> cells;
  for (std::size_t end = 0; end != std::string_view::npos;) {
    const std::size_t closed = line.starts_with('"') ? line.find(text("\"{}", delimiter), 1) : 0;
    const bool is_last = closed == std::string_view::npos && line.size() > 1 && line.ends_with('"');
    end = is_last ? closed : line.find(delimiter, closed == std::string_view::npos ? 0 : closed);
    std::string_view cell = line.substr(0, end);
    line.remove_prefix(std::min(line.size(), cell.size() + delimiter.size()));
    if (cell.size() > 1 && cell.starts_with('"') && cell.ends_with('"'))
      cell = cell.substr(1, cell.size() - 2);
    cells.push_back(cell);
  }
  return cells;
}

}  // namespace

LineReader::LineReader(std::istream& stream, std::string name)
    : stream_(stream), name_(std::move(name)), buffer_(kLongestLine + 1, '\0') {}

Result<std::optional<std::string_view>> LineReader::next() {
  while (stream_.peek() != std::istream::traits_type::eof()) {
    ++number_;
    stream_.getline(buffer_.data(), static_cast<std::streamsize>(buffer_.size()));
    if (stream_.fail()) return fault(text("the line is longer than {} MiB", kLongestLine >> 20));
    std::string_view line(buffer_.data(), stream_.gcount() - (stream_.eof() ? 0 : 1));
    if (line.starts_with("\xEF\xBB\xBF")) line.remove_prefix(3);
    if (line.find('\0') != std::string_view::npos)
      return fault("this is UTF-16, or no text; save the file as UTF-8");
    if (line.ends_with('\r')) line.remove_suffix(1);
    if (line.find('\r') != std::string_view::npos && number_ == 1)
      return fault("the lines end with a bare carriage return; save the file with line feeds");
    if (line.find_first_not_of(" \t|,;") != std::string_view::npos) return line;
  }
  if (stream_.bad()) return fail("{}: cannot be read", name_);
  return std::nullopt;
}

Result<TableHeader> TableHeader::parse(std::string_view line) {
  const auto is_in_name = [](unsigned char c) {
    return std::isalnum(c) != 0 || c == ' ' || c == '"';
  };
  const auto* const begin = std::find_if_not(line.begin(), line.end(), is_in_name);
  if (begin == line.end())
    return fail("this is no header with | between its columns; use the option -P");
  TableHeader header;
  header.delimiter_.assign(begin, std::find_if(begin, line.end(), is_in_name));
  for (const std::string_view cell : cells_of(line, header.delimiter_)) {
    std::string name = lower(trim(cell));
    std::erase(name, ' ');
    header.columns_.push_back(std::move(name));
  }
  header.ends_with_delimiter_ = header.columns_.back().empty();
  if (header.ends_with_delimiter_) header.columns_.pop_back();
  return header;
}

Result<TableRow> TableHeader::row_of(std::string_view line) const {
  std::vector<std::string_view> cells = cells_of(line, delimiter_);
  if (ends_with_delimiter_ && cells.size() > columns_.size() && trim(cells.back()).empty())
    cells.pop_back();
  if (cells.size() > columns_.size()) {
    const auto is_free = [](const std::string& name) { return has(kFreeTextColumns, name); };
    if (std::ranges::count_if(columns_, is_free) > 1)
      return fail(
          "a text has the delimiter {} in it, and several columns could hold it; choose another "
          "with --delimiter",
          printable(delimiter_));
    if (const auto free = std::ranges::find_if(columns_, is_free); free != columns_.end()) {
      const auto first = cells.begin() + (free - columns_.begin());
      const auto last = first + static_cast<std::ptrdiff_t>(cells.size() - columns_.size());
      *first = {first->begin(), last->end()};
      cells.erase(first + 1, last + 1);
    }
  }
  if (cells.size() != columns_.size())
    return fail(
        "the line has {}, and the header has {}{}", counted(cells.size(), "column"),
        columns_.size(),
        has_column("submitline") ? "; if a command has several lines, leave SubmitLine out" : "");
  TableRow row;
  for (std::size_t i = 0; i < cells.size(); ++i) row.try_emplace(columns_[i], trim(cells[i]));
  return row;
}

}  // namespace steward
