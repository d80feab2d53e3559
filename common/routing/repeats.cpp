#include "routing/repeats.hpp"

#include "routing/route.hpp"

namespace steward {
namespace {

constexpr std::size_t kMostText = 256;

/// Users decide how long these are, and an entry must stay small.
bool is_small(const Job& job) {
  std::size_t text = job.account.size() + job.qos.size() + job.features.size();
  for (const std::string& name : job.partitions) text += sizeof(std::string) + name.size();
  return text <= kMostText && job.required.words().empty() && job.excluded.words().empty() &&
         !job.reservation;
}

}  // namespace

Changes changes_of(const Routed& routed) {
  return {routed.is_left_alone ? std::nullopt : std::optional(partition_list(routed)),
          routed.time_limit, routed.qos.value_or(""), routed.is_automatic};
}

std::optional<Changes> Repeats::find(Uid uid, const Job& job, const Setting& setting) const {
  const std::lock_guard lock(mutex_);
  const Entry* entry = lookup(entries_, uid);
  if (entry == nullptr || !is_for(setting.site) || entry->directory != setting.directory ||
      std::abs(setting.now - entry->routed) > kLasts || entry->job != job) {
    return std::nullopt;
  }
  return entry->changes;
}

void Repeats::add(Uid uid, Job job, const Setting& setting, const Changes& changes) {
  if (!is_small(job)) return;
  job.user = nullptr;
  Entry entry{setting.directory, setting.now, changes, std::move(job)};
  const std::lock_guard lock(mutex_);
  if (!is_for(setting.site)) entries_.clear();
  site_ = setting.site;
  if (entries_.size() >= kMostUsers && !entries_.contains(uid)) entries_.erase(entries_.begin());
  entries_.insert_or_assign(uid, std::move(entry));
}

}  // namespace steward
