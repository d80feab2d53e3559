#pragma once

#include "slurm/controller/runtime.hpp"
#include "slurm/controller/term_quota.hpp"

namespace steward {

/// Keeps a record for each filter term in Slurm's two feature lists. Slurm then treats the term as
/// a static feature: in reservations, their replacements, jobs, and after a restart.
class Terms {
 public:
  static Terms& get();

  void start();
  void stop() { is_active_ = false; }

  /// Slurm is about to parse or schedule a request of this user. Node read lock.
  void begin_request(Uid uid);
  /// Slurm has met a word in a feature string. Node read lock.
  void meet(std::string_view word);

 private:
  struct Entry {
    Uid inventor = 0;
    Clock::time_point used;
    std::array<node_feature_t*, 2> records{};
  };

  bool add(const Site& site, std::string_view word, Uid uid, bool is_exempt);
  void synchronize(const std::shared_ptr<const Site>& site);
  void hand_over_real_features(const Site& site);
  void sweep();
  void drop_unused(Clock::time_point before);
  void report(const Site& site, std::string_view word);
  void log_seldom(const std::string& message);

  std::mutex mutex_;
  ByName<Entry> entries_;
  TermQuota quota_;
  std::weak_ptr<const Site> filled_for_;
  std::weak_ptr<const Site> swept_on_;
  std::atomic<bool> has_entries_ = false;
  std::atomic<bool> is_active_ = false;
  ByName<Clock::time_point> logged_;
  Ticker ticker_;
};

/// The site, with a current catalog. That needs the partitions only if an owner adopts one; every
/// hook that resolves a term holds their lock too.
std::shared_ptr<const Site> site_for_terms();

/// Why a job may not have these features, if it may not. Node read lock.
std::optional<std::string> objection_to_features(std::string_view features);

}  // namespace steward
