#include "slurm/select/staging.hpp"

#include "slurm/partitions.hpp"
#include "slurm/select/hidden_gpus.hpp"

// clang-format off
#define operator operator_field  // NOLINT(readability-identifier-naming)
extern "C" {
#if STEWARD_SLURM_SINCE(23, 11)
#include <src/plugins/select/cons_tres/select_cons_tres.h>
#else
#include <src/plugins/select/cons_common/cons_common.h>
#endif
}
#undef operator
// clang-format on

// A build that keeps unused code has this file in plugins that do not load cons_tres.
#pragma weak select_node_usage
#pragma weak select_part_record

namespace steward {
namespace {

/// Swaps cons_tres's books for a copy, from which jobs can be taken off.
class CopiedBooks {
 public:
  explicit CopiedBooks(const NodeSet& nodes)
      : nodes_(bitmap_of(nodes)), partitions_(select_part_record), usage_(select_node_usage) {
    select_part_record = part_data_dup_res(partitions_, nodes_.get());
    select_node_usage = node_data_dup_use(usage_, nodes_.get());
    nodes.for_each([](NodeIndex node) { link_shards_to_gpus(select_node_usage[node].gres_list); });
  }
  CopiedBooks(const CopiedBooks&) = delete;
  CopiedBooks& operator=(const CopiedBooks&) = delete;
  ~CopiedBooks() {
    part_data_destroy_res(std::exchange(select_part_record, partitions_));
    node_data_destroy(std::exchange(select_node_usage, usage_));
  }

  void take_off(JobId id) const {
    job_record_t* job = find_job_record(id);
    if (job == nullptr || job->job_resrcs == nullptr ||
        !(IS_JOB_RUNNING(job) || IS_JOB_SUSPENDED(job)))
      return;
#if STEWARD_SLURM_SINCE(23, 11)
    job_res_rm_job(select_part_record, select_node_usage, nullptr, job, JOB_RES_ACTION_NORMAL,
                   nodes_.get());
#else
    // As at the job's real end, by the GRES that it has and not by those that it asked for.
    job_res_rm_job(select_part_record, select_node_usage, job, JOB_RES_ACTION_NORMAL, true,
                   nodes_.get());
#endif
  }

 private:
  Bitmap nodes_;
  part_res_record_t* partitions_;
  node_use_record_t* usage_;
};

/// Makes some of a node's memory and GPUs look allocated.
class HiddenPart {
 public:
  HiddenPart(NodeIndex node, const Tres& most, bool by_gpu_type)
      : use_(select_node_usage[node]), memory_(use_.alloc_memory), gres_(use_.gres_list) {
    const node_record_t& record = *node_record_table_ptr[node];
    if (is_memory_counted(slurm_conf))
      use_.alloc_memory =
          std::max(memory_, minus(record.real_memory - record.mem_spec_limit, most[kMem]));
    gpus_ = hide_gpus(gres_ != nullptr ? gres_ : record.gres_list, most, by_gpu_type);
    if (gpus_.gres != nullptr) use_.gres_list = gpus_.gres.get();
  }
  HiddenPart(const HiddenPart&) = delete;
  HiddenPart& operator=(const HiddenPart&) = delete;
  ~HiddenPart() {
    use_.alloc_memory = memory_;
    use_.gres_list = gres_;
  }

  [[nodiscard]] const HiddenGpus& gpus() const { return gpus_; }

 private:
  node_use_record_t& use_;
  std::uint64_t memory_;
  SlurmList gres_;
  HiddenGpus gpus_;
};

/// The cores that Slurm hides for its reservations, and more.
class ExcludedCores {
 public:
  explicit ExcludedCores(void* given) : argument_(given) {}
  [[nodiscard]] void* get() const { return argument_; }

#if STEWARD_SLURM_SINCE(23, 11)
  [[nodiscard]] bool has(NodeIndex node, bitoff_t core) const {
    const auto* all = static_cast<const resv_exc_t*>(argument_);
    bitstr_t* cores = all == nullptr || all->exc_cores == nullptr ? nullptr : all->exc_cores[node];
    return cores != nullptr && core < bit_size(cores) && bit_test(cores, core) != 0;
  }

  void add(NodeIndex node, const std::vector<bitoff_t>& cores) {
    if (by_node_.empty()) {
      if (argument_ != nullptr) all_ = *static_cast<resv_exc_t*>(argument_);
      by_node_.resize(static_cast<std::size_t>(node_record_count));
      if (all_.exc_cores != nullptr) std::copy_n(all_.exc_cores, by_node_.size(), by_node_.begin());
      all_.exc_cores = by_node_.data();
      argument_ = &all_;
    }
    bitstr_t* more =
        own_.emplace_back(Bitmap(bit_alloc(node_record_table_ptr[node]->tot_cores))).get();
    for (bitoff_t core = 0; core < bit_size(more); ++core) {
      if (has(node, core) || steward::has(cores, core)) bit_set(more, core);
    }
    by_node_[node] = more;
  }

 private:
  std::vector<bitstr_t*> by_node_;
  resv_exc_t all_{};
#else
  [[nodiscard]] bool has(NodeIndex node, bitoff_t core) const {
    auto* all = static_cast<bitstr_t*>(argument_);
    const bitoff_t place = cr_get_coremap_offset(node) + core;
    return all != nullptr && place < bit_size(all) && bit_test(all, place) != 0;
  }

