#include "report/usage_page.hpp"

#include "report/page.hpp"
#include "report/wording.hpp"

namespace steward {
namespace {

std::string said(std::int64_t wait) { return spoken_wait(static_cast<double>(wait)); }

/// Where all GPUs have one type, the figures of that type would only repeat theirs.
Names resources_shown(const Usage& usage, const Figures& figures) {
  Names resources = resources_of(usage, figures);
  if (resources.size() == 3 &&
      figures.of(resources[2]).nodes.capacity == figures.of("gpu").nodes.capacity &&
      figures.of(resources[2]).used() == figures.of("gpu").used())
    resources.pop_back();
  return resources;
}

/// Each step is a share of what there was in that step.
std::vector<Series> series_of(const Usage& usage, const Use& use) {
  std::vector<Series> all{{"down", usage.step}, {"lent", usage.step}, {"own", usage.step}};
  for (const Use::Part& part : use.by_step) {
    const double each = part.capacity > 0 ? 1 / part.capacity : 0;
    all[0].shares.push_back((part.own + part.lent + part.down) * each);
    all[1].shares.push_back((part.own + part.lent) * each);
    all[2].shares.push_back(part.own * each);
  }
  return all;
}

std::string trend(const Usage& usage, const Use& use) {
  return use.nodes.capacity > 0 ? small_chart(usage.period, series_of(usage, use)) : "";
}

std::string chart_of(const Usage& usage, const Figures& figures, const std::string& resource) {
  const Use& use = figures.of(resource);
  const Use::Part& all = use.nodes;
  if (all.capacity <= 0) return "";
  const auto key = [&](const char* style, double part, const char* words) {
    return std::pair<std::string, std::string>(
        style, text("{} {}", spoken_percent(part, all.capacity), words));
  };
  std::vector keys{key("own", all.own, "own use"), key("lent", all.lent, "lent"),
                   key("idle", all.idle(), "idle")};
  if (usage.has_downtime) keys.push_back(key("down", all.down, "down"));
  const Names all_resources = resources_of(usage, figures);
  const bool has_one_type = resource == "gpu" && all_resources != resources_shown(usage, figures);
  const std::string unit = spoken_resource(has_one_type ? all_resources.back() : resource);
  return paragraph(text("The owned {}s offered {} hours.", unit, spoken_hours(all.capacity))) +
         legend(keys) +
         chart(usage.period, series_of(usage, use),
               text("Share of the owned {}s in use, over time", unit));
}

std::string down_in(const Usage& usage, const Use& use) {
  return usage.has_downtime ? spoken_hours(use.nodes.down) : "–";
}

PageRow use_row(const Usage& usage, std::string name, const Use& use) {
  const Use::Part& all = use.nodes;
  return {.name = std::move(name),
          .cells = {spoken_hours(all.own), spoken_hours(all.lent), spoken_hours(all.idle()),
                    down_in(usage, use), spoken_hours(use.borrowed), spoken_hours(use.pool),
                    spoken_percent(all.own + all.lent, all.capacity)},
          .picture_html = trend(usage, use)};
}

std::string use_table(const char* first, const std::vector<PageRow>& rows) {
  return page_table(
      {first, "Own", "Lent", "Idle", "Down", "Borrowed", "Pool", "In use", "Over time"}, rows);
}

/// The total first, so that it is found among hundreds. `row_of` may leave one out.
template <typename RowOf>
std::vector<PageRow> owner_rows(const Usage& usage, RowOf row_of) {
  std::vector<PageRow> rows;
  const auto add = [&](const std::string& name, const Figures& figures, unsigned depth,
                       bool is_sum) {
    std::optional<PageRow> row = row_of(name, figures);
    if (!row) return;
    row->depth = depth;
    row->is_sum = is_sum;
    rows.push_back(std::move(*row));
  };
  add("Total", usage.total, 0, true);
  for (auto owner = usage.owners.begin(); owner != usage.owners.end(); ++owner)
    add(owner->name, *owner, owner->depth,
        owner + 1 != usage.owners.end() && owner[1].depth > owner->depth);
  return rows;
}

std::string resource_section(const Usage& usage, const std::string& resource) {
  if (usage.owners.empty()) return "";
  const auto row_of = [&](const std::string& name, const Figures& figures) {
    const Use& use = figures.of(resource);
    return use.is_empty() ? std::nullopt : std::optional(use_row(usage, name, use));
  };
  return heading(spoken_resource(resource) + "-hours") +
         (Resource(resource).is_gpu_type() ? "" : chart_of(usage, usage.total, resource)) +
         use_table("Owner", owner_rows(usage, row_of));
}

std::optional<PageRow> waits_row(const std::string& name, const Waits& waits) {
  const WaitSummary all = waits.summary();
  if (all.jobs == 0) return std::nullopt;
  return PageRow{name,
                 {spoken_amount(static_cast<double>(all.jobs)), spoken_wait(all.mean),
                  said(all.median), said(all.p95), said(all.max)}};
}

std::string waits_section(const std::vector<PageRow>& rows) {
  if (rows.empty()) return "";
  return heading("Waits") +
         page_table({"Jobs of", "Started", "Mean", "Half within", "95% within", "Longest"}, rows);
}

std::string pool_section(const Usage& usage) {
  std::vector<PageRow> rows;
  for (const PoolUsage& pool : usage.pools) {
    const WaitSummary waits = pool.waits.summary();
    for (const std::string& resource : resources_shown(usage, pool)) {
      const Use& use = pool.of(resource);
      const bool has_waits = resource == "cpu" && waits.jobs > 0;
      if (use.is_empty()) continue;
      rows.push_back(
          {.name = pool.name,
           .cells = {spoken_resource(resource), spoken_hours(use.nodes.own),
                     spoken_hours(use.nodes.idle()), down_in(usage, use),
                     spoken_percent(use.nodes.own, use.nodes.capacity),
                     has_waits ? said(waits.median) : "", has_waits ? said(waits.p95) : ""},
           .picture_html = trend(usage, use)});
    }
  }
  if (rows.empty()) return "";
  return heading("Pools") + page_table({"Pool", "Hours of", "Used", "Idle", "Down", "In use",
                                        "Half started within", "95% within", "Over time"},
                                       rows);
}

std::string guarantee_section(const Usage& usage) {
  if (usage.guarantees.empty()) return "";
  std::vector<PageRow> promises;
  std::vector<PageRow> amounts;
  for (const GuaranteeUsage& guarantee : usage.guarantees) {
    const Keeping& keeping = guarantee.keeping;
    const bool is_tested = keeping.fitting_jobs > 0 || !keeping.is_kept;
    const std::string name = guarantee.owner.empty() || guarantee.owner == guarantee.name
                                 ? guarantee.name
                                 : text("{} ({})", guarantee.name, guarantee.owner);
    const std::string verdict = !is_tested ? "Not needed" : keeping.is_kept ? "Yes" : "No";
    promises.push_back({name,
                        {spoken_holding(guarantee.tenures.back().amount),
                         verdict + (guarantee.is_audit ? " (an audit)" : ""),
                         spoken_amount(static_cast<double>(keeping.fitting_jobs)),
                         is_tested ? said(keeping.longest_wait) : "–",
                         keeping.promised > 0 ? said(keeping.promised) : "At once"},
                        0,
                        !keeping.is_kept});
    for (const GuaranteeUsage::Amount& amount : guarantee.amounts)
      amounts.push_back({name,
                         {amount.unit, spoken_hours(amount.guaranteed), spoken_hours(amount.within),
                          spoken_hours(amount.used - amount.within),
                          spoken_percent(amount.within, amount.guaranteed)}});
  }
  return heading("Guarantees") +
         page_table(
             {"Guarantee", "Amount", "Kept", "Fitting jobs", "Their longest wait", "Promised"},
             promises) +
         page_table(
             {"Guarantee", "Hours of", "Guaranteed", "Used of those", "Used beyond", "In use"},
             amounts);
}

std::string tenure_section(const Usage& usage) {
  std::vector<PageRow> rows;
  const auto add = [&](const Entitlement& deal, const std::string& otherwise) {
    for (const Tenure& tenure : deal.tenures)
      rows.push_back(
          {format_moment(tenure.span.start, "%Y-%m-%d"),
           {format_moment(tenure.span.end - 1, "%Y-%m-%d"), spoken_holding(tenure.amount),
            tenure.nodes.empty() ? otherwise : tenure.nodes}});
  };
  for (const OwnerUsage& owner : usage.owners) add(owner, "Those of the groups below it");
  for (const GuaranteeUsage& guarantee : usage.guarantees) add(guarantee, "Any, by a guarantee");
  return rows.empty()
             ? ""
             : heading("What it owned") + page_table({"From", "To", "Amount", "Nodes"}, rows);
}

std::string notes_of(const Usage& usage) {
  std::string html;
  for (const Names* notes : {&usage.notes, &usage.policy_notes}) {
    for (const std::string& note : *notes) html += paragraph(text("Note: {}.", note), "note");
  }
  return html;
}

std::string method(const Usage& usage) {
  std::vector<std::pair<std::string, std::string>> terms{
      {"Own", "The owner's members, on its nodes."},
      {"Lent", "Everyone else, on its nodes."},
      {"Down", "Its nodes were broken, drained or reserved for maintenance."},
      {"Idle", "The rest of its nodes' time."},
      {"Borrowed", "Its members, on other owners' nodes."},
      {"Pool", "Its members, on nodes that have no owner."}};
  if (usage.owners.empty()) terms.clear();
  terms.emplace_back("Wait", "From when a job was free to start until it did, wherever it ran.");
  if (!usage.guarantees.empty()) {
    terms.emplace_back("Fitting job",
                       "One that was no larger than what its holder had left of the guarantee.");
    terms.emplace_back("Kept",
                       "No fitting job waited more than a minute longer than was promised.");
  }
  return heading("How to read this") + glossary(terms) +
         paragraph(
             "Hours are those allocated to jobs, as Slurm's accounting has them. Each day counts "
             "with the nodes that were owned on that day. An owner's figures take in the groups "
             "below it, so what those lend each other is its own use.",
             "quiet");
}

std::string overview(const Usage& usage) {
  Names sentences;
  const Use::Part& all = usage.total.of("cpu").nodes;
  if (all.capacity > 0)
    sentences.push_back(text("Owners used {} of their CPUs' time themselves, and lent {}.",
                             spoken_percent(all.own, all.capacity),
                             spoken_percent(all.lent, all.capacity)));
  if (const WaitSummary waits = usage.total.waits.summary(); waits.jobs > 0)
    sentences.push_back(text("Half of all jobs started within {}, and 95% within {}.",
                             said(waits.median), said(waits.p95)));
  Names broken;
  for (const GuaranteeUsage& guarantee : usage.guarantees) {
    if (!guarantee.keeping.is_kept) broken.push_back(guarantee.name);
  }
  if (!usage.guarantees.empty())
    sentences.push_back(broken.empty() ? "Every guarantee was kept."
                                       : text("Guarantees that were not kept: {}.",
                                              printable(join(broken, ", "), 200)));
  return paragraph(join(sentences, " "), "lead");
}

}  // namespace

std::string usage_page(const Usage& usage, std::string_view cluster) {
  std::string html = overview(usage) + notes_of(usage);
  for (const std::string& resource : resources_shown(usage, usage.total))
    html += resource_section(usage, resource);
  html += waits_section(owner_rows(usage, [](const std::string& name, const Figures& figures) {
    return waits_row(name, figures.waits);
  }));
  html += guarantee_section(usage) + pool_section(usage) + method(usage);
  return whole_page(text("Use of {} by owner", cluster), usage.period, html);
}

std::string owner_page(const Usage& usage, std::string_view cluster) {
  std::string html = paragraph(answer_for_owner(usage), "lead") + notes_of(usage);
  const bool is_owner = !usage.owners.empty();
  const std::string& name = is_owner ? usage.owners.front().name : usage.guarantees.front().name;
  for (const OwnerUsage& owner : usage.owners) {
    html += heading("Use");
    std::vector<PageRow> rows;
    for (const std::string& resource : resources_shown(usage, owner)) {
      if (!Resource(resource).is_gpu_type()) html += chart_of(usage, owner, resource);
      rows.push_back(use_row(usage, spoken_resource(resource), owner.of(resource)));
    }
    html += use_table("Hours of", rows);
  }
  if (const auto row =
          waits_row(name, is_owner ? usage.owners.front().waits : usage.guarantees.front().waits))
    html += waits_section({*row});
  html += guarantee_section(usage) + tenure_section(usage) + method(usage);
  return whole_page(text("Use of {} by {}", cluster, name), usage.period, html);
}

}  // namespace steward
