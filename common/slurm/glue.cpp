#include "slurm/glue.hpp"

#include <algorithm>

namespace steward {
namespace {

// A bitstr_t is a magic number, its length in bits, and the bits in 64-bit words. Copying words
// is what keeps a call on 50,000 nodes in microseconds; a unit test holds this to bit_test().
constexpr std::size_t kHeaderWords = 2;
static_assert(sizeof(bitstr_t) == sizeof(NodeSet::Word));

std::size_t words_in(const bitstr_t* bitmap) {
  return (static_cast<std::size_t>(bitmap[1]) + NodeSet::kWordBits - 1) / NodeSet::kWordBits;
}

NodeSet::Word last_word_mask(const bitstr_t* bitmap) {
  const auto rest = static_cast<std::size_t>(bitmap[1]) % NodeSet::kWordBits;
  return rest == 0 ? ~NodeSet::Word{0} : (NodeSet::Word{1} << rest) - 1;
}

}  // namespace

NodeSet nodes_of(const bitstr_t* bitmap) {
  if (bitmap == nullptr || words_in(bitmap) == 0) return {};
  std::vector<NodeSet::Word> words(bitmap + kHeaderWords, bitmap + kHeaderWords + words_in(bitmap));
  words.back() &= last_word_mask(bitmap);
  return NodeSet::from_words(std::move(words));
}

void fill(bitstr_t* bitmap, const NodeSet& nodes) {
  const std::size_t count = words_in(bitmap);
  for (std::size_t i = 0; i < count; ++i) {
    const NodeSet::Word word = i < nodes.words().size() ? nodes.words()[i] : 0;
    bitmap[kHeaderWords + i] =
        static_cast<bitstr_t>(i + 1 == count ? word & last_word_mask(bitmap) : word);
  }
}

void log_info(const std::string& message) {
  log_var(LOG_LEVEL_INFO, "steward: %s", message.c_str());
}

void log_error(const std::string& message) { error("steward: %s", message.c_str()); }

void log_fault(const char* entry_point, const char* what) noexcept {
  error("steward: internal failure in %s: %s", entry_point, what);
}

}  // namespace steward
