#include "slurm/controller/terms.hpp"

#include <algorithm>

#include "admission/options.hpp"
#include "lang/feature_expression.hpp"
#include "lang/filter.hpp"
#include "lang/node_spec.hpp"
#include "slurm/controller/feature_hooks.hpp"
#include "slurm/controller/feature_records.hpp"
#include "slurm/controller/job_lists.hpp"

namespace steward {
namespace {

using std::chrono::seconds;

constexpr seconds kSweepEvery{5};
/// A term outlives the request that brought it, which may not be a job yet.
constexpr seconds kGrace{5};
constexpr seconds kLogAgainAfter{10};
constexpr std::size_t kMostLogged = 100;

/// A record of all nodes, under a name that nobody can ask for. When Slurm rebuilds the lists it
/// is gone, and when Slurm clears a node's bit in every record it shows that too.
constexpr const char* kCanary = "steward|all";

/// Whose request this thread is parsing. Slurm names root for a reservation.
thread_local Uid requester = 0;

Result<NodeSet> nodes_of_term(const Site& site, std::string_view word) {
  const auto spec = spec_in_term(word);
  if ((spec || is_order_term(word)) && !Runtime::get().plugins().select) {
    return fail("it needs the select wrapper, which is not active");
  }
  if (spec) return nodes_of_spec(site.catalog, *spec);
  return site.catalog.resolve(word).map([](Term term) { return std::move(term.nodes); });
}

/// Decides without a look at the nodes, which Slurm may be in the middle of changing.
bool could_be_term(std::string_view word) {
  if (has_relation(word)) return true;
  const auto in_force = Runtime::get().in_force();
  return std::any_of(in_force->policy->flavors.begin(), in_force->policy->flavors.end(),
                     [&](const FlavorEntry& flavor) { return flavor.name == word; });
}

bool lists_exist() {
  return active_feature_list != nullptr && avail_feature_list != nullptr && node_record_count > 0;
}

}  // namespace

std::shared_ptr<const Site> site_for_terms() {
  Runtime& runtime = Runtime::get();
  const auto adopts = [](const OwnerEntry& owner) { return !owner.partitions.empty(); };
  std::shared_ptr<const Site> site = runtime.site_for_filters();
  return std::ranges::any_of(site->policy->owners, adopts) ? runtime.site() : site;
}

Terms& Terms::get() {
  static auto* const terms = new Terms;
  return *terms;
}

void Terms::start() {
  is_active_ = true;
  Runtime::get().add_term = [](const std::string& word) {
    Terms& terms = get();
    const auto site = site_for_terms();
    const std::lock_guard lock(terms.mutex_);
    terms.synchronize(site);
    return terms.add(*site, word, NO_VAL, true);
  };
  ticker_.start("steward-terms", kSweepEvery, [this] {
    guarded("the sweep of terms", [this] {
      if (is_active_) while_serving(kSchedule, [this] { sweep(); });
    });
  });
}

void Terms::begin_request(Uid uid) {
  requester = uid;
  if (!has_entries_ || !lists_exist()) return;
  const auto site = site_for_terms();
  const std::lock_guard lock(mutex_);
  synchronize(site);
}

void Terms::meet(std::string_view word) {
  if (!lists_exist()) return;
  if (is_only_features_plugin() && !has_relation(word)) list_if_inactive(word);
  if (!could_be_term(word)) return;
  const auto site = site_for_terms();
  if (!site->catalog.claims(word)) return;
  const std::lock_guard lock(mutex_);
  synchronize(site);
  // Saved jobs are never refused.
  if (add(*site, word, requester, !is_serving()) && requester == 0 && is_serving())
    report(*site, word);
}

bool Terms::add(const Site& site, std::string_view word, Uid uid, bool is_exempt) {
  if (const auto known = entries_.find(word); known != entries_.end()) {
    known->second.used = Clock::now();
    return true;
  }
  Result<NodeSet> nodes = nodes_of_term(site, word);
  if (nodes && !is_exempt && !quota_.has_room(uid)) {
    log_seldom(
        text("uid {} has too many filter terms in use; the limits are {} for a user and {} for all "
             "users",
             uid, uid == 0 ? TermQuota::kRoot : TermQuota::kPerUser, TermQuota::kAllUsers));
    return false;
  }
  if (!nodes) {
    log_seldom(text("filter term '{}' is refused: {}", printable(word), nodes.error().message));
    return false;
  }
  quota_.add(uid);
  Entry& entry = entries_[std::string(word)];
  entry = {uid,
           Clock::now(),
           {put_record(active_feature_list, word, *nodes),
            put_record(avail_feature_list, word, *nodes)}};
  has_entries_ = true;
  return true;
}

// Records go stale only under the node write lock, and each reader passes through here before it
// reads. So nobody is reading a record while it is refilled.
void Terms::synchronize(const std::shared_ptr<const Site>& site) {
  const NodeSet& all = site->nodes().all();
  for (std::size_t i = 0; i < 2; ++i) {
    SlurmList list = feature_lists()[i];
    node_feature_t* canary = find_record(list, kCanary);
    if (canary != nullptr && site == filled_for_.lock() && nodes_of(canary->node_bitmap) == all)
      continue;
    if (canary == nullptr) {
      for (auto& entry : entries_) entry.second.records[i] = nullptr;
      canary = new_record(kCanary, {});
      list_prepend(list, canary);
    }
    for (auto& [word, entry] : entries_) {
      if (site->nodes().features().contains(word)) continue;  // It has become a real feature.
      const NodeSet nodes = nodes_of_term(*site, word).value_or(NodeSet());
      if (entry.records[i] != nullptr) {
        refill(*entry.records[i], nodes);
      } else {
        entry.records[i] = put_record(list, word, nodes);
      }
    }
    refill(*canary, all);
  }
  if (site != filled_for_.lock()) hand_over_real_features(*site);
  filled_for_ = site;
}

// Slurm has added the feature's nodes to the term's record, which is its own from here on.
void Terms::hand_over_real_features(const Site& site) {
  std::erase_if(entries_, [&](const auto& item) {
    const auto& [word, entry] = item;
    const NodeSet* available = lookup(site.nodes().features(), word);
    if (available == nullptr) return false;
    if (entry.records[0] != nullptr) refill(*entry.records[0], active_on(*available, word));
    if (entry.records[1] != nullptr) refill(*entry.records[1], *available);
    quota_.remove(entry.inventor);
    return true;
  });
}

void Terms::sweep() {
  if (!lists_exist()) return;
  const auto site = Runtime::get().site();
  const std::lock_guard lock(mutex_);
  const Clock::time_point start = Clock::now();
  if (has_entries_) synchronize(site);
  const bool has_changed = std::exchange(swept_on_, site).lock() != site;
  const auto keep = [&](const char* features, Uid uid) {
    if (features == nullptr) return;
    for (const std::string_view word : words_of(features)) {
      if (!site->catalog.claims(word)) continue;
      if (!has_entries_) synchronize(site);
      if (entries_.contains(word) || nodes_of_term(*site, word)) add(*site, word, uid, true);
    }
  };
  for_each_in<job_record_t>(job_list, [&](job_record_t& job) {
    if (job.details == nullptr || IS_JOB_FINISHED((&job))) return;
    // The select wrapper names a batch host so, and Slurm has taken note.
    if (job.batch_host != nullptr && !IS_JOB_PENDING((&job)) &&
        spec_in_term(view(job.batch_features)))
      xfree(job.batch_features);
    for (const char* features : {job.details->features, job.details->prefer, job.batch_features})
      keep(features, job.user_id);
    if (has_changed && uses_steward_terms(site->catalog, view(job.details->features)))
      release_if_it_lacked_nodes(job);
  });
  for_each_in<slurmctld_resv_t>(
      resv_list, [&](const slurmctld_resv_t& reservation) { keep(reservation.features, 0); });
  drop_unused(start - kGrace);
}

void Terms::drop_unused(Clock::time_point before) {
  std::vector<void*> dropped;
  dropped.reserve(2 * entries_.size());
  std::erase_if(entries_, [&](const auto& item) {
    if (item.second.used >= before) return false;
    dropped.insert(dropped.end(), item.second.records.begin(), item.second.records.end());
    quota_.remove(item.second.inventor);
    return true;
  });
  std::sort(dropped.begin(), dropped.end());
  const auto is_dropped = [](void* record, void* key) {
    const auto& records = *static_cast<std::vector<void*>*>(key);
    return std::binary_search(records.begin(), records.end(), record) ? 1 : 0;
  };
  for (SlurmList list : feature_lists()) list_delete_all(list, is_dropped, &dropped);
  has_entries_ = !entries_.empty();
}

/// Slurm refuses a reservation of more nodes than are free before any plugin learns the count
/// asked, or the time. This line then stands just above the refusal.
void Terms::report(const Site& site, std::string_view word) {
  if (is_order_term(word) || spec_in_term(word)) return;
  const UnixTime now = std::time(nullptr);
  Obstacles obstacles{{},
                      site.nodes().all() - nodes_of(up_node_bitmap),
                      site.nodes().all() - nodes_of(idle_node_bitmap)};
  for_each_in<slurmctld_resv_t>(resv_list, [&](const slurmctld_resv_t& other) {
    if (other.start_time <= now && other.end_time > now &&
        (other.flags & RESERVE_FLAG_TIME_FLOAT) == 0)
      obstacles.reserved |= nodes_of(other.node_bitmap);
  });
  const NodeSet nodes =
      nodes_of(entries_.find(word)->second.records[0]->node_bitmap) & site.nodes().all();
  std::string message = text("filter term {}: {}, as of now", printable(word),
                             describe_availability(nodes, obstacles));
  const NodeSet searched =
      default_part_loc == nullptr ? nodes : nodes & nodes_of(default_part_loc->node_bitmap);
  if (searched != nodes) {
    message += text("; the default partition {} has {} of them",
                    printable(view(default_part_loc->name)), searched.size());
  }
  log_seldom(message);
}

void Terms::log_seldom(const std::string& message) {
  const Clock::time_point now = Clock::now();
  std::erase_if(logged_, [&](const auto& item) { return now - item.second > kLogAgainAfter; });
  if (logged_.size() < kMostLogged && logged_.emplace(message, now).second) log_info(message);
}

std::optional<std::string> objection_to_features(std::string_view features) {
  if (features.empty() || !lists_exist()) return std::nullopt;
  const auto site = site_for_terms();
  const bool has_wrapper = Runtime::get().plugins().select;
  if (auto objection = objection_to_features(site->catalog, features, has_wrapper))
    return objection;
  if (has_wrapper || !uses_steward_terms(site->catalog, features)) return std::nullopt;
  const Result<Filter> filter = evaluate_filter(site->catalog, features, FilterUse::kJob);
  if (!filter || !filter->beside_counts) return std::nullopt;
  return "a term beside node counts needs Steward's select wrapper, which is not active";
}

}  // namespace steward
