// One more thread of the controller's plays the scenario, and ends the process after it.

#include <fstream>
#include <mutex>
#include <thread>

#include "../confine.hpp"
#include "base/format.hpp"
#include "database.hpp"
#include "describe.hpp"
#include "devices.hpp"
#include "events.hpp"
#include "nodes.hpp"
#include "opening.hpp"
#include "records.hpp"
#include "scenario.hpp"
#include "stand_in.hpp"
#include "work.hpp"

namespace steward::simulator {
namespace {

using std::chrono::seconds;

constexpr seconds kWarmUp{10};
/// Slurm's timers strike on the whole second, and no real request is tied to them.
constexpr Time kIntoTheSecond = std::chrono::milliseconds(500);
constexpr seconds kSweepEvery{600};
/// After the last job, the queue is stuck if nothing has run for this long and nothing is due.
constexpr seconds kPatience{900};
/// A cluster that has nothing to do for this long jumps to just before its next job or event. What
/// is left of the wait lets the controller catch up with the time.
constexpr seconds kLongestIdle = std::chrono::hours(6);
constexpr seconds kCatchingUp = std::chrono::minutes(20);
/// For an event or the end of a reservation.
constexpr seconds kLongestAwaited = std::chrono::days(60);

Time moment_of(const Json& item) { return seconds(item.at("at")) + kIntoTheSecond; }

bool has_pending_job() {
  bool found = false;
  for_each_in<job_record_t>(
      job_list, [&](const job_record_t& job) { found = found || IS_JOB_PENDING((&job)); });
  return found;
}

class Player {
 public:
  void play() {
    if (scenario().contains("opening")) play_opening([&](Time until) { advance_to(until); });
    std::ifstream jobs("jobs.jsonl");
    for (std::string line; std::getline(jobs, line);) {
      const Json job = Json::parse(line);
      advance_to(moment_of(job));
      submit(job);
    }
    run_queue_dry();
    for_each_in<job_record_t>(job_list, [](const job_record_t& job) {
      if (IS_JOB_PENDING((&job))) record("stuck", describe_pending(job));
    });
  }

 private:
  [[nodiscard]] Time next_event() const {
    return events_done_ < events_.size() ? moment_of(events_[events_done_]) : kNever;
  }

  void advance_to(Time until) {
    for (;;) {
      const bool has_event = next_event() <= now();
      if (has_event) apply(events_[events_done_++]);
      const Time next_message = send_due_messages();
      if (look_every_ > Time(0) && (has_event || now() >= next_look_)) look();
      if (now() >= next_sweep_) sweep();
      if (next_event() <= now()) continue;
      if (now() >= until) return;
      const Time next = std::min({until, next_event(), next_message, next_look_});
      const bool is_far = next > now() + kLongestIdle;
      if (is_far && last_busy() + kCatchingUp < now() && !has_pending_job())
        set_clock(next - kCatchingUp);
      wait_for(kNodeNews, is_far ? std::min<Time>(next, now() + kCatchingUp) : next);
    }
  }

  void look() {
    record("look", describe_cluster());
    next_look_ = now() + look_every_;
  }

  void sweep() {
    forget_purged_jobs();
    std::fflush(stdout);
    next_sweep_ = now() + kSweepEvery;
  }

  /// When a pending job may next get a chance by time alone. Nothing if none is pending.
  [[nodiscard]] std::optional<Time> last_hope() const {
    std::optional<Time> hope;
    const auto consider = [&](Time time) { hope = std::max(hope.value_or(time), time); };
    for_each_in<job_record_t>(job_list, [&](const job_record_t& job) {
      if (IS_JOB_PENDING((&job))) consider(seconds(job.details->begin_time));
    });
    if (!hope) return hope;
    if (next_event() < now() + kLongestAwaited) consider(next_event());
    for (const Json& reservation : describe_cluster().value("reservations", Json::array())) {
      if (seconds(reservation["end"]) < script_end_ + kLongestAwaited)
        consider(seconds(reservation["end"]));
    }
    return hope;
  }

  void run_queue_dry() {
    script_end_ = now();
    const Time stop = scenario().contains("stop") ? Time(seconds(scenario()["stop"])) : kNever;
    for (Time awaited = now(); now() < stop;) {
      advance_to(now() + seconds(10));
      if (last_busy() == now()) continue;
      const std::optional<Time> hope = last_hope();
      awaited = std::max({awaited, last_busy(), hope.value_or(awaited)});
      if (!hope || now() > awaited + kPatience) return;
    }
  }

  const Json& events_ = listed("events");
  std::size_t events_done_ = 0;
  const Time look_every_ = seconds(scenario().value("look_every", 0));
  Time next_look_ = look_every_ > Time(0) ? now() : kNever;
  Time next_sweep_ = now();
  Time script_end_{};
};

void start_player() {
  std::thread([] {
    try {
      wait_for(nullptr, now() + seconds(1));
      finish_database();
      make_up_devices();
      answer_for_nodes();
      record("cluster", describe_capacity());
      Player().play();
      finish();
    } catch (const std::exception& fault) {
      give_up(fault.what());
    }
  }).detach();
}

[[gnu::constructor]] void begin_run() {
  if (const Result<void> confined = forbid_programs(); !confined) give_up(confined.error().message);
  if (slurm_api_version() != SLURM_API_VERSION)
    give_up("this slurmctld is not the release that Steward was built for");
  set_clock(seconds(scenario().at("start")) - kWarmUp);
}

}  // namespace

// The controller's last call into its library before it serves.
#if STEWARD_SLURM_SINCE(23, 11)
STAND_IN(int, mcs_g_init, ()) {
  static std::once_flag once;
  std::call_once(once, start_player);
  return ORIGINAL(mcs_g_init)();
}
#else
STAND_IN(int, slurm_mcs_init, ()) {
  static std::once_flag once;
  std::call_once(once, start_player);
  return ORIGINAL(slurm_mcs_init)();
}
#endif

}  // namespace steward::simulator
