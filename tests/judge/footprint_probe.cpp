// Preloaded beside the simulator, this submits the requests of footprints.py, as sbatch would, and
// says what the footprint foresees for each.

#include <fstream>
#include <nlohmann/json.hpp>

#include "limits/fit.hpp"
#include "limits/look_up.hpp"
#include "slurm/client/client.hpp"
#include "slurm/client/sbatch.hpp"
#include "slurm/controller/stored_jobs.hpp"

namespace steward {
namespace {

using Json = nlohmann::json;

Json json_of(const Tres& amounts) {
  Json all = Json::object();
  amounts.for_each(
      [&](Resource resource, std::uint64_t count) { all[std::string(resource.name())] = count; });
  return all;
}

Json footprint_of(const Site& site, Job job, const Partition& partition) {
  look_up_names(site, no_records(), job);
  const Fit fit(site, job);
  const Footprint& footprint = fit.footprint(partition);
  const auto ends = [](const Size& least, const Size& most) {
    return Json{{"total", {json_of(least.total), json_of(most.total)}},
                {"fullest", {json_of(least.fullest), json_of(most.fullest)}}};
  };
  Json answer{{"is_possible", footprint.is_possible()},
              {"bounds", ends(footprint.bound(Bound::kLeast), footprint.bound(Bound::kMost))}};
  for (std::uint64_t nodes = footprint.fewest_nodes(); nodes <= footprint.most_nodes(); ++nodes)
    answer["on"][std::to_string(nodes)] =
        ends(footprint.on(nodes, Bound::kLeast), footprint.on(nodes, Bound::kMost));
  return answer;
}

/// Zero if Slurm refuses it.
JobId submit(job_desc_msg_t& request) {
  request.user_id = request.group_id = 0;
  assign(request.script, "#!/bin/sh\n");
  request.environment = static_cast<char**>(xcalloc(2, sizeof(char*)));
  request.environment[0] = slurm_copy("PATH=/bin");
  request.env_size = 1;
  submit_response_msg_t* reply = nullptr;
  if (slurm_submit_batch_job(&request, &reply) != SLURM_SUCCESS || reply == nullptr) return 0;
#if STEWARD_SLURM_SINCE(25, 11)
  const JobId id = reply->step_id.job_id;
#else
  const JobId id = reply->job_id;
#endif
  slurm_free_submit_response_response_msg(reply);
  return id;
}

Json try_next() {
  static std::ifstream requests("requests.jsonl");
  static const auto site =
      bind_site(std::make_shared<const Policy>(), load_cluster().value().cluster, {});
  static JobId last = 0;
  if (last != 0)
    slurm_kill_job2(std::to_string(std::exchange(last, 0)).c_str(), SIGKILL, 0, nullptr);
  std::string line;
  if (!std::getline(requests, line)) return nullptr;
  const Result<Submission> submission = read_submission(Json::parse(line).get<Names>());
  if (!submission || !submission->components.front().request) return {{"id", 0}};
  const Job& job = submission->components.front().job;
  const Partition& partition = *site->cluster->find_partition(job.partitions.front());
  last = submit(*submission->components.front().request);
  Json answer{{"id", last}, {"sent", footprint_of(*site, job, partition)}};
  // Updates and guarantees go by the controller's record.
  const ControllerLock lock(kSchedule);
  if (const job_record_t* record = find_job_record(last))
    answer["stored"] = footprint_of(*site, job_of(*record), partition);
  return answer;
}

}  // namespace
}  // namespace steward

extern "C" [[gnu::visibility("default")]] const char* steward_footprint() {
  static std::string answer;
  return (answer = steward::try_next().dump()).c_str();
}
