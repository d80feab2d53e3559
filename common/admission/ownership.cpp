#include "admission/ownership.hpp"

#include <algorithm>

namespace steward {
namespace {

using Cause = Refused::Cause;

bool shares_a_group(const Identity* user, const Partition& partition) {
  return user != nullptr &&
         std::any_of(user->groups.begin(), user->groups.end(), [&](const std::string& group) {
           return std::binary_search(partition.groups.begin(), partition.groups.end(), group);
         });
}

class Ownership {
 public:
  Ownership(const Site& site, const Job& job) : site_(site), policy_(*site.policy), job_(job) {}

  Verdict run(Trace* trace) {
    if (auto refused = read_names()) return *refused;
    if (is_foreign()) return left_alone();
    choose_time();
    if (auto refused = choose_class()) return *refused;
    if (auto refused = choose_qos()) return *refused;
    if (site_.owners.empty()) return classes_only();
    open_doors();
    if (trace != nullptr) record(*trace);
    for (const Partition* partition : named_) {
      if (auto refused = add_named(*partition)) return *refused;
    }
    routed_.is_automatic = named_.empty();
    if (named_.empty() || named_class_ != nullptr) {
      if (auto refused = add_automatic()) return *refused;
    }
    if (auto refused = require_slurm_agrees()) return *refused;
    return std::move(routed_);
  }

 private:
  /// A real partition wins over a class of the same name.
  std::optional<Refused> read_names() {
    for (const std::string& name : job_.partitions) {
      const ManagedPartition* lane = site_.managed_named(name);
      if (const Partition* partition =
              lane != nullptr ? &lane->partition() : site_.cluster->find_partition(name)) {
        add_once(named_, partition);
      } else if (const JobClass* job_class = policy_.class_named(name)) {
        if (named_class_ == nullptr || job_class->max_time > named_class_->max_time)
          named_class_ = job_class;
      } else if (policy_.classes.empty() && site_.owners.empty()) {
        return std::nullopt;  // Slurm refuses it.
      } else {
        Names classes;
        for (const JobClass& known : policy_.classes) classes.push_back(known.name);
        return Refused{
            Cause::kAccess, "unknown_partition",
            text("'{}' is neither a partition nor a class{}; drop --partition to be routed",
                 printable(name), classes.empty() ? "" : " (" + join(classes, ", ") + ")")};
      }
    }
    if (job_.partitions.empty() && job_.reservation &&
        site_.managed_named(job_.reservation->partition) == nullptr) {
      const Partition* partition = site_.cluster->find_partition(job_.reservation->partition);
      if (partition != nullptr) named_.push_back(partition);
    }
    return std::nullopt;
  }

  [[nodiscard]] bool is_foreign() const {
    if (site_.owners.empty() && policy_.classes.empty()) return true;
    return named_class_ == nullptr && !named_.empty() &&
           std::all_of(named_.begin(), named_.end(),
                       [&](const Partition* p) { return site_.managed_named(p->name) == nullptr; });
  }

  Routed left_alone() {
    routed_.is_left_alone = true;
    routed_.partitions = named_;
    const Partition* fallback = site_.cluster->default_partition();
    if (job_.partitions.empty() && named_.empty() && fallback != nullptr)
      routed_.partitions = {fallback};
    return std::move(routed_);
  }

  /// With classes but no owners, a job gets its time and qos, and the site's default partition.
  Verdict classes_only() {
    if (routed_.job_class == nullptr) {
      return Refused{Cause::kTime, "class_time",
                     text("the longest class allows {}, not {}; lower --time",
                          format_time(policy_.affiliate_limit()), format_time(time_))};
    }
    const Partition* fallback = site_.cluster->default_partition();
    routed_.partitions = named_;
    routed_.is_automatic = named_.empty();
    if (named_.empty() && fallback != nullptr) routed_.partitions = {fallback};
    routed_.is_left_alone = routed_.partitions.empty();
    return std::move(routed_);
  }

  // The whole limit counts, never --time-min: Slurm would cut a long job to fit a guest's limit.
  void choose_time() {
    if (!job_.time_limit) {
      const Minutes at_least = job_.time_min.value_or(Minutes(0));
      if (named_class_ != nullptr) {
        routed_.time_limit = named_class_->max_time;
      } else if (!named_.empty() && named_.front()->default_time >= at_least) {
        routed_.time_limit = named_.front()->default_time;
      } else if (!policy_.classes.empty()) {
        const JobClass* shortest = policy_.class_for(at_least);
        routed_.time_limit = shortest != nullptr ? shortest->max_time : at_least;
      }
      for (const Partition* partition : named_) {
        if (routed_.time_limit > partition->max_time) routed_.time_limit = partition->max_time;
      }
    }
    time_ = std::max(job_.time_limit.value_or(routed_.time_limit.value_or(Minutes(0))),
                     job_.time_min.value_or(Minutes(0)));
  }

