#include "model/gres.hpp"

#include "base/strings.hpp"

namespace steward {

std::uint64_t count_gpus(std::string_view gres) {
  std::uint64_t gpus = 0;
  if (gres.empty()) return gpus;
  for (std::string_view item : split(gres, ',')) {
    item = item.substr(0, item.find('('));
    if (item.starts_with("gres:") || item.starts_with("gres/")) item.remove_prefix(5);
    if (item.substr(0, item.find_first_of(":=")) != "gpu") continue;
    gpus += parse_whole(item.substr(item.find_last_of(":=") + 1)).value_or(1);
  }
  return gpus;
}

}  // namespace steward
