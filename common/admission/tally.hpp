#pragma once

// Counts what has become of submissions since the controller started, for metrics.

#include <map>
#include <mutex>

#include "base/strings.hpp"

namespace steward {

struct Admission;

class Tally {
 public:
  /// Further names are counted together, as `other`.
  static constexpr std::size_t kMostNames = 512;

  struct Counts {
    using Named = std::map<std::string, std::uint64_t, std::less<>>;
    std::uint64_t accepted = 0;
    std::uint64_t routed = 0;  ///< Of those: the policy or a rule chose their partitions.
    Named refused;             ///< By the refusal's id, which for a rule is `rule:NAME`.
    Named changed;             ///< By the rule's name; the next likewise.
    Named warned;
    friend bool operator==(const Counts&, const Counts&) = default;
  };

  void count(const Admission& admission);
  [[nodiscard]] Counts counts() const;

 private:
  mutable std::mutex mutex_;
  Counts counts_;
};

/// `a=1,b=2`
std::string format_counts(const Tally::Counts::Named& counts);
Tally::Counts::Named parse_counts(std::string_view pairs);

}  // namespace steward
