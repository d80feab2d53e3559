#pragma once

// The log's lines for `mode: audit`, of the whole policy or of one rule.

#include "admission/admit.hpp"

namespace steward {

/// Each line names the job (`subject`), the user, the request and what would be done. There is none
/// for a job that would stay as it is. The request must have wanted details.
Names audit_lines(const Site& site, const Request& request, const Admission& admission,
                  const std::string& subject);

}  // namespace steward
