#include <rapidcheck.h>

#include <bit>

#include "guarantee/holdings.hpp"
#include "tests/unit/sites.hpp"

// The model keeps node sets in plain integers, and finds the best matching by Hall's theorem.
// It shares no code with the product.

namespace steward {
namespace {

using Mask = unsigned;
constexpr unsigned kNodes = 13;
constexpr Mask kAll = (1U << kNodes) - 1;

NodeSet set_of(Mask mask) { return NodeSet::from_words({mask}); }
Mask mask_of(const NodeSet& nodes) {
  return nodes.empty() ? 0 : static_cast<Mask>(nodes.words()[0]);
}
unsigned draw(unsigned below) { return *rc::gen::resize(100, rc::gen::inRange(0U, below)); }

/// How many nodes the demands must go without.
int shortfall(const std::vector<std::pair<Mask, int>>& demands, Mask nodes) {
  int worst = 0;
  for (unsigned subset = 0; subset < 1U << demands.size(); ++subset) {
    Mask pool = 0;
    int wanted = 0;
    for (std::size_t i = 0; i < demands.size(); ++i) {
      if ((subset >> i & 1U) == 0) continue;
      pool |= demands[i].first;
      wanted += demands[i].second;
    }
    worst = std::max(worst, wanted - std::popcount(pool & nodes));
  }
  return worst;
}

Mask some_of(Mask nodes, int count) {
  std::vector<NodeIndex> order = set_of(nodes).indexes();
  Mask chosen = 0;
  for (; count > 0; --count) {
    std::swap(order[draw(static_cast<unsigned>(order.size()))], order.back());
    chosen |= 1U << order.back();
    order.pop_back();
  }
  return chosen;
}

class World {
 public:
  World() {
    for (unsigned i = 1 + draw(3); i > 0; --i)
      guarantees_.push_back(
          {1 + draw(4), set_of(draw(2) == 0 ? kAll : draw(kAll) + 1), std::nullopt});
  }

  void step(JobId id) {
    const unsigned event = draw(10);
    if (event == 0) {
      drained_ ^= 1U << draw(kNodes);
    } else if (event < 4 && !jobs_.empty()) {
      const auto job = std::next(jobs_.begin(), draw(static_cast<unsigned>(jobs_.size())));
      ledger_.remove(job->first);
      jobs_.erase(job);
    } else {
      arrive(id);
    }
  }

 private:
  [[nodiscard]] Mask busy(std::optional<Holder> by) const {
    Mask nodes = 0;
    for (const auto& job : jobs_) nodes |= !by || job.second.first == *by ? job.second.second : 0;
    return nodes;
  }
  [[nodiscard]] Mask idle() const { return kAll & ~drained_ & ~busy(std::nullopt); }
  [[nodiscard]] Mask pool(Holder holder) const {
    return holder == kNoHolder ? 0 : mask_of(guarantees_[holder].pool);
  }
  [[nodiscard]] int unmet(Holder holder) const {
    return holder == kNoHolder ? 0
                               : std::max(0, static_cast<int>(guarantees_[holder].count) -
                                                 std::popcount(busy(holder) & pool(holder)));
  }

  [[nodiscard]] std::vector<std::pair<Mask, int>> demands(Holder except) const {
    std::vector<std::pair<Mask, int>> others;
    for (Holder other = 0; other < guarantees_.size(); ++other) {
      if (other != except) others.emplace_back(pool(other), unmet(other));
    }
    return others;
  }

  [[nodiscard]] bool rule_allows(Holder holder, Mask nodes) const {
    if ((nodes & ~pool(holder)) == 0 && std::popcount(nodes) <= unmet(holder)) return true;
    return shortfall(demands(holder), idle() & ~nodes) == shortfall(demands(holder), idle());
  }

  void arrive(JobId id) {
    const Holder drawn = draw(static_cast<unsigned>(guarantees_.size()) + 1);
    const Claim claim{drawn == guarantees_.size() ? kNoHolder : drawn, Minutes(60)};
    const int size = 1 + static_cast<int>(draw(5));
    const Holdings holdings(guarantees_, ledger_,
                            {set_of(kAll & ~drained_), set_of(draw(kAll)), {}},
                            std::vector<bool>(guarantees_.size()));
    if (std::popcount(idle()) < size) return;

    const Mask any = some_of(idle(), size);
    RC_ASSERT(holdings.permits(claim, set_of(any)) == rule_allows(claim.holder, any));
    const Mask open = idle() & ~mask_of(holdings.barred(claim));
    const bool fits_guarantee =
        size <= unmet(claim.holder) && size <= std::popcount(idle() & pool(claim.holder));
    if (std::popcount(open) < size && !fits_guarantee) return;
    const Mask chosen =
        some_of(std::popcount(open) >= size ? open : idle() & pool(claim.holder), size);
    const bool is_allowed = rule_allows(claim.holder, chosen);
    RC_ASSERT(holdings.permits(claim, set_of(chosen)) == is_allowed);
    // A holder's own held nodes are not for a larger job while another holder is short.
    RC_ASSERT(is_allowed ||
              (claim.holder != kNoHolder && shortfall(demands(kNoHolder), idle()) > 0));
    if (!is_allowed) return;
    RC_ASSERT(std::popcount(open) >= size || holdings.can_swap(claim));
    jobs_[id] = {claim.holder, chosen};
    ledger_.add(id, {claim, draw(100), set_of(chosen).indexes()});
  }

