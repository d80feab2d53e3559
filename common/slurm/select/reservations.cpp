#include "slurm/select/reservations.hpp"

#include "placement/prefix.hpp"
#include "slurm/controller/terms.hpp"

namespace steward {
namespace {

struct Wish {
  std::string_view features;
  std::size_t count;
  UnixTime start;
  UnixTime end;
  const part_record_t* partition;  ///< Null for the default one.
};

/// The site, if the features are Steward's to handle.
std::shared_ptr<const Site> site_if_filtered(std::string_view features) {
  if (features.empty()) return nullptr;
  auto site = site_for_terms();
  return uses_steward_terms(site->catalog, features) ? site : nullptr;
}

void log_refusal(const Wish& wish, const std::string& cause) {
  // Slurm tries again with more nodes, and for a replacement every few seconds.
  static std::mutex mutex;
  static std::uint64_t last = 0;
  const std::string message =
      text("reservation with Features={}: {}", printable(wish.features), cause);
  const std::uint64_t stamp =
      std::hash<std::string>{}(message) + static_cast<std::uint64_t>(std::time(nullptr) / 10);
  const std::lock_guard lock(mutex);
  if (std::exchange(last, stamp) != stamp) log_info(message);
}

template <typename Works>
bool pick(const Site& site, const Wish& wish, NodeSet offered, Works works) {
  const Result<Filter> filter =
      evaluate_filter(site.catalog, wish.features, FilterUse::kReservation);
  if (!filter) {
    log_refusal(wish, filter.error().message);
    return false;
  }
  if (!filter->has_brackets) offered &= filter->nodes;
  if (try_in_order(site.catalog, *filter, offered, wish.count, works)) return true;
  Obstacles obstacles = live_obstacles(wish.start, wish.end);
  NodeSet matching = filter->nodes;
  for (const auto& part : filter->counts) {
    if (part.second == wish.count && part.first.includes(offered)) matching = part.first;
  }
  const part_record_t* partition = wish.partition != nullptr ? wish.partition : default_part_loc;
  if (partition != nullptr) matching &= nodes_of(partition->node_bitmap);
  obstacles.busy = matching - offered;
  log_refusal(wish, text("asked {}; {}{} (partition {})", wish.count,
                         describe_availability(matching, obstacles),
                         offered.size() >= wish.count ? ", but lack free cores or memory" : "",
                         printable(view(partition == nullptr ? nullptr : partition->name))));
  return false;
}

}  // namespace

int pick_for_reservation(const JobTest& test) {
  const JobDetails& details = *test.job->details;
  const auto site = site_if_filtered(view(details.features));
  if (!site || details.req_node_bitmap != nullptr) return test.run();
  const UnixTime start = std::max(details.begin_time, std::time(nullptr));
  const auto length =
      static_cast<UnixTime>(std::max<std::uint64_t>(given(test.job->time_limit), 1) * 60);
  const Wish wish{details.features, test.min_nodes, start, start + length, test.job->part_ptr};
  const NodeSet offered = nodes_of(test.nodes);
  if (pick(*site, wish, offered,
           [&](const NodeSet& nodes) { return test.run_on(nodes) == SLURM_SUCCESS; }))
    return SLURM_SUCCESS;
  fill(test.nodes, offered);
  return SLURM_ERROR;
}

#if !STEWARD_SLURM_SINCE(23, 11)
namespace {

/// When Slurm adds nodes to a reservation, its request names no partition.
const part_record_t* searched_partition(const resv_desc_msg_t& request) {
  if (request.partition != nullptr) return find_part_record(request.partition);
  const slurmctld_resv_t* growing =
      request.name == nullptr ? nullptr : find_resv_name(request.name);
  return growing == nullptr ? nullptr : growing->part_ptr;
}

}  // namespace

bitstr_t* pick_for_reservation(resv_desc_msg_t& request, std::uint32_t count, bitstr_t* nodes,
                               bitstr_t** cores) {
  const auto site = site_if_filtered(view(request.features));
  if (!site) return Stock::get().resv_test(&request, count, nodes, cores);
  // Slurm lowers `count` to what is there, and would make a short reservation without a word.
  const Wish wish{request.features, request.node_cnt == nullptr ? count : request.node_cnt[0],
                  request.start_time, request.end_time, searched_partition(request)};
  if (request.node_cnt != nullptr && request.node_cnt[0] != 0 && request.node_cnt[1] != 0) {
    log_refusal(wish, "a filter takes one NodeCnt, not a list");
    return nullptr;
  }
  using Bitmap = std::unique_ptr<bitstr_t, void (*)(bitstr_t*)>;
  const auto own = [](bitstr_t* bitmap) {
    return Bitmap(bitmap, [](bitstr_t* old) { FREE_NULL_BITMAP(old); });
  };
  Bitmap picked = own(nullptr);
  Bitmap picked_cores = own(nullptr);
  const auto works = [&](const NodeSet& prefix) {
    const Bitmap trial = own(bit_copy(nodes));
    fill(trial.get(), prefix);
    bitstr_t* trial_cores = cores != nullptr && *cores != nullptr ? bit_copy(*cores) : nullptr;
    picked = own(Stock::get().resv_test(&request, static_cast<std::uint32_t>(wish.count),
                                        trial.get(), cores == nullptr ? nullptr : &trial_cores));
    picked_cores = own(trial_cores);
    return picked && static_cast<std::size_t>(bit_set_count(picked.get())) >= wish.count;
  };
  if (!pick(*site, wish, nodes_of(nodes), works)) return nullptr;
  if (cores != nullptr) own(std::exchange(*cores, picked_cores.release()));
  return picked.release();
}
#endif

}  // namespace steward
