#pragma once

// The records of Slurm's two feature lists. Other threads may be reading the lists, so a record
// goes in only when it is whole. Node read lock.

#include <array>

#include "slurm/controller/state.hpp"

namespace steward {

/// The active features, and the available ones.
std::array<SlurmList, 2> feature_lists();

node_feature_t* find_record(SlurmList list, const char* name);
node_feature_t* new_record(std::string_view name, const NodeSet& nodes);
void refill(node_feature_t& record, const NodeSet& nodes);

/// Slurm keeps the emptied record of a former feature, and takes the first of a name. So this fills
/// the record of that name if there is one, and else appends one.
node_feature_t* put_record(SlurmList list, std::string_view name, const NodeSet& nodes);

/// Those of `nodes` on which a real feature is active.
NodeSet active_on(const NodeSet& nodes, std::string_view feature);

/// Stock Slurm takes any available feature in a constraint, but from a user who may not reboot only
/// an active one. This gives a feature that is active nowhere an empty record among the active.
void list_if_inactive(std::string_view feature);

}  // namespace steward
