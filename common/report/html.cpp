#include "report/html.hpp"

#include <algorithm>
#include <cmath>

namespace steward {
namespace {

constexpr std::string_view kStyle = R"(
body { font: 15px/1.45 system-ui, sans-serif; color: #1c2430; background: #fff; max-width: 60rem;
  margin: 2rem auto; padding: 0 1rem; print-color-adjust: exact; }
h1 { font-size: 1.5rem; margin: 0; } h2 { font-size: 1.15rem; margin: 1.8rem 0 .3rem; }
p { margin: .3rem 0; } .quiet, th, dd { color: #55606e; } .scroll { overflow-x: auto; }
.note { background: #fff4d6; padding: .4rem .7rem; }
svg.chart { width: 100%; font-size: 13px; } svg text { fill: #55606e; }
svg.trend { width: 150px; height: 22px; display: block; }
svg line { stroke: #1c2430; stroke-opacity: .15; }
.own { fill: #1f66ad; background: #1f66ad; } .lent { fill: #f0a23b; background: #f0a23b; }
.idle { fill: #e6e9ee; background: #e6e9ee; }
.key { display: inline-block; width: .8em; height: .8em; margin: 0 .35em 0 .9em; }
table { border-collapse: collapse; width: 100%; font-variant-numeric: tabular-nums; }
th, td { text-align: right; padding: .25rem .6rem; border-bottom: 1px solid #e6e9ee; }
th { font-weight: 500; } .name { text-align: left; color: inherit; }
.sum td, .sum th { font-weight: 650; } tfoot tr { border-top: 2px solid #aab2bd; }
dl { display: grid; grid-template-columns: max-content 1fr; gap: .1rem 1rem; } dd { margin: 0; }
)";

constexpr std::string_view kMethod = R"(<h2>How to read this</h2>
<dl><dt>Own</dt><dd>The owner's members, on its nodes.</dd>
<dt>Lent</dt><dd>Everyone else, on its nodes.</dd>
<dt>Idle</dt><dd>The rest of its nodes' time, including time when they were down.</dd>
<dt>Borrowed</dt><dd>Its members, on other owners' nodes.</dd>
<dt>Pool</dt><dd>Its members, on nodes that have no owner. The total has all users.</dd></dl>
<p class="quiet">Hours are those allocated to jobs, as Slurm's accounting has them. A job counts for
the part of its run that lies in the period, and is divided evenly among its nodes, as far as they
have room. A parent's row takes in the owners below it, so what they lend each other is its own use.
Nodes and members count as they are today, even if they changed during the period.</p>
)";

constexpr double kHour = 3600;

std::string escaped(std::string_view words) {
  std::string html;
  for (const char c : words) {
    const bool is_markup = c == '&' || c == '<' || c == '>' || c == '"' || c == '\'';
    html += is_markup ? text("&#{};", static_cast<int>(c)) : std::string(1, c);
  }
  return html;
}

/// 12,345; small amounts keep enough decimals not to look like nothing.
std::string amount(double value) {
  if (value < 0.005) return "0";
  if (value < 99.95) return value < 0.995 ? text("{:.2f}", value) : text("{:.1f}", value);
  std::string digits = text("{:.0f}", value);
  for (auto end = static_cast<std::ptrdiff_t>(digits.size()) - 3; end > 0; end -= 3)
    digits.insert(end, ",");
  return digits;
}

std::string hours(double seconds) { return amount(seconds / kHour); }

std::string percent(double part, double whole) {
  return whole > 0 ? text("{:.0f}%", 100 * part / whole) : "&ndash;";
}

struct Box {
  double left;
  double top;
  double width;
  double height;
};

/// The share of the capacity that is in use, as stacked steps: own at the bottom, then lent.
std::string areas(const Usage& usage, const Use& use, const Box& box) {
  const auto length = static_cast<double>(usage.period.seconds());
  const auto area = [&](const char* kind, double with_lent) {
    std::string path = text("M{} {}", box.left, box.top + box.height);
    double from = 0;
    for (std::size_t i = 0; i < use.own_by_step.size(); ++i) {
      const double to = std::min(length, from + static_cast<double>(usage.step));
      const double share = (use.own_by_step[i] + with_lent * use.lent_by_step[i]) /
                           (use.capacity * (to - from) / length);
      path += text("V{:.1f}H{:.1f}", box.top + box.height * (1 - std::min(share, 1.0)),
                   box.left + box.width * to / length);
      from = to;
    }
    return text(R"(<path class="{}" d="{}V{}Z"/>)", kind, path, box.top + box.height);
  };
  return text(R"(<rect class="idle" x="{}" y="{}" width="{}" height="{}"/>)", box.left, box.top,
              box.width, box.height) +
         area("lent", 1) + area("own", 0);
}

std::string time_axis(const Usage& usage, const Box& box) {
  constexpr std::int64_t kDay = 86400;
  const std::int64_t length = usage.period.seconds();
  std::int64_t gap = usage.step * (length / usage.step / 7 + 1);
  const char* pattern = length < kHour ? "%H:%M:%S" : "%b %e %H:%M";
  if (length >= 4 * kDay) {
    gap = kDay * (length / kDay / 8 + 1);
    pattern = length > 300 * kDay ? "%b %e, %Y" : "%b %e";
  }
  std::string svg;
  for (std::int64_t at = 0; at < length - length / 20; at += gap) {
    const double x = box.left + box.width * static_cast<double>(at) / static_cast<double>(length);
    // An hour more keeps the date right once summer time has ended.
    const UnixTime moment = usage.period.start + at + (gap >= kDay ? 3600 : 0);
    svg += text(R"(<line x1="{0:.1f}" x2="{0:.1f}" y1="{1}" y2="{2}"/>)"
                R"(<text x="{0:.1f}" y="{3}" text-anchor="middle">{4}</text>)",
                x, box.top, box.top + box.height + 4, box.top + box.height + 19,
                format_moment(moment, pattern));
  }
  return svg;
}

std::string chart(const Usage& usage, const Use& use, std::string_view unit) {
  constexpr Box kPlot{48, 8, 904, 170};
  std::string svg = text(
      R"(<svg class="chart" viewBox="0 0 960 204" role="img" aria-label="Share of the owned {}s )"
      R"(in use, over time">{})",
      unit, areas(usage, use, kPlot));
  for (int share = 0; share <= 100; share += 25) {
    const double y = kPlot.top + kPlot.height * (100 - share) / 100;
    svg += text(R"(<line x1="{0}" x2="{1}" y1="{2}" y2="{2}"/>)"
                R"(<text x="{3}" y="{4}" text-anchor="end">{5}%</text>)",
                kPlot.left, kPlot.left + kPlot.width, y, kPlot.left - 6, y + 4, share);
  }
  return svg + time_axis(usage, kPlot) + "</svg>\n";
}

std::string row(const Usage& usage, std::string_view name, unsigned depth, bool is_sum,
                const Use& use) {
  const std::string trend =
      use.capacity > 0 ? text(R"(<svg class="trend" viewBox="0 0 150 22" aria-hidden="true">{})"
                              "</svg>",
                              areas(usage, use, {0, 0, 150, 22}))
                       : "";
  return text(
      R"(<tr{}><th class="name" scope="row" style="padding-left:{:.1f}rem">{}</th><td>{}</td>)"
      "<td>{}</td><td>{}</td><td>{}</td><td>{}</td><td>{}</td><td width=\"150\">{}</td></tr>\n",
      is_sum ? R"( class="sum")" : "", 0.6 + 1.2 * depth, escaped(name), hours(use.own),
      hours(use.lent), hours(use.idle()), hours(use.borrowed), hours(use.pool),
      percent(use.own + use.lent, use.capacity), trend);
}

std::string section(const Usage& usage, Metered resource, std::string_view unit) {
  const Use& total = usage.total[resource];
  if (total.capacity <= 0) return "";
  std::string html = text(
      "<h2>{0}-hours</h2>\n<p>The owners' {1:.0f} {0}s offered {2} hours:"
      R"(<span class="key own"></span>{3} own use<span class="key lent"></span>{4} lent)"
      R"(<span class="key idle"></span>{5} idle</p>)",
      unit, total.capacity / static_cast<double>(usage.period.seconds()), hours(total.capacity),
      percent(total.own, total.capacity), percent(total.lent, total.capacity),
      percent(total.idle(), total.capacity));
  html += chart(usage, total, unit);
  html += R"(<div class="scroll"><table><thead><tr><th class="name">Owner</th><th>Own</th>)"
          "<th>Lent</th><th>Idle</th><th>Borrowed</th><th>Pool</th><th>In use</th>"
          "<th class=\"name\">Over time</th></tr></thead><tbody>\n";
  for (std::size_t i = 0; i < usage.owners.size(); ++i) {
    const OwnerUsage& owner = usage.owners[i];
    const bool is_parent = i + 1 < usage.owners.size() && usage.owners[i + 1].depth > owner.depth;
    if (!owner.use[resource].is_empty())
      html += row(usage, owner.name, owner.depth, is_parent, owner.use[resource]);
  }
  return html + "</tbody><tfoot>" + row(usage, "Total", 0, true, total) +
         "</tfoot></table></div>\n";
}

std::string guarantee_section(const Usage& usage) {
  if (usage.guarantees.empty()) return "";
  std::string html =
      R"(<h2>Guarantees</h2><p class="quiet">What each holder ran on the nodes that its guarantee )"
      R"(is kept on. A holder may use more than is guaranteed.</p><div class="scroll"><table>)"
      R"(<thead><tr><th class="name">Guarantee</th><th class="name">Unit</th><th>Guaranteed</th>)"
      "<th>Used</th><th>Share</th></tr></thead><tbody>\n";
  for (const GuaranteeUsage& guarantee : usage.guarantees) {
    html += text(R"(<tr><th class="name" scope="row">{}</th><td class="name">{}-hours</td>)"
                 "<td>{}</td><td>{}</td><td>{}</td></tr>\n",
                 escaped(guarantee.name), guarantee.unit, hours(guarantee.guaranteed),
                 hours(guarantee.used), percent(guarantee.used, guarantee.guaranteed));
  }
  return html + "</tbody></table></div>\n";
}

}  // namespace

std::string usage_page(const Usage& usage, std::string_view cluster) {
  const std::string title = text("Use of {} by owner", escaped(cluster));
  std::string html = text(
      "<!DOCTYPE html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">\n"
      "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
      "<title>{0}</title><style>{1}</style></head><body>\n<h1>{0}</h1>\n"
      "<p class=\"quiet\">From {2} to {3}</p>\n",
      title, kStyle, format_moment(usage.period.start, "%Y-%m-%d %H:%M"),
      format_moment(usage.period.end, "%Y-%m-%d %H:%M %Z"));
  for (const std::string& note : usage.notes)
    html += text("<p class=\"note\">Note: {}.</p>\n", escaped(note));
  html += section(usage, kCpuTime, "CPU");
  if (usage.has_gpus) html += section(usage, kGpuTime, "GPU");
  return html + guarantee_section(usage) + std::string(kMethod) + "</body></html>\n";
}

}  // namespace steward
