#include "slurm/controller/reservation_edit.hpp"

#include "slurm/reservation_records.hpp"

extern "C" {
#include <src/slurmctld/state_save.h>
}

namespace steward {
namespace {

/// With these, Slurm would put all the nodes back at its next start.
constexpr std::uint64_t kAllNodesFlags = RESERVE_FLAG_ALL_NODES | RESERVE_FLAG_PART_NODES;

/// The fields that change with a reservation's nodes. It frees those that it is left with.
class NodeFields {
 public:
  NodeFields(const NodeSet& nodes, std::uint64_t flags)
      : bitmap_(bit_alloc(node_record_count)),
        count_(static_cast<std::uint32_t>(nodes.size())),
        flags_(flags) {
    fill(bitmap_, nodes);
    if (!nodes.empty()) list_ = bitmap2node_name(bitmap_);
  }
  NodeFields(const NodeFields&) = delete;
  NodeFields& operator=(const NodeFields&) = delete;
  ~NodeFields() {
    FREE_NULL_BITMAP(bitmap_);
    xfree(list_);
    xfree(tres_);
  }

  void swap_with(slurmctld_resv_t& reservation) {
    std::swap(bitmap_, reservation.node_bitmap);
    std::swap(list_, reservation.node_list);
    std::swap(tres_, reservation.tres_str);
    std::swap(count_, reservation.node_cnt);
    std::swap(flags_, reservation.flags);
  }

