#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string>

// Amounts of the resources that a guarantee can be given in. Slurm calls them trackable resources.

namespace steward {

struct Tres {
  std::uint64_t nodes = 0;
  std::uint64_t cpus = 0;
  std::uint64_t gpus = 0;
  std::uint64_t memory = 0;  ///< In MiB.

  using Kind = std::uint64_t Tres::*;

  friend bool operator==(const Tres&, const Tres&) = default;
  [[nodiscard]] bool empty() const { return (nodes | cpus | gpus | memory) == 0; }
  [[nodiscard]] bool covers(const Tres& other) const {
    return nodes >= other.nodes && cpus >= other.cpus && gpus >= other.gpus &&
           memory >= other.memory;
  }

  friend Tres operator+(const Tres& a, const Tres& b) {
    return {a.nodes + b.nodes, a.cpus + b.cpus, a.gpus + b.gpus, a.memory + b.memory};
  }
  /// Stops at zero.
  friend Tres operator-(const Tres& a, const Tres& b) {
    const Tres common = least(a, b);
    return {a.nodes - common.nodes, a.cpus - common.cpus, a.gpus - common.gpus,
            a.memory - common.memory};
  }
  friend Tres operator*(const Tres& a, std::uint64_t times) {
    return {a.nodes * times, a.cpus * times, a.gpus * times, a.memory * times};
  }
  Tres& operator+=(const Tres& other) { return *this = *this + other; }
  Tres& operator-=(const Tres& other) { return *this = *this - other; }

  friend Tres least(const Tres& a, const Tres& b) {
    return {std::min(a.nodes, b.nodes), std::min(a.cpus, b.cpus), std::min(a.gpus, b.gpus),
            std::min(a.memory, b.memory)};
  }
  friend Tres most(const Tres& a, const Tres& b) { return a + (b - a); }

  /// Only the kinds that `other` has any of.
  [[nodiscard]] Tres in_kinds_of(const Tres& other) const {
    return {other.nodes == 0 ? 0 : nodes, other.cpus == 0 ? 0 : cpus, other.gpus == 0 ? 0 : gpus,
            other.memory == 0 ? 0 : memory};
  }
  /// How many times `unit` fits into this. The unit must not be empty.
  [[nodiscard]] std::uint64_t count_of(const Tres& unit) const {
    std::uint64_t count = UINT64_MAX;
    for (const Kind kind : {&Tres::nodes, &Tres::cpus, &Tres::gpus, &Tres::memory}) {
      if (unit.*kind != 0) count = std::min(count, this->*kind / unit.*kind);
    }
    return count;
  }
};

/// What a part of a node consists of, the scarcest first.
inline constexpr std::array<Tres::Kind, 3> kShareKinds{&Tres::gpus, &Tres::cpus, &Tres::memory};

/// "4 nodes", "12 CPUs and 2 GPUs", "64G of memory".
std::string describe(const Tres& amount);
/// "64G", or "1500M" if that is no whole number.
std::string format_memory(std::uint64_t mebibytes);

inline std::uint64_t divide_up(std::uint64_t total, std::uint64_t each) {
  return each == 0 ? 0 : total / each + (total % each == 0 ? 0 : 1);
}

}  // namespace steward
