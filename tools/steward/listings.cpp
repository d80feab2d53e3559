#include "listings.hpp"

#include <thread>

namespace steward {
namespace {

constexpr std::chrono::seconds kLongestWait{10};

/// The round that is under way may have begun before the call.
Result<std::optional<ListStatus>> next_list_status() {
  std::optional<std::uint64_t> first;
  for (auto tries = kLongestWait / kAskEvery;; --tries) {
    const auto status = load_controller_status();
    if (!status) return failure_of(status);
    if (!*status || !status->value().lists) return std::nullopt;
    const ListStatus& lists = *status->value().lists;
    if (!first || lists.rounds < *first) first = lists.rounds;
    if (lists.rounds >= *first + 2) return lists;
    if (tries == 0) return std::nullopt;
    std::this_thread::sleep_for(kAskEvery);
  }
}

}  // namespace

std::string Listers::describe_jobs() const {
  Names ids;
  for (const JobId id : jobs) {
    if (ids.size() < SomeJobs::kMostNamed) ids.push_back(std::to_string(id));
  }
  if (ids.empty()) return "jobs that PrivateData hides";
  const bool is_cut = has_more || ids.size() < jobs.size();
  return text("job{} {}{}", ids.size() > 1 || is_cut ? "s" : "", join(ids, ", "),
              is_cut ? " and others" : "");
}

Result<Listings> Listings::load(const Context& context, const LiveCluster& live,
                                Freshness freshness) {
  Listings listings;
  if (freshness == Freshness::kCurrent) {
    auto lists = next_list_status();
    if (!lists) return failure_of(lists);
    listings.lists_ = std::move(*lists);
  } else if (context.controller) {
    listings.lists_ = context.controller->lists;
  }
  auto uses = load_partition_use();
  if (!uses) return failure_of(uses);
  const Result<ControllerReport> report = ask_controller();
  if (!report) return failure_of(report);
  listings.uses_ = std::move(*uses);
  listings.reservations_ = live.reservations;
  listings.ends_jobs_by_list_ = live.cluster->settings().ends_jobs_by_list;
  listings.has_wrapper_ = report->plugins.select;
  return listings;
}

void Listings::add_unseen(const Names& partitions, Listers& listers) const {
  for (const std::string& name : partitions) {
    const SomeJobs* unseen = lists_ ? lookup(lists_->unseen, name) : nullptr;
    if (unseen == nullptr) continue;
    listers.jobs.insert(unseen->ids.begin(), unseen->ids.end());
    listers.has_more = listers.has_more || unseen->count > unseen->ids.size();
  }
}

Listers Listings::listing(const Names& partitions, std::optional<UnixTime> routed_until) const {
  const auto is_meant = [&](const std::string& name) { return has(partitions, name); };
  Listers listers;
  for (const PartitionUse& use : uses_) {
    const bool may_hide_one = !lists_ && !use.is_pending && use.named_none &&
                              (!routed_until || use.submitted <= *routed_until);
    if (may_hide_one || std::ranges::any_of(use.partitions, is_meant)) listers.jobs.insert(use.job);
  }
  add_unseen(partitions, listers);
  for (const ReservationInfo& reservation : reservations_) {
    if (is_meant(reservation.place.partition)) listers.reservations.push_back(reservation.name);
  }
  return listers;
}

Listers Listings::ended_without(const Names& partitions) const {
  const auto is_meant = [&](const std::string& name) { return has(partitions, name); };
  Listers listers;
  for (const PartitionUse& use : uses_) {
    // The select wrapper takes a partition that is gone out of a routed list.
    if (use.is_pending && use.named_none && has_wrapper_) continue;
    if (ends_jobs_by_list_ ? std::ranges::any_of(use.partitions, is_meant)
                           : std::ranges::all_of(use.partitions, is_meant))
      listers.jobs.insert(use.job);
  }
  if (ends_jobs_by_list_) add_unseen(partitions, listers);
  return listers;
}

Result<std::optional<std::string>> jobs_at_stake(const Context& context, const LiveCluster& live,
                                                 Names going, std::string_view cause) {
  if (going.empty()) return std::nullopt;
  const Result<Listings> listings = Listings::load(context, live, Listings::Freshness::kCurrent);
  if (!listings) return failure_of(listings);
  const Listers ended = listings->ended_without(going);
  if (!ended.has_jobs()) return std::nullopt;
  std::erase_if(going,
                [&](const std::string& name) { return !listings->listing({name}, 0).has_jobs(); });
  return text("{} {}; without {}, Slurm ends {}", cause, printable(join(going, ", "), 400),
              going.size() == 1 ? "it" : "them", ended.describe_jobs());
}

Names deleted_partitions(const Cluster& live, const Cluster& configured) {
  Names deleted;
  for (const Partition& partition : live.partitions()) {
    if (configured.find_partition(partition.name) == nullptr) deleted.push_back(partition.name);
  }
  return deleted;
}

}  // namespace steward
