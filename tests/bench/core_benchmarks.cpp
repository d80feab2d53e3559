#include <benchmark/benchmark.h>

#include "guarantee/holds.hpp"
#include "lang/filter.hpp"
#include "placement/ordering.hpp"
#include "routing/route.hpp"
#include "tests/unit/clusters.hpp"

namespace steward {
namespace {

std::shared_ptr<const NodeTable> many_nodes(std::int64_t count) {
  std::vector<NodeLine> lines;
  for (std::int64_t i = 0; i < 10; ++i)
    lines.push_back({text("n[{}-{}]", i * count / 10, (i + 1) * count / 10 - 1),
                     10.0 * static_cast<double>(i + 1)});
  return table_of(lines);
}

std::string many_owners(std::int64_t count) {
  std::string yaml = "version: 1\nclasses: {short: {max_time: 4h, runs_on: any}}\nowners:\n";
  for (std::int64_t i = 0; i < count; ++i)
    yaml += text("  o{0}: {{groups: g{0}, nodes: n{0}{1}}}\n", i, i > 0 ? ", parent: o0" : "");
  return yaml;
}

/// Each has five nodes, bought a year apart for five years. The first has ended, and the last is to
/// come.
std::string many_buyers(std::int64_t count) {
  std::string yaml = "version: 1\nclasses: {short: {max_time: 4h, runs_on: any}}\nowners:\n";
  const auto year = static_cast<std::int64_t>(1970 + std::time(nullptr) / 31'556'952);
  for (std::int64_t i = 0; i < count; ++i) {
    Names purchases;
    for (const std::int64_t since : {year - 7, year - 3, year - 2, year - 1, year + 1}) {
      purchases.push_back(
          text("{{nodes: n{0}, since: {1}-{3:02}-{4:02}, until: {2}-{3:02}-{4:02}}}",
               5 * i + std::ssize(purchases), since, since + 5, 1 + i % 12, 1 + i % 28));
    }
    yaml += text("  o{0}: {{groups: g{0}, purchases: [{1}]{2}}}\n", i, join(purchases, ", "),
                 i > 0 ? ", parent: o0" : "");
  }
  return yaml;
}

void lightest_100_by_filter(benchmark::State& state) {
  const Catalog catalog(many_nodes(state.range()));
  for ([[maybe_unused]] const auto run : state) {
    const Filter filter = evaluate_filter(catalog, "weight>=40", FilterUse::kReservation).value();
    benchmark::DoNotOptimize(in_order(catalog, filter, filter.nodes, 100));
  }
}
BENCHMARK(lightest_100_by_filter)->Arg(5000)->Arg(50'000);

void route_among_owners(benchmark::State& state) {
  const auto site = site_of(many_nodes(5000), many_owners(state.range()));
  const Identity user{1, "u", "u", {"g2", "u"}};
  const Job job{.user = &user, .time_limit = Minutes(60)};
  for ([[maybe_unused]] const auto run : state) benchmark::DoNotOptimize(route(Fit(*site, job)));
}
BENCHMARK(route_among_owners)->Arg(3)->Arg(200)->Arg(2000);

void load_policy_of_owners(benchmark::State& state) {
  const auto nodes = many_nodes(5000);
  const std::string yaml = many_owners(state.range());
  for ([[maybe_unused]] const auto run : state) benchmark::DoNotOptimize(site_of(nodes, yaml));
}
BENCHMARK(load_policy_of_owners)->Arg(200)->Arg(2000);

void route_among_buyers(benchmark::State& state) {
  const auto site = site_of(many_nodes(10'000), many_buyers(state.range()));
  const Identity user{1, "u", "u", {"g2", "u"}};
  const Job job{.user = &user, .time_limit = Minutes(60)};
  for ([[maybe_unused]] const auto run : state) benchmark::DoNotOptimize(route(Fit(*site, job)));
}
BENCHMARK(route_among_buyers)->Arg(2000);

void load_policy_of_buyers(benchmark::State& state) {
  const auto nodes = many_nodes(10'000);
  const std::string yaml = many_buyers(state.range());
  for ([[maybe_unused]] const auto run : state) benchmark::DoNotOptimize(site_of(nodes, yaml));
}
BENCHMARK(load_policy_of_buyers)->Arg(2000);

void hold_for_200_guarantees(benchmark::State& state) {
  const auto nodes = many_nodes(state.range());
  const Guarantees guarantees(std::vector<Guarantee>(200, {{{kNode, 10}}, nodes->all()}),
                              std::vector<Tres>(nodes->index_limit(), {{kCpu, 4}}),
                              nodes->column(kWeight));
  Ledger ledger;
  ledger.bind(guarantees);
  for (JobId job = 0; job < 1000; ++job) ledger.add(job, {{{job % 200}, Minutes(60)}, job, {job}});
  const Health health{nodes->all(), {}, {}};
  const std::vector<bool> waiting;
  const Scene scene{&ledger.usage(), &health, &waiting};
  for ([[maybe_unused]] const auto run : state)
    benchmark::DoNotOptimize(Holds(scene).barrier(scene, {}));
}
BENCHMARK(hold_for_200_guarantees)->Arg(5000)->Arg(50'000);

}  // namespace
}  // namespace steward

BENCHMARK_MAIN();