  void add(NodeIndex node, const std::vector<bitoff_t>& cores) {
    if (own_.empty()) {
      const auto count = cr_get_coremap_offset(static_cast<std::uint32_t>(node_record_count));
      bitstr_t* all = own_.emplace_back(Bitmap(bit_alloc(count))).get();
      auto* reserved = static_cast<bitstr_t*>(argument_);
      if (reserved != nullptr && bit_size(reserved) == bit_size(all)) bit_or(all, reserved);
      argument_ = all;
    }
    for (const bitoff_t core : cores)
      bit_set(own_.front().get(), cr_get_coremap_offset(node) + core);
  }

 private:
#endif
  void* argument_;
  std::vector<Bitmap> own_;
};

/// The cores that the plugin could give a job, the last first.
std::vector<bitoff_t> free_cores(NodeIndex node, const ExcludedCores& excluded) {
  const node_record_t& record = *node_record_table_ptr[node];
  const Bitmap taken(bit_alloc(record.tot_cores));
  const auto add = [&](bitstr_t* cores) {
    if (cores != nullptr && bit_size(cores) == record.tot_cores) bit_or(taken.get(), cores);
  };
  if (record.node_spec_bitmap != nullptr) {
    add(record.node_spec_bitmap);
    bit_not(taken.get());
  }
  for (const part_res_record_t* part = select_part_record; part != nullptr; part = part->next) {
    for (std::size_t row = 0; part->row != nullptr && row < part->num_rows; ++row) {
      if (part->row[row].row_bitmap != nullptr) add(part->row[row].row_bitmap[node]);
    }
  }
  std::vector<bitoff_t> cores;
  for (bitoff_t core = record.tot_cores; core-- > 0;) {
    if (bit_test(taken.get(), core) == 0 && !excluded.has(node, core)) cores.push_back(core);
  }
  return cores;
}

/// Those beyond `most`: first an equal share of the cores beside each hidden GPU, then the last.
std::vector<bitoff_t> cores_to_hide(NodeIndex node, const Tres& most, const HiddenGpus& gpus,
                                    const ExcludedCores& excluded) {
  std::vector<bitoff_t> cores = free_cores(node, excluded);
  const std::size_t count = minus(cores.size(), most[kCpu] / node_record_table_ptr[node]->tpc);
  auto rest = cores.begin();
  for (bitstr_t* beside : gpus.cores) {
    const auto near = std::stable_partition(rest, cores.end(), [&](bitoff_t core) {
      return core < bit_size(beside) && bit_test(beside, core) != 0;
    });
    rest += std::min(near - rest, static_cast<std::ptrdiff_t>(count / gpus.cores.size()));
  }
  cores.resize(count);
  return cores;
}

std::vector<JobId> jobs_gone(const NodeOffer& offer, const Ledger& ledger) {
  std::vector<JobId> gone;
  for (const JobId unit : offer.gone) {
    for (const Allocation* part : ledger.parts_of(unit)) {
      if (part->touches(offer.nodes)) gone.push_back(part->id);
    }
  }
  if (offer.ended_by != 0) {
    (offer.nodes & ledger.busy()).for_each([&](NodeIndex node) {
      for (const NodeTenants::Tenant& tenant : ledger.usage().at(node).tenants) {
        if (tenant.job->end <= offer.ended_by) gone.push_back(tenant.job->id);
      }
    });
  }
  std::ranges::sort(gone);
  gone.erase(std::unique(gone.begin(), gone.end()), gone.end());
  return gone;
}

}  // namespace

int ask_as_if(const NodeOffer& offer, const Ledger& ledger, JobTest test,
              const std::function<int(const JobTest&)>& ask) {
  std::optional<CopiedBooks> books;
  if (const std::vector<JobId> gone = jobs_gone(offer, ledger); !gone.empty()) {
    books.emplace(offer.nodes);
    for (const JobId job : gone) books->take_off(job);
  }
#if STEWARD_SLURM_SINCE(24, 5)
  // The plugin frees an ended job's cores only when it next needs to know them.
  if (!offer.most.empty()) part_data_rebuild_rows(select_part_record);
#endif
  std::deque<HiddenPart> parts;
  ExcludedCores excluded(test.excluded_cores);
  for (const auto& [node, most] : offer.most) {
    if (!offer.nodes.contains(node)) continue;
    const HiddenGpus& gpus =
        parts.emplace_back(node, most, ledger.usage().guarantees().counts_gpu_types()).gpus();
    const std::vector<bitoff_t> cores = cores_to_hide(node, most, gpus, excluded);
    if (!cores.empty()) excluded.add(node, cores);
  }
  test.excluded_cores = excluded.get();
  const Temporary<SlurmList> licences(offer.has_licences ? &test.job->license_list : nullptr,
                                      nullptr);
  // Only for backfill does cons_tres start a job on a node that is in an epilog.
  const bool is_later = !offer.gone.empty() || offer.ended_by != 0;
  const std::uint64_t added = is_later ? BACKFILL_TEST & ~test.job->bit_flags : 0;
  const Temporary flags(added != 0 ? &test.job->bit_flags : nullptr, test.job->bit_flags | added);
  return ask(test);
}

}  // namespace steward
