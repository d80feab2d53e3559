#pragma once

#include "slurm/controller/runtime.hpp"

namespace steward {

struct FreeBitmap {
  void operator()(bitstr_t* bitmap) const { FREE_NULL_BITMAP(bitmap); }
};
using Bitmap = std::unique_ptr<bitstr_t, FreeBitmap>;
Bitmap bitmap_of(const NodeSet& nodes);

struct DestroyList {
  void operator()(std::remove_pointer_t<SlurmList>* list) const { list_destroy(list); }
};
using OwnedList = std::unique_ptr<std::remove_pointer_t<SlurmList>, DestroyList>;

/// Sets a field of Slurm's for as long as this lives, unless the value is to be kept.
template <typename T>
class Temporary {
 public:
  Temporary(T* field, T value) : field_(field) {
    if (field_ != nullptr) before_ = std::exchange(*field_, value);
  }
  Temporary(const Temporary&) = delete;
  Temporary& operator=(const Temporary&) = delete;
  ~Temporary() {
    if (field_ != nullptr) *field_ = before_;
  }
  void keep() { field_ = nullptr; }

 private:
  T* field_;
  T before_{};
};

/// The stock cons_tres, which the wrapper's library depends on.
struct Stock {
  /// Releases add arguments after the eighth. They are passed on unread, and a release that has
  /// fewer ignores the rest.
  int (*job_test)(job_record_t*, bitstr_t*, std::uint32_t, std::uint32_t, std::uint32_t,
                  std::uint16_t, SlurmList, SlurmList*, void*, void*) = nullptr;
  bitstr_t* (*resv_test)(resv_desc_msg_t*, std::uint32_t, bitstr_t*, bitstr_t**) = nullptr;
  int (*init)() = nullptr;
  int (*node_init)() = nullptr;
  int (*reconfigure)() = nullptr;
  int (*nodeinfo_set)(job_record_t*) = nullptr;
  int (*job_fini)(job_record_t*) = nullptr;

  static const Stock& get();
  [[nodiscard]] bool is_complete() const;
};

/// One call of select_p_job_test.
struct JobTest {
  job_record_t* job;
  bitstr_t* nodes;
  std::uint32_t min_nodes;
  std::uint32_t max_nodes;
  std::uint32_t wanted_nodes;
  std::uint16_t mode;
  SlurmList preemptable;
  SlurmList* preempted;
  void* excluded_cores;
  void* will_run;

  /// Asks the stock plugin, with the nodes as they are.
  [[nodiscard]] int run() const;
  /// Asks it again from a clean slate, with these nodes. On success, `nodes` holds its choice.
  [[nodiscard]] int run_on(const NodeSet& candidates) const;
  /// Takes back a success that must not stand.
  void discard() const;

  /// The stock plugin rewrites this when it succeeds.
  std::uint64_t memory = job->details == nullptr ? 0 : job->details->pn_min_memory;
};

}  // namespace steward
