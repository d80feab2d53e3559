#include "report/ticket.hpp"

#include "sites.hpp"

namespace steward {
namespace {

using ::testing::ElementsAre;

constexpr UnixTime kNow = 1'000'000;

Names blockers_of(QueueState job, const Surroundings& around) {
  job.is_pending = true;
  Names lines;
  for (const Blocker& blocker : ticket_for("7", job, *weighted_nodes(), around).blockers)
    lines.push_back(text("{}: {}", blocker.kind, blocker.detail));
  return lines;
}

TEST(Ticket, AReasonLeadsToItsLimit) {
  const std::vector<Limit> limits{{"account root", "", "GrpTRES", "cpu", 100, 20},
                                  {"account lab", "", "GrpTRES", "cpu", 8, 6},
                                  {"account lab", "", "GrpTRES", "gres/gpu", 2, 2},
                                  {"account lab", "", "GrpTRESRunMins", "mem", 2048, 1},
                                  {"ada", "", "MaxJobs", "", 1, 1},
                                  {"ada", "", "MaxTRESMinsPerJob", "cpu", 60},
                                  {"QOS q", "q", "GrpTRES", "node", 3},
                                  {"QOS q", "q", "MaxWall", "", 90},
                                  {"QOS q", "q", "MaxJobsPerUser", "", 2, 2},
                                  {"QOS q", "q", "MaxTRESPerNode", "mem", 4096},
                                  {"QOS q", "q", "MaxTRESPerJob", "node", 4},
                                  {"QOS q", "q", "MinTRESPerJob", "cpu", 4},
                                  {"QOS q", "q", "MaxTRESPerAccount", "cpu", 5, 4}};
  const std::vector<std::pair<const char*, const char*>> cases{
      {"AssocGrpCpuLimit", "GrpTRES=cpu=8 GrpTRES=cpu=100"},
      {"AssocGrpGRES", "GrpTRES=gres/gpu=2"},
      {"AssocGrpMemRunMinutes", "GrpTRESRunMins=mem=2048"},
      {"AssocMaxJobsLimit", "MaxJobs=1"},
      {"AssocMaxCpuMinutesPerJobLimit", "MaxTRESMinsPerJob=cpu=60"},
      {"QOSGrpNodeLimit", "GrpTRES=node=3"},
      {"QOSMaxWallDurationPerJobLimit", "MaxWall=1:30:00"},
      {"QOSMaxJobsPerUserLimit", "MaxJobsPerUser=2"},
      {"QOSMaxMemoryPerNode", "MaxTRESPerNode=mem=4G"},
      {"QOSMaxNodePerJobLimit", "MaxTRESPerJob=node=4"},
      {"QOSMinCpuNotSatisfied", "MinTRESPerJob=cpu=4"},
      {"MaxCpuPerAccount", "MaxTRESPerAccount=cpu=5"},
      {"QOSGrpCpuLimit", ""}};
  for (const auto& [reason, want] : cases) {
    Names found;
    for (const Limit& limit : limits_behind(reason, limits)) found.push_back(setting_of(limit));
    EXPECT_TRUE(is_limit_reason(reason)) << reason;
    EXPECT_EQ(join(found, " "), want) << reason;
  }
  EXPECT_FALSE(is_limit_reason("MaxMemPerLimit"));
}

TEST(Ticket, TellsWhenEnoughNodesAreFree) {
  Surroundings around{.now = kNow, .length = Minutes(60), .nodes_needed = 3};
  around.suitable = {0, 1, 2, 3, 4, 5};
  around.busy = {0, 1, 2, 7};
  around.down = {3};
  around.held = {4};
  around.jobs = {
      {"", {0, 1}, {0, kNow + 100}}, {"", {1}, {0, kNow + 900}}, {"", {2}, {0, kNow + 200}}};
  around.reservations = {{"soon", {5}, {kNow + 3000, kNow + 9000}},
                         {"later", {5}, {kNow + 3600, kNow + 9000}},
                         {"elsewhere", {7}, {kNow, kNow + 9000}}};
  EXPECT_THAT(
      blockers_of({.reason = "Resources"}, around),
      ElementsAre(HasSubstr("reservation: soon has n6 from"),
                  "guarantee: idle, but held for others: n5", "down_nodes: down or drained: n4",
                  "busy_nodes: 3 of the 6 nodes for it are in use (n[1-3]); n[1,3] will be "
                  "free by " +
                      format_moment(kNow + 200)));
  around.hides_jobs = true;
  EXPECT_THAT(blockers_of({.reason = "Priority"}, around).back(),
              HasSubstr("PrivateData hides until when"));
}

TEST(Ticket, ListsEveryObstacleThatSlurmsOneReasonHides) {
  EXPECT_THAT(
      blockers_of({.reason = "JobHeldUser", .dependency = "afterok:3", .eligible = kNow + 5},
                  {.now = kNow, .suitable = {0}, .busy = {0}}),
      ElementsAre("hold: 'scontrol release 7' lets it go on", "dependency: afterok:3",
                  HasSubstr("begin_time: ")));
}

}  // namespace
}  // namespace steward
