#pragma once

// The parts of a page that loads nothing and runs no script, so that it can be mailed. Every text
// that these take is plain, unless its name says that it is HTML.

#include "base/strings.hpp"
#include "report/time_span.hpp"

namespace steward {

std::string escaped(std::string_view words);

std::string whole_page(std::string_view title, const TimeSpan& period, std::string_view body_html);
std::string heading(std::string_view words);
/// `kind` is one of the page's styles: `lead`, `note` or `quiet`.
std::string paragraph(std::string_view words, std::string_view kind = "");
std::string glossary(const std::vector<std::pair<std::string, std::string>>& terms);
/// The names of a chart's colours, each after its style.
std::string legend(const std::vector<std::pair<std::string, std::string>>& keys);

struct PageRow {
  std::string name;
  Names cells;
  unsigned depth = 0;
  bool is_sum = false;
  std::string picture_html = {};  ///< A last cell, which a narrow page leaves out.
};
/// `columns` begin with that of the names.
std::string page_table(const Names& columns, const std::vector<PageRow>& rows);

/// Shares from 0 to 1, one for each step from the period's start.
struct Series {
  std::string style;  ///< `own`, `lent` and `down` are areas, and any other is a line.
  std::int64_t step = 0;
  std::vector<double> shares;
};
/// The first series lies at the back.
std::string chart(const TimeSpan& period, const std::vector<Series>& all, std::string_view label);
/// The same without axes, for a table's cell.
std::string small_chart(const TimeSpan& period, const std::vector<Series>& all);

}  // namespace steward
