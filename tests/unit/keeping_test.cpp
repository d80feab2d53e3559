#include "reports.hpp"

namespace steward {
namespace {

struct HoldersJob {
  const char* nodes;  ///< Empty if it never started.
  std::uint64_t cpus;
  UnixTime eligible;
  UnixTime start;
  UnixTime end;
  bool was_held_by_limit = false;
};

std::string keeping_of(const char* amount, const std::vector<HoldersJob>& all) {
  const auto site = site_of(
      table_of({{"n[1-4]", 1}, {"far", 9}}),
      text("{{version: 1, guarantees: {{lab: {{groups: physics, from: weight<5, {}}}}}}}", amount));
  std::vector<PastJob> jobs;
  for (const HoldersJob& one : all) {
    PastJob& job =
        jobs.emplace_back(job_of(kPhysicist, one.nodes, one.cpus, 0, during(one.start, one.end)));
    job.id = jobs.size();
    job.partition = "main";
    job.asked_cpus = one.cpus;
    job.waited = during(one.eligible, one.start);
    job.has_started = !job.nodes.empty();
    job.was_held_by_limit = one.was_held_by_limit;
  }
  const GuaranteeUsage usage = usage_of(*site, jobs).guarantees.at(0);
  const Keeping& keeping = usage.keeping;
  return text("{}, {} fit, job {} waited {}, within {}", keeping.is_kept ? "kept" : "broken",
              keeping.fitting_jobs, keeping.longest_job, keeping.longest_wait,
              usage.amounts.at(0).within);
}

TEST(Keeping, CountsOnlyTheWaitsThatTheGuaranteeRulesOut) {
  struct Case {
    const char* name;
    const char* amount;
    std::vector<HoldersJob> jobs;
    const char* want;
  };
  const std::vector<Case> cases{
      {"at_once", "cpus: 4", {{"n1", 4, 0, 2, 12}}, "kept, 1 fit, job 1 waited 2, within 40"},
      {"late", "cpus: 4", {{"n1", 2, 0, 200, 210}}, "broken, 1 fit, job 1 waited 200, within 20"},
      {"late_for_borrowers",
       "cpus: 4, lend_up_to: 5m",
       {{"n1", 2, 0, 200, 210}},
       "kept, 1 fit, job 1 waited 200, within 20"},
      {"too_large",
       "cpus: 4",
       {{"n[1-2]", 8, 0, 200, 210}},
       "kept, 0 fit, job 0 waited 0, within 40"},
      {"behind_its_own",
       "cpus: 4",
       {{"n1", 4, 0, 0, 300}, {"n1", 4, 0, 303, 313}},
       "kept, 2 fit, job 2 waited 3, within 1240"},
      {"beyond_the_amount",
       "cpus: 4",
       {{"n1", 4, 0, 0, 10}, {"n2", 4, 0, 0, 10}},
       "kept, 1 fit, job 0 waited 0, within 40"},
      {"behind_an_older_one_that_waits_for_its_own",
       "cpus: 4",
       {{"n1", 2, 0, 0, 300}, {"n1", 4, 5, 300, 400}, {"n1", 2, 10, 400, 410}},
       "kept, 3 fit, job 0 waited 0, within 1020"},
      {"passed_over_and_then_no_longer_fitting",
       "cpus: 4",
       {{"n1", 4, 0, 300, 310}, {"n1", 1, 200, 200, 300}},
       "broken, 2 fit, job 1 waited 200, within 140"},
      {"cancelled_in_the_queue",
       "cpus: 4",
       {{"", 2, 0, 500, 500}},
       "broken, 1 fit, job 1 waited 500, within 0"},
      {"still_waiting",
       "cpus: 4",
       {{"", 2, 100, 5000, 5000}},
       "broken, 1 fit, job 1 waited 900, within 0"},
      {"held_by_a_limit",
       "cpus: 4",
       {{"n1", 2, 0, 200, 210, true}},
       "kept, 0 fit, job 0 waited 0, within 20"},
      {"elsewhere", "cpus: 4", {{"far", 2, 0, 200, 210}}, "kept, 0 fit, job 0 waited 0, within 0"},
      {"two_on_one_node_leave_the_other",
       "count: 2",
       {{"n1", 2, 0, 0, 400}, {"n1", 2, 1, 1, 401}, {"n2", 4, 2, 102, 112}},
       "broken, 3 fit, job 3 waited 100, within 410"},
  };
  for (const Case& one : cases) EXPECT_EQ(keeping_of(one.amount, one.jobs), one.want) << one.name;
}

}  // namespace
}  // namespace steward
