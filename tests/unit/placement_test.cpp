#include "placement/order_levels.hpp"
#include "placement/partition_search.hpp"
#include "placement/reservation_nodes.hpp"
#include "tests/unit/sites.hpp"

namespace steward {
namespace {

constexpr UnixTime kHour = 3600;
constexpr UnixTime kDay = 24 * kHour;
/// A Wednesday at 12:00 UTC, which is a Wednesday or Thursday in every time zone.
constexpr UnixTime kMidweek = 1704283200;

Period hour_at(UnixTime offset, Repeats repeats = Repeats::kNever) {
  return {kMidweek + offset, kMidweek + offset + kHour, repeats};
}

TEST(Period, OverlapsInAnyOccurrence) {
  struct Case {
    const char* name;
    Period a;
    Period b;
    bool want;
  };
  const Period daily = hour_at(0, Repeats::kDaily);
  const Period weekly = hour_at(0, Repeats::kWeekly);
  for (const Case& row : std::vector<Case>{
           {"the same hour", hour_at(0), hour_at(60), true},
           {"back to back", hour_at(0), hour_at(kHour), false},
           {"a later day", daily, hour_at(400 * kDay), true},
           {"a later day at another hour", daily, hour_at(400 * kDay + kHour), false},
           {"before the first", daily, hour_at(-kDay), false},
           {"the same weekday", weekly, hour_at(70 * kDay), true},
           {"another weekday", weekly, hour_at(71 * kDay, Repeats::kWeekly), false},
           {"weekly and daily", weekly, hour_at(71 * kDay, Repeats::kDaily), true},
           {"a long one", weekly, {kMidweek + kDay, kMidweek + 300 * kDay}, true},
           {"hourly", hour_at(0, Repeats::kHourly), hour_at(9 * kDay + 60), true},
           {"weekdays and Monday", hour_at(0, Repeats::kWeekdays), hour_at(5 * kDay), true},
           {"weekdays and Saturday", hour_at(0, Repeats::kWeekdays), hour_at(3 * kDay), false},
           {"weekends and Saturday", hour_at(0, Repeats::kWeekends), hour_at(3 * kDay), true}}) {
    EXPECT_EQ(overlap(row.a, row.b), row.want) << row.name;
    EXPECT_EQ(overlap(row.b, row.a), row.want) << row.name;
  }
}

class ReservationNodes : public testing::Test {
 protected:
  [[nodiscard]] NodeSet nodes(const char* hosts) const {
    return site_->nodes().resolve(hosts).value();
  }
  [[nodiscard]] Filter filter(const char* source) const {
    return evaluate_filter(site_->catalog, source, FilterUse::kReservation).value();
  }
  [[nodiscard]] std::string names(const std::optional<NodeSet>& set) const {
    return set ? site_->nodes().hostlist(*set) : "none";
  }
  [[nodiscard]] const Site& site() const { return *site_; }

