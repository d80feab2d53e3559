#pragma once

#include "context.hpp"

namespace steward {

/// The arguments of `steward reserve`, sorted into those that choose nodes and the rest.
struct ReserveRequest {
  std::string filter;
  std::optional<std::size_t> count;
  std::string nodes;
  std::string spec;
  Names passed;  ///< For scontrol, as typed.

  // Read from `passed`, to tell which nodes are free.
  std::string partition;
  UnixTime start = 0;
  UnixTime end = 0;
  std::string flags;  ///< Lower case.
  bool is_by_cores = false;
};

Result<ReserveRequest> parse_reserve_request(const Catalog& catalog, const Names& arguments);

}  // namespace steward
