#include "guarantee/failed_starts.hpp"

namespace steward {
namespace {

using Tried = PendingJob::Tried;

constexpr std::chrono::seconds kRetryEarlyAfter{1};
constexpr std::chrono::seconds kRetryBlockedAfter{10};
constexpr std::size_t kMostRetriesPerGuarantee = 4;

std::uint64_t print_of(const Scene& scene, const Holds& holds, GuaranteeIndex index) {
  const Holding& holding = holds.of(index);
  std::uint64_t print = 0;
  const auto add = [&](NodeIndex node) {
    const Tres& used = scene.usage->at(node).used;
    const std::uint64_t state = scene.health->completing.contains(node) ? 1 : 0;
    print +=
        std::rotl((std::uint64_t{node} << 32 | used[kCpu] << 1 | state) * 0x9e3779b97f4a7c15U, 29);
  };
  for (const auto* nodes : {&holding.used_nodes, &holding.held_nodes, &holding.lent_nodes})
    std::for_each(nodes->begin(), nodes->end(), add);
  for (const auto& part : holding.parts) add(part.first);
  return print;
}

}  // namespace

void FailedStarts::note(const Start& start, Tried how, const Scene& scene, const Holds& holds,
                        Clock::time_point now) {
  failures_.insert_or_assign(
      start.id, Failure{start.guarantee, how, print_of(scene, holds, start.guarantee), now});
}

bool FailedStarts::recall(Snapshot& snapshot, const Scene& scene, const Holds& holds,
                          Clock::time_point now) {
  if (failures_.empty()) return false;
  std::unordered_map<JobId, Failure> kept;
  std::map<GuaranteeIndex, std::uint64_t> prints;
  std::map<GuaranteeIndex, std::vector<std::pair<Clock::time_point, PendingJob*>>> due;
  bool is_any_early = false;
  for (PendingJob& job : snapshot.queue) {
    const Failure* failure = lookup(failures_, job.rank.id);
    if (failure == nullptr || failure->guarantee >= scene.guarantees().size()) continue;
    const auto [print, is_new] = prints.try_emplace(failure->guarantee);
    if (is_new) print->second = print_of(scene, holds, failure->guarantee);
    const bool is_early = failure->how == Tried::kEarly;
    const bool is_due = print->second != failure->print ||
                        now - failure->when > (is_early ? kRetryEarlyAfter : kRetryBlockedAfter);
    if (is_due && failure->how != Tried::kBlocked) continue;
    if (is_due) due[failure->guarantee].emplace_back(failure->when, &job);
    is_any_early = is_any_early || is_early;
    job.tried = failure->how;
    kept.emplace(job.rank.id, *failure);
  }
  for (auto& [guarantee, jobs] : due) {
    const auto cut =
        jobs.begin() + static_cast<std::ptrdiff_t>(std::min(jobs.size(), kMostRetriesPerGuarantee));
    std::partial_sort(jobs.begin(), cut, jobs.end());
    for (auto job = jobs.begin(); job != cut; ++job) {
      job->second->tried = Tried::kNot;
      kept.erase(job->second->rank.id);
    }
  }
  failures_ = std::move(kept);
  return is_any_early;
}

}  // namespace steward
