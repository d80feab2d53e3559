#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tests/unit/clusters.hpp"

namespace steward {

using ::testing::HasSubstr;

/// The hostlist of a result, or its error.
inline std::string shown(const NodeTable& table, const Result<NodeSet>& nodes) {
  return nodes ? table.hostlist(*nodes) : nodes.error().message;
}

template <typename T>
std::string error_of(const Result<T>& result) {
  return result ? "(no error)" : result.error().message;
}

}  // namespace steward
