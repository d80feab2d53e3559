#pragma once

// Writes an admission back into Slurm's request.

#include "admission/admit.hpp"
#include "slurm/controller/state.hpp"

namespace steward {

/// Sets a variable, or with an empty value removes it.
void set_variable(char**& environment, std::uint32_t& size, std::string_view name,
                  const std::string& value);

/// `asked` is the job as the request had it, and `record` is the job of an update.
void write_edits(const Job& asked, const Admission& admission, job_desc_msg_t& request,
                 const job_record_t* record = nullptr);

int error_code(const Refused& refused);

/// As in `pn_min_memory`.
std::uint64_t slurms_form(const DefaultMemory& memory);

}  // namespace steward
