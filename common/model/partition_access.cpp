#include "model/partition_access.hpp"

#include "base/slurm_syntax.hpp"
#include "model/hostlist.hpp"

namespace steward {
namespace {

/// One kind of name, such as QOSs. False if no name is left.
bool narrow_names(Names& allowed, Names& denied, const Names& more_allowed,
                  const Names& more_denied) {
  denied.insert(denied.end(), more_denied.begin(), more_denied.end());
  denied = sorted(std::move(denied));
  if (allowed.empty()) allowed = more_allowed;
  if (allowed.empty()) return true;
  std::erase_if(allowed, [&](const std::string& name) {
    return std::ranges::binary_search(denied, name) ||
           (!more_allowed.empty() && !std::ranges::binary_search(more_allowed, name));
  });
  denied.clear();
  return !allowed.empty();
}

}  // namespace

bool PartitionAccess::admits_groups_of(const Principal& principal) const {
  return groups.empty() || is_member(principal, kByGroup, groups) ||
         is_member(principal, kByUser, users);
}

bool PartitionAccess::admits_account_of(const Principal& principal) const {
  return accounts.empty() ? !is_member(principal, kByAccount, denied_accounts)
                          : is_member(principal, kByAccount, accounts);
}

bool PartitionAccess::admits_qos(const std::string& name) const {
  return allowed_qos.empty() ? !std::ranges::binary_search(denied_qos, name)
                             : std::ranges::binary_search(allowed_qos, name);
}

bool PartitionAccess::admits_host(const std::string& name) const {
  return submit_hosts.empty() || name.empty() || std::ranges::binary_search(submit_hosts, name);
}

GateSettings gate_settings(const PartitionAccess& access) {
  const auto flag = [](bool is_set) { return is_set ? "YES" : ""; };
  return {
      {{"AllowGroups", join(access.groups)},
       {"AllowAccounts", join(access.accounts)},
       {"DenyAccounts", join(access.denied_accounts)},
       {"AllowQos", join(access.allowed_qos)},
       {"DenyQos", join(access.denied_qos)},
       {"AllocNodes", access.submit_hosts.empty() ? "" : slurm_compress_hosts(access.submit_hosts)},
       {"RootOnly", flag(access.is_root_only)},
       {"DisableRootJobs", flag(access.refuses_root)},
       {"ReqResv", flag(access.needs_reservation)}}};
}

std::string describe(const PartitionAccess& access) {
  Names words;
  for (const Setting& gate : gate_settings(access)) {
    if (!gate.value.empty()) words.push_back(gate.key + '=' + gate.value);
  }
  return join(words, " ");
}

std::optional<PartitionAccess> access_from(const Setting& setting) {
  const auto& [key, value] = setting;
  if (!has(gate_settings({}), Setting{key, ""})) return std::nullopt;
  PartitionAccess access;
  if (value.empty() || same_word(value, "ALL")) return access;
  const Names names = sorted(split_list(lower(value)));
  if (key == "AllowGroups") access.groups = sorted(split_list(value));
  if (key == "AllowAccounts") access.accounts = names;
  if (key == "DenyAccounts") access.denied_accounts = names;
  if (key == "AllowQos") access.allowed_qos = names;
  if (key == "DenyQos") access.denied_qos = names;
  if (key == "AllocNodes")
    access.submit_hosts = sorted(expand_hostlist(value).value_or(Names{value}));
  access.is_root_only = key == "RootOnly" && value == "YES";
  access.refuses_root = key == "DisableRootJobs" && value == "YES";
  access.needs_reservation = key == "ReqResv" && value == "YES";
  return access;
}

std::optional<std::string_view> narrow(PartitionAccess& access, const PartitionAccess& more,
                                       bool has_account_tree) {
  // A denied account may lie below an allowed one, and the allow list would hide it.
  const bool hides_denied = has_account_tree &&
                            !(access.accounts.empty() && more.accounts.empty()) &&
                            !(access.denied_accounts.empty() && more.denied_accounts.empty());
  Names none;
  if (!narrow_names(access.groups, none, more.groups, {})) return "AllowGroups";
  if (hides_denied ||
      !narrow_names(access.accounts, access.denied_accounts, more.accounts, more.denied_accounts))
    return more.accounts.empty() ? "DenyAccounts" : "AllowAccounts";
  if (!narrow_names(access.allowed_qos, access.denied_qos, more.allowed_qos, more.denied_qos))
    return more.allowed_qos.empty() ? "DenyQos" : "AllowQos";
  if (!narrow_names(access.submit_hosts, none, more.submit_hosts, {})) return "AllocNodes";
  access.is_root_only = access.is_root_only || more.is_root_only;
  access.refuses_root = access.refuses_root || more.refuses_root;
  access.needs_reservation = access.needs_reservation || more.needs_reservation;
  return std::nullopt;
}

bool admits_all_of(const PartitionAccess& wide, const PartitionAccess& other) {
  PartitionAccess both = other;
  return !narrow(both, wide, true) && both == other;
}

}  // namespace steward
