#include <algorithm>

#include "base/slurm_syntax.hpp"
#include "slurm/glue.hpp"

namespace steward {
namespace {

auto make_hostlist(const char* hosts) {
  const auto destroy = [](auto* list) { hostlist_destroy(list); };
  return std::unique_ptr<std::remove_pointer_t<decltype(hostlist_create(""))>, decltype(destroy)>(
      hostlist_create(hosts), destroy);
}

}  // namespace

std::optional<Names> slurm_expand_hosts(const std::string& hostlist) {
  const auto list = make_hostlist(hostlist.c_str());
  if (!list) return std::nullopt;
  Names hosts;
  // From the end: hostlist_shift moves all other ranges each time, and hostlist_next stops at a
  // long name.
  while (
      const std::unique_ptr<char, decltype(&std::free)> host{hostlist_pop(list.get()), std::free}) {
    hosts.emplace_back(host.get());
  }
  std::reverse(hosts.begin(), hosts.end());
  return hosts;
}

std::string slurm_compress_hosts(const Names& hosts) {
  const auto list = make_hostlist(nullptr);
  for (const std::string& host : hosts) hostlist_push_host(list.get(), host.c_str());
  hostlist_sort(list.get());
  const auto release = [](char* text) { xfree(text); };
  const std::unique_ptr<char, decltype(release)> ranged(hostlist_ranged_string_xmalloc(list.get()),
                                                        release);
  return std::string(view(ranged.get()));
}

std::optional<std::int64_t> slurm_time_in_minutes(const std::string& time) {
  const int minutes = time_str2mins(time.c_str());
  return minutes < 0 ? std::nullopt : std::optional<std::int64_t>(minutes);
}

std::optional<std::uint64_t> slurm_suffix_factor(const std::string& suffix) {
  const std::uint64_t factor = suffix_mult(const_cast<char*>(suffix.c_str()));
  return factor == NO_VAL64 ? std::nullopt : std::optional(factor);
}

unsigned slurm_release() {
  return 100 * SLURM_VERSION_MAJOR(SLURM_VERSION_NUMBER) +
         SLURM_VERSION_MINOR(SLURM_VERSION_NUMBER);
}

}  // namespace steward
