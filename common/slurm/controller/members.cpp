// Keeps the controller's idea of who is in which group in step with the user directory.
//
// One thread renews the cache of users, and adds those who are active to Slurm's lists for the
// policy's partitions. It never calls the directory. Another looks up the groups, and may block.

#include "slurm/controller/members.hpp"

#include "directory/allow_lists.hpp"
#include "slurm/policy_file.hpp"

namespace steward {
namespace {

using std::chrono::seconds;

constexpr std::chrono::milliseconds kMembersPeriod{250};
constexpr seconds kCompareEvery{1};
constexpr seconds kReadQueueEvery{30};
constexpr seconds kUnknownGroupsEvery{30};
constexpr std::chrono::minutes kGroupsEvery{5};
constexpr const char* kGroupFile = "/etc/group";

// With the job lock, since Slurm appends to a list under the job write lock alone.
constexpr slurmctld_lock_t kReadLists{READ_LOCK, READ_LOCK, READ_LOCK, READ_LOCK, NO_LOCK};
constexpr slurmctld_lock_t kWriteLists{READ_LOCK, NO_LOCK, NO_LOCK, WRITE_LOCK, NO_LOCK};

void set_allowed_users(part_record_t& partition, const std::vector<Uid>& users) {
  xfree(partition.allow_uids);
  partition.allow_uids = static_cast<uid_t*>(xcalloc(users.size() + 1, sizeof(uid_t)));
  std::copy(users.begin(), users.end(), partition.allow_uids);
#if STEWARD_SLURM_SINCE(23, 11)
  partition.allow_uids_cnt = static_cast<int>(users.size());
#endif
  last_part_update = std::time(nullptr);
}

Names groups_in(const Site& site) {
  Names groups = site.policy->named(&Members::groups);
  for (const Partition& partition : site.cluster->partitions())
    groups.insert(groups.end(), partition.groups.begin(), partition.groups.end());
  return sorted(std::move(groups));
}

class MemberWatch {
 public:
  explicit MemberWatch(Runtime& runtime) : runtime_(runtime), directory_(runtime.directory()) {}

  void start() {
    members_ticker_.start("steward-members", kMembersPeriod,
                          [this] { guarded("the member watch", [this] { follow_members(); }); });
    groups_ticker_.start("steward-groups", kCompareEvery,
                         [this] { guarded("the group watch", [this] { follow_groups(); }); });
  }

 private:
  void follow_members() {
    if (!is_serving()) return;
    const FileStamp stamp = stamp_of(kGroupFile);
    if (std::exchange(members_stamp_, stamp) != stamp) directory_.expire();
    directory_.refresh();
    const auto policy = runtime_.in_force()->policy;
    has_named_users_ =
        has_named_users_ || std::ranges::any_of(policy->owners, [](const OwnerEntry& owner) {
          return !owner.members.users.empty();
        });
    if (!has_named_users_ &&
        (policy->owners.empty() || policy->audit || !runtime_.plugins().job_submit))
      return;
    if (Clock::now() >= next_queue_) meet_waiting_users();
    if (directory_.activity() != activity_ || Clock::now() >= next_comparison_) amend_lists();
  }

  /// From 23.11 Slurm tests a job's groups again when it starts, which may be days later.
  void meet_waiting_users() {
    std::vector<Uid> users;
    while_serving(kReadLists, [&] {
      for_each_in<job_record_t>(job_list, [&](const job_record_t& job) {
        if (IS_JOB_PENDING((&job)) && (users.empty() || users.back() != job.user_id))
          users.push_back(job.user_id);
      });
    });
    next_queue_ = Clock::now() + kReadQueueEvery;
    for (const Uid uid : users) directory_.peek(uid);
  }

  // Slurm's lists are read each time: 22.05 leaves last_part_update alone when one only shrinks.
  void amend_lists() {
    std::shared_ptr<const Site> site;
    if (!while_serving(kReadLists, [&] { site = runtime_.site(); })) return;
    const std::uint64_t activity = directory_.activity();
    if (activity != activity_ || site->binding != binding_)
      lists_.expect(*site, directory_.active_users());
    activity_ = activity;
    binding_ = site->binding;
    next_comparison_ = Clock::now() + kCompareEvery;
    bool is_due = false;
    while_serving(kReadLists, [&] {
      for_each_in<part_record_t>(part_list, [&](const part_record_t& partition) {
        is_due = is_due || amended(*site, partition);
      });
    });
    if (!is_due) return;
    while_serving(kWriteLists, [&] {
      for_each_in<part_record_t>(part_list, [&](part_record_t& partition) {
        const auto users = amended(*site, partition);
        if (!users) return;
        lists_.applied(partition.name, allowed_users(partition));
        set_allowed_users(partition, *users);
      });
    });
  }

  [[nodiscard]] std::optional<std::vector<Uid>> amended(const Site& site,
                                                        const part_record_t& record) const {
    auto users = lists_.amended(view(record.name), allowed_users(record));
    if (!users) return std::nullopt;
    // An admin may have changed AllowGroups since the site was bound.
    const Partition* bound = site.cluster->find_partition(view(record.name));
    const bool is_same =
        bound != nullptr && bound->groups == sorted(split_list(view(record.allow_groups)));
    return is_same ? std::move(users) : std::nullopt;
  }

  void follow_groups() {
    std::shared_ptr<const Site> site;
    if (directory_.size() == 0 && runtime_.in_force()->policy->digest.empty()) return;
    if (!while_serving(kReadLists, [&] { site = runtime_.site(); })) return;
    if (site->binding != groups_binding_) {
      Names groups = groups_in(*site);
      if (groups != groups_) next_groups_ = {};
      groups_ = std::move(groups);
      groups_binding_ = site->binding;
    }
    const FileStamp stamp = stamp_of(kGroupFile);
    if (std::exchange(groups_stamp_, stamp) == stamp && Clock::now() < next_groups_) return;
    const WatchedGroups watched = watch_groups(groups_);
    if (watched.have_changed) directory_.expire();
    next_groups_ = Clock::now() + (watched.unknown.empty() ? kGroupsEvery : kUnknownGroupsEvery);
  }

  Runtime& runtime_;
  Directory& directory_;

  Ticker members_ticker_;
  FileStamp members_stamp_ = stamp_of(kGroupFile);
  AllowLists lists_;
  bool has_named_users_ = false;  ///< In any policy so far, since they may have to be taken out.
  std::uint64_t binding_ = 0;
  std::uint64_t activity_ = 0;
  Clock::time_point next_comparison_;
  Clock::time_point next_queue_;

  Ticker groups_ticker_;
  FileStamp groups_stamp_ = members_stamp_;
  Names groups_;
  std::uint64_t groups_binding_ = 0;
  Clock::time_point next_groups_;
};

}  // namespace

std::span<const uid_t> allowed_users(const part_record_t& partition) {
#if STEWARD_SLURM_SINCE(23, 11)
  return {partition.allow_uids, static_cast<std::size_t>(partition.allow_uids_cnt)};
#else
  // The list ends in a zero, which Slurm drops when it appends a user; so mind its size too.
  const std::span<const uid_t> all(
      partition.allow_uids,
      partition.allow_uids == nullptr ? 0 : xsize(partition.allow_uids) / sizeof(uid_t));
  return {all.begin(), std::find(all.begin(), all.end(), 0U)};
#endif
}

void start_member_watch(Runtime& runtime) {
  static auto* const watch = new MemberWatch(runtime);  // Its threads keep it.
  watch->start();
}

}  // namespace steward