  std::optional<Refused> choose_class() {
    routed_.job_class = named_class_ != nullptr ? named_class_ : policy_.class_for(time_);
    routed_.is_class_named = named_class_ != nullptr;
    if (named_class_ == nullptr || time_ <= named_class_->max_time) return std::nullopt;
    return Refused{
        Cause::kTime, "class_time",
        text("class {} allows {}, not {}; lower --time or drop --partition", named_class_->name,
             format_time(named_class_->max_time), format_time(time_))};
  }

  /// A qos that belongs to no class is the user's own affair.
  std::optional<Refused> choose_qos() {
    const std::string& wanted = routed_.job_class != nullptr ? routed_.job_class->qos : no_qos_;
    if (same_word(job_.qos, wanted)) return std::nullopt;
    const auto other = std::find_if(policy_.classes.begin(), policy_.classes.end(),
                                    [&](const JobClass& c) { return same_word(c.qos, job_.qos); });
    if (!job_.qos.empty() && other == policy_.classes.end()) return std::nullopt;
    if (!job_.qos.empty() && !job_.may_replace_qos) {
      return Refused{Cause::kQos, "class_qos",
                     text("qos {} is for class {}, which a job of {} is not in; drop "
                          "--qos or use --partition={}",
                          other->qos, other->name, format_time(time_), other->name)};
    }
    routed_.qos = wanted;
    return std::nullopt;
  }

  [[nodiscard]] bool admits(const Partition& partition) const {
    return (partition.groups.empty() || shares_a_group(job_.user, partition)) &&
           (partition.accounts.empty() ||
            std::binary_search(partition.accounts.begin(), partition.accounts.end(), job_.account));
  }

  void open(const MemberPartitions& door, MemberKind gate) {
    if (door[gate]) add_once(doors_, &site_.managed[*door[gate]]);
  }

  void open_doors() {
    memberships_ = site_.memberships(job_.user, job_.account);
    doors_.reserve(2 * memberships_.size() + 4);
    for (const Membership& m : memberships_) open(site_.owners[m.owner].own, m.gate);
    for (const Membership& m : memberships_) {
      for (auto up = policy_.owners[m.owner].parent; up; up = policy_.owners[*up].parent) {
        open(site_.owners[*up].affiliates, m.gate);
      }
    }
    for (const Membership& m : memberships_) open(site_.owners[m.owner].span, m.gate);
    if (site_.shared != nullptr) doors_.push_back(site_.shared);
    // Slurm goes by tier. An insertion sort is stable without allocating.
    for (auto next = doors_.begin(); next != doors_.end(); ++next) {
      const auto higher = [](const ManagedPartition* a, const ManagedPartition* b) {
        return a->partition().tier > b->partition().tier;
      };
      std::rotate(std::upper_bound(doors_.begin(), next, *next, higher), next, next + 1);
    }
  }

  /// The policy and the partition may disagree for a while; the job must suit both.
  [[nodiscard]] static Minutes limit_of(const ManagedPartition& lane) {
    return std::min(lane.wanted.max_time, lane.partition().max_time);
  }

  [[nodiscard]] bool suits(const ManagedPartition& lane) const {
    const bool wrong_class =
        &lane == site_.shared && named_class_ != nullptr && !named_class_->runs_on_any;
    return !wrong_class && time_ <= limit_of(lane) && lane.partition().takes_jobs &&
           admits(lane.partition());
  }

  [[nodiscard]] bool commons_admit() const { return site_.pool != nullptr && admits(*site_.pool); }

  std::optional<Refused> add_automatic() {
    routed_.partitions.reserve(doors_.size() + 1);
    std::optional<OwnerIndex> last_owner;
    const bool use_commons =
        commons_admit() && site_.pool->takes_jobs && time_ <= site_.pool->max_time;
    for (const ManagedPartition* lane : doors_) {
      if (lane == site_.shared && use_commons) add_once(routed_.partitions, site_.pool);
      if (!suits(*lane)) continue;
      const bool is_owners = lane->role == ManagedPartition::Role::kOwn ||
                             lane->role == ManagedPartition::Role::kAffiliates;
      if (is_owners && std::exchange(last_owner, lane->owner) == lane->owner) continue;
      add_once(routed_.partitions, &lane->partition());
    }
    if (use_commons) add_once(routed_.partitions, site_.pool);
    if (!routed_.partitions.empty()) return std::nullopt;
    return nowhere();
  }

  [[nodiscard]] std::string who() const {
    if (job_.user == nullptr || job_.user->name.empty()) return "the user";
    return printable(job_.user->name);
  }

