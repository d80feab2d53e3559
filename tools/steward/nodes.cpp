#include <cmath>

#include "commands.hpp"
#include "lang/filter.hpp"
#include "placement/ordering.hpp"

namespace steward {
namespace {

struct NodesOptions {
  std::string filter;
  bool hostlist = false;
};

Json number(double value) {
  if (std::isnan(value)) return nullptr;
  return value == std::floor(value) && std::abs(value) < 1e15
             ? Json(static_cast<std::int64_t>(value))
             : Json(value);
}

Result<int> run_nodes(const Common& common, const NodesOptions& options) {
  const Result<Context> context = load_sound_context(common, Source::kEither);
  if (!context) return failure_of(context);
  const Catalog& catalog = context->site->catalog;
  const std::string& source = options.filter;
  const Result<Filter> filter = options.filter.empty()
                                    ? Filter{catalog.nodes().all()}
                                    : evaluate_filter(catalog, source, FilterUse::kJob);
  if (!filter) return fail("{}", point_at(source, filter.error()));
  const std::string hostlist = catalog.nodes().hostlist(filter->nodes);
  if (options.hostlist) {
    // An empty list would mean "any node" to the command that takes it.
    if (hostlist.empty()) return fail("no node matches '{}'", printable(source));
    common.style.json ? print_json({{"hostlist", hostlist}}) : print_line(hostlist);
    return EXIT_SUCCESS;
  }
  Json rows = Json::array();
  for (const NodeIndex node : in_order(catalog, *filter, filter->nodes, filter->nodes.size())) {
    Json row{{"name", catalog.nodes().name(node)}};
    for (const std::string& attribute : catalog.attributes())
      row[attribute] = number((*catalog.column(attribute))[node]);
    rows.push_back(std::move(row));
  }
  Names columns{"name"};
  columns.insert(columns.end(), catalog.attributes().begin(), catalog.attributes().end());
  common.style.json ? print_json({{"hostlist", hostlist}, {"nodes", rows}})
                    : print_table(common.style, columns, rows);
  return EXIT_SUCCESS;
}

}  // namespace

Command nodes_command() {
  static NodesOptions options;
  // The filter is one string, not a list: CLI11 would read `[a*1&b*1]` as a list in brackets.
  return {"nodes",
          "List the nodes that match a filter",
          {{"filter", &options.filter, "Such as 'weight>=40&memory>=256G'"},
           {"--hostlist", &options.hostlist, "Print one hostlist only"}},
          [](const Common& common) { return run_nodes(common, options); },
          nullptr,
          "",
          true};
}

}  // namespace steward
