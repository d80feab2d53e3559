#pragma once

#include <optional>

#include "base/strings.hpp"

// The limits of accounts and QOSs, and which of them a pending job's reason stands for.

namespace steward {

struct Limit {
  std::string holder;    ///< Such as "account astro", "ada in account astro" or "QOS long".
  std::string qos;       ///< Empty for an association's.
  std::string setting;   ///< sacctmgr's name, such as GrpTRES or MaxJobsPerUser.
  std::string resource;  ///< For a TRES limit: cpu, mem, gres/gpu...
  std::uint64_t value = 0;
  std::optional<std::uint64_t> used;  ///< Nothing for a limit on each job, or if it is hidden.
};

/// An amount in the limit's unit, such as 32, 64G or 4:00:00.
std::string amount_of(const Limit& limit, std::uint64_t amount);
/// `GrpTRES=cpu=32`, as sacctmgr takes it.
std::string setting_of(const Limit& limit);
/// "account astro has GrpTRES=cpu=32, and 30 are used".
std::string describe(const Limit& limit);

/// Whether a reason, such as AssocGrpCpuLimit, is one of an account's or a QOS's limits.
bool is_limit_reason(std::string_view reason);
/// The limits that such a reason can mean, the one with least left first.
std::vector<Limit> limits_behind(std::string_view reason, const std::vector<Limit>& limits);

}  // namespace steward
