#include "review/adopted.hpp"

#include "review/review.hpp"

namespace steward {
namespace {

/// Each try binds the whole policy.
constexpr std::size_t kMostTries = 64;

class Adopter {
 public:
  Adopter(const std::shared_ptr<const Policy>& policy,
          const std::shared_ptr<const Cluster>& cluster, Roster roster,
          const AdoptedAmounts& wanted, UnixTime time)
      : policy_(policy),
        cluster_(cluster),
        roster_(std::move(roster)),
        wanted_(wanted),
        time_(time) {
    for (const GuaranteeEntry& entry : policy->guarantees) {
      if (entry.adopts.empty()) continue;
      const GuaranteeEntry*& known = entries_[entry.adopts];
      if (known == nullptr || known->is_audit) known = &entry;
    }
  }

  Adoption run() {
    AdoptedAmounts& amounts = roster_.amounts;
    std::erase_if(amounts, [&](const auto& amount) { return !entries_.contains(amount.first); });
    Names growing;
    for (const auto& [key, entry] : entries_) {
      const Tres* wanted = lookup(wanted_, key);
      const Tres* last = lookup(amounts, key);
      if (wanted == nullptr) {
        refuse(key, "has no GrpTRES of CPUs, memory, GPUs or nodes that can be read");
      } else if (entry->is_audit || (last != nullptr && last->covers(*wanted))) {
        amounts[key] = *wanted;
      } else {
        growing.push_back(key);
      }
    }
    grow(growing);
    adoption_.amounts = std::move(amounts);
    return std::move(adoption_);
  }

 private:
  void refuse(const std::string& key, const std::string& why) {
    const GuaranteeEntry& entry = *entries_.at(key);
    const Tres* last = lookup(roster_.amounts, key);
    const std::string line =
        text("{}: {} {}{}", entry.place, printable(key), why,
             last == nullptr || last->empty() ? "" : text("; it keeps {}", describe(*last)));
    (entry.is_audit ? adoption_.findings.warnings : adoption_.findings.errors).push_back(line);
    if (!entry.is_audit && last == nullptr && !adoption_.objection) adoption_.objection = line;
  }

  /// Takes the amounts that can be kept, and finds the others by halving.
  void grow(std::span<const std::string> keys) {
    if (keys.empty()) return;
    Roster next = roster_;
    for (const std::string& key : keys) next.amounts[key] = wanted_.at(key);
    const Names faults = faults_of(*bind_moment(policy_, cluster_, next, time_), next);
    if (faults.empty()) {
      roster_ = std::move(next);
    } else if (keys.size() > 1 && ++tries_ < kMostTries) {
      grow(keys.first(keys.size() / 2));
      grow(keys.subspan(keys.size() / 2));
    } else {
      for (const std::string& key : keys)
        refuse(key, text("has a GrpTRES of {}, which cannot be kept ({})",
                         describe(wanted_.at(key)), faults.front()));
    }
  }

  const std::shared_ptr<const Policy>& policy_;
  const std::shared_ptr<const Cluster>& cluster_;
  Roster roster_;
  const AdoptedAmounts& wanted_;
  UnixTime time_;
  std::map<std::string, const GuaranteeEntry*> entries_;  ///< By key; an enforced one if any is.
  std::size_t tries_ = 0;
  Adoption adoption_;
};

}  // namespace

std::optional<Tres> amount_of(const GroupLimit& limit, const ClusterSettings& settings) {
  const Tres& beyond = limit.too_much;
  // That is how a site suspends a group.
  if (beyond[kCpu] == 1 || beyond[kMem] == 1 || beyond[kNode] == 1) return Tres();
  Tres amount;
  gpu_types_in(beyond).for_each(
      [&](Resource type, std::uint64_t count) { amount[type] = count - 1; });
  if (beyond[kGpu] != 0 && gpus_in(amount) != beyond[kGpu] - 1) amount = {{kGpu, beyond[kGpu] - 1}};
  amount[kCpu] = minus(beyond[kCpu], 1);
  if (settings.counts_memory) amount[kMem] = minus(beyond[kMem], 1);
  if (amount.empty()) amount[kNode] = minus(beyond[kNode], 1);
  return amount.empty() ? std::nullopt : std::optional(amount);
}

Names adopted_keys(const Policy& policy) {
  Names keys;
  for (const GuaranteeEntry& entry : policy.guarantees) {
    if (!entry.adopts.empty()) keys.push_back(entry.adopts);
  }
  return sorted(std::move(keys));
}

AdoptedAmounts wanted_amounts(const Policy& policy, const Records& records,
                              const ClusterSettings& settings) {
  const Names keys = adopted_keys(policy);
  AdoptedAmounts wanted;
  for (const MemberKind kind : {kWithQos, kByAccount}) {
    if (std::ranges::none_of(keys,
                             [&](const auto& key) { return key.starts_with(limit_key(kind, "")); }))
      continue;
    for (const GroupLimit& limit : records.group_limits(kind)) {
      std::string key = limit_key(kind, limit.name);
      if (!std::ranges::binary_search(keys, key)) continue;
      if (auto amount = amount_of(limit, settings)) wanted[std::move(key)] = std::move(*amount);
    }
  }
  return wanted;
}

Adoption adopt_amounts(const std::shared_ptr<const Policy>& policy,
                       const std::shared_ptr<const Cluster>& cluster, Roster roster,
                       const AdoptedAmounts& wanted, UnixTime time) {
  return Adopter(policy, cluster, std::move(roster), wanted, time).run();
}

}  // namespace steward
