// Each question to the select plugin passes here. Backfill asks twice when a job would start, once
// as if the job shared nothing, and again for each later gap in its plan. A question that is the
// same as the one just before it gets the same answer, without the plugin's work. Steward's plugin
// gets every question, because it learns backfill's plans from them.

#include <memory>

#include "preemptions.hpp"
#include "scenario.hpp"
#include "stand_in.hpp"
#include "turns.hpp"

namespace steward::simulator {
namespace {

/// A window of backfill's plan, from Slurm 24.11. Earlier releases pass nothing in its place.
struct Window {
  std::time_t start;
  std::time_t end;
};

struct JobTest {
  job_record_t* job;
  bitstr_t* nodes;
  std::array<std::uint32_t, 3> node_counts;
  SlurmList candidates;
  const Window* window;
};

template <typename Plain>
void append_bytes(std::string& bytes, const Plain& value) {
  bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
}

bool excludes_cores(const void* excluded) {
#if STEWARD_SLURM_SINCE(23, 11)
  const auto* kept = static_cast<const resv_exc_t*>(excluded);
  return kept != nullptr && (kept->core_bitmap != nullptr || kept->exc_cores != nullptr ||
                             kept->gres_list_exc != nullptr || kept->gres_list_inc != nullptr);
#else
  return excluded != nullptr;
#endif
}

/// All that the plugin reads, but for the nodes on offer. The cluster is the same while the clock
/// stands, unless a job starts, and that takes a question of another kind.
std::string question_of(const JobTest& test) {
  job_record_t job = *test.job;
  auto details = *job.details;
  job.start_time = 0;  // These two are the answer.
  job.total_cpus = 0;
  // cons_tres tells "shares nothing" from "says nothing" only for a job with tasks per node.
  if (details.share_res != 1 && details.ntasks_per_node == 0) details.share_res = 0;
  std::string bytes;
  append_bytes(bytes, now());
  append_bytes(bytes, job);
  append_bytes(bytes, details);
  append_bytes(bytes, test.node_counts);
  if (STEWARD_SLURM_SINCE(24, 11) && test.window != nullptr) append_bytes(bytes, *test.window);
  for_each_in<job_record_t>(
      test.candidates, [&](const job_record_t& victim) { append_bytes(bytes, victim.job_id); });
  return bytes;
}

template <typename Ask>
int answer_once(const JobTest& test, std::string& last_question, Ask ask) {
  struct Free {
    void operator()(bitstr_t* bits) const { FREE_NULL_BITMAP(bits); }
  };
  static struct {
    std::unique_ptr<bitstr_t, Free> offered;
    std::unique_ptr<bitstr_t, Free> picked;
    int result;
    std::time_t start;
    std::uint32_t cpus;
  } last;
  job_record_t& job = *test.job;
  std::string question = question_of(test);
  if (question == last_question && bit_equal(test.nodes, last.offered.get()) != 0) {
    bit_copybits(test.nodes, last.picked.get());
    job.start_time = last.start;
    job.total_cpus = last.cpus;
    return last.result;
  }
  last.offered.reset(bit_copy(test.nodes));
  last.result = ask();
  last.picked.reset(bit_copy(test.nodes));
  last.start = job.start_time;
  last.cpus = job.total_cpus;
  last_question = std::move(question);
  return last.result;
}

}  // namespace

STAND_IN(int, select_g_job_test,
         (job_record_t * job, bitstr_t* nodes, std::uint32_t least, std::uint32_t most,
          std::uint32_t wanted, std::uint16_t mode, SlurmList candidates, SlurmList* victims,
          void* excluded, void* window)) {
  static const auto original = ORIGINAL(select_g_job_test);
  static const bool asks_again =
      scenario().value("asks_again", false) || view(slurm_conf.select_type) != "select/cons_tres";
  static std::string last_question;
  const auto ask = [&] {
    return original(job, nodes, least, most, wanted, mode, candidates, victims, excluded, window);
  };
  record_preemptions();
  // Backfill rewrites a job's features between its questions, behind a pointer.
  if (mode == SELECT_MODE_WILL_RUN && victims == nullptr && job->details->features_use == nullptr &&
      !excludes_cores(excluded) && !asks_again)
    return answer_once(
        {job, nodes, {least, most, wanted}, candidates, static_cast<Window*>(window)},
        last_question, ask);
  last_question.clear();
  const int result = ask();
  if (result == SLURM_SUCCESS && mode == SELECT_MODE_RUN_NOW && victims != nullptr)
    name_victims(*job, *victims);
  return result;
}

}  // namespace steward::simulator
