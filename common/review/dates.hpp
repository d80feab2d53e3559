#pragma once

// What the policy's dates will bring.

#include "site/site.hpp"

namespace steward {

/// A moment at which an owner or a guarantee loses something that nothing renews.
struct Ending {
  std::string_view kind;  ///< "owner" or "guarantee".
  std::string name;
  Place place;
  UnixTime until = 0;
  std::string what;  ///< Such as "its purchase of p[1-4]".
};

/// Those after the site's time, and not after `until`. The soonest comes first.
std::vector<Ending> endings(const Site& site, UnixTime until = kNever);

/// For the first date on which a guarantee begins or grows and cannot be met, why.
Names coming_shortages(const Site& site, const Roster& roster);

/// Warnings for the dates that are near: what ends, what then falls short, and what the admin has
/// to change in the site's own partitions.
Names near_dates(const Site& site, const Roster& roster);

/// Of later dates, so many are checked. The rest are once these have passed.
inline constexpr std::size_t kMostCheckedDates = 32;

}  // namespace steward
