#include "report/replay.hpp"

#include "report/load.hpp"
#include "report/past_request.hpp"
#include "sites.hpp"

namespace steward {
namespace {

using ::testing::ElementsAre;

constexpr TimeSpan kReplayed{1000, 2000};

const Identity* member_or_guest(Uid uid) {
  static const Identity member{1, "anna", "", {"astro"}};
  static const Identity guest{2, "gus", "", {}};
  return uid == 1 ? &member : &guest;
}

std::shared_ptr<const Site> condo(const std::string& more = "") {
  const auto table = table_of({{"a[1-2],g[1-2]"}});
  std::vector<Partition> partitions{partition_on(*table, "astro", "a[1-2]"),
                                    partition_on(*table, "general", "g[1-2]")};
  partitions[0].groups = {"astro"};
  partitions[1].is_default = true;
  partitions[1].default_time = Minutes(60);
  const auto policy = parse_policy("version: 1\nowners: {astro: {partition: astro}}\n" + more, "p");
  return bind_site(std::make_shared<const Policy>(policy.value()),
                   std::make_shared<Cluster>(table, partitions), {});
}

PastJob past(JobId id, Uid uid, std::string_view partition, std::string_view line = "sbatch a.sh") {
  return {.id = id,
          .uid = uid,
          .submitted = kReplayed.start,
          .partition = partition,
          .qos = "normal",
          .time_limit = Minutes(60),
          .asked_nodes = 1,
          .asked_cpus = 1,
          .command_line = line};
}

Replay replay_of(const Site& site, const std::vector<PastJob>& jobs) {
  Replayer replayer(site, no_records(), kReplayed, {}, member_or_guest);
  for (const PastJob& job : jobs) replayer.add(job);
  return replayer.result();
}

TEST(Replay, ADefaultIsNotGivenUnlessTheCommandLineNamesIt) {
  const std::vector<std::pair<const char*, const char*>> cases{
      {"sbatch a.sh", ""},
      {"sbatch -p general a.sh", "partition"},
      {"sbatch -pgeneral -t60 a.sh", "partition time"},
      {"sbatch --partition=debug,general --qos normal a.sh", "partition qos"},
      {"sbatch --time-min=5 a.sh -p 3", ""},
      {"/usr/bin/srun --time 60 --pty bash", "time interactive"},
      {"", ""}};
  const auto site = condo();
  for (const auto& [line, want] : cases) {
    const Job job = request_behind(past(1, 1, "general", line), member_or_guest(1), site->pools,
                                   *site, no_records(), {})
                        .job;
    Names given;
    if (!job.partitions.empty()) given.emplace_back("partition");
    if (job.time_limit) given.emplace_back("time");
    if (!job.qos.empty()) given.emplace_back("qos");
    if (job.is_interactive) given.emplace_back("interactive");
    EXPECT_EQ(join(given, " "), want) << line;
  }
}

TEST(Replay, CountsAJobOnceAndOnlyIfItWasSubmittedInThePeriod) {
  PastJob earlier = past(7, 1, "general");
  earlier.submitted = kReplayed.start - 1;
  const Replay replay =
      replay_of(*condo(), {earlier, past(7, 1, "general"), past(8, 1, "general"),
                           past(8, 1, "general"), past(72, 2, "general"), past(9, 2, "gone")});
  EXPECT_EQ(replay.total.jobs, 2);
  EXPECT_THAT(replay.total.samples[static_cast<std::size_t>(Effect::kRerouted)], ElementsAre(8));
  EXPECT_EQ(replay.obsolete, 1);
}

TEST(Replay, AnAuditCountsAndAMissingFieldDecidesNothing) {
  const auto site = condo(R"(default_time: 30m
rules:
  - {name: trial, mode: audit, when: user == "gus", refuse: no guests}
  - {name: whole, when: user == "anna" and exclusive, refuse: share the node}
)");
  const Replay replay = replay_of(*site, {past(1, 1, "general"), past(2, 2, "general")});
  Names rows;
  for (const ReplayRow& row : replay.by_rule) {
    for (std::size_t i = 0; i < kEffectNames.size(); ++i) {
      if (row.effects.counts.at(i) > 0) rows.push_back(text("{} {}", row.name, kEffectNames.at(i)));
    }
  }
  EXPECT_THAT(rows, ElementsAre("trial refused", "routing changed", "routing rerouted",
                                "routing shortened", "whole undecided"));
  EXPECT_THAT(names_of(replay.by_rule.back().lacking), ElementsAre("exclusive"));
}

TEST(Load, NeverHasMoreThanTheNodes) {
  const auto site = condo();
  LoadMeter meter(*site, no_records(), member_or_guest);
  meter.add_running(1, "", {0}, std::vector<Tres>{{{kCpu, 3}}});
  meter.add_running(2, "", {0, 1}, std::vector<Tres>{{{kCpu, 2}}, {{kCpu, 1}}});
  Health health;
  health.usable = {0};
  const OwnerLoad load = meter.result(health).front();
  EXPECT_THAT(
      (std::array{load.own[kCpu], load.lent[kCpu], load.idle[kCpu], load.unavailable[kCpu]}),
      ElementsAre(3, 2, 0, 3));
  EXPECT_THAT((std::array{load.own[kNode], load.lent[kNode]}), ElementsAre(1, 1));
}

}  // namespace
}  // namespace steward
