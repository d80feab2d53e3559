#include "slurm/controller/policy_watch.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <future>

#include "admission/review.hpp"
#include "policy/loader.hpp"
#include "slurm/configured.hpp"

namespace steward {
namespace {

namespace fs = std::filesystem;
using std::chrono::seconds;

constexpr std::chrono::milliseconds kPeriod{250};
/// A file must rest this long before it is read, so that an editor has finished with it.
constexpr seconds kSettleTime{1};
constexpr seconds kReviewEvery{2};
constexpr seconds kRosterWait{2};
constexpr seconds kRosterEvery{60};

using Stamp = std::array<std::int64_t, 4>;

Stamp stamp_of(const fs::path& path) {
  struct stat status {};
  if (stat(path.c_str(), &status) != 0) return {};
  return {static_cast<std::int64_t>(status.st_ino), status.st_size, status.st_ctim.tv_sec,
          status.st_ctim.tv_nsec};
}

/// A policy file that has been read, but is not in force.
struct Draft {
  std::optional<std::string> source;
  PolicyInForce in_force;
  std::weak_ptr<const Cluster> refused_on;
};

class PolicyWatch {
 public:
  explicit PolicyWatch(Runtime& runtime)
      : runtime_(runtime),
        path_(fs::path(view(slurm_conf.slurm_conf)).replace_filename("steward.yaml")),
        last_good_(fs::path(view(slurm_conf.state_save_location)) / "steward.last-good.yaml") {}

  bool start() {
    seen_ = read_ = stamp_of(path_);
    const auto cluster = configured_cluster();
    const bool routes_jobs =
        has(split_list(view(slurm_conf.job_submit_plugins)), "steward") ||
        has(split_list(view(slurm_conf.job_submit_plugins)), "job_submit/steward");
    Result<Draft> draft = read(path_);
    const auto problem = draft ? judge(*draft, cluster, routes_jobs) : draft.error().message;
    if (!problem) {
      runtime_.put_in_force(std::make_shared<const PolicyInForce>(draft->in_force));
      record(*draft);
    } else if (!fall_back(*problem)) {
      return false;
    } else if (draft) {
      waiting_ = std::move(*draft);
    }
    ticker_.start("steward-policy", kPeriod,
                  [this] { guarded("the policy watch", [this] { tick(); }); });
    return true;
  }

 private:
  bool fall_back(const std::string& problem) {
    if (const Result<Draft> saved = read(last_good_); saved && saved->source) {
      runtime_.put_in_force(std::make_shared<const PolicyInForce>(saved->in_force));
    } else if (std::getenv("SLURMCTLD_RECONF") == nullptr) {  // NOLINT(concurrency-mt-unsafe)
      // From 23.11 a reconfigure is a new process, which must go on as the old one did.
      log_error(problem +
                "; there is no earlier policy to fall back on, so the controller does not start");
      return false;
    }
    complain(problem);
    return true;
  }

  void complain(const std::string& problem) {
    if (std::exchange(complaint_, problem) != problem)
      log_error(problem + "; the last good policy stays in force");
  }

  Result<Draft> read(const fs::path& path) {
    Result<std::optional<std::string>> source = read_policy_file(path);
    if (!source) return failure_of(source);
    Draft draft{std::move(*source), {}, {}};
    if (!draft.source) return draft;
    Result<Policy> policy = parse_policy(*draft.source, path.string());
    if (!policy) return failure_of(policy);
    draft.in_force.policy = std::make_shared<const Policy>(std::move(*policy));
    draft.in_force.digest = policy_digest(*draft.source);
    draft.in_force.roster =
        fetch_roster(*draft.in_force.policy).value_or(runtime_.in_force()->roster);
    return draft;
  }

  /// Nothing if the directory is slow. Only one look-up is ever under way.
  std::optional<Roster> fetch_roster(const Policy& policy) {
    next_roster_ = Clock::now() + kReviewEvery;
    if (roster_.valid() && roster_.wait_for(seconds(0)) != std::future_status::ready)
      return std::nullopt;
    auto task = std::make_shared<std::packaged_task<Roster()>>(
        [users = policy.named(&Members::users), groups = policy.named(&Members::groups)] {
          return look_up_roster(users, groups);
        });
    roster_ = task->get_future();
    start_thread("steward-roster", [task] { (*task)(); });
    if (roster_.wait_for(kRosterWait) != std::future_status::ready) return std::nullopt;
    Roster roster = roster_.get();
    for (const auto& user : roster.users) runtime_.directory().peek(user.second.uid.value_or(0));
    next_roster_ = roster.users.empty() && roster.unknown_users.empty()
                       ? Clock::time_point::max()
                       : Clock::now() + kRosterEvery;
    return roster;
  }

  static std::optional<std::string> judge(Draft& draft,
                                          const std::shared_ptr<const Cluster>& cluster,
                                          bool routes_jobs) {
    draft.refused_on = cluster;
    return objection(*bind_site(draft.in_force.policy, cluster, draft.in_force.roster),
                     draft.in_force.roster, routes_jobs);
  }

