#pragma once

// Whether a guarantee was kept, from its holder's runs and waits. docs/reports.md has the method.

#include <deque>

#include "guarantee/guarantee.hpp"
#include "report/time_span.hpp"

namespace steward {

/// For a pass of the scheduler and an epilog, which no promise counts.
inline constexpr std::int64_t kPromiseSlack = 60;

struct Keeping {
  std::uint64_t fitting_jobs = 0;
  std::int64_t longest_wait = 0;
  std::uint32_t longest_job = 0;
  std::int64_t promised = 0;  ///< The longest that was promised in the period.
  bool is_kept = true;
  /// The seconds of the holder's use that lay within the amount: of nodes, CPUs, GPUs and MiB.
  std::array<double, 4> within{};
};

/// Of an amount, in the order of `Keeping::within`. `like` tells which GPUs count.
std::array<double, 4> units_in(const Tres& amount, const Tres& like);

/// It keeps about 70 bytes for each job, which may come in any order.
class HolderLog {
 public:
  /// From then until the next, which must come in order. The amount may be empty.
  struct Terms {
    UnixTime since = 0;
    Guarantee guarantee;
    Tres node_size;
    std::int64_t promised = 0;
  };
  void add_terms(Terms terms) { terms_.push_back(std::move(terms)); }

  /// `size` is what the job had on the guarantee's nodes, and `nodes` how much of them that is.
  void add_run(TimeSpan ran, const Tres& size, double nodes, std::optional<NodeIndex> only_node);
  /// A job that is not judged may still be one for which later jobs must wait.
  void add_wait(TimeSpan waited, const Tres& size, std::uint32_t id, bool is_judged);

  [[nodiscard]] Keeping result() const;

 private:
  class Sweep;
  struct Run {
    TimeSpan span;
    double nodes;
    std::uint32_t size;
    NodeIndex only_node;
  };
  struct Wait {
    TimeSpan span;
    std::uint32_t size;
    std::uint32_t id;
    bool is_judged;
  };
  std::uint32_t index_of(const Tres& size);

  std::vector<Terms> terms_;
  std::deque<Run> runs_;
  std::deque<Wait> waits_;
  std::vector<Tres> sizes_;
  ByName<std::uint32_t> size_indexes_;
};

}  // namespace steward
