#pragma once

// Who a job is, for every question of membership: of an owner, of a guarantee, or of a partition.

#include <array>
#include <span>

#include "model/user.hpp"

namespace steward {

enum MemberKind : std::size_t { kByGroup, kByAccount, kByUser, kWithQos };
inline constexpr std::array kMemberKinds{kByGroup, kByAccount, kByUser, kWithQos};

/// It owns nothing.
struct Principal {
  const Identity* user = nullptr;  ///< Null if the directory has not answered, or was not asked.
  std::string_view account = {};
  /// Nearest first. Empty before 23.11, where Slurm's AllowAccounts covers no sub-account either.
  std::span<const std::string> parent_accounts = {};
  std::string_view qos = {};  ///< Or a list of them.

  /// Whether any of its names of that kind passes. The closest match is tried first.
  template <typename Test>
  [[nodiscard]] bool goes_by(MemberKind kind, Test passes) const {
    if (kind == kByAccount)
      return (!account.empty() && passes(account)) || std::ranges::any_of(parent_accounts, passes);
    if (kind == kWithQos) return std::ranges::any_of(split_list(lower(qos)), passes);
    if (user == nullptr) return false;
    return kind == kByUser ? passes(user->name) : std::ranges::any_of(user->groups, passes);
  }
};

/// `names` must be sorted.
bool is_member(const Principal& principal, MemberKind kind, const Names& names);

/// Whom an entry of the policy names.
struct Members {
  Names users;
  Names groups;
  Names accounts;  ///< Lower case, as Slurm keeps them.
  bool everyone = false;
  Names qos = {};  ///< Likewise. Beside any of the other lists, it narrows them.

  [[nodiscard]] bool lists_nobody() const {
    return users.empty() && groups.empty() && accounts.empty();
  }
  [[nodiscard]] bool empty() const { return lists_nobody() && qos.empty() && !everyone; }
};

/// Answers `is_member` for thousands of entries at once. It leaves a narrowing `qos` to the caller.
class MemberIndex {
 public:
  void add(std::size_t entry, const Members& members);
  [[nodiscard]] bool names_any(MemberKind kind) const { return !entries_[kind].empty(); }

  /// Visits each entry that names the principal so, perhaps more than once.
  template <typename Visit>
  void for_each(const Principal& principal, MemberKind kind, Visit visit) const {
    std::ignore = names_any(kind) && principal.goes_by(kind, [&](std::string_view name) {
      if (const auto* found = lookup(entries_[kind], name)) std::ranges::for_each(*found, visit);
      return false;
    });
  }

 private:
  std::array<ByName<std::vector<std::size_t>>, kMemberKinds.size()> entries_;
};

}  // namespace steward
