#pragma once

// Gives a job's fields their values, by the names that rules use.

#include "lang/job_fields.hpp"

namespace steward {

/// The fields for which the job has a value of its own.
FieldSet given_fields(const Job& job);

/// As the user's own option would: other fields stay, unless they are another form of this one.
void give_field(Job& job, const FieldValue& value);
Result<void> give_field(Job& job, JobField field, std::string_view written);

// These keep the request consistent, and say whether they changed it.
bool set_field(Job& job, const FieldValue& value);
/// Does nothing where it would override any of the job's own values.
bool default_field(Job& job, const FieldValue& value);
bool unset_field(Job& job, JobField field);

/// The fields that rules work out anew in an update, from what the user had asked.
inline constexpr FieldSet kRedoneFields{JobField::kPartition,  JobField::kMaxNodes,
                                        JobField::kConstraint, JobField::kPrefer,
                                        JobField::kLicenses,   JobField::kExclude};
std::string redone_text(const Job& job, JobField field);
void give_redone_text(Job& job, const FieldValue& value);

}  // namespace steward
