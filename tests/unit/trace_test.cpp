// The files that `steward simulate` reads, and its arithmetic.

#include <sstream>

#include "report/cluster_events.hpp"
#include "report/time_span.hpp"
#include "report/traced_job.hpp"
#include "report/waits.hpp"
#include "sites.hpp"

namespace steward {
namespace {

using ::testing::HasSubstr;

constexpr UnixTime kMarchFirst = 1'803'859'200;  // 2027, in UTC.

Result<TracedJob> traced(std::string_view header, std::string_view line) {
  return TableHeader::parse(header)
      .and_then([&](const TableHeader& columns) {
        return check_job_columns(columns).and_then([&] { return columns.row_of(line); });
      })
      .and_then(traced_job_of)
      .map([](const std::optional<TracedJob>& job) { return job.value(); });
}

Result<TracedJob> traced_with(const std::string& columns, const std::string& cells) {
  return traced("JobID|User|Submit|Timelimit|" + columns, "7|ana|2027-03-01T00:00:00Z|10|" + cells);
}

template <typename T>
std::string fault_of(const Result<T>& result) {
  return result ? "none" : result.error().message;
}

Result<std::vector<ClusterEvent>> events_in(const std::string& content) {
  std::istringstream stream(content);
  LineReader lines(stream, "events");
  return read_cluster_events(lines);
}

TEST(Timestamp, HasManySpellings) {
  for (const char* moment : {"2027-03-01T08:00:00Z", "2027-03-01 08:00 UTC", "2027/3/1 9:00+01:00",
                             "2027-03-01t03:00:00.5-0500", " 1803888000 "})
    EXPECT_EQ(parse_timestamp(moment).value_or(0), kMarchFirst + 8 * 3600) << moment;
  EXPECT_EQ(format_moment(parse_timestamp("2027-07-01").value()), "2027-07-01T00:00:00");
}

TEST(Timestamp, NamesWhatIsWrong) {
  EXPECT_THAT(fault_of(parse_timestamp("03/04/2027 08:00")), HasSubstr("day or its month first"));
  EXPECT_THAT(fault_of(parse_timestamp("2027-02-30")), HasSubstr("is no moment"));
  EXPECT_THAT(fault_of(parse_timestamp("soon")), HasSubstr("is not a moment"));
}

TEST(ParsableTable, TakesItsDelimiterFromTheHeader) {
  const TableRow wanted{{"jobid", "7"}, {"parname", "a b"}};
  EXPECT_EQ(TableHeader::parse("JobID|Par Name")->row_of("7|a b").value(), wanted);
  EXPECT_EQ(TableHeader::parse("JobID|Par Name|")->row_of("7|a b|").value(), wanted);
  EXPECT_EQ(TableHeader::parse("JOBID\tparname")->row_of(" 7\ta b ").value(), wanted);
  EXPECT_EQ(TableHeader::parse(R"("JobID","Par Name")")->row_of(R"("7","a b")").value(), wanted);
  EXPECT_EQ(TableHeader::parse("TRES,User")->row_of(R"("cpu=1,node=1",ana)")->at("tres"),
            "cpu=1,node=1");
  EXPECT_THAT(fault_of(TableHeader::parse("JobID  User")), HasSubstr("use the option -P"));
}

TEST(ParsableTable, GivesAStrayDelimiterToTheOnlyFreeText) {
  EXPECT_EQ(TableHeader::parse("User|Constraints|QOS")->row_of("ana|a|b|low")->at("constraints"),
            "a|b");
  EXPECT_THAT(fault_of(TableHeader::parse("JobName|Comment")->row_of("a|b|c")),
              HasSubstr("--delimiter"));
  EXPECT_THAT(fault_of(TableHeader::parse("User|QOS")->row_of("ana")), HasSubstr("has 1 column"));
}

TEST(LineReader, RefusesWhatIsNoText) {
  EXPECT_THAT(fault_of(events_in(std::string("\xFF\xFE#\0", 4))),
              HasSubstr("events:1: this is UTF-16"));
  EXPECT_THAT(fault_of(events_in("\n" + std::string(LineReader::kLongestLine + 1, 'x'))),
              HasSubstr("events:2: the line is longer than 1 MiB"));
}

TEST(TracedJob, HasOneSizeInEitherKindOfColumn) {
  const TracedSize wanted{2, 2048, 8192};
  EXPECT_EQ(traced_with("ElapsedRaw|AllocTRES", "5|billing=9,cpu=2048,mem=8G,node=2")->request.size,
            wanted);
  EXPECT_EQ(traced_with("ElapsedRaw|NNodes|NCPUS|ReqMem", "5|2|2K|4Gn")->request.size, wanted);
  EXPECT_EQ(traced_with("ElapsedRaw|NNodes|NCPUS|ReqMem", "5|2|2048|4Mc")->request.size, wanted);
  EXPECT_EQ(traced_with("Elapsed|NNodes|NCPUS", "1-02:00:05|1|1")->elapsed.count(), 93'605);
}

TEST(TracedJob, AsksForATypeOrANodeCountOnlyIfItDid) {
  const auto size = [](const std::string& got, const std::string& asked) {
    return traced_with("ElapsedRaw|AllocTRES|ReqTRES", text("5|{}|{}", got, asked))->request.size;
  };
  using Gres = decltype(TracedSize::gres);
  const std::string got = "cpu=4,node=1,gres/gpu=2,gres/gpu:A100=2,gres/gpumem=0";
  EXPECT_EQ(size(got, "gres/gpu=2").gres, (Gres{{"gpu", 2}}));
  EXPECT_EQ(size(got, "gres/gpu:A100=2").gres, (Gres{{"gpu:A100", 2}}));
  EXPECT_EQ(size("cpu=9,node=3", "cpu=9,node=1").nodes, 0U);
  EXPECT_EQ(size("cpu=9,node=3", "cpu=9,node=3").nodes, 3U);
}

TEST(TracedJob, KnowsTasksComponentsStepsAndJobsThatNeverRan) {
  const char* header = "JobID|User|Submit|Timelimit|ElapsedRaw|AllocTRES";
  EXPECT_EQ(traced(header, "7_3|ana|2027-03-01|10|5|cpu=1")->task, 3U);
  EXPECT_EQ(traced(header, "7+1|ana|2027-03-01|10|5|cpu=1")->component, 1U);
  EXPECT_FALSE(traced(header, "7_[4-9%2]|ana|2027-03-01|10|0|")->has_run);
  EXPECT_FALSE(traced(header, "7|ana|2027-03-01|10|0|")->has_run);
  EXPECT_TRUE(traced(header, "7|ana|2027-03-01|10|0|cpu=1")->has_run);
  EXPECT_FALSE(traced_job_of({{"jobid", "7.batch"}}).value());
  EXPECT_THAT(fault_of(traced(header, "7.0|ana|2027-03-01|10|5|cpu=1")), HasSubstr("without .0"));
}

TEST(TracedJob, NamesTheColumnThatIsWrong) {
  EXPECT_THAT(fault_of(traced_with("ElapsedRaw|NNodes", "5|1")), HasSubstr("lacks"));
  EXPECT_THAT(fault_of(traced_with("ElapsedRaw|NNodes|NCPUS", "5|1|many")),
              HasSubstr("NCPUS: 'many'"));
  EXPECT_THAT(fault_of(traced_with("ElapsedRaw|NNodes|NCPUS", "5|3|2")),
              HasSubstr("2 CPUs on 3 nodes"));
  EXPECT_THAT(fault_of(traced_with("ElapsedRaw|AllocTRES", "999999999|cpu=1")),
              HasSubstr("5 years"));
}

TEST(ClusterEvents, ComeInTheOrderOfTime) {
  const auto events = events_in(
      "\xEF\xBB\xBF# outages\r\n;;\r\n2027-03-01 02:00Z UP n[1-2] \r\n\r\n"
      "2027-03-01T01:00Z reserve nodecnt=2 Users=ana Duration=1:00:00\r\n");
  ASSERT_EQ(fault_of(events), "none");
  ASSERT_EQ(events->size(), 2U);
  EXPECT_EQ(events->front().reservation.end, kMarchFirst + 7200);
  EXPECT_EQ(events->front().reservation.counts.at("node_count"), 2U);
  EXPECT_EQ(events->back().kind, ClusterEvent::Kind::kResume);
  EXPECT_EQ(events->back().subject, "n[1-2]");
  EXPECT_EQ(events->back().place, "events:3");
  EXPECT_THAT(fault_of(events_in("2027-03-01 reserve Nodes=n1")), HasSubstr("needs a Duration"));
}

TEST(Waits, GivesTheLowestWaitThatEnoughJobsKept) {
  Waits waits;
  EXPECT_EQ(waits.summary().p95, 0);
  for (int seconds = 20; seconds > 0; --seconds) waits.add(seconds);
  const WaitSummary summary = waits.summary();
  EXPECT_EQ(summary.mean, 10.5);
  EXPECT_EQ(summary.median, 10);
  EXPECT_EQ(summary.p95, 19);
  EXPECT_EQ(summary.max, 20);
}

}  // namespace
}  // namespace steward
