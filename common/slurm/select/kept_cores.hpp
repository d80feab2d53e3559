#pragma once

#include "guarantee/holds.hpp"
#include "slurm/select/stock.hpp"

namespace steward {

/// Hides the cores of some shares from the stock plugin, in the way that Slurm hides those of a
/// reservation. Job and node read locks.
class KeptCores {
 public:
  /// `given` is what Slurm has passed for its reservations, whose cores stay hidden too.
  KeptCores(const Parts& parts, const Ledger& ledger, void* given);
  KeptCores(const KeptCores&) = delete;
  KeptCores& operator=(const KeptCores&) = delete;
  ~KeptCores() = default;

  /// What to pass instead.
  [[nodiscard]] void* get() const { return argument_; }

 private:
  struct FreeBitmap {
    void operator()(bitstr_t* bitmap) const { FREE_NULL_BITMAP(bitmap); }
  };
  using Bitmap = std::unique_ptr<bitstr_t, FreeBitmap>;

  static Bitmap cores_to_keep(NodeIndex node, const Part& part, const Ledger& ledger);

  void* argument_;
  std::vector<Bitmap> bitmaps_;
#if STEWARD_SLURM_SINCE(23, 11)
  std::vector<bitstr_t*> by_node_;
  resv_exc_t excluded_{};
#endif
};

}  // namespace steward
