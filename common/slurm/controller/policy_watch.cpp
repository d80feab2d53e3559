// Follows steward.yaml in the controller. A policy goes into force only once it has passed every
// check; until then the last good one serves, and a copy of it in the state folder outlives a
// restart. Clients learn how that stands through `ControllerStatus`.

#include "slurm/controller/policy_watch.hpp"

#include <future>

#include "policy/loader.hpp"
#include "review/review.hpp"
#include "slurm/configured.hpp"
#include "slurm/controller/amount_watch.hpp"
#include "slurm/controller/date_keeper.hpp"
#include "slurm/controller/history_keeper.hpp"
#include "slurm/controller/live_records.hpp"
#include "slurm/controller/members.hpp"
#include "slurm/controller/status_board.hpp"
#include "slurm/policy_file.hpp"

namespace steward {
namespace {

namespace fs = std::filesystem;
using std::chrono::seconds;

constexpr std::chrono::milliseconds kPolicyPeriod{250};
/// A file must rest this long before it is read, so that an editor has finished with it.
constexpr seconds kSettleTime{1};
constexpr seconds kRetryEvery{2};
constexpr seconds kReviewEvery{2};
constexpr seconds kRosterWait{2};
constexpr seconds kRosterEvery{60};

/// A policy file that has been parsed, but is not in force.
struct Draft {
  PolicyFile file;
  PolicyInForce in_force;
  std::weak_ptr<const Cluster> refused_on;
  std::shared_ptr<const Site> site;  ///< Set if it lacks nothing there, but perhaps a name.
  UnixTime judged_until = 0;         ///< Its next date may change the verdict.
  AdoptedAmounts wanted = {};        ///< The GrpTRES that it was judged with.
};

/// While the directory is down, the users that a policy names keep the groups that they had.
void keep_known_users(Roster& fresh, const Roster& last) {
  for (const auto& [name, user] : last.users) {
    const auto is_unknown = [&](const std::string& group) {
      return has(fresh.unknown_groups, group) && is_remembered(group);
    };
    const bool lacks_group = fresh.users.contains(name) &&
                             std::any_of(user.groups.begin(), user.groups.end(), is_unknown);
    if (lacks_group || std::erase(fresh.unknown_users, name) > 0) fresh.users[name] = user;
  }
}

class PolicyWatch {
 public:
  explicit PolicyWatch(Runtime& runtime)
      : runtime_(runtime),
        conf_(view(slurm_conf.slurm_conf)),
        path_(conf_.parent_path() / "steward.yaml"),
        last_good_(last_good_path()),
        stamper_(path_) {}

  bool start() {
    seen_ = read_ = stamper_.stamp();
    first_amounts_ = history_.last_amounts();
    copy_ = stamp_of(last_good_);
    const auto cluster = configured_cluster();
    const bool routes_jobs =
        has(split_list(view(slurm_conf.job_submit_plugins)), "steward") ||
        has(split_list(view(slurm_conf.job_submit_plugins)), "job_submit/steward");
    Result<Draft> draft = read();
    auto problem = draft ? judge(*draft, cluster, routes_jobs) : draft.error().message;
    if (!problem) problem = unknown_name(*draft);
    if (!problem) {
      runtime_.put_in_force(std::make_shared<const PolicyInForce>(draft->in_force));
      record(*draft);
      unconfirmed_ = std::move(*draft);
    } else {
      if (draft) waiting_ = std::move(*draft);
      if (!fall_back(*problem)) return false;
    }
    first_amounts_.reset();
    ticker_.start("steward-policy", kPolicyPeriod,
                  [this] { guarded("the policy watch", [this] { tick(); }); });
    return true;
  }

