#include "policy/bundle.hpp"
#include "review/review.hpp"
#include "site/conf_lines.hpp"
#include "tests/unit/clusters.hpp"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  using namespace steward;  // NOLINT(google-build-using-namespace)
  static const auto nodes = table_of({{"c[1-2],p[1-2],s[1-3],n[01-13]"}, {"f[1-2]", 80}});
  const std::string_view source(data, size);
  if (const auto policy = parse_policy(source, "f"); !policy) {
    const std::string& message = policy.error().message;
    const auto is_named = [&](const PolicyPart& file) {
      return message.starts_with(file.name + ":");
    };
    if (std::ranges::none_of(unbundle(source, "f"), is_named) || has(message, '\n')) std::abort();
    return 0;
  }
  const auto site = site_of(nodes, source);
  if (objection(*site, {}, true)) return 0;
  partition_drift(*site);
  for (const ManagedPartition& managed : site->managed) {
    if (has(ConfLines(*site).line_of(managed), '\n')) std::abort();
  }
  return 0;
}
