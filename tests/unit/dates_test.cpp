// How dates are read, and what a site is on each.

#include "review/dates.hpp"

#include "review/review.hpp"
#include "review/side_effects.hpp"
#include "routing/route.hpp"
#include "site/conf_lines.hpp"
#include "sites.hpp"

namespace steward {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

std::string read_date(std::string_view date, DayEdge edge = DayEdge::kStart) {
  const Result<UnixTime> time = parse_date(date, edge);
  return time ? format_moment(*time) : time.error().message;
}

UnixTime on(std::string_view date) { return parse_date(date, DayEdge::kStart).value(); }

TEST(Dates, AreReadAsPeopleAndToolsWriteThem) {
  for (const char* date :
       {"2027-01-14", " 2027-1-14 ", "2027/01/14", "20270114", "14.01.2027", "1/14/2027",
        "14 Jan 2027", "January 14th, 2027", "14-JAN-2027", "2027-01-14T00:00:00.000Z"}) {
    EXPECT_EQ(read_date(date), "2027-01-14T00:00:00") << date;
    EXPECT_EQ(read_date(date, DayEdge::kEnd), "2027-01-15T00:00:00") << date;
  }
  for (const char* date :
       {"2027-01-14T20:30:00", "2027-01-14 20:30", "2027-01-14t20:30:00", "14 Jan 2027 8:30 PM"})
    EXPECT_EQ(read_date(date, DayEdge::kEnd), "2027-01-14T20:30:00") << date;
  EXPECT_EQ(on("2027-01-15T09:00:00+01:00"), 1'800'000'000);
  EXPECT_EQ(on("2027-01-15 03:00:00 -5"), on("2027-01-15T08:00:00Z"));
}

TEST(Dates, ADayBeginsWhereTheClocksSaySo) {
  const auto hours_in = [](const char* zone, const char* day) {
    setenv("TZ", zone, 1);  // NOLINT(concurrency-mt-unsafe)
    tzset();
    return (parse_date(day, DayEdge::kEnd).value() - on(day)) / 3600;
  };
  EXPECT_EQ(hours_in("CET-1CEST,M3.5.0,M10.5.0/3", "2027-03-28"), 23);
  EXPECT_EQ(hours_in("CET-1CEST,M3.5.0,M10.5.0/3", "2027-10-31"), 25);
  // These skip midnight.
  EXPECT_EQ(hours_in("CST5CDT,M3.2.0/0,M11.1.0/1", "2027-03-13"), 24);
  EXPECT_EQ(hours_in("CST5CDT,M3.2.0/0,M11.1.0/1", "2027-03-14"), 23);
  EXPECT_EQ(hours_in("EET-2EEST,M3.5.0/0,M10.5.0/0", "2027-03-28"), 23);
  EXPECT_EQ(hours_in("UTC0", "2027-03-28"), 24);
}

TEST(Dates, OneThatCouldMeanTwoDaysIsRefusedWithTheCause) {
  EXPECT_THAT(read_date("03/04/2027"),
              HasSubstr("the day or the month may come first; write 2027-03-04 or 2027-04-03"));
  EXPECT_THAT(read_date("27-03-04"), HasSubstr("which number is the year"));
  EXPECT_THAT(read_date("2027-02-29"), HasSubstr("no day of the calendar"));
  for (const char* date : {"", "2027", "2027-06", "soon", "2027-01-14T25:00"})
    EXPECT_THAT(read_date(date), HasSubstr("is not a date")) << date;
}

class Dated : public testing::Test {
 protected:
  /// With the partitions that `steward config` writes, which lack the dated nodes.
  [[nodiscard]] std::shared_ptr<const Site> at(std::string_view date) const {
    const auto policy =
        std::make_shared<const Policy>(parse_policy("version: 1\n" + yaml, "f").value());
    std::vector<Partition> partitions = own;
    const auto bare = bind_site(policy, std::make_shared<Cluster>(table, partitions), {}, on(date));
    for (const ManagedPartition& managed : bare->managed) {
      if (managed.is_adopted) continue;
      partitions.push_back(managed.wanted);
      partitions.back().nodes -= managed.dated;
    }
    return bind_site(policy, std::make_shared<Cluster>(table, partitions), {}, on(date));
  }
  [[nodiscard]] std::string nodes_in(const char* partition, std::string_view date) const {
    return table->hostlist(at(date)->cluster->find_partition(partition)->nodes);
  }

  std::shared_ptr<const NodeTable> table = table_of({{"g[1-2],p[1-4]"}});
  std::vector<Partition> own{[this] {
    Partition pool = partition_on(*table, "general", "g[1-2]");
    pool.is_default = true;
    return pool;
  }()};
  std::string yaml = R"(owners:
  lab:
    groups: lab
    purchases:
      - {nodes: "p[1-2]", until: 2028-06-30}
      - {nodes: p2, since: 2028-07-01, until: 2029-06-30}
      - {nodes: p3, since: 2027-02-01}
      - {nodes: p4}
)";
};

TEST_F(Dated, NodesAreTheOwnersWithinTheirDatesAndServeAsThePoolOutside) {
  EXPECT_EQ(nodes_in("lab", "2027-01-31 23:59:59"), "p[1-2,4]");
  EXPECT_EQ(nodes_in("steward-pool", "2027-01-31 23:59:59"), "p3");
  EXPECT_EQ(nodes_in("lab", "2027-02-01"), "p[1-4]");
  EXPECT_EQ(nodes_in("lab", "2028-06-30 23:59:59"), "p[1-4]");
  EXPECT_EQ(nodes_in("lab", "2028-07-01"), "p[2-4]");
  EXPECT_EQ(nodes_in("steward-pool", "2029-07-01"), "p[1-2]");
}

TEST_F(Dated, TheGeneratedLinesAreTheSameOnEveryDayAndHaveNoDatedNode) {
  const auto lines = [&](const char* date) {
    const auto site = at(date);
    Names all;
    for (const ManagedPartition& managed : site->managed)
      all.push_back(ConfLines(*site).line_of(managed));
    return all;
  };
  EXPECT_EQ(lines("2027-01-01"), lines("2030-01-01"));
  EXPECT_THAT(lines("2028-01-01"),
              ElementsAre(HasSubstr("=lab Nodes=p4 "), HasSubstr("=steward-pool Nodes=\"\" ")));
}

TEST_F(Dated, SideEffectsTellWhatGuestsGetTodayFromWhatTheyGetLater) {
  yaml += "classes: {short: {max_time: 1h, runs_on: any}}";
  Names texts;
  for (const SideEffect& effect : side_effects(*at("2027-01-01"), Records(), {"steward"}))
    texts.push_back(effect.text);
  EXPECT_THAT(texts, testing::Contains(HasSubstr("on p[1-2,4] (and p3 on other dates), in")));
}

TEST_F(Dated, AnEndIsToldSixtyDaysAheadUnlessItIsRenewed) {
  EXPECT_THAT(near_dates(*at("2028-04-30"), {}), IsEmpty());
  EXPECT_THAT(near_dates(*at("2028-05-03"), {}),
              ElementsAre(HasSubstr("its purchase of p1 lasts until 2028-06-30")));
  EXPECT_EQ(endings(*at("2028-07-01")).front().until, on("2029-07-01"));
}

TEST_F(Dated, TheAdminIsToldWhatToChangeInAnAdoptedPartition) {
  own.push_back(partition_on(*table, "lab", "p[1-2]"));
  own.back().groups = {"lab"};
  yaml =
      "owners: {lab: {partition: lab, purchases: [{nodes: p1}, {nodes: p2, until: 2027-03-31}]}}";
  EXPECT_THAT(near_dates(*at("2027-03-01"), {}),
              testing::Contains(HasSubstr("on 2027-04-01, give partition lab Nodes=p1")));
  EXPECT_THAT(partition_drift(*at("2027-04-01")).errors,
              ElementsAre(HasSubstr("has Nodes=p[1-2], but the policy needs p1")));
}

TEST_F(Dated, ANodeHasOneOwnerAtATime) {
  yaml += "  next: {groups: next, nodes: p1, since: 2028-07-01}\n";
  EXPECT_THAT(at("2027-01-01")->findings.errors, IsEmpty());
  yaml += "  rival: {groups: rival, nodes: p2, since: 2029-06-30}\n";
  EXPECT_THAT(at("2027-01-01")->findings.errors,
              ElementsAre(HasSubstr("p2 cannot have two owners from 2029-06-30: lab and rival")));
}

TEST_F(Dated, GuaranteesMustFitOnTheDayThatTheyBegin) {
  yaml =
      "guarantees:\n  a: {groups: a, count: 2, until: 2027-06-30}\n  b: {groups: b, count: 1, "
      "since: 2027-07-01}\n";
  EXPECT_EQ(objection(*at("2027-01-01"), {}, true), std::nullopt);
  yaml += "  c: {groups: c, count: 2, since: 2031-01-01}\n";
  EXPECT_THAT(
      objection(*at("2027-01-01"), {}, true).value_or(""),
      HasSubstr("3 nodes guaranteed to b, c, but only 2 can serve (g[1-2]), from 2031-01-01"));
}

TEST(DatedPolicy, MistakesNameTheirPlace) {
  const auto error = [](const std::string& owner) {
    return error_of(parse_policy("version: 1\nowners:\n  lab: {groups: g, " + owner + "}", "f"));
  };
  EXPECT_THAT(error("nodes: p1, until: 03/04/2027"),
              HasSubstr("f:3:31: owners.lab.until: '03/04/2027' is ambiguous"));
  EXPECT_THAT(error("nodes: p1, since: 2028-01-01, until: 2027-01-01"),
              HasSubstr("owners.lab.until"));
  EXPECT_THAT(error("nodes: p1, purchases: [{nodes: p2}]"),
              HasSubstr("give purchases, or else nodes or match"));
}

}  // namespace
}  // namespace steward
