#pragma once

// Slurm's private headers, as C++. Include this after the project's own headers: it defines macros.

#include <cinttypes>
#include <cmath>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <ctime>

// clang-format off
#include <config.h>
#include <slurm/slurm.h>
#include <slurm/slurm_errno.h>
#include <slurm/slurmdb.h>

#define STEWARD_SLURM_SINCE(major, minor) (SLURM_VERSION_NUMBER >= SLURM_VERSION_NUM(major, minor, 0))

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wpragmas"
#pragma GCC diagnostic ignored "-Wkeyword-macro"
#pragma GCC diagnostic ignored "-Wreserved-user-defined-literal"
#define operator operator_field  // NOLINT(readability-identifier-naming): one struct has such a field
extern "C" {
#include <src/common/assoc_mgr.h>
#include <src/common/bitstring.h>
#include <src/common/hostlist.h>
#include <src/common/job_resources.h>
#include <src/common/list.h>
#include <src/common/log.h>
#include <src/common/node_conf.h>
#include <src/common/parse_time.h>
#include <src/common/read_config.h>
#include <src/common/xmalloc.h>
#include <src/common/xstring.h>
#include <src/slurmctld/slurmctld.h>
#if STEWARD_SLURM_SINCE(23, 11)
#include <src/interfaces/select.h>
#else
#include <src/common/select.h>
#endif
#include <src/slurmctld/locks.h>
}
#undef operator
#pragma GCC diagnostic pop
// clang-format on

namespace steward {

#if STEWARD_SLURM_SINCE(23, 11)
using SlurmList = list_t*;
using JobDetails = job_details_t;
#else
using SlurmList = List;
using JobDetails = struct job_details;
#endif

}  // namespace steward
