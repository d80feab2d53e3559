#include "model/hostlist.hpp"

#include <cctype>

#include "base/slurm_syntax.hpp"

namespace steward {
namespace {

constexpr std::uint64_t kLongestRange = 65'536;  // Slurm's own limit.
constexpr std::size_t kLongestName = 255;
constexpr std::size_t kMostDigits = 9;

/// The number of hosts in the text between one pair of brackets.
std::optional<double> range_size(std::string_view ranges) {
  double size = 0;
  for (const std::string_view range : split(ranges, ',')) {
    const auto ends = split(range, '-');
    const auto low = parse_whole(ends.front());
    const auto high = parse_whole(ends.back());
    if (ends.size() > 2 || !low || !high || *low > *high) return std::nullopt;
    if (std::max(ends.front().size(), ends.back().size()) > kMostDigits) return std::nullopt;
    size += static_cast<double>(*high - *low < kLongestRange ? *high - *low + 1 : kMostHosts + 1);
  }
  return size;
}

std::optional<double> host_count(std::string_view hostlist, std::string_view marks) {
  double total = 0;
  double hosts = 1;
  std::size_t length = 0;
  for (std::size_t i = 0; i < hostlist.size(); ++i) {
    const char c = hostlist[i];
    if (c == ',') {
      total += std::exchange(hosts, 1);
      length = 0;
    } else if (c == '[') {
      const std::size_t close = hostlist.find(']', i);
      const auto size = range_size(hostlist.substr(i + 1, close - i - 1));
      if (close == std::string_view::npos || !size) return std::nullopt;
      hosts *= *size;
      length += kMostDigits;
      i = close;
    } else if (std::isalnum(static_cast<unsigned char>(c)) == 0 && !has(marks, c)) {
      return std::nullopt;
    }
    if (++length > kLongestName) return std::nullopt;
  }
  return total + hosts;
}

/// Blanks separate hosts outside brackets, as in Slurm, and mean nothing inside them.
std::string without_blanks(std::string_view hostlist) {
  std::string clean;
  bool in_brackets = false;
  for (const char c : trim(hostlist)) {
    in_brackets = c == '[' || (in_brackets && c != ']');
    const bool blank = std::isspace(static_cast<unsigned char>(c)) != 0;
    if (!in_brackets && (blank || c == ',')) {
      if (!clean.empty() && clean.back() != ',') clean += ',';
    } else if (!blank) {
      clean += c;
    }
  }
  if (clean.ends_with(',')) clean.pop_back();
  return clean;
}

}  // namespace

Result<Names> expand_hostlist(std::string_view hostlist, std::string_view marks) {
  const std::string clean = without_blanks(hostlist);
  const auto count = host_count(clean, marks);
  if (count && *count > kMostHosts) {
    return fail("'{}' is too large: at most {} hosts, {} in one range", printable(hostlist),
                kMostHosts, kLongestRange);
  }
  auto hosts = count && !clean.empty() ? slurm_expand_hosts(clean) : std::nullopt;
  if (!hosts) return fail("'{}' is not a hostlist such as n[1-4],m7", printable(hostlist));
  return std::move(*hosts);
}

}  // namespace steward
