#include "import/draft.hpp"

#include <cctype>
#include <set>

#include "import/amounts.hpp"
#include "import/roles.hpp"
#include "policy/loader.hpp"
#include "review/review.hpp"
#include "review/side_effects.hpp"
#include "site/drift.hpp"
#include "site/tiers.hpp"

namespace steward {
namespace {

using Entry = PolicyDraft::Entry;
using Entries = std::vector<Entry>;

constexpr std::size_t kLongestStem = 40;

bool have_same_members(const Partition& a, const Partition& b) {
  return a.groups == b.groups && a.accounts == b.accounts &&
         !(a.groups.empty() && a.accounts.empty());
}

/// Why a closed partition is no owner's, whatever the others are.
const char* unfit_as_owner(const Partition& partition, const Cluster& cluster) {
  if (!partition.groups.empty() && !partition.accounts.empty())
    return "it asks for both a group and an account, and an owner's members need only one";
  if (partition.nodes.empty() && !cluster.has_dynamic_nodes() && partition.open_terms.empty())
    return "it has no nodes";
  if (partition.is_root_only || partition.needs_reservation)
    return "it is only for root or for reservations";
  if (!partition.takes_jobs) return "it takes no jobs at present";
  if (partition.is_hidden && !partition.starts_jobs) return "it is hidden and down";
  const Partition* pool = cluster.default_partition();
  if (pool != nullptr && !pool->nodes.empty() && partition.nodes.includes(pool->nodes))
    return "it has all the nodes of the default partition";
  return nullptr;
}

class Drafter {
 public:
  Drafter(const std::shared_ptr<const Cluster>& cluster, const Records& records)
      : cluster_(cluster), records_(records), roles_(*cluster, records) {}

  PolicyDraft run(const Names& plugins) {
    draft_.default_partition = cluster_->default_partition();
    adopt(&PolicyDraft::owners, owner_candidates(), "owner");
    adopt(&PolicyDraft::classes, class_candidates(), "class");
    complete(draft_);
    draft_guarantees(*cluster_, records_, draft_);
    for (const Partition& partition : cluster_->partitions()) describe_rest(partition);
    for (const std::string& plugin : plugins) {
      draft_.not_expressed.push_back(text(
          "job_submit/{} is not read. It goes on running, before Steward. A job to which it gives "
          "a partition is not routed, "
          "and its checks do not see the partitions that routing gives. Rules can take its place.",
          plugin));
    }
    return std::move(draft_);
  }

 private:
  void leave_out(const Partition& partition, std::string_view role, const std::string& why) {
    if (explained_.insert(&partition).second)
      draft_.not_expressed.push_back(text("Partition {} is no {}: {}.", partition.name, role, why));
  }

  Entry entry_for(const Partition& partition) {
    return {entry_name(partition.name, names_), &partition};
  }

  /// A node has one owner. Of one group's overlapping partitions, the largest is what it bought,
  /// and the others are for debugging and such. Between different groups, the smaller is the
  /// buyer's, and the larger is a department's or the staff's.
  Entries owner_candidates() {
    std::vector<const Partition*> closed;
    for (const Partition& partition : cluster_->partitions()) {
      if (!roles_.is_closed(partition)) continue;
      const char* why = roles_.is_for_guests(partition) ? "it is for guests"
                                                        : unfit_as_owner(partition, *cluster_);
      why == nullptr ? closed.push_back(&partition) : void(unfit_.emplace(&partition, why));
    }
    const auto safest = [](const Partition* p) {
      return std::pair(p->preempt_mode == PreemptMode::kOff, p->max_time);
    };
    keep_apart(closed, have_same_members, [&](const Partition* a, const Partition* b) {
      // A lab may also have a preemptible partition over everyone's nodes.
      return std::tuple(safest(a).first, a->node_count, safest(a)) >
             std::tuple(safest(b).first, b->node_count, safest(b));
    });
    keep_apart(
        closed, [](const Partition&, const Partition&) { return true; },
        [&](const Partition* a, const Partition* b) {
          return a->node_count != b->node_count ? a->node_count < b->node_count
                                                : safest(a) > safest(b);
        });
    std::sort(closed.begin(), closed.end());  // In slurm.conf's order.
    Entries entries;
    for (const Partition* partition : closed) {
      entries.push_back(entry_for(*partition));
      entries.back().accounts = roles_.accounts_by_association(*partition);
    }
    return entries;
  }

  /// Drops each partition that shares a node with a better rival.
  template <typename AreRivals, typename IsBetter>
  void keep_apart(std::vector<const Partition*>& partitions, AreRivals are_rivals,
                  IsBetter is_better) {
    std::stable_sort(partitions.begin(), partitions.end(), is_better);
    std::vector<const Partition*> kept;
    for (const Partition* partition : partitions) {
      const auto rival = std::find_if(kept.begin(), kept.end(), [&](const Partition* other) {
        return are_rivals(*partition, *other) && partition->nodes.intersects(other->nodes);
      });
      if (rival == kept.end()) {
        kept.push_back(partition);
      } else {
        shadowed_.emplace(partition, *rival);
      }
    }
    partitions = std::move(kept);
  }

