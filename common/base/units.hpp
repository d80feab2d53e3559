#pragma once

#include <chrono>
#include <cstdint>
#include <string>
#include <string_view>

#include "base/result.hpp"

namespace steward {

using Minutes = std::chrono::minutes;
using Mebibytes = std::uint64_t;
using UnixTime = std::int64_t;

inline constexpr Minutes kUnlimited{0xffffffff};

/// Slurm's forms (`4:00:00`, `2-0`, `UNLIMITED`) or amounts with units (`100h`, `1h 30m`).
Result<Minutes> parse_time(std::string_view time);
/// A short span, to the second: `90s`, `5m`, `0:01:30` or `0`. A bare number is refused, since
/// slurm.conf would read it as seconds and the rest of the policy as minutes.
Result<std::chrono::seconds> parse_seconds(std::string_view time);
/// `150:00:00`: hours are not folded into days, so that two limits compare at a glance.
std::string format_time(Minutes time);
/// The same, to the second.
std::string format_seconds(std::chrono::seconds time);

/// `2h`, `5m` or `90s`, in the largest of these units that is exact.
std::string format_span(std::chrono::seconds time);

/// `256G`, `1.5TiB`; MiB without a suffix. Rounds up, as Slurm does.
Result<Mebibytes> parse_size(std::string_view size);

/// A plain decimal such as `80`, `-3` or `2.5`; no exponent.
Result<double> parse_decimal(std::string_view number);

}  // namespace steward
