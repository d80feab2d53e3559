#include "lang/filter.hpp"

#include "model/gres.hpp"
#include "model/reservation.hpp"
#include "placement/prefix.hpp"
#include "slurm/controller/term_quota.hpp"
#include "tests/unit/sites.hpp"

#include "slurm/glue.hpp"

namespace steward {
namespace {

std::shared_ptr<const Site> site() {
  return site_of(weighted_nodes(),
                 R"({version: 1, flavors: {heavy: {match: weight>60}, eth: {nodes: n1}},
                                       attributes: {Linpack: {"n[1-2]": 2.5, n3: -1}}})");
}

TEST(Filter, SelectsNodes) {
  const auto all = site();
  for (const auto& [filter, want] :
       std::vector<std::pair<std::string, std::string>>{{"weight>=40", "n[1-5]"},
                                                        {"weight>40", "n[1-4]"},
                                                        {"weight<=20", "n[7-8]"},
                                                        {"weight<20", "n8"},
                                                        {"weight=050", "n4"},
                                                        {"WEIGHT!=80", "n[2-8]"},
                                                        {"MinWeight=40,MaxWeight=70", "n[2-5]"},
                                                        {"memory>=256G", "n[4-8]"},
                                                        {"maxmemory=65536", "n1"},
                                                        {"memory>=0.5T", "n8"},
                                                        {"gpus>=1", "n8"},
                                                        {" weight >= 70 & ib ", "n1"},
                                                        {"heavy|weight=10&eth", "n[2,8]"},
                                                        {"ib&(heavy|cpus>24)", "n[1,7]"},
                                                        {"eth", "n[2,4,6,8]"},
                                                        {"linpack>2.4", "n[1-2]"},
                                                        {"linpack!=2.5", "n3"},
                                                        {"[heavy*1&gpus>0*1]", "n[1-2,8]"}}) {
    const auto nodes =
        evaluate_filter(all->catalog, filter, FilterUse::kJob).map([](const Filter& f) {
          return f.nodes;
        });
    EXPECT_EQ(shown(all->nodes(), nodes), want) << filter;
  }
}

TEST(Filter, RefusesWithAColumn) {
  struct Case {
    std::string filter;
    std::size_t column;
    std::string why;
  };
  const auto all = site();
  for (const Case& bad : std::vector<Case>{{"weight>=", 9, "a number must follow"},
                                           {"weight>=-1", 9, "whole number"},
                                           {"weight>=1e99", 9, "whole number"},
                                           {"ib&wieght>=4", 4, "did you mean weight?"},
                                           {"weight=>4", 7, "expected one of"},
                                           {"ib|lowest=weight", 4, "cannot stand under |"},
                                           {"lowest=weight|ib", 1, "cannot stand under |"},
                                           {"haevy", 1, "did you mean heavy?"},
                                           {"weight", 7, "quote it from the shell"},
                                           {"(ib", 4, "expected )"},
                                           {"[ib*1&heavy]", 7, "every term needs its own"}}) {
    const auto filter = evaluate_filter(all->catalog, bad.filter, FilterUse::kReservation);
    ASSERT_FALSE(filter) << bad.filter;
    EXPECT_EQ(filter.error().column, bad.column) << bad.filter;
    EXPECT_THAT(filter.error().message, HasSubstr(bad.why));
  }
  EXPECT_THAT(error_of(evaluate_filter(all->catalog, "lowest=weight", FilterUse::kPolicy)),
              HasSubstr("reservations and jobs only"));
}

TEST(Filter, TakesATermBesideCountsForJobsOnly) {
  const auto all = site();
  const auto evaluate = [&](const char* source, FilterUse use) {
    return evaluate_filter(all->catalog, source, use);
  };
  const Filter filter = evaluate("weight>=60&[ib*1&eth*1]&weight<80", FilterUse::kJob).value();
  EXPECT_EQ(all->nodes().hostlist(filter.beside_counts.value_or(NodeSet())), "n[2-3]");
  EXPECT_EQ(all->nodes().hostlist(filter.counts.at(0).first), "n3");
  EXPECT_FALSE(evaluate("weight>=60&[ib*1&eth*1]", FilterUse::kReservation));
  EXPECT_FALSE(evaluate("weight>=60|[ib*1&eth*1]", FilterUse::kJob));
  EXPECT_FALSE(evaluate("weight>=60&ib*1", FilterUse::kJob));
  EXPECT_EQ(evaluate("ib&[heavy|(eth&gpus>0)]", FilterUse::kJob)->alternatives.size(), 2U);
  EXPECT_TRUE(evaluate("ib|[heavy|eth]", FilterUse::kJob)->alternatives.empty());
}

std::string matching(const Site& site, const char* filter) {
  return shown(site.nodes(),
               evaluate_filter(site.catalog, filter, FilterUse::kJob).map([](const Filter& found) {
                 return found.nodes;
               }));
}

TEST(Filter, KnowsOwnersAndFlavorsThatUseEachOther) {
  const auto all = site_of(weighted_nodes(), R"(version: 1
flavors:
  unsold: {match: owner=none}
  heavy:  {match: "weight>=50 & owner!=Physics"}
owners:
  vision:  {groups: [vision], match: heavy}
  Physics: {groups: [physics], nodes: "n[1-2]"}
)");
  EXPECT_THAT(all->findings.errors, testing::IsEmpty());
  EXPECT_EQ(matching(*all, "OWNER = physics"), "n[1-2]");
  EXPECT_EQ(matching(*all, "owner==vision"), "n[3-4]");
  EXPECT_EQ(matching(*all, "owner!=none"), "n[1-4]");
  EXPECT_EQ(matching(*all, "unsold"), "n[5-8]");
  EXPECT_THAT(matching(*all, "owner=vison"), HasSubstr("did you mean vision?"));
}

TEST(Filter, RefusesACircleAndLetsAnAttributeCalledOwnerWin) {
  const auto circle = site_of(weighted_nodes(), R"({version: 1, flavors: {f: {match: owner=lab}},
                                                    owners: {lab: {groups: [g], match: f}}})");
  EXPECT_THAT(circle->findings.errors,
              testing::ElementsAre(HasSubstr("the nodes of f, lab are defined in a circle")));
  const auto numbered = site_of(weighted_nodes(), "{version: 1, attributes: {owner: {n3: 7}}}");
  EXPECT_EQ(matching(*numbered, "owner=7"), "n3");
}

