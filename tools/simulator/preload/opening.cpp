#include "opening.hpp"

#include <fstream>
#include <list>

#include "base/format.hpp"
#include "database.hpp"
#include "records.hpp"
#include "scenario.hpp"
#include "work.hpp"

namespace steward::simulator {
namespace {

using std::chrono::seconds;

/// With Slurm's defaults, both schedulers have then had a full pass.
constexpr seconds kBothPasses{70};

struct RunningJob {  // NOLINT(bugprone-exception-escape): as for a Work
  Json line;
  bool has_one_node = true;
  /// Those that have all its nodes and are yet to be tried, the best last.
  std::vector<const part_record_t*> partitions = {};
  std::uint32_t id = 0;
};

RunningJob job_of(Json line) {
  RunningJob job{std::move(line)};
  std::string hostlist = job.line.at("nodes");
  bitstr_t* nodes = nullptr;
#if STEWARD_SLURM_SINCE(24, 11)
  const int status = node_name2bitmap(hostlist.data(), false, &nodes, nullptr);
#else
  const int status = node_name2bitmap(hostlist.data(), false, &nodes);
#endif
  job.has_one_node = nodes != nullptr && bit_set_count(nodes) == 1;
  for_each_in<part_record_t>(part_list, [&](const part_record_t& partition) {
    if (status == SLURM_SUCCESS && partition.node_bitmap != nullptr &&
        bit_super_set(nodes, partition.node_bitmap) != 0)
      job.partitions.push_back(&partition);
  });
  FREE_NULL_BITMAP(nodes);
  // In a low tier, a job could be preempted that was safe.
  std::ranges::stable_sort(job.partitions, {}, [&](const part_record_t* partition) {
    return std::pair(job.line.at("partition") == partition->name, partition->priority_tier);
  });
  return job;
}

void submit_to_next_partition(RunningJob& job) {
  for (job.id = 0; job.id == 0 && !job.partitions.empty(); job.partitions.pop_back()) {
    const part_record_t& partition = *job.partitions.back();
    Json line = job.line;
    line["parts"][0].update(
        {{"partition", partition.name},
         {"nodelist", line.at("nodes")},
         {"time", std::min(line.at("minutes").get<std::uint32_t>(), partition.max_time)}});
    job.id = submit(line);
  }
}

/// Once it runs, it gets the limit that ends when its real one did.
bool has_started(const RunningJob& job) {
  const job_record_t* record = find_job_record(job.id);
  if (record == nullptr || !IS_JOB_RUNNING(record)) return false;
  const std::int64_t minutes = job.line.at("minutes");
  const std::int64_t end = std::max<std::int64_t>(
      job.line.at("began").get<std::int64_t>() + 60 * minutes, job.line.at("ends"));
  std::string id = std::to_string(job.id);
  job_desc_msg_t update;
  slurm_init_job_desc_msg(&update);
  update.job_id_str = id.data();
  update.time_limit = minutes == INFINITE ? INFINITE : (end - record->start_time + 59) / 60;
  job_array_resp_msg_t* reply = nullptr;
  slurm_update_job2(&update, &reply);
  slurm_free_job_array_resp(reply);
  return true;
}

class Opening {
 public:
  explicit Opening(const std::function<void(Time)>& advance_to) : advance_to_(advance_to) {
    std::ifstream lines("running.jsonl");
    for (std::string line; std::getline(lines, line);)
      unplaced_.push_back(job_of(Json::parse(line)));
  }

  void play() {
    // Slurm may lay a job of several nodes out otherwise than it did, so it gets what is left.
    for (bool has_tried = true; has_tried && now() + 2 * kBothPasses < until_;) {
      has_tried = try_those_with_one_node(true);
      has_tried = try_those_with_one_node(false) || has_tried;
    }
    while (now() < until_) wait(seconds(30));
    for (RunningJob& job : unplaced_) {
      job.line["parts"][0]["time"] = job.line.at("runs").get<std::int64_t>() / 60 + 1;
      job.line.erase("ends");
      submit(job.line);
    }
    if (!unplaced_.empty())
      note(
          text("Of the jobs that were running at the start, {} could not be put on the same nodes, "
               "and so began in the queue.",
               unplaced_.size()));
  }

 private:
  /// What runs before the period is no use of anyone's fair share.
  void wait(seconds span) {
    set_usage(scenario()["opening"].at("usage"));
    advance_to_(std::min<Time>(now() + span, until_));
  }

  bool try_those_with_one_node(bool has_one_node) {
    const auto is_tried = [](const RunningJob& job) { return job.id != 0; };
    for (RunningJob& job : unplaced_) {
      if (job.has_one_node == has_one_node) submit_to_next_partition(job);
    }
    if (std::ranges::none_of(unplaced_, is_tried)) return false;
    for (Time last_start = now(); std::ranges::any_of(unplaced_, is_tried) &&
                                  now() < std::min<Time>(last_start + kBothPasses, until_);) {
      wait(seconds(5));
      if (unplaced_.remove_if(
              [&](const RunningJob& job) { return is_tried(job) && has_started(job); }) > 0)
        last_start = now();
    }
    for (RunningJob& job : unplaced_) {
      if (is_tried(job))
        slurm_kill_job2(std::to_string(std::exchange(job.id, 0)).c_str(), SIGKILL, 0, nullptr);
    }
    return true;
  }

  const std::function<void(Time)>& advance_to_;
  const Time until_ = seconds(scenario()["opening"].at("until"));
  std::list<RunningJob> unplaced_;
};

}  // namespace

void play_opening(const std::function<void(Time)>& advance_to) { Opening(advance_to).play(); }

}  // namespace steward::simulator
