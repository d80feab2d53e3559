#pragma once

// The gates of a partition: the settings that say whose jobs it takes. A job must pass all of them.

#include <array>

#include "model/principal.hpp"

namespace steward {

/// Slurm has no AllowUsers, so a partition for users alone has this group. Root may enter anyway.
inline constexpr std::string_view kNobodysGroup = "root";

/// Each list is sorted, and an empty one restricts nobody. Slurm ignores a deny list beside the
/// allow list of its kind, so at most one of the two is set.
struct PartitionAccess {
  Names groups;
  Names accounts;
  Names denied_accounts;
  Names allowed_qos;
  Names denied_qos;
  Names submit_hosts;
  bool is_root_only = false;
  bool refuses_root = false;
  bool needs_reservation = false;
  /// They pass `groups` too. This is no setting of Slurm's: the controller adds them to its list.
  Names users = {};

  [[nodiscard]] bool admits_groups_of(const Principal& principal) const;
  [[nodiscard]] bool admits_account_of(const Principal& principal) const;
  [[nodiscard]] bool admits_qos(const std::string& name) const;
  /// Also a host that is not known.
  [[nodiscard]] bool admits_host(const std::string& name) const;
  [[nodiscard]] bool is_open() const { return *this == PartitionAccess(); }
  friend bool operator==(const PartitionAccess&, const PartitionAccess&) = default;
};

struct Setting {
  std::string key;  ///< Empty if it is not set.
  std::string value;
  friend bool operator==(const Setting&, const Setting&) = default;
};

/// Every gate as slurm.conf spells it, always in the same order. One that is open has no value.
using GateSettings = std::array<Setting, 9>;
GateSettings gate_settings(const PartitionAccess& access);

/// The gates that are set, such as `AllowGroups=lab DenyQos=low`.
std::string describe(const PartitionAccess& access);

/// The gate that a setting of slurm.conf makes. Nothing if its key is no gate's.
std::optional<PartitionAccess> access_from(const Setting& setting);

/// Leaves in `access` only those whom `more` admits too. Gives the key of a gate of `more` if one
/// partition cannot say that, or if it would admit nobody; `access` is then of no use. With
/// `has_account_tree`, an account stands for those below it too.
std::optional<std::string_view> narrow(PartitionAccess& access, const PartitionAccess& more,
                                       bool has_account_tree);

/// Whether `wide` is sure to admit every job that `other` admits.
bool admits_all_of(const PartitionAccess& wide, const PartitionAccess& other);

}  // namespace steward
