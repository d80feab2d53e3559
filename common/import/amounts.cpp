#include "import/amounts.hpp"

#include <set>

#include "review/adopted.hpp"
#include "review/routing_effects.hpp"

namespace steward {
namespace {

class AmountDrafter {
 public:
  AmountDrafter(const Cluster& cluster, const Records& records, PolicyDraft& draft)
      : cluster_(cluster), settings_(cluster.settings()), records_(records), draft_(draft) {
    for (const Qos& qos : records.all_qos()) {
      preempted_.insert(qos.preempts.begin(), qos.preempts.end());
      qos_[qos.name] = qos;
    }
    for (const UserAssociation& one : records.all_associations()) {
      const Association& association = one.association;
      if (association.account == "root") continue;
      default_qos_[association.account].insert(association.default_qos);
      for (const std::string& qos : association.qos) accounts_[qos].insert(association.account);
    }
    for (const KindCount& each : cluster.nodes().kinds_of(cluster.nodes().all()))
      capacity_ += (each.kind->capacity + Tres{{kNode, 1}}) * each.count;
  }

  void run() {
    for (const MemberKind kind : {kWithQos, kByAccount}) {
      std::vector<GroupLimit> limits = records_.group_limits(kind);
      // A group's own QOS comes before its burst QOS.
      std::ranges::sort(limits, {}, [&](const GroupLimit& limit) {
        return std::pair(kind == kWithQos ? ~qos_[limit.name].priority : 0, limit.name);
      });
      for (GroupLimit& limit : limits) consider(std::move(limit));
    }
    for (const auto& [why, names] : left_out_)
      draft_.not_expressed.push_back(
          text("The GrpTRES of {} is no guarantee: {}.", some_of(names), why));
  }

 private:
  [[nodiscard]] const char* unfit_qos(const std::string& name) const {
    const auto* accounts = lookup(accounts_, name);
    const auto is_its = [&](const Partition& partition) { return partition.qos == name; };
    if (std::ranges::any_of(cluster_.partitions(), is_its)) return "it is a partition's limit";
    if (!settings_.enforces_qos)
      return "without AccountingStorageEnforce=qos, anyone can claim a QOS";
    if (preempted_.contains(name)) return "its jobs are preempted";
    if (accounts == nullptr) return "no user has it";
    if (name == "normal" || (accounts->size() > 1 && accounts->size() == default_qos_.size()))
      return "every account has it";
    const auto comes_first = [&](const std::string& account) {
      const std::uint32_t* priority = lookup(holders_, account);
      return priority != nullptr && *priority > qos_.at(name).priority;
    };
    return std::ranges::all_of(*accounts, comes_first)
               ? "its accounts have a guarantee by a QOS of higher priority"
               : nullptr;
  }

  [[nodiscard]] const char* unfit_account(const std::string& name) const {
    if (!settings_.enforces_associations)
      return "without AccountingStorageEnforce=associations, anyone can claim an account";
    if (!default_qos_.contains(name)) return "it has no users of its own, or is the root";
    return holders_.contains(name) ? "the account has a guarantee by its QOS" : nullptr;
  }

  /// The jobs that the holder's can preempt.
  [[nodiscard]] Names borrowers(const GroupLimit& limit) const {
    Names names;
    if (settings_.preemption != ClusterSettings::Preemption::kByQos) {
      for (const PolicyDraft::Entry& entry : draft_.classes) names.push_back(entry.name);
      return names;
    }
    const std::set<std::string> own =
        limit.kind == kWithQos ? std::set{limit.name} : default_qos_.at(limit.name);
    for (const std::string& victim : preempted_) {
      const PreemptMode mode = qos_.at(victim).preempt_mode.value_or(settings_.preempt_mode);
      const auto preempts = [&](const std::string& name) {
        return qos_.contains(name) && has(qos_.at(name).preempts, victim);
      };
      if ((mode == PreemptMode::kRequeue || mode == PreemptMode::kCancel) &&
          std::ranges::all_of(own, preempts))
        names.push_back(victim);
    }
    return names;
  }

  void consider(GroupLimit limit) {
    const Tres amount = amount_of(limit, settings_).value_or(Tres());
    const char* why = limit.kind == kWithQos ? unfit_qos(limit.name) : unfit_account(limit.name);
    if (why == nullptr && amount.empty()) why = "it gives no CPUs, memory, GPUs or nodes";
    if (why == nullptr && !capacity_.covers(amount)) why = "it is more than the cluster has";
    if (why == nullptr && draft_.guarantees.size() == kMostGuarantees)
      why = "a policy holds no more";
    if (why != nullptr) return left_out_[why].push_back(limit_key(limit.kind, limit.name));
    if (limit.kind == kWithQos) {
      for (const std::string& account : accounts_.at(limit.name))
        holders_.try_emplace(account, qos_.at(limit.name).priority);
    }
    Names lend_to = borrowers(limit);
    std::string name = entry_name(limit.name, names_);
    draft_.guarantees.push_back({std::move(name), std::move(limit), amount, std::move(lend_to)});
  }

  const Cluster& cluster_;
  const ClusterSettings& settings_;
  const Records& records_;
  PolicyDraft& draft_;
  Tres capacity_;
  ByName<Qos> qos_;
  std::set<std::string> preempted_;
  ByName<std::set<std::string>> accounts_;     ///< By QOS.
  ByName<std::set<std::string>> default_qos_;  ///< By account, of its users.
  ByName<std::uint32_t>
      holders_;  ///< The accounts that have a guarantee by a QOS, with its priority.
  std::set<std::string> names_;
  std::map<std::string, Names> left_out_;  ///< By the reason.
};

}  // namespace

void draft_guarantees(const Cluster& cluster, const Records& records, PolicyDraft& draft) {
  AmountDrafter(cluster, records, draft).run();
}

}  // namespace steward
