#pragma once

// Gives a job what its script's `#PBS -l select=` asks for. sbatch takes the first count, and
// `ncpus`, `mpiprocs` and `mem` where they stand well. It drops the rest without a word.

#include "lang/catalog.hpp"
#include "model/resources.hpp"
#include "pbs/pbs_script.hpp"

namespace steward {

struct Selection {
  ResourceRequest resources;
  std::optional<std::string> node_spec;  ///< Set if a chunk has properties.
};

/// Each chunk gets a node. Whatever in `resources` is not sbatch's reading of the script came from
/// the user's own options, and stands.
Result<Selection> apply_select(const Catalog& catalog, const PbsScript& script,
                               ResourceRequest resources);

/// If sbatch itself stops at the script's `select=`, the cause and what to write instead.
std::optional<std::string> advice_on_select(const PbsScript& script);

}  // namespace steward
