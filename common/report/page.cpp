#include "report/page.hpp"

namespace steward {
namespace {

constexpr std::string_view kStyle = R"(
body { font: 15px/1.45 system-ui, sans-serif; color: #1c2430; background: #fff; max-width: 62rem;
  margin: 2rem auto; padding: 0 1rem; overflow-wrap: break-word; print-color-adjust: exact;
  -webkit-print-color-adjust: exact; }
h1 { font-size: 1.5rem; margin: 0; } h2 { font-size: 1.15rem; margin: 1.8rem 0 .3rem; }
h2, h2 + p, .legend { break-after: avoid; } tr, .chart, .note { break-inside: avoid; }
p { margin: .4rem 0; } .quiet, thead, dd, .axis { color: #55606e; }
.lead { font-size: 1.15rem; margin: 1rem 0; } .note { background: #fff4d6; padding: .4rem .7rem; }
.legend span { white-space: nowrap; margin-right: 1em; }
.legend i { display: inline-block; width: .8em; height: .8em; margin-right: .35em; }
.chart { position: relative; height: 11rem; margin: .9rem 0 2.2rem 2.8rem; }
svg { display: block; width: 100%; height: 100%; background: #e6e9ee; }
path, line { vector-effect: non-scaling-stroke; } line { stroke: #1c2430; stroke-opacity: .15; }
.axis { position: absolute; font-size: .8rem; white-space: nowrap; }
.y { right: 100%; padding-right: .4rem; transform: translateY(-50%); }
.x { top: 100%; padding-top: .2rem; transform: translateX(-50%); }
.own, .less { fill: #1f66ad; background: #1f66ad; } .lent, .more { fill: #f0a23b; background: #f0a23b; }
.down { fill: #737d8c; background: #737d8c; } .idle { background: #e6e9ee; }
.actual, .baseline, .candidate { fill: none; stroke-width: 2; }
.actual { stroke: #1c2430; background: #1c2430; stroke-width: 1; stroke-dasharray: 3 2; }
.baseline { stroke: #1f66ad; background: #1f66ad; } .candidate { stroke: #d9730d; background: #d9730d; }
.scroll { overflow-x: auto; margin: .5rem 0; background: linear-gradient(#fff, #fff) right / 1rem 100% local
  no-repeat, linear-gradient(to left, #0004, #0000) right / .8rem 100% no-repeat; }
table { border-collapse: collapse; width: 100%; font-variant-numeric: tabular-nums; }
th, td { text-align: right; padding: .25rem .5rem; border-bottom: 1px solid #e6e9ee; }
th { font-weight: 500; vertical-align: bottom; } td { white-space: nowrap; }
td.long { white-space: normal; overflow-wrap: anywhere; min-width: 12rem; }
tr > :first-child { text-align: left; position: sticky; left: 0; background: #fff; max-width: 12rem; }
.sum > * { font-weight: 650; } .picture { width: 9rem; } .picture > * { height: 1.3rem; }
.bar { display: flex; align-items: center; } .bar i { height: .7rem; }
dl { display: grid; grid-template-columns: max-content 1fr; gap: .1rem 1rem; } dd { margin: 0; }
@media screen and (max-width: 44rem) { body { margin-top: 1rem; } table { font-size: .8rem; }
  th, td { padding: .25rem .3rem; }
  .picture, .x.minor { display: none; } tr > :first-child { max-width: 7rem; }
  dl { display: block; } dd { margin-bottom: .4rem; } }
@media print { html { font-size: 12px; } body { font-size: 12px; margin: 0; max-width: none; }
  .scroll { overflow: visible; background: none; } tr > :first-child { position: static; } }
)";

constexpr double kWidth = 1000;
constexpr double kHeight = 100;

std::string path_of(const TimeSpan& period, const Series& series) {
  const bool is_area = has(Names{"own", "lent", "down"}, series.style);
  const auto height = [](double share) { return kHeight * (1 - std::clamp(share, 0.0, 1.0)); };
  if (series.shares.empty()) return "";
  std::string path = text("M0 {:.0f}", height(is_area ? 0 : series.shares[0]));
  for (std::size_t i = 0; i < series.shares.size(); ++i) {
    const std::string level = text("V{:.0f}", height(series.shares[i]));
    if (i + 1 < series.shares.size() && level == text("V{:.0f}", height(series.shares[i + 1])))
      continue;
    const auto end = std::min(period.seconds(), series.step * static_cast<std::int64_t>(i + 1));
    path += text("{}H{:.0f}", level,
                 kWidth * static_cast<double>(end) / static_cast<double>(period.seconds()));
  }
  return text(R"(<path class="{}" d="{}{}"/>)", series.style, path, is_area ? "V100Z" : "");
}

std::string drawing(const TimeSpan& period, const std::vector<Series>& all, std::string_view role,
                    std::string_view more_html) {
  std::string svg = text(R"(<svg viewBox="0 0 1000 100" preserveAspectRatio="none" {}>)", role);
  for (const Series& series : all) svg += path_of(period, series);
  return text("{}{}</svg>", svg, more_html);
}

/// Round moments: where they lie, from 0 to 1, and their names.
std::vector<std::pair<double, std::string>> ticks_of(const TimeSpan& period) {
  constexpr std::int64_t kHour = 3600;
  constexpr std::int64_t kDay = 24 * kHour;
  const std::int64_t length = period.seconds();
  std::int64_t gap = kDay * (length / kDay / 7 + 1);
  for (const std::int64_t shorter :
       {12 * kHour, 6 * kHour, 3 * kHour, kHour, kHour / 4, kHour / 12, kHour / 60, kHour / 360}) {
    if (length <= 7 * shorter) gap = shorter;
  }
  const char* pattern = gap < 60              ? "%H:%M:%S"
                        : gap < 6 * kHour     ? "%H:%M"
                        : gap < kDay          ? "%b %e %H:%M"
                        : length > 300 * kDay ? "%b %Y"
                                              : "%b %e";
  const UnixTime midnight =
      parse_timestamp(format_moment(period.start, "%Y-%m-%d")).value_or(period.start);
  std::vector<std::pair<double, std::string>> ticks;
  for (UnixTime at = midnight; at < period.end - length / 20; at += gap) {
    // An hour more keeps the date right once summer time has ended.
    if (at >= period.start)
      ticks.emplace_back(static_cast<double>(at - period.start) / static_cast<double>(length),
                         format_moment(at + (gap >= kDay ? kHour : 0), pattern));
  }
  return ticks;
}

}  // namespace

std::string escaped(std::string_view words) {
  std::string html;
  for (const char c : words) {
    const bool is_markup = c == '&' || c == '<' || c == '>' || c == '"' || c == '\'';
    html += is_markup ? text("&#{};", static_cast<int>(c)) : std::string(1, c);
  }
  return html;
}

std::string whole_page(std::string_view title, const TimeSpan& period, std::string_view body_html) {
  return text(
      "<!DOCTYPE html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">\n"
      "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
      "<title>{0}</title><style>{1}</style></head><body>\n<h1>{0}</h1>\n"
      "<p class=\"quiet\">From {2} to {3}</p>\n{4}</body></html>\n",
      escaped(title), kStyle, format_moment(period.start, "%Y-%m-%d %H:%M"),
      format_moment(period.end, "%Y-%m-%d %H:%M %Z"), body_html);
}

std::string heading(std::string_view words) { return text("<h2>{}</h2>\n", escaped(words)); }

std::string paragraph(std::string_view words, std::string_view kind) {
  return text("<p{}>{}</p>\n", kind.empty() ? "" : text(" class=\"{}\"", kind), escaped(words));
}

std::string glossary(const std::vector<std::pair<std::string, std::string>>& terms) {
  std::string html = "<dl>";
  for (const auto& [term, meaning] : terms)
    html += text("<dt>{}</dt><dd>{}</dd>\n", escaped(term), escaped(meaning));
  return html + "</dl>\n";
}

std::string legend(const std::vector<std::pair<std::string, std::string>>& keys) {
  std::string html = "<p class=\"legend\">";
  for (const auto& [style, words] : keys)
    html += text("<span><i class=\"{}\"></i>{}</span> ", style, escaped(words));
  return html + "</p>\n";
}

std::string page_table(const Names& columns, const std::vector<PageRow>& rows) {
  constexpr std::size_t kLongestUnbroken = 24;
  if (rows.empty()) return "";
  const bool has_pictures = columns.size() > rows.front().cells.size() + 1;
  std::string html = R"(<div class="scroll"><table><thead><tr>)";
  for (const std::string& column : columns)
    html += text(R"(<th scope="col"{}>{}</th>)",
                 has_pictures && &column == &columns.back() ? R"( class="picture")" : "",
                 escaped(column));
  html += "</tr></thead><tbody>\n";
  for (const PageRow& row : rows) {
    html += text(R"(<tr{}><th scope="row"{}>{}</th>)", row.is_sum ? R"( class="sum")" : "",
                 row.depth > 0
                     ? text(R"( style="padding-left:{:.1f}rem")", 0.5 + std::min(row.depth, 4U))
                     : "",
                 escaped(row.name));
    for (const std::string& cell : row.cells)
      html += text("<td{}>{}</td>", cell.size() > kLongestUnbroken ? R"( class="long")" : "",
                   escaped(cell));
    if (has_pictures) html += text(R"(<td class="picture">{}</td>)", row.picture_html);
    html += "</tr>\n";
  }
  return html + "</tbody></table></div>\n";
}

// The labels are HTML, so that they keep their size on a narrow page.
std::string chart(const TimeSpan& period, const std::vector<Series>& all, std::string_view label) {
  std::string lines;
  std::string labels;
  for (int share = 0; share <= 100; share += 25) {
    lines += text(R"(<line x2="1000" y1="{0}" y2="{0}"/>)", share);
    labels += text(R"(<span class="axis y" style="top:{}%">{}%</span>)", 100 - share, share);
  }
  bool is_minor = false;
  for (const auto& [place, name] : ticks_of(period)) {
    lines += text(R"(<line x1="{0:.0f}" x2="{0:.0f}" y2="100"/>)", kWidth * place);
    labels += text(R"(<span class="axis x{}" style="left:{:.1f}%">{}</span>)",
                   std::exchange(is_minor, !is_minor) ? " minor" : "", 100 * place, escaped(name));
  }
  return text("<div class=\"chart\">{}{}</div>\n",
              drawing(period, all, text(R"(role="img" aria-label="{}")", escaped(label)), lines),
              labels);
}

std::string small_chart(const TimeSpan& period, const std::vector<Series>& all) {
  return drawing(period, all, R"(aria-hidden="true")", "");
}

}  // namespace steward
