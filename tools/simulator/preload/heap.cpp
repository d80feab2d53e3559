// Backfill takes and frees small zeroed blocks for each node that it tries. The C library's calloc
// passes over its cache of such blocks, and malloc does not.

#include <cstdlib>
#include <cstring>

#include "stand_in.hpp"

// NOLINTNEXTLINE(readability-identifier-naming): the C library's name for its own
extern "C" void* __libc_calloc(std::size_t, std::size_t);

namespace steward::simulator {

STAND_IN(void*, calloc, (std::size_t count, std::size_t size)) {
  constexpr std::size_t kLargestCached = 1024;
  if (count > kLargestCached || size > kLargestCached) return __libc_calloc(count, size);
  void* block = std::malloc(count * size);
  return block == nullptr ? nullptr : std::memset(block, 0, count * size);
}

}  // namespace steward::simulator
