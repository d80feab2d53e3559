#pragma once

// The fields that are lists, each in a syntax of its own: features, licences, nodes and comments.

#include "lang/job_fields.hpp"
#include "model/node_table.hpp"

namespace steward {

/// Each licence with its count, in any of Slurm's spellings.
std::vector<std::pair<std::string, std::uint64_t>> licenses_of(std::string_view list);
/// The features of a constraint, without its operators and counts.
Names feature_names(std::string_view features);
/// `plugin.some-option` as Slurm spells it in a job's environment: `plugin_some_option`.
std::string spank_key(std::string_view option);

// These say whether they changed the job. They are not for partitions, whose list may be routing's.
Result<bool> add_to_field(Job& job, const FieldValue& value, const NodeTable& table);
Result<bool> remove_from_field(Job& job, const FieldValue& value, const NodeTable& table);

}  // namespace steward
