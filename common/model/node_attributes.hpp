#pragma once

// The numbers that every node has. Filters, `steward nodes` and the controller's check for changed
// nodes all read this one table, so a new attribute is one new row.

#include <array>
#include <optional>
#include <string_view>
#include <tuple>

#include "model/gres.hpp"

namespace steward {

struct AttributeName {
  std::string_view name;
  bool is_size = false;  ///< In MiB, and compared with constants such as 256G.
};

/// Each row reads a line of slurm.conf, a record of the controller's or a client's message alike.
inline constexpr std::tuple kAttributeTable{
    std::pair{AttributeName{"weight"}, [](const auto& node) { return node.weight; }},
    std::pair{AttributeName{"memory", true}, [](const auto& node) { return node.real_memory; }},
    std::pair{AttributeName{"cpus"}, [](const auto& node) { return node.cpus; }},
    std::pair{AttributeName{"sockets"},
              [](const auto& node) {
                if constexpr (requires { node.tot_sockets; }) {
                  return node.tot_sockets;
                } else {
                  return node.sockets;
                }
              }},
    std::pair{AttributeName{"tmpdisk", true}, [](const auto& node) { return node.tmp_disk; }},
    std::pair{AttributeName{"gpus"},
              [](const auto& node) { return count_gpus(node.gres == nullptr ? "" : node.gres); }},
};

inline constexpr auto kBuiltins =
    std::apply([](const auto&... row) { return std::array{row.first...}; }, kAttributeTable);
inline constexpr std::size_t kBuiltinCount = kBuiltins.size();

/// A row of the table.
using Builtin = std::size_t;

consteval Builtin builtin_named(std::string_view name) {
  Builtin row = 0;
  while (kBuiltins.at(row).name != name) ++row;
  return row;
}

// The rows that Steward's own logic reads.
inline constexpr Builtin kWeight = builtin_named("weight");
inline constexpr Builtin kMemory = builtin_named("memory");
inline constexpr Builtin kCpus = builtin_named("cpus");
inline constexpr Builtin kGpus = builtin_named("gpus");

std::optional<Builtin> find_builtin(std::string_view name);

template <typename Node>
std::array<double, kBuiltinCount> attributes_of(const Node& node) {
  return std::apply(
      [&](const auto&... row) { return std::array{static_cast<double>(row.second(node))...}; },
      kAttributeTable);
}

}  // namespace steward
