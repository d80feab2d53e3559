#pragma once

#include "model/node_table.hpp"

namespace steward {

/// The base blocks as the select wrapper sees them: none unless the topology is topology/block.
Result<std::vector<NodeSet>> load_blocks(const NodeTable& nodes);

}  // namespace steward