  Entries class_candidates() {
    Entries entries;
    for (const Partition& partition : cluster_->partitions()) {
      if (is_adopted(draft_, partition) || !partition.takes_jobs) continue;
      const auto [mode, qos] = roles_.preemption_in(partition);
      if (mode == PreemptMode::kSuspend)
        leave_out(partition, "class", "its jobs are suspended, and a class requeues or cancels");
      if (mode != PreemptMode::kRequeue && mode != PreemptMode::kCancel) continue;
      entries.push_back(entry_for(partition));
      entries.back().preempt = mode;
      entries.back().qos = qos;
    }
    if (entries.empty() && cluster_->settings().preemption == ClusterSettings::Preemption::kByQos) {
      draft_.not_expressed.emplace_back(
          records_.has_accounts()
              ? "Slurm preempts by QOS, but in no partition do all jobs have a QOS that is "
                "preempted, so "
                "there is no class with preempt. A guarantee can lend to such a QOS."
              : "Slurm preempts by QOS, which only the running controller can tell about, so there "
                "is no class with preempt.");
    }
    return entries;
  }

  static bool is_adopted(const PolicyDraft& draft, const Partition& partition) {
    const auto is_its = [&](const Entry& entry) { return entry.partition == &partition; };
    return std::any_of(draft.owners.begin(), draft.owners.end(), is_its) ||
           std::any_of(draft.classes.begin(), draft.classes.end(), is_its);
  }

  /// Works out what follows from the owners and classes.
  void complete(PolicyDraft& draft) const {
    NodeSet owned;
    for (const Entry& owner : draft.owners) owned |= owner.partition->nodes;
    draft.pools = roles_.pools(owned);
    draft.overlaps.clear();
    for (const Partition& partition : cluster_->partitions()) {
      if (partition.groups.empty() && partition.accounts.empty() &&
          partition.nodes.intersects(owned) && !is_adopted(draft, partition) &&
          !partition.is_default)
        draft.overlaps.push_back(&partition);
    }
    const Partition* pool = draft.default_partition;
    if (pool == nullptr || draft.owners.empty()) return;
    // Otherwise a class that is added later would change that time.
    draft.default_time = pool->default_time;
    if (!draft.default_time && pool->max_time != kUnlimited) draft.default_time = pool->max_time;
    if (draft.default_time == Minutes(0)) draft.default_time.reset();
  }

  /// What `steward check` would hold against the draft.
  [[nodiscard]] std::optional<std::string> objection_to(PolicyDraft draft) const {
    complete(draft);
    Result<Policy> policy = parse_policy(write_draft(draft, cluster_->nodes()), "draft");
    if (!policy) return policy.error().message;
    const auto site = bind_site(std::make_shared<const Policy>(std::move(*policy)), cluster_, {});
    if (!site->findings.errors.empty()) return site->findings.errors.front();
    if (const Names errors = partition_drift(*site).errors; !errors.empty()) return errors.front();
    if (const Names errors = records_.has_accounts() ? review_qos(*site, records_).errors : Names();
        !errors.empty())
      return errors.front();
    for (const SideEffect& effect : side_effects(*site, records_, {})) {
      if (effect.affects_named_jobs) return effect.text;
    }
    return std::nullopt;
  }

  /// Takes the candidates to which there is no objection, and finds the others by halving.
  void adopt(Entries PolicyDraft::*list, std::span<const Entry> candidates, const char* role) {
    if (candidates.empty()) return;
    PolicyDraft next = draft_;
    (next.*list).insert((next.*list).end(), candidates.begin(), candidates.end());
    const auto objection = objection_to(next);
    if (!objection) {
      draft_ = std::move(next);
    } else if (candidates.size() == 1) {
      const bool has_place = objection->starts_with("draft:");
      leave_out(*candidates.front().partition, role,
                has_place ? objection->substr(objection->find(' ') + 1) : *objection);
    } else {
      adopt(list, candidates.first(candidates.size() / 2), role);
      adopt(list, candidates.subspan(candidates.size() / 2), role);
    }
  }

  void describe_rest(const Partition& partition) {
    if (is_adopted(draft_, partition) || has(draft_.pools, &partition)) return;
    if (const auto* why = lookup(unfit_, &partition)) leave_out(partition, "owner", *why);
    if (const auto* rival = lookup(shadowed_, &partition)) {
      leave_out(partition, "owner",
                text("it shares {} with {}, and a node has one owner",
                     printable(cluster_->nodes().hostlist(partition.nodes & (*rival)->nodes)),
                     (*rival)->name));
    }
    if (!explained_.contains(&partition) && !has(draft_.overlaps, &partition))
      draft_.others.push_back(&partition);
  }

  const std::shared_ptr<const Cluster>& cluster_;
  const Records& records_;
  Roles roles_;
  PolicyDraft draft_;
  std::unordered_map<const Partition*, const char*> unfit_;  ///< With why each is no owner's.
  std::set<std::string> names_;
  std::set<const Partition*> explained_;
  std::unordered_map<const Partition*, const Partition*> shadowed_;  ///< With the rival that won.
};

}  // namespace

std::string entry_name(const std::string& word, std::set<std::string>& taken) {
  std::string stem = word.substr(0, kLongestStem);
  std::replace_if(
      stem.begin(), stem.end(),
      [](unsigned char c) { return c >= 0x80 || (std::isalnum(c) == 0 && c != '_' && c != '.'); },
      '-');
  std::string name = stem;
  for (int next = 2; !taken.insert(lower(name)).second; ++next) name = text("{}-{}", stem, next);
  return name;
}

PolicyDraft draft_policy(const std::shared_ptr<const Cluster>& cluster, const Records& records,
                         const Names& plugins) {
  return Drafter(cluster, records).run(plugins);
}

}  // namespace steward
