#pragma once

#include <mutex>
#include <unordered_map>

#include "routing/job.hpp"

namespace steward {

/// What routing changes in a submission.
struct Changes {
  std::optional<std::string> partitions;
  std::optional<Minutes> time_limit;
  std::string qos;
  bool is_automatic = false;
};

Changes changes_of(const Routed& routed);

/// Each user's last job and what became of it, since a burst is mostly one job again and again.
/// Routing is a pure function of the site, the user and the job. Safe under concurrent calls.
class Repeats {
 public:
  static constexpr std::size_t kMostUsers = 4096;
  /// Then the job is routed afresh, which tells the directory that its user is still active.
  static constexpr UnixTime kLasts = 60;

  /// All that a route depends on, beside the job.
  struct Setting {
    const std::shared_ptr<const Site>& site;
    std::uint64_t directory = 0;  ///< Its generation, read before the user is looked up.
    UnixTime now = 0;
  };

  /// `job` has no `user` yet.
  std::optional<Changes> find(Uid uid, const Job& job, const Setting& setting) const;
  void add(Uid uid, Job job, const Setting& setting, const Changes& changes);

 private:
  struct Entry {
    std::uint64_t directory = 0;
    UnixTime routed = 0;
    Changes changes;
    Job job;
  };

  [[nodiscard]] bool is_for(const std::shared_ptr<const Site>& site) const {
    return !site_.owner_before(site) && !site.owner_before(site_);
  }

  mutable std::mutex mutex_;
  std::weak_ptr<const Site> site_;
  std::unordered_map<Uid, Entry> entries_;
};

}  // namespace steward
