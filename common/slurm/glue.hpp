#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "base/units.hpp"
#include "model/cluster.hpp"
#include "slurm/headers.hpp"

// Slurm's strings, lists, bitmaps, sentinels and log, in the core's terms.

namespace steward {

inline std::string_view view(const char* text) { return text == nullptr ? "" : text; }

/// A copy that Slurm may `xfree`.
inline char* slurm_copy(std::string_view text) {
  auto* copy = static_cast<char*>(xmalloc(text.size() + 1));
  text.copy(copy, text.size());
  return copy;
}

inline void assign(char*& field, std::string_view text) {
  char* copy = slurm_copy(text);
  xfree(field);
  field = copy;
}

/// Frees what slurm_load_ctl_conf() gave.
inline void free_conf(slurm_conf_t* conf) {
#if STEWARD_SLURM_SINCE(26, 5)
  slurm_free_conf(conf);
#else
  slurm_free_ctl_conf(conf);
#endif
}

/// Zero for NO_VAL and INFINITE, at any width.
template <typename T>
std::uint64_t given(T value) {
  return value >= static_cast<T>(~T{0} - 1) ? 0 : value;
}

inline std::optional<Minutes> given_time(std::uint32_t minutes) {
  return minutes == NO_VAL ? std::nullopt : std::optional(Minutes(minutes));
}

/// `visit` may use the list itself, which Slurm's list_for_each would not allow.
template <typename T, typename Visit>
void for_each_in(SlurmList list, Visit visit) {
  if (list == nullptr) return;
  const auto destroy = [](auto* iterator) { list_iterator_destroy(iterator); };
  const std::unique_ptr<std::remove_pointer_t<decltype(list_iterator_create(list))>,
                        decltype(destroy)>
      iterator(list_iterator_create(list), destroy);
  while (void* item = list_next(iterator.get())) visit(*static_cast<T*>(item));
}

NodeSet nodes_of(const bitstr_t* bitmap);
/// Makes the bitmap hold exactly `nodes`, as far as it is long enough.
void fill(bitstr_t* bitmap, const NodeSet& nodes);

void log_info(const std::string& message);
void log_error(const std::string& message);
void log_fault(const char* entry_point, const char* what) noexcept;

/// No exception crosses into C: `work`'s answer, or else `fallback`'s.
template <typename Fallback, typename Work>
auto guarded(const char* entry_point, Fallback fallback, Work work) noexcept -> decltype(work()) {
  try {
    return work();
  } catch (const std::exception& fault) {
    log_fault(entry_point, fault.what());
  }
  return fallback();
}

/// For work that has no answer, and whose fallback is to leave things as they are.
template <typename Work>
void guarded(const char* entry_point, Work work) noexcept {
  guarded(
      entry_point, [] {}, work);
}

}  // namespace steward
