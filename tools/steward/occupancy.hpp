#pragma once

#include "context.hpp"
#include "guarantee/holdings.hpp"

namespace steward {

/// Who holds which nodes, as the select wrapper counts.
struct Occupancy {
  std::vector<JobInfo> jobs;
  std::unordered_map<Uid, Identity> users;
  Ledger ledger;
  std::vector<std::size_t> waiting_jobs;  ///< For each holder.
  std::optional<Holdings> holdings;
};
Result<Occupancy> load_occupancy(const Context& context);

/// The rows of the guarantee table of `steward status`, and its columns.
Json guarantee_rows(const Site& site, const Occupancy& now);
Names guarantee_columns();

}  // namespace steward
