#pragma once

#include "model/accounting.hpp"
#include "site/site.hpp"

namespace steward {

/// Whether Slurm could preempt the jobs that each `lend_to` names, for that guarantee's holder.
Findings check_borrowers(const Site& site, const Records& records);

}  // namespace steward
