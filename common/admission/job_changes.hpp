#pragma once

// Gives a job's fields their values, by the names that rules use.

#include "lang/job_fields.hpp"
#include "model/job.hpp"

namespace steward {

/// The fields for which the job has a value of its own.
FieldSet given_fields(const Job& job);

/// Where the job keeps a field that is plain text, or null.
std::string Job::*text_member(JobField field);

/// As the user's own option would: other fields stay, unless they are another form of this one.
void give_field(Job& job, const FieldValue& value);
Result<void> give_field(Job& job, JobField field, std::string_view written);

// These keep the request consistent, and say whether they changed it.
bool set_field(Job& job, const FieldValue& value);
/// Does nothing where it would override any of the job's own values.
bool default_field(Job& job, const FieldValue& value);
bool unset_field(Job& job, JobField field);
/// Not for partitions, whose list may be routing's.
Result<bool> add_to_field(Job& job, const FieldValue& value, const NodeTable& table);

/// `name:count` for each licence, in any of Slurm's spellings.
std::vector<Equipment> licenses_of(std::string_view list);

}  // namespace steward