  [[nodiscard]] Refused nowhere() const {
    std::optional<Minutes> longest;
    if (commons_admit()) longest = site_.pool->max_time;
    for (const ManagedPartition* lane : doors_)
      longest = std::max(longest, std::optional(limit_of(*lane)));
    if (longest >= time_ && !memberships_.empty()) {
      return {Cause::kAccess, "no_partition",
              text("no partition of {}'s owners takes the job at present; an "
                   "administrator can run 'steward check'",
                   who())};
    }
    if (memberships_.empty()) {
      if (!longest)
        return {Cause::kAccess, "not_a_member",
                text("{} belongs to no owner, and no class runs on any node; ask "
                     "to join an owner's group or account",
                     who())};
      if (longest >= time_)
        return {Cause::kAccess, "not_a_member",
                text("{} belongs to no owner, and may run only as a guest, for up "
                     "to {}; drop --partition",
                     who(), format_time(*longest))};
      return {Cause::kTime, "guest_time",
              text("{} belongs to no owner, and guests may run {}, not {}; lower "
                   "--time or ask to join an owner's group",
                   who(), format_time(*longest), format_time(time_))};
    }
    Names owners;
    for (const Membership& m : memberships_) owners.push_back(policy_.owners[m.owner].name);
    return {Cause::kTime, "member_time",
            text("members of {} may run {} at most, not {}; lower --time or split the job",
                 printable(join(owners, " and ")), format_time(longest.value_or(Minutes(0))),
                 format_time(time_))};
  }

  /// An owner's name stands for whichever of its partitions is meant for this user.
  std::optional<Refused> add_named(const Partition& partition) {
    const ManagedPartition* named = site_.managed_named(partition.name);
    if (named == nullptr) {
      add_once(routed_.partitions, &partition);
      return std::nullopt;
    }
    const auto same_nodes = [&](const ManagedPartition* lane) {
      return lane == named ||
             (named->role == ManagedPartition::Role::kOwn && lane->owner == named->owner &&
              (lane->role == ManagedPartition::Role::kOwn ||
               lane->role == ManagedPartition::Role::kAffiliates));
    };
    std::optional<Minutes> longest;
    for (const ManagedPartition* lane : doors_) {
      if (!same_nodes(lane)) continue;
      longest = std::max(longest, std::optional(limit_of(*lane)));
      if (time_ > limit_of(*lane)) continue;
      add_once(routed_.partitions, &lane->partition());
      return std::nullopt;
    }
    if (longest) {
      return Refused{Cause::kTime, "partition_time",
                     text("partition {} lets {} run {}, not {}; lower --time or drop --partition",
                          partition.name, who(), format_time(*longest), format_time(time_))};
    }
    const Owner& owner = site_.owners[named->owner];
    const std::string belongs =
        text("{} belong{} to {}", printable(site_.nodes().hostlist(owner.nodes)),
             owner.nodes.size() == 1 ? "s" : "", owner.entry->name);
    const auto guests = policy_.guest_limit();
    if (guests && time_ > *guests) {
      return Refused{Cause::kAccess, "guest_time",
                     text("{}, where guests may run {}, not {}; drop --partition", belongs,
                          format_time(*guests), format_time(time_))};
    }
    return Refused{
        Cause::kAccess, "not_open",
        text("{}, and partition {} is not open to {}; drop --partition{}", belongs, partition.name,
             who(), guests ? ", and the job may run there as a guest" : "")};
  }

  /// Slurm reads AllowGroups' members every few minutes, and one partition that it would deny can
  /// refuse or strand the whole job. It does look up a primary group by itself.
  [[nodiscard]] std::optional<Refused> require_slurm_agrees() const {
    if (job_.user == nullptr || job_.user->uid.value_or(0) == 0) return std::nullopt;
    Names lagging;
    for (const Partition* partition : routed_.partitions) {
      if (!partition->members ||
          std::binary_search(partition->members->begin(), partition->members->end(),
                             *job_.user->uid) ||
          std::binary_search(partition->groups.begin(), partition->groups.end(),
                             job_.user->primary_group)) {
        continue;
      }
      if (shares_a_group(job_.user, *partition)) lagging.push_back(partition->name);
    }
    if (lagging.empty()) return std::nullopt;
    return Refused{Cause::kTryAgain, "new_member",
                   text("{}'s new access to {} is reaching the controller; try again in a second",
                        who(), join(lagging, ", ")),
                   lagging};
  }

  void record(Trace& trace) const {
    NodeSet open;
    NodeSet in_time;
    for (const ManagedPartition* lane : doors_) {
      open |= lane->partition().nodes;
      if (suits(*lane)) in_time |= lane->partition().nodes;
    }
    if (commons_admit()) {
      open |= site_.pool->nodes;
      if (time_ <= site_.pool->max_time) in_time |= site_.pool->nodes;
    }
    for (const Partition* partition : named_) {
      if (site_.managed_named(partition->name) != nullptr) continue;
      open |= partition->nodes;
      in_time |= partition->nodes;
    }
    trace.add("ownership", open);
    trace.add("time", in_time);
  }

  const Site& site_;
  const Policy& policy_;
  const Job& job_;
  const std::string no_qos_;
  std::vector<const Partition*> named_;
  const JobClass* named_class_ = nullptr;
  Minutes time_{};
  std::vector<Membership> memberships_;
  std::vector<const ManagedPartition*> doors_;
  Routed routed_;
};

}  // namespace

Verdict route_by_ownership(const Site& site, const Job& job, Trace* trace) {
  return Ownership(site, job).run(trace);
}

}  // namespace steward
