#include "slurm/controller/runtime.hpp"

#include "slurm/controller/policy_watch.hpp"
#include "slurm/partitions.hpp"

// Slurm loads plugins with RTLD_LOCAL, so they cannot see each other. A GNU unique symbol is the
// exception: the loader gives every plugin the first one's copy. The name carries the release,
// so that plugins of two releases never share an object.
#define STEWARD_SHARED_NAME "steward_runtime_" STEWARD_VERSION
asm(".pushsection .bss\n.balign 8\n.globl " STEWARD_SHARED_NAME "\n.type " STEWARD_SHARED_NAME
    ", @gnu_unique_object\n.size " STEWARD_SHARED_NAME ", 8\n" STEWARD_SHARED_NAME
    ":\n.zero 8\n.popsection");
extern __attribute__((visibility("default"))) std::atomic<steward::Runtime*> shared_runtime asm(
    STEWARD_SHARED_NAME);

namespace steward {

Runtime& Runtime::get() {
  Runtime* runtime = shared_runtime.load();
  if (runtime != nullptr) return *runtime;
  std::unique_ptr<Runtime> fresh(new Runtime);
  return shared_runtime.compare_exchange_strong(runtime, fresh.get()) ? *fresh.release() : *runtime;
}

bool Runtime::join(bool Plugins::*plugin) {
  std::unique_lock lock(mutex_);
  if (!is_started_) {
    lock.unlock();  // Slurm loads its plugins one after the other.
    if (!start_policy_watch(*this)) return false;
    lock.lock();
    is_started_ = true;
  }
  plugins_.*plugin = true;
  return true;
}

void Runtime::leave(bool Plugins::*plugin) {
  const std::lock_guard lock(mutex_);
  plugins_.*plugin = false;
}

Plugins Runtime::plugins() const {
  const std::lock_guard lock(mutex_);
  return plugins_;
}

std::shared_ptr<const PolicyInForce> Runtime::in_force() const {
  const std::lock_guard lock(mutex_);
  return in_force_;
}

void Runtime::put_in_force(const std::shared_ptr<const PolicyInForce>& in_force) {
  const Policy& policy = *in_force->policy;
  {
    const std::lock_guard lock(mutex_);
    const UnixTime now = std::time(nullptr);
    if (site_) site_ = bind_site(in_force->policy, site_->cluster, in_force->roster, now);
    time_ = now;
    in_force_ = in_force;
  }
  has_guarantees = !policy.guarantees.empty();
  steers_jobs = !policy.audit && policy.plugins.employed().select;
  if (const auto listener = on_new_policy.load()) listener();
}

bool Runtime::has_passed_a_date() const {
  const std::lock_guard lock(mutex_);
  const Policy& policy = *in_force_->policy;
  return policy.next_change(time_) != policy.next_change(std::time(nullptr));
}

void Runtime::start_over() {
  forget_cluster();
  const std::lock_guard lock(mutex_);
  time_ = std::time(nullptr);
  added_.clear();
}

void Runtime::forget_cluster() {
  const std::lock_guard lock(mutex_);
  node_print_ = shape_print_ = partition_print_ = 0;
  node_clock_ = partition_clock_ = {};
}

void Runtime::note_added(AddedNodes added) {
  const std::lock_guard lock(mutex_);
  added_ = std::move(added);
}

bool Runtime::has_added_nodes() const {
  const std::lock_guard lock(mutex_);
  return !added_.empty();
}

std::shared_ptr<const Site> Runtime::last_site() const {
  const std::lock_guard lock(mutex_);
  return site_;
}

std::shared_ptr<const Site> Runtime::site() { return refresh(true); }

std::shared_ptr<const Site> Runtime::site_for_filters() { return refresh(false); }

std::shared_ptr<const Site> Runtime::refresh(bool with_partitions) {
  const std::lock_guard lock(mutex_);
  const bool check_nodes = !site_ || node_clock_.may_have_changed(last_node_update);
  const std::uint64_t node_print = check_nodes ? node_fingerprint() : node_print_;
  bool new_nodes = node_print != node_print_;
  std::uint64_t shape_print = shape_print_;
  if (new_nodes && is_indifferent_to_weights(*in_force_->policy)) {
    Column weights;
    std::tie(weights, shape_print) = live_weights();
    new_nodes = !site_ || shape_print != shape_print_;
    if (!new_nodes) {
      weights.resize(site_->nodes().index_limit());
      site_ = with_weights(*site_, std::move(weights));
    }
  } else if (new_nodes) {
    shape_print = 0;
  }
  const bool check_partitions =
      with_partitions &&
      (new_nodes || partition_print_ == 0 || partition_clock_.may_have_changed(last_part_update));
  std::uint64_t partition_print = new_nodes ? 0 : partition_print_;
  if (check_partitions) partition_print = partition_fingerprint();

  if (new_nodes || partition_print != partition_print_) {
    auto nodes = new_nodes ? live_nodes() : site_->cluster->shared_nodes();
    auto partitions = with_partitions ? live_partitions(*nodes) : std::vector<Partition>();
    for (Partition& partition : partitions) {
      if (const std::string* added = lookup(added_, partition.name))
        partition.added_nodes =
            partition.nodes & nodes->search(*added).value_or(NodeTable::Found()).nodes;
    }
    const bool can_grow = given(slurm_conf.max_node_cnt) > nodes->all().size();
    site_ = bind_site(in_force_->policy,
                      std::make_shared<Cluster>(std::move(nodes), std::move(partitions), can_grow,
                                                settings_of(slurm_conf)),
                      in_force_->roster, time_);
  }
  // Only now, so that a failure above is tried again.
  node_print_ = node_print;
  shape_print_ = shape_print;
  partition_print_ = partition_print;
  if (check_nodes) node_clock_.checked(last_node_update);
  if (check_partitions) partition_clock_.checked(last_part_update);
  return site_;
}

}  // namespace steward