  void record(const Draft& draft) {
    complaint_.clear();
    reported_.clear();
    next_review_ = {};
    std::error_code ignored;
    if (!draft.source) {
      fs::remove(last_good_, ignored);
      return log_info(
          text("there is no {}; filters work, and jobs are left alone", path_.string()));
    }
    unsaved_ = draft.source;
    log_info(text("policy {} is in force{}, from {}", draft.in_force.digest,
                  draft.in_force.policy->audit ? " as an audit" : "", path_.string()));
  }

  /// Only a serving controller writes to the state folder: by then it exists, and is its own.
  void save(const std::string& source) const {
    const std::string temporary = last_good_.string() + ".new";
    const int file = open(temporary.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    const bool is_written =
        file >= 0 &&
        write(file, source.data(), source.size()) == static_cast<ssize_t>(source.size()) &&
        fsync(file) == 0;
    const bool is_saved = is_written && rename(temporary.c_str(), last_good_.c_str()) == 0;
    if (!is_saved)
      log_error(
          text("cannot save {}: {}", last_good_.string(), std::generic_category().message(errno)));
    if (file >= 0) close(file);
  }

  void tick() {
    if (!is_serving()) return;
    follow_groups();
    follow_file();
    if (waiting_) try_waiting();
    if (unsaved_) save(*std::exchange(unsaved_, std::nullopt));
    if (Clock::now() >= next_roster_) renew_roster();
    if (Clock::now() >= next_review_) report();
  }

  void follow_groups() {
    const Stamp groups = stamp_of("/etc/group");
    if (std::exchange(groups_, groups) != groups) runtime_.directory().expire();
    runtime_.directory().refresh();
  }

  void follow_file() {
    const Stamp stamp = stamp_of(path_);
    if (std::exchange(seen_, stamp) != stamp) changed_ = Clock::now();
    if (stamp == read_ || Clock::now() - changed_ < kSettleTime) return;
    Result<Draft> draft = read(path_);
    if (stamp_of(path_) != stamp) return;
    read_ = stamp;
    waiting_.reset();
    complaint_.clear();
    if (draft) {
      waiting_ = std::move(*draft);
    } else {
      complain(draft.error().message);
    }
  }

  /// A policy that the cluster does not fit is tried again whenever the cluster changes.
  void try_waiting() {
    std::shared_ptr<const Cluster> cluster;
    if (!while_serving(kReadCluster, [&] { cluster = runtime_.site()->cluster; }) ||
        cluster == waiting_->refused_on.lock())
      return;
    if (const auto problem = judge(*waiting_, cluster, runtime_.plugins().job_submit))
      return complain(*problem);
    waiting_->refused_on.reset();
    if (!put_in_force(waiting_->in_force)) return;
    record(*waiting_);
    waiting_.reset();
  }

  bool put_in_force(const PolicyInForce& in_force) {
    const auto shared = std::make_shared<const PolicyInForce>(in_force);
    return while_serving(kSchedule, [&] { runtime_.put_in_force(shared); });
  }

  void renew_roster() {
    PolicyInForce in_force = *runtime_.in_force();
    const auto roster = fetch_roster(*in_force.policy);
    if (!roster || *roster == in_force.roster) return;
    in_force.roster = *roster;
    put_in_force(in_force);
  }

  /// Logs each finding once, when it appears.
  void report() {
    std::shared_ptr<const Site> site;
    if (!while_serving(kReadCluster, [&] { site = runtime_.site(); })) return;
    next_review_ = Clock::now() + kReviewEvery;
    Findings findings = missing_plugins(*site->policy, runtime_.plugins());
    if (site == reviewed_.lock() && findings.errors == missing_) return;
    reviewed_ = site;
    missing_ = findings.errors;
    findings.add(site->findings);
    if (!site->policy->audit) {
      if (const auto missing = missing_partitions(*site)) findings.errors.push_back(*missing);
      findings.add(partition_drift(*site));
    }
    ByName<bool> current;
    for (const Names* lines : {&findings.errors, &findings.warnings}) {
      for (std::size_t i = 0; i < std::min<std::size_t>(lines->size(), kMostReported); ++i) {
        const std::string& line = (*lines)[i];
        current[line] = true;
        if (!reported_.contains(line))
          lines == &findings.errors ? log_error(line) : log_info("warning: " + line);
      }
    }
    reported_ = std::move(current);
  }

  static constexpr std::size_t kMostReported = 20;

  Runtime& runtime_;
  fs::path path_;
  fs::path last_good_;
  Ticker ticker_;
  Stamp seen_{};
  Stamp read_{};
  Stamp groups_ = stamp_of("/etc/group");
  Clock::time_point changed_;
  Clock::time_point next_review_;
  Clock::time_point next_roster_ = Clock::time_point::max();
  std::future<Roster> roster_;
  std::optional<Draft> waiting_;
  std::optional<std::string> unsaved_;
  std::string complaint_;
  std::weak_ptr<const Site> reviewed_;
  Names missing_;
  ByName<bool> reported_;
};

}  // namespace

bool start_policy_watch(Runtime& runtime) {
  auto watch = std::make_unique<PolicyWatch>(runtime);
  return watch->start() && watch.release() != nullptr;  // Its thread keeps it.
}

}  // namespace steward
