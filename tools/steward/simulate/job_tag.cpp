#include "simulate/job_tag.hpp"

namespace steward {

std::size_t Submitters::index_of(const TracedJob::Request& request) {
  const auto [known, is_new] =
      indexes_.try_emplace({request.user, request.account, request.qos}, all_.size());
  if (is_new) all_.push_back({request.user, request.account, request.qos});
  return known->second;
}

std::size_t shape_of(const TracedSize& size) {
  const auto is_gpu = [](const auto& gres) {
    return gres.first == "gpu" || gres.first.starts_with("gpu:");
  };
  return std::ranges::any_of(size.gres, is_gpu) ? 2 : size.nodes == 1 || size.cpus == 1 ? 0 : 1;
}

void JobSample::add(const std::string& id, std::uint64_t jobs) {
  constexpr std::size_t kNamed = 5;
  count_ += jobs;
  has_more_ = has_more_ || jobs > 1 || ids_.size() == kNamed;
  if (ids_.size() < kNamed) ids_.push_back(printable(id));
}

std::string JobSample::describe() const {
  return text("{} ({}{})", counted(count_, "job"), join(ids_, ", "), has_more_ ? ", ..." : "");
}

}  // namespace steward
