#pragma once

// Slurm keeps only a job's list of partitions. How the job came by it is noted in its SPANK
// environment, which Slurm saves with the job and copies to an array's tasks, and no update
// changes.

#include "admission/reroute.hpp"
#include "slurm/controller/state.hpp"

namespace steward {

struct RouteNote {
  /// The site's routing digest and the job's count of restarts, when it was routed. Empty if it is
  /// to be routed again in any case.
  std::string stamp;
  PastRoute route;
  Names uncut;  ///< The list that the job had until it started.
};

std::string route_stamp(const Site& site, unsigned restarts);
/// Ends the stamp of a job that is to be routed again once it has had to wait.
inline constexpr char kOnTrial = '?';
/// Nothing if the job has no note. It copies nothing, so it suits a walk over all jobs.
std::optional<std::string_view> stamp_of(const job_record_t& job);
bool is_cut(const job_record_t& job);

/// Nothing if the job's list is not routing's. Release 0.1 wrote no note but a named class, so for
/// its jobs this goes by their lists.
std::optional<RouteNote> route_note_of(const Site& site, const job_record_t& job);
/// Only what is written.
RouteNote read_route_note(const job_record_t& job);

/// Nothing removes the note, and with it any that a user has made up.
void write_route_note(char**& environment, std::uint32_t& size,
                      const std::optional<RouteNote>& note);

/// Whether the job's memory is still the one that routing gave it, and so not its user's.
bool has_routed_memory(const job_record_t& job);
void note_routed_memory(char**& environment, std::uint32_t& size,
                        const std::optional<DefaultMemory>& memory);

// Where rules have changed a field that they work out anew in an update, a note has the user's own
// value, after a digest of the rules' result. It is void once anything else changes the field.
std::vector<FieldValue> read_own_values(const job_record_t& record, const Job& job);
void write_own_values(char**& environment, std::uint32_t& size, const Admission& admission);
/// Keeps the notes from before an update beside the new ones, in case Slurm refuses it.
void keep_own_values(job_record_t& record, const Job& before,
                     const std::vector<FieldValue>& values);

/// JOB_PART_ASSIGNED is Slurm's own mark for "the user named no partition", and is saved with the
/// job.
inline bool is_marked(const job_record_t& job) { return (job.bit_flags & JOB_PART_ASSIGNED) != 0; }

}  // namespace steward