 private:
  std::shared_ptr<const Site> site_ = site_of(weighted_nodes(), "version: 1");
};

TEST_F(ReservationNodes, AreExactlyTheCountOrNone) {
  const auto pick = [&](const char* source, std::size_t count, const char* first) {
    return names(pick_nodes(site().catalog, filter(source), count, {nodes(first), nodes("ALL")}));
  };
  EXPECT_EQ(pick("weight>=40", 2, "ALL"), "n[4-5]");
  EXPECT_EQ(pick("weight>=40", 2, "n1,n8"), "n[1,5]");
  EXPECT_EQ(pick("weight>=40&highest=weight", 3, "n5"), "n[1-2,5]");
  EXPECT_EQ(pick("weight>=40", 6, "ALL"), "none");
  EXPECT_EQ(pick("[weight<=20*1&weight=10*1]", 2, "ALL"), "n[7-8]");
  EXPECT_EQ(pick("[weight=80*1&ib*1]", 4, "n2"), "n[1-2,7-8]");
  EXPECT_EQ(pick("[weight=80*1&weight>70*1]", 2, "ALL"), "none");
  EXPECT_EQ(pick("[ib*1&eth*1]", 1, "ALL"), "none");
}

TEST_F(ReservationNodes, SatisfyCountsOnlyWithANodeForEach) {
  EXPECT_TRUE(satisfies(nodes("n[1-3]"), filter("[ib*1&weight=80*1]")));
  EXPECT_FALSE(satisfies(nodes("n[1-2]"), filter("[ib*1&weight=80*1]")));
  EXPECT_FALSE(satisfies(nodes("n[1-2]"), filter("ib")));
}

TEST_F(ReservationNodes, AreMendedAroundWhatTheFlagsDoNotLift) {
  ReservationState own{.name = "a", .nodes = nodes("n[5-6]"), .period = hour_at(0)};
  const NodeUse use{
      {own,
       {.name = "b", .nodes = nodes("n4"), .period = hour_at(0)},
       {.name = "c", .nodes = nodes("n1"), .period = hour_at(kHour)}},
      {{1, {2}, kMidweek + 1, ""}, {2, {0}, kMidweek, ""}, {3, {4}, kMidweek + 1, "a"}},
      nodes("n2")};
  const auto mended = [&](const char* partition) {
    return names(mended_nodes(site().catalog, filter("weight>=40"), own, 2, nodes(partition), {},
                              availability_for(own, use, site().nodes().all())));
  };
  EXPECT_EQ(mended("ALL"), "n[1,5]");
  EXPECT_EQ(mended("n[2-8]"), "none");
  own.ignores_jobs = true;
  EXPECT_EQ(mended("ALL"), "n[1,5]");
  EXPECT_EQ(mended("n[2-8]"), "n[3,5]");
  own.may_overlap = true;
  EXPECT_EQ(mended("n[2-8]"), "n[4-5]");
  EXPECT_EQ(jobs_left_outside(site().nodes(), own, use.jobs, nodes("n[4-5]")), std::nullopt);
  EXPECT_THAT(jobs_left_outside(site().nodes(), own, use.jobs, nodes("n6")).value_or(""),
              HasSubstr("job 3 is running on n5"));
}

TEST(PartitionSearch, SparesOwnersNodes) {
  const auto table = table_of({{"a[1-2],b[1-2]"}});
  const auto policy = parse_policy("{version: 1, owners: {lab: {partition: lab}}}", "f").value();
  const auto site = bind_site(
      std::make_shared<const Policy>(policy),
      std::make_shared<Cluster>(table, std::vector{partition_on(*table, "lab", "a[1-2]"),
                                                   partition_on(*table, "narrow", "b1"),
                                                   partition_on(*table, "wide", "b[1-2]")}),
      {});
  const Partition* found = find_partition_with(
      *site, table->all(), [](const Partition& partition) { return partition.nodes.first(1); });
  ASSERT_NE(found, nullptr);
  EXPECT_EQ(found->name, "wide");
  EXPECT_THAT(describe_owned(*site, table->all()), testing::ElementsAre("a[1-2] belong to lab"));
}

std::vector<NodeLevel> levels_by_memory(const std::vector<NodeLine>& lines) {
  const Catalog catalog(table_of(lines));
  const Filter filter = evaluate_filter(catalog, "highest=memory", FilterUse::kJob).value();
  return order_levels(catalog, filter, catalog.nodes().all());
}

TEST(OrderLevels, TieByWeightAndAreSharedByEquals) {
  std::vector<std::pair<NodeIndex, std::uint32_t>> got;
  for (const auto& [node, level] :
       levels_by_memory({{"a", 1, 10}, {"b", 2, 20}, {"c[1-2]", 1, 20}}))
    got.emplace_back(node, level);
  EXPECT_EQ(got, (decltype(got){{2, 0}, {3, 0}, {1, 1}, {0, 2}}));
}

TEST(OrderLevels, AreFewAmongManyNodesButNeverOutOfOrder) {
  std::vector<NodeLine> lines(8192);
  for (std::size_t i = 0; i < lines.size(); ++i)
    lines[i] = {text("n{}", i), 1, static_cast<double>(i)};
  const std::vector<NodeLevel> levels = levels_by_memory(lines);
  EXPECT_TRUE(std::ranges::is_sorted(levels, {}, &NodeLevel::level));
  EXPECT_EQ(levels[200].level, 200U);
  EXPECT_LE(levels.back().level, 512U);
  EXPECT_GT(levels.back().level, 500U);
}

}  // namespace
}  // namespace steward
