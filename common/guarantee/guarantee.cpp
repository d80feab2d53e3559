#include "guarantee/guarantee.hpp"

#include <map>
#include <numeric>

namespace steward {
namespace {

/// Each tier is one batch of the matching, so sites with more weights have neighbours merged.
constexpr std::size_t kMostTiers = 16;

}  // namespace

Guarantees::Guarantees(std::vector<Guarantee> guarantees, std::vector<Tres> capacity,
                       const std::vector<double>& weights, std::vector<std::uint64_t> cpus_per_core)
    : guarantees_(std::move(guarantees)),
      capacity_(std::move(capacity)),
      cpus_per_core_(std::move(cpus_per_core)),
      order_(size()) {
  for (const Guarantee& guarantee : guarantees_) {
    has_any_ = has_any_ || !guarantee.is_dormant();
    has_shares_ = has_shares_ || (guarantee.is_share() && !guarantee.amount.empty());
    has_ceilings_ = has_ceilings_ || guarantee.ceiling;
  }
  list_share_kinds();
  share_pools();
  sort_by_weight(weights);
  std::iota(order_.begin(), order_.end(), 0);
  const auto key = [&](GuaranteeIndex i) {
    return std::tuple(pool_of(i).size, pool_index_[i], guarantees_[i].lending, i);
  };
  std::sort(order_.begin(), order_.end(), [&](auto a, auto b) { return key(a) < key(b); });
  for (GuaranteeIndex i = 0; i < size(); ++i) {
    const Lending& lending = guarantees_[i].lending;
    widest_lending_ = {std::max(widest_lending_.up_to, lending.up_to),
                       widest_lending_.to | lending.to};
    lent_up_to_.insert(lending.up_to);
    most_nodes_ += guarantees_[i].amount[kNode];
    for (const Resource kind : share_kinds_)
      most_nodes_ += divide_up(guarantees_[i].amount[kind], pool_of(i).smallest[kind]);
  }
  for (const Tres& node : capacity_) largest_ = most(largest_, node);
  counts_gpu_types_ = !gpu_types_in(largest_).empty();
  std::optional<Tres> first;
  has_like_nodes_ = !pooled_.any_of([&](NodeIndex node) {
    const Tres has = this->capacity(node);
    if (!first) first = has;
    return has[kCpu] != (*first)[kCpu] || has[kGpu] != (*first)[kGpu];
  });
}

NodeSet Guarantees::with_their_pools(const NodeSet& nodes) const {
  NodeSet all = nodes;
  for (const Pool& pool : pools_) {
    if (pool.open.intersects(nodes)) all |= pool.open;
  }
  return all;
}

Claim Guarantees::kind_of(Claim claim) const {
  claim.length = *lent_up_to_.lower_bound(claim.length);
  return claim;
}

void Guarantees::list_share_kinds() {
  Tres types;
  for (const Guarantee& guarantee : guarantees_) types += gpu_types_in(guarantee.amount);
  gpu_types_ = std::make_shared<const Tres>(std::move(types));
  gpu_types_->for_each(
      [&](Resource type, std::uint64_t /*count*/) { share_kinds_.push_back(type); });
  share_kinds_.insert(share_kinds_.end(), kShareKinds.begin(), kShareKinds.end());
}

void Guarantees::share_pools() {
  std::map<std::vector<NodeSet::Word>, std::size_t> known;
  std::vector<bool> is_measured;
  for (const Guarantee& guarantee : guarantees_) {
    NodeSet open = guarantee.pool - guarantee.closed;
    const auto [entry, is_new] =
        known.try_emplace({open.words().begin(), open.words().end()}, pools_.size());
    pool_index_.push_back(entry->second);
    if (is_new) {
      pooled_ |= open;
      const std::size_t count = open.size();
      pools_.push_back({std::move(open), count, {}, {}});
      is_measured.push_back(false);
    }
    if (!guarantee.is_share() || is_measured[entry->second]) continue;
    is_measured[entry->second] = true;
    Pool& pool = pools_[entry->second];
    pool.open.for_each([&](NodeIndex node) {
      const Tres has = capacity(node);
      pool.largest = most(pool.largest, has);
      for (const Resource kind : share_kinds_) {
        if (has[kind] != 0 && (pool.smallest[kind] == 0 || has[kind] < pool.smallest[kind]))
          pool.smallest[kind] = has[kind];
      }
    });
  }
}

void Guarantees::sort_by_weight(const std::vector<double>& weights) {
  const auto weight = [&](NodeIndex node) { return node < weights.size() ? weights[node] : 0; };
  std::map<double, std::size_t, std::greater<>> tier_of;
  pooled_.for_each([&](NodeIndex node) { tier_of.try_emplace(weight(node)); });
  tiers_.resize(std::min(tier_of.size(), kMostTiers));
  std::size_t place = 0;
  for (auto& entry : tier_of) entry.second = place++ * tiers_.size() / tier_of.size();
  pooled_.for_each([&](NodeIndex node) { tiers_[tier_of[weight(node)]].insert(node); });
}

Claim Guarantees::narrow(Claim claim) const {
  std::vector<GuaranteeIndex> kept;
  for (const GuaranteeIndex match : claim.guarantees) {
    if (match >= size() || guarantees_[match].lending.can_preempt(claim)) continue;
    const Guarantee& next = guarantees_[match];
    if (next.is_dormant()) continue;
    const auto has_begun = [](const Guarantee& one) { return !one.amount.empty() || one.ceiling; };
    const auto rivals = [&](GuaranteeIndex better) {
      return has_begun(next) && has_begun(guarantees_[better]) &&
             (!next.holder || guarantees_[better].holder != next.holder) &&
             guarantees_[better].pool.intersects(next.pool);
    };
    if (std::none_of(kept.begin(), kept.end(), rivals)) kept.push_back(match);
  }
  claim.guarantees = std::move(kept);
  return claim;
}

Tres unit_of(Resource kind, const Tres& capacity, Mebibytes memory_per_cpu) {
  if (kind == kMem) return {{kMem, 1}};
  if (kind == kCpu) {
    const Mebibytes share = capacity[kMem] / std::max<std::uint64_t>(capacity[kCpu], 1);
    return {{kCpu, 1}, {kMem, std::min(memory_per_cpu, share)}};
  }
  const std::uint64_t gpus = std::max<std::uint64_t>(capacity[kGpu], 1);
  return {{kCpu, capacity[kCpu] / gpus}, {kGpu, 1}, {kind, 1}, {kMem, capacity[kMem] / gpus}};
}

bool fits_share(const Guarantee& share, const Tres& left, const Tres& size, const Tres& capacity) {
  Tres allowed = left;
  // What goes with the GPUs is for jobs that use them.
  if (size[kGpu] > 0) {
    allowed = most(allowed, unit_of(kGpu, capacity, 0) * gpus_in(left));
    if (!share.goes_by_gpu_type()) allowed += gpu_types_in(size);
  }
  if (share.amount[kCpu] == 0 && !share.keeps_gpus())
    allowed[kCpu] = divide_up(left[kMem] * capacity[kCpu], capacity[kMem]);
  if (share.amount[kMem] == 0) allowed[kMem] = size[kMem];
  allowed[kNode] = size[kNode];
  return allowed.covers(size);
}

}  // namespace steward
