#include "lang/node_file.hpp"

#include "lang/node_spec.hpp"
#include "model/hostlist.hpp"

namespace steward {

Result<std::string> node_file(const Environment& environment) {
  constexpr std::size_t kLargestFile = std::size_t{64} << 20;
  const std::uint64_t parts = parse_whole(environment("STEWARD_PARTS")).value_or(0);
  const std::uint64_t ppn = parse_whole(environment("STEWARD_PPN")).value_or(1);
  std::string lines;
  for (std::size_t part = 0; part < std::min<std::uint64_t>(parts, kMostSpecParts); ++part) {
    const Result<Names> hosts = expand_hostlist(environment(text("STEWARD_PART_{}_NODES", part)));
    if (!hosts) return failure_of(hosts);
    for (const std::string& host : *hosts) {
      for (std::uint64_t task = 0; task < ppn; ++task) {
        if (lines.size() > kLargestFile)
          return fail("a node file has at most {} MiB", kLargestFile >> 20);
        lines += host + '\n';
      }
    }
  }
  return lines;
}

}  // namespace steward
