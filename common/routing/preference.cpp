#include "routing/preference.hpp"

namespace steward {

void Preference::pack(const Holding& holding, const Guarantee& guarantee) {
  used_ = holding.used;
  pool_ = &guarantee.pool;
}

void Preference::follow(const Site& site, const std::vector<Membership>& memberships) {
  for (const Membership& membership : memberships) {
    const Owner& own = site.owners[membership.owner];
    std::size_t distance = own.members.everyone ? by_distance_.size() : 0;
    for (std::optional owner = membership.owner; owner;
         owner = site.owners[*owner].entry->parent, ++distance) {
      if (distance >= by_distance_.size()) by_distance_.resize(distance + 1);
      by_distance_[distance] |= site.owners[*owner].nodes;
    }
  }
  // Someone in a parent's group as well still starts on the child's nodes.
  for (std::size_t near = 0; near < by_distance_.size(); ++near) {
    for (std::size_t far = near + 1; far < by_distance_.size(); ++far)
      by_distance_[near] -= by_distance_[far];
  }
}

bool Preference::is_indifferent() const {
  return pool_ == nullptr && by_distance_.empty() && avoided_.empty() && sought_.empty();
}

std::uint64_t Preference::rank(NodeIndex node) const {
  constexpr std::uint64_t kFarthest = 127;
  std::uint64_t distance = 0;
  while (distance < by_distance_.size() && distance < kFarthest &&
         !by_distance_[distance].contains(node))
    ++distance;
  const auto bit = [](bool is_set, unsigned place) { return std::uint64_t{is_set} << place; };
  return bit(avoided_.contains(node), 10) | bit(!sought_.contains(node), 9) |
         bit(!used_.contains(node), 8) | distance << 1 |
         bit(pool_ != nullptr && !pool_->contains(node), 0);
}

}  // namespace steward