 private:
  bool fall_back(const std::string& problem) {
    if (const auto saved = read_last_good()) {
      runtime_.put_in_force(std::make_shared<const PolicyInForce>(saved->in_force));
      announce(*saved, last_good_);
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
    if (complaint_ == problem) return;
    log_error(problem + "; the last good policy stays in force");
    // Any user can read the status, and a complaint may quote the file. One that cannot be parsed
    // may have dropped `publish`.
    const bool is_secret =
        may_quote_ && !(waiting_ ? waiting_->in_force.policy->publish
                                 : is_public_ && runtime_.in_force()->policy->publish);
    const std::string told =
        is_secret ? path_.string() + " was rejected, and the controller's log says why" : problem;
    StatusBoard::get().update([&](ControllerStatus& status) {
      status.complaint = told;
      if (complaint_.empty()) ++status.failed_reloads;
    });
    complaint_ = problem;
  }

  Result<Draft> read() {
    Result<PolicyFile> file = load_policy_file(path_);
    if (std::error_code error; file && !file->source && !fs::exists(conf_, error))
      file = fail("{} is gone along with {}", path_.string(), conf_.filename().string());
    may_quote_ = file && file->source;
    is_public_ = file && file->is_public;
    // What hinders a read, such as a folder's mode, can end without a change to the file.
    next_read_ = file ? Clock::time_point::max() : Clock::now() + kRetryEvery;
    if (!file) return failure_of(file);
    return parse(std::move(*file), path_);
  }

  std::optional<Draft> read_last_good() {
    Result<PolicyFile> file = load_policy_file(last_good_);
    if (!file || !file->source) return std::nullopt;
    Result<Draft> draft = parse(std::move(*file), last_good_);
    return draft ? std::optional(std::move(*draft)) : std::nullopt;
  }

  Result<Draft> parse(PolicyFile file, const fs::path& path) {
    Draft draft{std::move(file), {}, {}, {}};
    if (!draft.file.source) return draft;
    Result<Policy> policy = parse_policy(*draft.file.source, path.string());
    if (!policy) return failure_of(policy);
    draft.in_force.policy = std::make_shared<const Policy>(std::move(*policy));
    draft.in_force.roster =
        fetch_roster(*draft.in_force.policy).value_or(runtime_.in_force()->roster);
    draft.in_force.roster.amounts = last_good_amounts();
    return draft;
  }

  [[nodiscard]] AdoptedAmounts last_good_amounts() const {
    return first_amounts_.value_or(runtime_.in_force()->roster.amounts);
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
    keep_known_users(roster, runtime_.in_force()->roster);
    roster.amounts = last_good_amounts();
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
    const auto site = bind_site(draft.in_force.policy, cluster, draft.in_force.roster);
    draft.judged_until = site->policy->next_change(site->time);
    std::optional<std::string> problem = objection(*site, draft.in_force.roster, routes_jobs);
    draft.site = problem ? nullptr : site;
    return problem;
  }

  /// An edit has to fit with the GrpTRES that it adopts.
  std::optional<std::string> judge_edit(Draft& draft,
                                        const std::shared_ptr<const Cluster>& cluster) {
    Roster& roster = draft.in_force.roster;
    roster.amounts = last_good_amounts();
    Adoption adoption =
        adopt_amounts(draft.in_force.policy, cluster, roster, draft.wanted, std::time(nullptr));
    roster.amounts = std::move(adoption.amounts);
    auto problem = judge(draft, cluster, runtime_.plugins().job_submit);
    if (adoption.objection) draft.site = nullptr;
    return problem ? problem : adoption.objection;
  }

  /// It needs the configuration's read lock, once the controller serves.
  static std::optional<std::string> unknown_name(const Draft& draft) {
    const Names errors = review_names(*draft.site, LiveRecords(0)).errors;
    return errors.empty() ? std::nullopt : std::optional(errors.front());
  }

  /// Slurm starts its plugins before it has the QOSs and licences of slurmdbd.
  void confirm(Draft draft) {
    std::optional<std::string> problem;
    while_serving(kReadCluster, [&] { problem = unknown_name(draft); });
    const auto saved = problem ? read_last_good() : std::nullopt;
    if (!saved || !put_in_force(saved->in_force)) return;
    unsaved_.reset();
    announce(*saved, last_good_);
    waiting_ = std::move(draft);
    complain(*problem);
  }

  /// The file is in force.
  void record(const Draft& draft) {
    complaint_.clear();
    reported_.clear();
    next_save_ = {};
    unsaved_ = draft.file;
    runtime_.directory().expire();  // The policy may know a gid by a new name.
    announce(draft, path_);
  }

  void announce(const Draft& draft, const fs::path& path) {
    const PolicyFile& file = file_in_force_ = draft.file;
    next_review_ = {};
    const bool may_publish = draft.in_force.policy->publish &&
                             file.source.value_or("").size() <= kLargestPublishedPolicy;
    StatusBoard::get().update([&](ControllerStatus& status) {
      status.source = may_publish ? file.source : std::nullopt;
      if (std::exchange(status.digest, draft.in_force.policy->digest) !=
              draft.in_force.policy->digest ||
          status.since == 0)
        status.since = std::time(nullptr);
      status.complaint.clear();
      show_amounts(draft.in_force, status);
    });
    log_info(!file.source
                 ? text("there is no {}; filters work, and jobs are left alone", path.string())
                 : text("policy {} is in force{}, from {}", draft.in_force.policy->digest,
                        draft.in_force.policy->audit ? " as an audit" : "", path.string()));
  }

  /// Only a serving controller writes to the state folder: by then it exists, and is its own.
  void save(const PolicyFile& file) {
    const Result<void> saved = save_policy_file(last_good_, file);
    copy_ = stamp_of(last_good_);
    const std::string problem = saved ? "" : saved.error().message;
    if (problem != save_error_) {
      saved ? log_info(last_good_.string() + " is up to date again")
            : log_error(problem + "; it is tried again until that works");
    }
    StatusBoard::get().update([&](ControllerStatus& status) { status.save_error = problem; });
    save_error_ = problem;
    next_save_ = Clock::now() + kRetryEvery;
    if (saved) unsaved_.reset();
  }

  void tick() {
    if (!is_serving()) {
      was_serving_ = false;
      return;
    }
    if (!std::exchange(was_serving_, true)) take_over();
    if (auto draft = std::exchange(unconfirmed_, std::nullopt)) confirm(std::move(*draft));
    follow_file();
    if (waiting_) try_waiting();
    if (unsaved_ && Clock::now() >= next_save_) save(*unsaved_);
    if (Clock::now() >= next_roster_) renew_roster();
    if (Clock::now() >= next_review_) review();
  }

  /// A backup has missed the edits made while it stood by. The copy has the last good one, if
  /// another controller has written it meanwhile; otherwise ours is the newer.
  void take_over() {
    history_.forget();
    if (PolicyInForce in_force = *runtime_.in_force(); !adopted_keys(*in_force.policy).empty()) {
      for (const auto& [key, amount] : history_.last_amounts())
        in_force.roster.amounts[key] = amount;
      if (in_force.roster != runtime_.in_force()->roster) put_in_force(in_force);
    }
    const FileStamp copy = stamp_of(last_good_);
    if (std::exchange(copy_, copy) == copy || stamper_.stamp() == read_) return;
    unsaved_.reset();
    waiting_.reset();
    unconfirmed_.reset();
    const auto saved = read_last_good();
    if (saved && saved->in_force.policy->digest != runtime_.in_force()->policy->digest &&
        put_in_force(saved->in_force))
      announce(*saved, last_good_);
  }

  void follow_file() {
    const PolicyStamper::Stamp stamp = stamper_.stamp();
    if (std::exchange(seen_, stamp) != stamp) changed_ = Clock::now();
    if ((stamp == read_ && Clock::now() < next_read_) || Clock::now() - changed_ < kSettleTime)
      return;
    Result<Draft> draft = read();
    if (stamper_.stamp() != stamp) return;
    if (std::exchange(read_, stamp) != stamp) complaint_.clear();
    waiting_.reset();
    if (draft) {
      waiting_ = std::move(*draft);
    } else {
      complain(draft.error().message);
    }
  }

  /// A policy that the cluster does not fit is tried again whenever the cluster or a GrpTRES
  /// changes, or a date comes. One that lacks a name is tried now and then, since a new QOS does
  /// not change the cluster.
  void try_waiting() {
    std::shared_ptr<const Cluster> cluster;
    if (!while_serving(kReadCluster, [&] { cluster = runtime_.site()->cluster; })) return;
    bool is_judged =
        cluster == waiting_->refused_on.lock() && std::time(nullptr) < waiting_->judged_until;
    if (is_judged && Clock::now() < next_names_) return;
    next_names_ = Clock::now() + kRetryEvery;
    const std::optional<AdoptedAmounts> wanted = live_amounts(*waiting_->in_force.policy);
    if (!wanted) return;
    is_judged = std::exchange(waiting_->wanted, *wanted) == *wanted && is_judged;
    if (is_judged && !waiting_->site) return;
    auto problem = is_judged ? std::nullopt : judge_edit(*waiting_, cluster);
    if (!problem && !while_serving(kReadCluster, [&] { problem = unknown_name(*waiting_); }))
      return;
    if (problem) return complain(*problem);
    waiting_->refused_on.reset();
    if (!put_in_force(waiting_->in_force)) return;
    record(*waiting_);
    waiting_.reset();
  }

  static bool put_in_force(const PolicyInForce& in_force) {
    return enact(std::make_shared<const PolicyInForce>(in_force));
  }

  void renew_roster() {
    PolicyInForce in_force = *runtime_.in_force();
    const auto roster = fetch_roster(*in_force.policy);
    if (!roster || *roster == in_force.roster) return;
    in_force.roster = *roster;
    put_in_force(in_force);
  }

  void review() {
    std::shared_ptr<const Site> site;
    if (!while_serving(kReadCluster, [&] { site = runtime_.site(); }) || amounts_.follow(*site))
      return;
    next_review_ = Clock::now() + kReviewEvery;
    history_.note(*site, runtime_.in_force()->roster, file_in_force_);
    report(site);
  }

  /// Logs each finding once, when it appears.
  void report(const std::shared_ptr<const Site>& site) {
    Findings findings = missing_plugins(*site->policy, runtime_.plugins());
    findings.add(amounts_.findings());
    if (site->binding == reviewed_binding_ && findings.errors == missing_) return;
    reviewed_binding_ = site->binding;
    missing_ = findings.errors;
    findings.add(site->findings);
    findings.add({site->shortages, {}});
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
  fs::path conf_;
  fs::path path_;
  fs::path last_good_;
  PolicyStamper stamper_;
  Ticker ticker_;
  bool was_serving_ = false;

  PolicyStamper::Stamp seen_;
  PolicyStamper::Stamp read_;
  FileStamp copy_{};  ///< Of the last good copy, when this controller last knew it.
  Clock::time_point changed_;
  Clock::time_point next_read_ = Clock::time_point::max();
  bool may_quote_ = false;  ///< The last read gave a text.
  bool is_public_ = false;  ///< Everyone may read that file.
  std::optional<Draft> waiting_;
  std::optional<Draft> unconfirmed_;  ///< In force since the start.
  Clock::time_point next_names_;
  std::string complaint_;

  std::optional<PolicyFile> unsaved_;
  Clock::time_point next_save_;
  std::string save_error_;

  Clock::time_point next_roster_ = Clock::time_point::max();
  std::future<Roster> roster_;

  PolicyFile file_in_force_;
  HistoryKeeper history_;
  AmountWatch amounts_;
  std::optional<AdoptedAmounts> first_amounts_;  ///< Until a policy is in force.

  Clock::time_point next_review_;
  std::uint64_t reviewed_binding_ = 0;
  Names missing_;
  ByName<bool> reported_;
};

}  // namespace

bool start_policy_watch(Runtime& runtime) {
  auto watch = std::make_unique<PolicyWatch>(runtime);
  if (!watch->start() || watch.release() == nullptr) return false;  // Its thread keeps it.
  runtime.report_status = &StatusBoard::read;
  start_member_watch(runtime);
  start_date_keeper();
  return true;
}

}  // namespace steward
