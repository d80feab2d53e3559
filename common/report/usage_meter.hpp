#pragma once

// Adds up slurmdbd's records one by one, each under the ownership of its own time.

#include "report/guarantee_meter.hpp"

namespace steward {

/// All that is known of a period, but for its jobs. It must outlive the meter.
struct Past {
  TimeSpan period;
  const Cluster* today = nullptr;
  const PastNodes* nodes = nullptr;
  std::vector<Chapter> chapters;  ///< In order. The first counts from the period's start.
  const Records* records = nullptr;
  UserSource users;
  bool has_gpus = true;
};

class UsageMeter {
 public:
  explicit UsageMeter(const Past& past);

  /// A job's records come in their order.
  void add(const PastJob& job);
  /// Says that no later record waited or ran before this time, which frees memory.
  void forget_before(UnixTime time);
  [[nodiscard]] Usage finish();

 private:
  struct Stretch {
    std::unique_ptr<Era> era;
    std::vector<OwnerUsage*> owners;  ///< By the era's index. Null outside the owner's dates.
  };
  using Field = double Use::Part::*;

  void load_until(UnixTime time);
  void load_next();
  void add_capacity(const Stretch& stretch, const TimeSpan& span);
  void add_nodes(Figures& figures, const Era& era, const NodeSet& nodes, const TimeSpan& span);
  void add_wait(const PastJob& job, const JobNodes& nodes);
  void add_run(const Stretch& stretch, const PastJob& job, const JobNodes& nodes,
               const TimeSpan& ran);
  /// `rate` is the amount in use, less any suspension.
  void add_use(const Stretch& stretch, const Party& party, std::optional<NodeIndex> node,
               std::string_view resource, double rate, const TimeSpan& ran);
  void book(Figures& figures, std::string_view resource, Field field, double rate,
            const TimeSpan& span);
  PoolUsage& pool_named(std::string_view name);
  void add_notes();

  const Past& past_;
  Usage usage_;
  GuaranteeMeter guarantees_;
  std::deque<OwnerUsage> owners_;
  ByName<OwnerUsage*> owners_by_name_;
  std::deque<PoolUsage> pools_;

  std::deque<Stretch> stretches_;
  UnixTime loaded_until_;
  std::size_t chapter_ = 0;
  std::pair<std::shared_ptr<const Policy>, Roster> policy_;  ///< Of that chapter, once loaded.

  std::set<std::uint32_t> requeued_;  ///< The jobs that have started, and may have another record.
  std::size_t on_lost_nodes_ = 0;
  std::size_t of_lost_users_ = 0;
  NodeSet estimated_;
};

}  // namespace steward
