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

Names gate_of(const char* allowed) {
  return same_word(view(allowed), "ALL") ? Names() : sorted(split_list(view(allowed)));
}

MemoryDefaults memory_defaults(std::uint64_t memory, SlurmList job_defaults,
                               const slurm_conf_t& conf) {
  MemoryDefaults defaults;
  if (given(memory) == 0) memory = given(conf.def_mem_per_cpu);
  ((memory & MEM_PER_CPU) != 0 ? defaults.per_cpu : defaults.per_node) = memory & ~MEM_PER_CPU;
  for (SlurmList list : {conf.job_defaults_list, job_defaults}) {
    for_each_in<job_defaults_t>(list, [&](const job_defaults_t& item) {
      if (item.type == JOB_DEF_MEM_PER_GPU) defaults.per_gpu = item.value;
      if (item.type == JOB_DEF_CPU_PER_GPU) defaults.cpus_per_gpu = item.value;
    });
  }
  return defaults;
}

void log_info(const std::string& message) {
  log_var(LOG_LEVEL_INFO, "steward: %s", message.c_str());
}

void log_error(const std::string& message) { error("steward: %s", message.c_str()); }

void log_fault(const char* entry_point, const char* what) noexcept {
  error("steward: internal failure in %s: %s", entry_point, what);
}

}  // namespace steward
