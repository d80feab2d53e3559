#include "lang/filter.hpp"

#include "placement/ordering.hpp"
#include "tests/unit/clusters.hpp"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  using namespace steward;  // NOLINT(google-build-using-namespace)
  static const auto site =
      site_of(weighted_nodes(),
              "{version: 1, flavors: {fast: {nodes: n1}}, attributes: {speed: {n2: 1.5}}}");
  const std::string_view source(data, size);
  for (const FilterUse use : {FilterUse::kReservation, FilterUse::kJob}) {
    const Result<Filter> filter = evaluate_filter(site->catalog, source, use);
    const bool is_sound =
        filter ? in_order(site->catalog, *filter, filter->nodes, 8).size() == filter->nodes.size()
               : filter.error().column <= size + 1 && !point_at(source, filter.error()).empty();
    if (!is_sound) std::abort();
  }
  uses_steward_terms(site->catalog, source);
  return 0;
}