TEST(Filter, OrdersWithTiesByNodeAndMissingValuesLast) {
  const auto all = site();
  const auto first = [&](const char* source, std::size_t count) {
    const Filter filter = evaluate_filter(all->catalog, source, FilterUse::kReservation).value();
    return in_order(all->catalog, filter, filter.nodes, count);
  };
  EXPECT_THAT(first("weight>=40", 2), testing::ElementsAre(4, 3));
  EXPECT_THAT(first("highest=linpack", 4), testing::ElementsAre(0, 1, 2, 3));
  EXPECT_THAT(first("lowest=gpus&highest=cpus", 2), testing::ElementsAre(6, 5));
}

TEST(Filter, FindsTheShortestPrefixThatWorks) {
  const auto all = site();
  for (std::size_t needed = 2; needed <= 9; ++needed) {
    std::size_t last = 0;
    const bool found =
        try_in_order(all->catalog, {}, all->nodes().all(), 2, [&](const NodeSet& nodes) {
          last = nodes.size();
          return last >= needed;
        });
    EXPECT_EQ(found, needed <= 8);
    EXPECT_EQ(last, std::min<std::size_t>(needed, 8));
  }
}

TEST(Availability, CountsEachNodeOnce) {
  EXPECT_EQ(describe_availability({0, 1, 2}, {{0, 7}, {}, {0, 1}}),
            "3 match, 1 of them reserved, 1 busy");
}

TEST(TermQuota, UsersCannotTouchRootsShare) {
  TermQuota quota;
  std::size_t total = 0;
  for (Uid uid = 1; uid < 100; ++uid) {
    std::size_t own = 0;
    for (; quota.has_room(uid); ++own, ++total) quota.add(uid);
    EXPECT_LE(own, TermQuota::kPerUser);
  }
  EXPECT_EQ(total, TermQuota::kAllUsers);
  EXPECT_TRUE(quota.has_room(0));
  quota.remove(1);
  EXPECT_TRUE(quota.has_room(99));
}

TEST(Units, ReadEverySpellingOfATime) {
  for (const char* time : {"240", "4:00:00", "0-4", "0-04:00", "4h", "4H", " 4 h ", "240m",
                           "240min", "3h 60m", "4 hours", "14400s"}) {
    EXPECT_EQ(parse_time(time).value_or(Minutes(0)), Minutes(240)) << time;
  }
  EXPECT_EQ(parse_time("unlimited").value(), kUnlimited);
  for (const char* time : {"", "-1h", "4x", "h", "1:2:3:4", "99999999999d", "1,5h"})
    EXPECT_FALSE(parse_time(time)) << time;
}

TEST(Gres, CountsGpusInEverySpelling) {
  for (const char* gres : {"gpu:2", "gres:gpu:2", "gres/gpu:a100=2", "gpu:a:1(S:0,1),gpu:b:1",
                           "mps:100,gres/gpu=2", "cpu=4,gres/gpu:2"}) {
    EXPECT_EQ(count_gpus(gres), 2U) << gres;
  }
  EXPECT_EQ(count_gpus("gres/gpu:a100"), 1U);
  EXPECT_EQ(count_gpus("gpumem:8"), 0U);
  EXPECT_EQ(shared_gpus_in("gpu:2(IDX:0-1),shard:a100:3(IDX:2-3,5)"), 0b101100U);
  EXPECT_EQ(shared_gpus_in("nic(CNT:1),shard:3(0/2,2/2,0/2,1/2)"), 0b1010U);
}

TEST(Bitmap, AgreesWithSlurmsOwnFunctions) {
  for (const int size : {1, 63, 64, 65, 200}) {
    bitstr_t* bitmap = bit_alloc(size);
    fill(bitmap, {0, 62, 63, 64, 199, 200});
    for (int bit = 0; bit < size; ++bit)
      EXPECT_EQ(bit_test(bitmap, bit) != 0, has(std::array{0, 62, 63, 64, 199}, bit));
    bit_not(bitmap);
    EXPECT_EQ(nodes_of(bitmap).size(), static_cast<std::size_t>(bit_set_count(bitmap)));
    FREE_NULL_BITMAP(bitmap);
  }
}

}  // namespace
}  // namespace steward
