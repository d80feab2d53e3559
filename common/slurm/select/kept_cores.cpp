#include "slurm/select/kept_cores.hpp"

namespace steward {

/// The last free cores. What is lent of the part is its borrowers' cores.
KeptCores::Bitmap KeptCores::cores_to_keep(NodeIndex node, const Part& part, const Ledger& ledger) {
  const node_record_t& record = *node_record_table_ptr[node];
  std::vector<bool> is_taken(record.tot_cores);
  const auto mark = [&](bitstr_t* cores, bool when) {
    for (bitoff_t i = 0;
         cores != nullptr && i < std::min<bitoff_t>(bit_size(cores), record.tot_cores); ++i) {
      if ((bit_test(cores, i) != 0) == when) is_taken[static_cast<std::size_t>(i)] = true;
    }
  };
  mark(record.node_spec_bitmap, false);
  for (const NodeTenants::Tenant& tenant : ledger.usage().at(node).tenants) {
    const job_record_t* job = find_job_record(tenant.job->id);
    if (job == nullptr || job->job_resrcs == nullptr || job->job_resrcs->core_bitmap == nullptr)
      continue;
    const int place = bit_set_count_range(job->job_resrcs->node_bitmap, 0, static_cast<int>(node));
    mark(Bitmap(copy_job_resources_node(job->job_resrcs, static_cast<std::uint32_t>(place))).get(),
         true);
  }
  // Without a list, the plugin specializes the last cores.
  const std::uint64_t skipped =
      record.node_spec_bitmap == nullptr ? given(record.core_spec_cnt) : 0;
  Bitmap kept(bit_alloc(record.tot_cores));
  std::uint64_t wanted = divide_up(part.free[kCpu], record.tpc) + skipped;
  for (std::size_t core = is_taken.size(); core-- > 0 && wanted > 0;) {
    if (is_taken[core]) continue;
    bit_set(kept.get(), static_cast<bitoff_t>(core));
    --wanted;
  }
  return kept;
}

#if STEWARD_SLURM_SINCE(23, 11)
KeptCores::KeptCores(const Parts& parts, const Ledger& ledger, void* given) : argument_(given) {
  if (parts.empty()) return;
  if (given != nullptr) excluded_ = *static_cast<resv_exc_t*>(given);
  by_node_.resize(static_cast<std::size_t>(node_record_count));

  for (NodeIndex node = 0; node < by_node_.size(); ++node) {
    const Part* part = lookup(parts, node);
    bitstr_t* reserved = excluded_.exc_cores == nullptr ? nullptr : excluded_.exc_cores[node];
    by_node_[node] = reserved;
    if (part == nullptr) continue;
    by_node_[node] = bitmaps_.emplace_back(cores_to_keep(node, *part, ledger)).get();
    if (reserved != nullptr && bit_size(reserved) == bit_size(by_node_[node]))
      bit_or(by_node_[node], reserved);
  }
  excluded_.exc_cores = by_node_.data();
  argument_ = &excluded_;
}
#else
KeptCores::KeptCores(const Parts& parts, const Ledger& ledger, void* given) : argument_(given) {
  if (parts.empty()) return;
  const auto count = cr_get_coremap_offset(static_cast<std::uint32_t>(node_record_count));
  bitstr_t* all = bitmaps_.emplace_back(Bitmap(bit_alloc(count))).get();
  auto* reserved = static_cast<bitstr_t*>(given);
  if (reserved != nullptr && bit_size(reserved) == bit_size(all)) bit_or(all, reserved);
  for (const auto& [node, part] : parts) {
    const Bitmap kept = cores_to_keep(node, part, ledger);
    for (bitoff_t core = 0; core < bit_size(kept.get()); ++core) {
      if (bit_test(kept.get(), core) != 0) bit_set(all, cr_get_coremap_offset(node) + core);
    }
  }
  argument_ = all;
}
#endif

}  // namespace steward
