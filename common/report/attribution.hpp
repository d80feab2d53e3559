#pragma once

#include <span>

#include "model/accounting.hpp"
#include "report/past_job.hpp"
#include "site/site.hpp"

// Whose use a job is, and of whose nodes. The report and the metrics share these answers.

namespace steward {

/// A user under one account and QOS.
struct Party {
  const Identity* user = nullptr;
  std::vector<OwnerIndex> owners;      ///< Those that it is a member of, as routing orders them.
  std::vector<OwnerIndex> affiliated;  ///< The same, with all their parents.
  std::vector<GuaranteeIndex> guarantees;  ///< Those that it matches, the best first.
};

/// What a past job tells of its user at that time, whatever the directory says today.
struct Proof {
  std::string_view user;  ///< The name, for one who is gone.
  std::string_view group;
  std::string_view partition;  ///< Where it ran. An owner's own admits only members.
};

class Attribution {
 public:
  /// `records` tell the accounts above an account, where AllowAccounts covers those below it.
  /// A user is a member of the owners whose dates meet `during`, or else the site's time.
  Attribution(const Site& site, const Records& records, UserSource users,
              std::optional<Dates> during = {});

  const Party& party(Uid uid, std::string_view account, std::string_view qos,
                     const Proof& proof = {});
  [[nodiscard]] std::optional<OwnerIndex> owner_of(NodeIndex node) const { return owners_[node]; }
  [[nodiscard]] std::optional<OwnerIndex> parent_of(OwnerIndex owner) const;
  /// Whether `owner` is `top`, or below it.
  [[nodiscard]] bool is_within(OwnerIndex owner, OwnerIndex top) const;
  /// The one owner for which a party uses the nodes of `host`, or the pool: that of its owners
  /// which is nearest to the host in the tree. An owner that everyone belongs to stands for nobody.
  [[nodiscard]] std::optional<OwnerIndex> acting_for(const Party& party,
                                                     std::optional<OwnerIndex> host) const;

 private:
  [[nodiscard]] std::optional<OwnerIndex> proven_by(std::string_view partition) const;
  [[nodiscard]] bool is_guests(const Job& job) const;
  void add_owner(Party& party, OwnerIndex owner) const;
  void add_owners_of_guest(Party& party, const Job& job) const;

  const Site& site_;
  const Records& records_;
  UserSource users_;
  std::optional<Dates> during_;
  std::vector<std::optional<OwnerIndex>> owners_;  ///< By node.
  std::unordered_map<Uid, ByName<Party>> parties_;
};

/// Whether the site has accounts or QOSs that stand for a guest, and say nothing of its owner.
bool has_guests_accounts(const Site& site);

/// Divides a job's total among nodes of these sizes: evenly, but no node gets more than it has
/// while another has room. That is exact for whole nodes, and for equal numbers on each node.
std::vector<double> spread(double total, std::span<const double> sizes);

}  // namespace steward