 private:
  bitstr_t* bitmap_;
  char* list_ = nullptr;
  /// Slurm computes it anew. That it differs is what makes Slurm begin a new accounting period for
  /// an active reservation, instead of rewriting the past one.
  char* tres_ = nullptr;
  std::uint32_t count_;
  std::uint64_t flags_;
};

/// An update that asks for nothing: Slurm checks the reservation as it stands, and records it.
int revalidate(std::string name) {
  resv_desc_msg_t request;
  slurm_init_resv_desc_msg(&request);
  request.name = name.data();
#if STEWARD_SLURM_SINCE(23, 11)
  return update_resv(&request, nullptr);
#else
  return update_resv(&request);
#endif
}

template <typename Visit>
void for_each_pending_job(const slurmctld_resv_t& reservation, Visit visit) {
  if ((reservation.flags & (RESERVE_FLAG_FLEX | RESERVE_FLAG_ANY_NODES)) != 0) return;
  for_each_in<job_record_t>(job_list, [&](const job_record_t& job) {
    if (IS_JOB_PENDING((&job)) && job.details != nullptr && job.part_ptr != nullptr &&
        view(job.resv_name) == view(reservation.name) && (job.bit_flags & JOB_MAGNETIC) == 0)
      visit(job);
  });
}

/// The nodes of each of the job's partitions.
std::vector<NodeSet> partition_nodes_of(const job_record_t& job) {
  std::vector<NodeSet> partitions{nodes_of(job.part_ptr->node_bitmap)};
  for_each_in<part_record_t>(job.part_ptr_list, [&](const part_record_t& partition) {
    partitions.push_back(nodes_of(partition.node_bitmap));
  });
  return partitions;
}

}  // namespace

ReservationState state_of(const slurmctld_resv_t& reservation, UnixTime now) {
  ReservationState state =
      reservation_state_of(reservation, nodes_of(reservation.node_bitmap),
                           (reservation.ctld_flags & RESV_CTLD_FULL_NODE) != 0);
  if ((reservation.flags & RESERVE_FLAG_TIME_FLOAT) == 0) return state;
  constexpr UnixTime kYear = UnixTime{365} * 24 * 3600;
  state.period.start += now;
  if (reservation.duration == INFINITE) state.period.end = state.period.start + kYear;
  if (given(reservation.duration) != 0)
    state.period.end = state.period.start + UnixTime{reservation.duration} * 60;
  return state;
}

NodeUse live_node_use(UnixTime now) {
  NodeUse use;
  use.down = live_obstacles(now, now).down;
  for_each_in<slurmctld_resv_t>(resv_list, [&](const slurmctld_resv_t& reservation) {
    use.reservations.push_back(state_of(reservation, now));
  });
  for_each_in<job_record_t>(job_list, [&](const job_record_t& job) {
    if (!IS_JOB_RUNNING((&job)) && !IS_JOB_SUSPENDED((&job))) return;
    use.jobs.push_back({job.job_id, nodes_of(job.node_bitmap).indexes(), job.end_time,
                        std::string(view(job.resv_ptr == nullptr ? nullptr : job.resv_ptr->name))});
  });
  return use;
}

// An update with a node list would make the reservation SPEC_NODES, and is refused under REPLACE.
Result<void> set_nodes(slurmctld_resv_t& reservation, const NodeSet& nodes) {
  if (nodes == nodes_of(reservation.node_bitmap) && (reservation.flags & kAllNodesFlags) == 0)
    return {};
  std::string name(view(reservation.name));
  NodeFields fields(nodes, reservation.flags & ~kAllNodesFlags);
  fields.swap_with(reservation);
  if (const int error = revalidate(std::move(name)); error != SLURM_SUCCESS) {
    fields.swap_with(reservation);
    return fail("Slurm refuses the new nodes: {}", slurm_strerror(error));
  }
  queue_job_scheduler();
  return {};
}

// Slurm lets a reservation do without nodes if it has ANY_NODES and a burst buffer. It has both
// only while Slurm looks, since its jobs could otherwise run anywhere.
Result<void> release_nodes(slurmctld_resv_t& reservation) {
  const std::uint64_t any_nodes = reservation.flags & RESERVE_FLAG_ANY_NODES;
  const auto own_flags = reservation.ctld_flags;
  const bool has_buffer = reservation.burst_buffer != nullptr;
  if (!has_buffer) assign(reservation.burst_buffer, "0");
  bitstr_t* cores = std::exchange(reservation.core_bitmap, nullptr);
  job_resources_t* core_resources = std::exchange(reservation.core_resrcs, nullptr);
  reservation.flags |= RESERVE_FLAG_ANY_NODES;
  reservation.ctld_flags |= RESV_CTLD_FULL_NODE;
  Result<void> released = set_nodes(reservation, {});
  if (!has_buffer) xfree(reservation.burst_buffer);
  reservation.flags = (reservation.flags & ~std::uint64_t{RESERVE_FLAG_ANY_NODES}) | any_nodes;
  if (!released) {
    std::swap(reservation.core_bitmap, cores);
    std::swap(reservation.core_resrcs, core_resources);
    reservation.ctld_flags = own_flags;
  }
  FREE_NULL_BITMAP(cores);
  free_job_resources(&core_resources);
  return released;
}

void set_features(slurmctld_resv_t& reservation, std::string_view features) {
  assign(reservation.features, features);
  last_resv_update = std::time(nullptr);
  schedule_resv_save();
}

void delete_reservation(const std::string& name) {
  reservation_name_msg_t request{const_cast<char*>(name.c_str())};
  delete_resv(&request);
}

NodeSet open_to_pending_jobs(const slurmctld_resv_t& reservation, NodeSet nodes) {
  for_each_pending_job(reservation, [&](const job_record_t& job) {
    NodeSet open;
    for (const NodeSet& partition : partition_nodes_of(job)) open |= partition;
    nodes &= open;
  });
  return nodes;
}

Names stranded_jobs(const slurmctld_resv_t& reservation) {
  const NodeSet nodes = nodes_of(reservation.node_bitmap);
  Names ids;
  for_each_pending_job(reservation, [&](const job_record_t& job) {
    const auto has_enough = [&](const NodeSet& partition) {
      return (nodes & partition).size() >= job.details->min_nodes;
    };
    if (!nodes.includes(nodes_of(job.details->req_node_bitmap)) ||
        std::ranges::none_of(partition_nodes_of(job), has_enough))
      ids.push_back(std::to_string(job.job_id));
  });
  return ids;
}

}  // namespace steward
