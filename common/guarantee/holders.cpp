#include "guarantee/holders.hpp"

namespace steward {

std::vector<GuaranteeIndex> Holders::all_of(const Principal& principal) const {
  std::vector<GuaranteeIndex> found;
  bool goes_by_qos = false;
  const auto add = [&](GuaranteeIndex index) {
    const PartitionAccess& more = gates[index];
    const bool names_qos = !more.allowed_qos.empty();
    if ((names_qos ? !is_member(principal, kWithQos, more.allowed_qos)
                   : !more.denied_qos.empty() && is_member(principal, kWithQos, more.denied_qos)) ||
        (!more.denied_accounts.empty() && !more.admits_account_of(principal)))
      return;
    goes_by_qos = goes_by_qos || names_qos;
    add_once(found, index);
  };
  members.for_each(principal, kByUser, add);
  members.for_each(principal, kByAccount, add);
  const auto before_groups = static_cast<std::ptrdiff_t>(found.size());
  members.for_each(principal, kByGroup, add);
  std::sort(found.begin() + before_groups, found.end());
  members.for_each(principal, kWithQos, add);
  if (goes_by_qos)
    std::stable_partition(found.begin(), found.end(),
                          [&](GuaranteeIndex index) { return !gates[index].allowed_qos.empty(); });
  return found;
}

BorrowerKinds Holders::kinds_of(std::string_view partition, std::string_view qos) const {
  BorrowerKinds kinds = 0;
  const auto is_it = [&](const std::string& name) { return same_word(name, partition); };
  for (std::size_t bit = 0; bit < borrowers.size(); ++bit) {
    if (std::ranges::any_of(borrowers[bit].partitions, is_it) ||
        (!qos.empty() && same_word(borrowers[bit].qos, qos))) {
      kinds |= BorrowerKinds{1} << bit;
    }
  }
  return kinds;
}

}  // namespace steward
