#include "model/tres.hpp"

#include "base/format.hpp"
#include "base/strings.hpp"

namespace steward {

std::string format_memory(std::uint64_t mebibytes) {
  constexpr std::uint64_t kGibibyte = 1024;
  if (mebibytes == 0) return "0";
  return mebibytes % kGibibyte == 0 ? text("{}G", mebibytes / kGibibyte) : text("{}M", mebibytes);
}

std::string describe(const Tres& amount) {
  Names parts;
  if (amount.nodes != 0) parts.push_back(counted(amount.nodes, "node"));
  if (amount.cpus != 0) parts.push_back(counted(amount.cpus, "CPU"));
  if (amount.gpus != 0) parts.push_back(counted(amount.gpus, "GPU"));
  if (amount.memory != 0) parts.push_back(format_memory(amount.memory) + " of memory");
  return parts.empty() ? "nothing" : join(parts, " and ");
}

}  // namespace steward
