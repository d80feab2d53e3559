// The list that a queued job gets when it is routed again.

#include "admission/reroute.hpp"

#include "tests/unit/sites.hpp"

namespace steward {
namespace {

struct RerouteRow {
  const char* name;
  const char* list;
  const char* named = "";
  const char* given = nullptr;  ///< Null if it is the list.
  std::optional<int> hours = 1;
  const char* more_policy = "";
  const char* want;
};

std::string rerouted(const Site& site, const RerouteRow& row) {
  const Identity chemist{7, "u", "", {"chemistry"}};
  Request request{.job = {.user = &chemist, .uid = 7, .queued_in = split_list(row.list)}};
  if (row.hours) request.job.time_limit = Minutes(60 * *row.hours);
  const Reroute answer =
      reroute(site, request,
              {split_list(row.named), split_list(row.given != nullptr ? row.given : row.list)});
  return join(answer.list) + (answer.refusal ? " kept: " + answer.refusal->id : "");
}

TEST(Reroute, GivesTheListOfANewJobAndChangesNothingElse) {
  for (const RerouteRow& row : std::vector<RerouteRow>{
           {.name = "gains_and_loses", .list = "physics", .want = "chemistry,science,steward-any"},
           {.name = "keeps_its_class",
           .list = "chemistry",
           .named = "long",
           .want = "chemistry,science"},
           {.name = "keeps_what_a_rule_chose",
           .list = "science",
           .named = "science,gone",
           .want = "science"},
           {.name = "class_is_gone",
           .list = "science",
           .named = "huge",
           .want = "science kept: unknown_partition"},
           {.name = "too_long_now",
           .list = "chemistry",
           .hours = 150,
           .want = "chemistry kept: member_time"},
           {.name = "without_a_time_is_no_short_guest",
           .list = "chemistry",
           .hours = {},
           .want = "chemistry,science"},
           {.name = "edited_list_gains_nothing",
           .list = "science",
           .given = "chemistry,science",
           .want = "science"},
           {.name = "edited_list_loses_ours",
           .list = "physics,science,steward-any",
           .given = "physics,science",
           .want = "science,steward-any"},
           {.name = "edited_list_is_never_emptied",
           .list = "physics",
           .given = "physics,science",
           .want = "physics kept: no_partition"},
           {.name = "rules_strike",
           .list = "chemistry",
           .more_policy = "rules: [{name: r, when: 'partition == \"science\"', refuse: no}]",
           .want = "chemistry,steward-any"},
           {.name = "other_rules_rest",
           .list = "chemistry",
           .more_policy =
                "rules: [{name: r, set: {time: 50h}}, {name: s, when: 'time < 2h', refuse: no}]",
           .want = "chemistry,science,steward-any"}}) {
    const auto site = site_of(faculty_nodes(), std::string(kFaculty) + row.more_policy);
    EXPECT_EQ(rerouted(*site, row), row.want) << row.name;
  }
}

/// The faculty's site, with a change to each partition.
template <typename Change>
std::shared_ptr<const Site> faculty_with(Change change) {
  const auto site = site_of(faculty_nodes(), kFaculty);
  std::vector<Partition> partitions = site->cluster->partitions();
  partitions.push_back(partition_on(site->nodes(), "debug", "s1"));
  std::ranges::for_each(partitions, change);
  return bind_site(site->policy, std::make_shared<Cluster>(faculty_nodes(), partitions), {});
}

TEST(Reroute, ADrainClosesAPartitionOnlyToJobsThatAreNotInIt) {
  const auto drained = faculty_with([](Partition& p) { p.takes_jobs = p.name == "chemistry"; });
  EXPECT_EQ(rerouted(*drained, {.list = "science"}), "chemistry,science");
}

TEST(Reroute, MovesNoJobWhereItCouldNeverStart) {
  std::vector partitions{partition_on(*faculty_nodes(), "general", "s1"),
                         partition_on(*faculty_nodes(), "chem", "c1"),
                         partition_on(*faculty_nodes(), "dept", "p1")};
  partitions[0].is_default = true;
  partitions[0].max_time = Minutes(120);
  partitions[2].groups = {"dept"};
  const auto site = bind_site(std::make_shared<Policy>(),
                              std::make_shared<Cluster>(faculty_nodes(), partitions), {});
  EXPECT_EQ(rerouted(*site, {.list = "chem"}), "general");
  EXPECT_EQ(rerouted(*site, {.list = "chem", .hours = 3}), "chem kept: no_partition");
  EXPECT_EQ(rerouted(*site, {.list = "chem", .named = "dept"}), "chem kept: no_partition");
}

TEST(Reroute, IsDueWhenThePolicyOrItsPartitionsChange) {
  const std::string digest = faculty_with([](Partition&) {})->routing_digest;
  EXPECT_EQ(faculty_with([](Partition& p) { p.takes_jobs = false; })->routing_digest, digest);
  EXPECT_EQ(faculty_with([](Partition& p) { p.members = {{7}}; })->routing_digest, digest);
  EXPECT_NE(faculty_with([](Partition& p) { p.denied_qos = {"x"}; })->routing_digest, digest);
  EXPECT_NE(site_of(faculty_nodes(), std::string(kFaculty) + "default_time: 5")->routing_digest,
            digest);
}

TEST(Reroute, InfersTheRouteOfAJobWithoutANote) {
  const auto site = faculty_with([](Partition&) {});
  const auto named = [&](const char* list, const char* job_class, bool is_chained) {
    const auto route = inferred_route(*site, list, job_class, is_chained);
    return route ? join(route->named) : "not routed";
  };
  EXPECT_EQ(named("debug", "", false), "not routed");
  EXPECT_EQ(named("science", "", false), "");
  EXPECT_EQ(named("debug,science", "", false), "");
  EXPECT_EQ(named("debug,science", "", true), "debug,science");
  EXPECT_EQ(named("debug", "long", true), "long");
}

}  // namespace
}  // namespace steward
