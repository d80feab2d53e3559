#include "nodes.hpp"

#include <map>

#include "describe.hpp"
#include "preemptions.hpp"
#include "records.hpp"
#include "requests.hpp"
#include "stand_in.hpp"
#include "work.hpp"

namespace steward::simulator {
namespace {

constexpr Time kEpilogTakes = std::chrono::milliseconds(20);

enum class Message { kScriptEnded, kEpilogEnded };
using Dues = std::multimap<Time, std::pair<Message, std::uint32_t>>;
Dues dues;

Dues::iterator owe(Message message, const job_record_t& job, Time delay) {
  const auto due = dues.emplace(now() + delay, std::pair(message, job.job_id));
  if (due == dues.begin()) wake(kNodeNews);
  return due;
}

/// One run of a job, from its start to its end or its requeue.
class JobRun {
 public:
  explicit JobRun(const job_record_t& job) : left_(run_time_of(job)) { go_on(job); }

  void go_on(const job_record_t& job) {
    if (since_) return;
    since_ = now();
    // The other components of a het job have no script, and end with the first.
    if (job.het_job_offset == 0 || job.het_job_id == 0)
      end_ = owe(Message::kScriptEnded, job, left_);
  }
  void halt() {
    if (!since_) return;
    const Time spell = now() - *std::exchange(since_, std::nullopt);
    done_ += spell;
    left_ -= spell;
    if (end_) dues.erase(*std::exchange(end_, std::nullopt));
  }
  [[nodiscard]] Time done() const { return done_; }
  [[nodiscard]] Time left() const { return left_; }

 private:
  Time left_;
  Time done_{};
  std::optional<Time> since_;
  std::optional<Dues::iterator> end_;
};
std::map<std::uint32_t, JobRun> job_runs;
Time last_end{};

template <typename Sent>
Sent message_about(const job_record_t& job, char* node) {
  Sent message{};
#if STEWARD_SLURM_SINCE(25, 11)
  message.step_id = job.step_id;
  message.step_id.job_id = job.job_id;
#else
  message.job_id = job.job_id;
#endif
  message.node_name = node;
  return message;
}

void end_script(const job_record_t& job) {
  job_runs.at(job.job_id).halt();
  auto message = message_about<complete_batch_script_msg_t>(job, job.batch_host);
  tell_controller(REQUEST_COMPLETE_BATCH_SCRIPT, &message);
}

void end_epilogs(const job_record_t& job) {
  if (!IS_JOB_COMPLETING((&job)) || job.node_bitmap_cg == nullptr) return;
  std::vector<epilog_complete_msg_t> messages;
  for (int i = 0; node_record_t* node = next_node(&i); ++i) {
    if (bit_test(job.node_bitmap_cg, i) != 0)
      messages.push_back(message_about<epilog_complete_msg_t>(job, node->name));
  }
  for (epilog_complete_msg_t& message : messages)
    tell_controller(MESSAGE_EPILOG_COMPLETE, &message);
}

// Slurm calls this for each change of a job, too.
int see_start(const job_record_t& job) {
  if (IS_JOB_RUNNING((&job)) && job_runs.try_emplace(job.job_id, job).second)
    record("start", describe_start(job));
  return SLURM_SUCCESS;
}

}  // namespace

void answer_for_nodes() {
  const slurmctld_lock_t locks{READ_LOCK, WRITE_LOCK, WRITE_LOCK, NO_LOCK, NO_LOCK};
  lock_slurmctld(locks);
  for (int i = 0; node_record_t* node = next_node(&i); ++i) node_did_resp(node->name);
  unlock_slurmctld(locks);
}

Time send_due_messages() {
  record_preemptions();
  while (!dues.empty() && dues.begin()->first <= now()) {
    const auto [message, id] = dues.begin()->second;
    const job_record_t* job = find_job_record(id);
    if (message == Message::kScriptEnded) {
      end_script(*job);
      continue;
    }
    dues.erase(dues.begin());
    if (job != nullptr) end_epilogs(*job);
  }
  agent_purge();
  return dues.empty() ? kNever : dues.begin()->first;
}

Time last_busy() { return job_runs.empty() && dues.empty() ? last_end : now(); }

STAND_IN(int, jobacct_storage_g_job_start, (void*, job_record_t* job)) { return see_start(*job); }
STAND_IN(int, jobacct_storage_job_start_direct, (void*, job_record_t* job)) {
  return see_start(*job);
}

STAND_IN(int, jobacct_storage_g_job_suspend, (void*, job_record_t* job)) {
  const auto run = job_runs.find(job->job_id);
  if (run == job_runs.end()) return SLURM_SUCCESS;
  IS_JOB_RUNNING(job) ? run->second.go_on(*job) : run->second.halt();
  if (IS_JOB_RUNNING(job) || IS_JOB_SUSPENDED(job))
    record(IS_JOB_RUNNING(job) ? "resumption" : "suspension", describe_job(*job));
  return SLURM_SUCCESS;
}

STAND_IN(int, jobacct_storage_g_job_complete, (void*, job_record_t* job)) {
  if (tag_of(*job).is_null() && !job_runs.contains(job->job_id)) return SLURM_SUCCESS;
  record_preemptions();
  Json end = describe_end(*job);
  if (auto run = job_runs.extract(job->job_id)) {
    run.mapped().halt();
    end["ran"] = std::chrono::round<std::chrono::seconds>(run.mapped().done()).count();
    end["undone"] = std::chrono::round<std::chrono::seconds>(run.mapped().left()).count();
    owe(Message::kEpilogEnded, *job, kEpilogTakes);
    last_end = now();
  }
  record("end", std::move(end));
  return SLURM_SUCCESS;
}

}  // namespace steward::simulator
