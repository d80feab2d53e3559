#pragma once

// The place of job_submit/steward among the site's own job_submit plugins.

#include <filesystem>

#include "base/strings.hpp"

namespace steward {

/// The JobSubmitPlugins for steward.conf, from those that are `in_effect`. A line of the site's
/// that names Steward decides. Otherwise Steward keeps its place in the `earlier` steward.conf, or
/// in the one that slurm.conf includes, and is last at a new site.
Names job_submit_order(const Names& in_effect, const std::filesystem::path& slurm_conf,
                       const std::filesystem::path& earlier = {});

/// Such as "job_submit/lua was not run, ...". Nothing if Steward's is the only plugin.
std::optional<std::string> note_on_other_plugins();

}  // namespace steward
