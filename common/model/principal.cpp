#include "model/principal.hpp"

namespace steward {

bool is_member(const Principal& principal, MemberKind kind, const Names& names) {
  return principal.goes_by(kind, [&](std::string_view name) {
    return std::binary_search(names.begin(), names.end(), name);
  });
}

void MemberIndex::add(std::size_t entry, const Members& members) {
  for (const auto& [kind, names] : {std::pair(kByGroup, &members.groups),
                                    {kByAccount, &members.accounts},
                                    {kByUser, &members.users}}) {
    for (const std::string& name : *names) entries_[kind][name].push_back(entry);
  }
  if (!members.lists_nobody()) return;
  for (const std::string& name : members.qos) entries_[kWithQos][name].push_back(entry);
}

}  // namespace steward