  std::vector<Guarantee> guarantees_;
  std::map<JobId, std::pair<Holder, Mask>> jobs_;
  Mask drained_ = 0;
  Ledger ledger_;
};

// CTest sets the seed and the number of runs, in RC_PARAMS.
TEST(Guarantees, AgreeWithAPlainModelOfTheRule) {
  EXPECT_TRUE(rc::check([] {
    World world;
    for (JobId id = 1; id <= 60; ++id) world.step(id);
  }));
}

TEST(Matching, IsAsLargeAsAnyAssignment) {
  EXPECT_TRUE(rc::check([] {
    std::vector<std::pair<Mask, int>> model(1 + draw(5));
    std::vector<NodeSet> pools(model.size());
    std::vector<Matching::Demand> demands;
    for (std::size_t i = 0; i < model.size(); ++i) {
      model[i] = {draw(kAll) & draw(kAll), draw(4)};
      pools[i] = set_of(model[i].first);
      demands.push_back({&pools[i], static_cast<std::size_t>(model[i].second)});
    }
    Matching matching(demands, Matching::From::kFront);
    Mask offered = 0;
    for (int batch = 0; batch < 3; ++batch) {
      const Mask more = draw(kAll) & draw(kAll);
      offered |= more;
      matching.offer(set_of(more));
      RC_ASSERT(static_cast<int>(matching.missing()) == shortfall(model, offered));
    }
    NodeSet seen;
    for (std::size_t i = 0; i < model.size(); ++i) {
      RC_ASSERT(pools[i].includes(matching.taken(i)) && !seen.intersects(matching.taken(i)));
      seen |= matching.taken(i);
    }
  }));
}

class Lending : public testing::Test {
 protected:
  [[nodiscard]] Holdings holdings(bool lender_waits) const {
    return {guarantees, ledger, {set_of(kAll), {}, {}}, {false, lender_waits}};
  }
  std::vector<Guarantee> guarantees{{4, set_of(kAll), std::nullopt},
                                    {4, set_of(kAll), Minutes(30)}};
  Ledger ledger;
};

TEST_F(Lending, IsForShortJobsWhileTheLenderDoesNotWait) {
  EXPECT_EQ(holdings(false).barred({kNoHolder, Minutes(31)}).size(), 8U);
  EXPECT_EQ(holdings(false).barred({kNoHolder, Minutes(30)}).size(), 4U);
  EXPECT_EQ(holdings(true).barred({kNoHolder, Minutes(30)}).size(), 8U);
  EXPECT_EQ(attainable(guarantees, {kNoHolder, Minutes(30)}, set_of(kAll)).size(), 9U);
}

TEST_F(Lending, NeverCostsAnotherHolder) {
  ledger.add(1, {{kNoHolder, Minutes(600)}, 600, {0, 1, 2, 3, 4}});
  ledger.add(2, {{kNoHolder, Minutes(30)}, 30, {5, 6, 7, 8}});
  const Holdings now = holdings(true);
  EXPECT_EQ(now.of(1).lent, NodeSet({5, 6, 7, 8}));
  EXPECT_FALSE(now.permits({1, Minutes(600)}, {9}));
  EXPECT_TRUE(now.permits({0, Minutes(600)}, {9, 10, 11, 12}));
}

TEST_F(Lending, ASharedNodeCountsForNobody) {
  ledger.add(1, {{0, Minutes(600)}, 600, {0}});
  ledger.add(2, {{kNoHolder, Minutes(600)}, 600, {0}});
  EXPECT_EQ(holdings(false).of(0).unmet, 4U);
  ledger.remove(2);
  EXPECT_EQ(holdings(false).of(0).unmet, 3U);
  EXPECT_FALSE(holdings(false).permits({kNoHolder, Minutes(5)}, {0}));
}

}  // namespace
}  // namespace steward
