#pragma once

// Runs `plan` and `steer` under a small model of Slurm: a select plugin, a main scheduler
// that stops at the first blocked job, and a backfill that plans every job. The model keeps its own
// books, and checks the guarantees on those after every start.

#include <gtest/gtest.h>

#include <list>
#include <numeric>
#include <set>

#include "base/format.hpp"
#include "guarantee/plan.hpp"
#include "guarantee/steering.hpp"
#include "tests/unit/guarantee_model.hpp"

namespace steward::simulation {

inline constexpr int kCores = 4;
inline constexpr int kLongest = 60;  // Minutes, which is the model's unit of time.
inline constexpr int kLendUpTo = 20;
inline constexpr int kNobody = -1;
inline constexpr Mask kLastFive = kAll & ~0xffU;

struct Promise {
  Mask pool;
  int nodes;  ///< Or else `cpus`.
  int cpus;
  int lend_up_to;
};

struct ModelJob {
  int holder = kNobody;
  int nodes = 1;
  int cpus = kCores;  ///< On each node. With all of them it is exclusive.
  int limit = 1;
  int lasts = 1;
  Mask suitable = kAll;
  unsigned priority = 1;
  JobId id = 0;
  int start = -1;
  Mask on = 0;
};

class Model {
 public:
  explicit Model(std::vector<Promise> promises) : promises_(std::move(promises)) {
    std::vector<Guarantee> all;
    for (const Promise& one : promises_) {
      history_ += text("{} nodes or {} CPUs of {:013b}, lent up to {}\n", one.nodes, one.cpus,
                       one.pool, one.lend_up_to);
      all_pools_ &= one.pool;
      all.push_back({{{kNode, static_cast<std::uint64_t>(one.nodes)},
                      {kCpu, static_cast<std::uint64_t>(one.cpus)}},
                     set_of(one.pool),
                     {Minutes(one.lend_up_to)}});
    }
    guarantees_ = Guarantees(all, std::vector<Tres>(kNodes, {{kCpu, kCores}}), {});
    ledger_.bind(guarantees_);
  }

  [[nodiscard]] const std::string& history() const { return history_; }
  /// The last end of the fitting jobs that took nodes which were planned for the top job.
  [[nodiscard]] int passed_until() const { return passed_until_; }
  [[nodiscard]] int now() const { return now_; }
  [[nodiscard]] const std::list<ModelJob>& queue() const { return queue_; }
  [[nodiscard]] int last_limit() const {
    int last = now_;
    for (const ModelJob& job : running_) last = std::max(last, job.start + job.limit);
    return last;
  }
  [[nodiscard]] bool is_pending(JobId id) const {
    return std::any_of(queue_.begin(), queue_.end(), [&](auto& job) { return job.id == id; });
  }

  /// Whether the job could run on an empty cluster without breaking a promise.
  [[nodiscard]] bool allows(ModelJob job) const {
    for (job.on = job.suitable; job.on != 0; job.on = (job.on - 1) & job.suitable) {
      if (std::popcount(job.on) == job.nodes && keeps_promises({job}, true)) return true;
    }
    return false;
  }

  JobId submit(ModelJob job) {
    job.id = ++last_id_;
    history_ +=
        text("at {} job {} of holder {} asks {} x {} CPUs of {:013b} for {}, priority {}\n", now_,
             job.id, job.holder, job.nodes, job.cpus, job.suitable, job.limit, job.priority);
    const auto is_later = [&](const ModelJob& other) { return other.priority < job.priority; };
    queue_.insert(std::find_if(queue_.begin(), queue_.end(), is_later), job);
    return job.id;
  }

  void schedule() {
    backfill();
    apply_plan();
    while (!queue_.empty() && try_start(queue_.front(), kAll, nullptr)) continue;
  }

  /// Goes on to when the next job ends.
  void advance() {
    int next = running_.empty() ? now_ + 1 : INT32_MAX;
    for (const ModelJob& job : running_) next = std::min(next, job.start + job.lasts);
    now_ = next;
    std::erase_if(running_, [&](const ModelJob& job) {
      if (job.start + job.lasts <= now_) ledger_.remove(job.id);
      return job.start + job.lasts <= now_;
    });
    forecast_.forget();
    apply_plan();
  }

  /// Whether a holder's first job waits, though it fits and no borrower can be in its way.
  [[nodiscard]] bool fails_a_holder() const {
    std::vector<bool> is_seen(promises_.size());
    return std::any_of(queue_.begin(), queue_.end(), [&](const ModelJob& job) {
      if (job.holder == kNobody || is_seen[job.holder]) return false;
      is_seen[job.holder] = true;
      const Promise& own = promises_[job.holder];
      const int lack = lack_of(running_, job.holder);
      return own.lend_up_to == 0 && job.suitable == kAll &&
             (own.nodes > 0 ? job.nodes <= lack : job.nodes == 1 && job.cpus == 1 && lack > 0);
    });
  }

 private:
  [[nodiscard]] static int used(const std::vector<ModelJob>& jobs, unsigned node, auto counts) {
    int cpus = 0;
    for (const ModelJob& job : jobs)
      cpus += (job.on >> node & 1U) != 0 && counts(job) ? job.cpus : 0;
    return cpus;
  }

  [[nodiscard]] int lack_of(const std::vector<ModelJob>& jobs, int holder) const {
    const Promise& own = promises_[holder];
    int lack = own.nodes + own.cpus;
    for (unsigned node = 0; node < kNodes; ++node) {
      if ((own.pool >> node & 1U) == 0) continue;
      const int mine = used(jobs, node, [&](auto& job) { return job.holder == holder; });
      const int theirs = used(jobs, node, [&](auto& job) {
        return job.holder != holder && job.limit > own.lend_up_to;
      });
      lack -= own.nodes == 0 ? mine : static_cast<int>(mine > 0 && theirs == 0);
    }
    return std::max(lack, 0);
  }

  /// Shares have pools of their own in this model. `is_compact` also asks for the fewest nodes.
  [[nodiscard]] bool keeps_promises(const std::vector<ModelJob>& jobs, bool is_compact) const {
    std::vector<std::pair<Mask, int>> demands;
    for (int holder = 0; holder < static_cast<int>(promises_.size()); ++holder) {
      const Promise& own = promises_[holder];
      Mask whole = 0;
      std::vector<int> free;
      for (unsigned node = 0; node < kNodes; ++node) {
        if ((own.pool >> node & 1U) == 0) continue;
        free.push_back(kCores - used(jobs, node, [&](auto& job) {
                         return job.holder == holder || job.limit > own.lend_up_to;
                       }));
        if (free.back() == kCores) whole |= 1U << node;
      }
      const int lack = lack_of(jobs, holder);
      if (own.nodes > 0) demands.emplace_back(whole, lack);
      std::sort(free.rbegin(), free.rend());
      if (is_compact) free.resize((lack + kCores - 1) / kCores);
      if (is_compact && own.nodes == 0 && std::popcount(whole) < lack / kCores) return false;
      if (own.nodes == 0 && std::accumulate(free.begin(), free.end(), 0) < lack) return false;
    }
    return shortfall(demands, kAll) == 0;
  }

  JobShape shape_of(const ModelJob& job) {
    const auto nodes = static_cast<std::uint64_t>(job.nodes);
    const Tres each{{kCpu, static_cast<std::uint64_t>(job.cpus)}};
    JobShape shape{
        {{}, Minutes(job.limit)}, (each + Tres{{kNode, 1}}) * nodes, each, job.cpus == kCores};
    if (job.holder != kNobody) shape.claim.guarantees = {static_cast<GuaranteeIndex>(job.holder)};
    shape.suitable = &suitable_.try_emplace(job.suitable, set_of(job.suitable)).first->second;
    return shape;
  }

  /// The select plugin: the first nodes with room, at the first time that there are enough.
  std::optional<NodePick> select(const ModelJob& job, const NodeOffer& offer) {
    const bool may_wait = offer.question == NodeOffer::Question::kTime;
    std::set<UnixTime> times{std::max(UnixTime{60} * now_, offer.ended_by)};
    for (const ModelJob& other : running_) {
      if (may_wait) times.insert(UnixTime{60} * (other.start + other.limit));
    }
    std::vector<NodeIndex> order = (offer.nodes - offer.avoided).indexes();
    for (const NodeIndex node : (offer.nodes & offer.avoided).indexes()) order.push_back(node);
    const JobShape shape = shape_of(job);
    for (const UnixTime time : times) {
      NodePick pick{{}, time};
      for (const NodeIndex node : order) {
        const int busy = used(running_, node, [&](auto& other) {
          return UnixTime{60} * (other.start + other.limit) > time;
        });
        const Tres* most = lookup(offer.most, node);
        if (busy + job.cpus <= kCores && (most == nullptr || most->covers(shape.per_node)))
          pick.nodes.insert(node);
        if (static_cast<int>(pick.nodes.size()) < job.nodes) continue;
        if (!may_wait) pick.allocation = allocation_of(job, pick.nodes);
        return pick;
      }
    }
    return std::nullopt;
  }

  Allocation allocation_of(const ModelJob& job, const NodeSet& nodes) {
    const JobShape shape = shape_of(job);
    Allocation allocation{shape.claim, kNever, nodes.indexes()};
    if (!shape.is_exclusive) allocation.amounts = {shape.per_node};
    return allocation;
  }

  std::optional<NodePick> choose(const ModelJob& job, Mask offered, bool is_for_now,
                                 const Start* start) {
    const UnixTime now = UnixTime{60} * now_;
    const NodeRequest request{.rank = {1, job.priority, job.id},
                              .shape = shape_of(job),
                              .candidates = set_of(offered & job.suitable),
                              .wanted_nodes = static_cast<std::size_t>(job.nodes),
                              .earliest = now,
                              .latest = is_for_now ? now : kNever,
                              .is_plan = !is_for_now,
                              .start = start};
    const auto choice =
        steer(forecast_, now, request, [&](const NodeOffer& offer) { return select(job, offer); });
    return choice ? std::optional(choice->pick) : std::nullopt;
  }

  bool try_start(ModelJob job, Mask offered, const Start* start) {
    std::optional<NodePick> pick = choose(job, offered, true, start);
    if (!pick) return false;
    job.start = now_;
    for (const NodeIndex node : pick->nodes.indexes()) job.on |= 1U << node;
    running_.push_back(job);
    // A fitting job comes first, also on the top job's nodes if no others will do. That cannot
    // happen if every node suits both.
    if (start != nullptr && start->right == Start::Right::kGuarantee &&
        (job.on & first_plan_) != 0 &&
        (job.suitable & queue_.front().suitable & all_pools_) != kAll) {
      passed_until_ = std::max(passed_until_, now_ + job.limit);
    }
    history_ += text("at {} job {} starts on {:013b}\n", now_, job.id, job.on);
    EXPECT_TRUE(keeps_promises(running_, false)) << history_;
    ledger_.add(job.id, *pick->allocation);
    forecast_.forget();
    std::erase_if(queue_, [&](const ModelJob& other) { return other.id == job.id; });
    forecast_.drop_plan(job.id);
    return true;
  }

  void apply_plan() {
    std::map<JobId, PendingJob::Tried> tried;
    for (bool has_tried = true; has_tried;) {
      Snapshot snapshot{&ledger_, &health_, &forecast_.planned(), UnixTime{60} * now_};
      for (const ModelJob& job : queue_) {
        snapshot.queue.push_back(
            {{1, job.priority, job.id}, snapshot.shapes.size(), 1, true, tried[job.id]});
        snapshot.shapes.push_back(shape_of(job));
      }
      const Plan next = plan(snapshot);
      waiting_ = next.waiting;
      forecast_.forget();
      has_tried = !next.starts.empty();
      for (const Start& start : next.starts) {
        if (start.is_standby) continue;
        try_start(*std::find_if(queue_.begin(), queue_.end(),
                                [&](auto& job) { return job.id == start.id; }),
                  kAll, &start);
        tried[start.id] = start.right == Start::Right::kLoan ? PendingJob::Tried::kNoLoan
                          : start.has_all                    ? PendingJob::Tried::kBlocked
                                                             : PendingJob::Tried::kEarly;
      }
    }
  }

  /// `slots` are the jobs planned so far, as if they ran.
  void backfill_one(ModelJob job, std::vector<ModelJob>& slots) {
    const auto taken = [&](int from) {
      Mask nodes = 0;
      for (const ModelJob& slot : slots)
        nodes |= slot.start < from + job.limit && slot.start + slot.limit > from ? slot.on : 0;
      return nodes;
    };
    std::set<int> times{now_};
    for (const ModelJob& slot : slots) times.insert(slot.start + slot.limit);
    for (const int from : times) {
      const std::optional<NodePick> pick = choose(job, ~taken(from), false, nullptr);
      if (!pick) continue;
      job.start = std::max(from, static_cast<int>((pick->start + 59) / 60));
      job.on = 0;
      for (const NodeIndex node : pick->nodes.indexes()) job.on |= 1U << node;
      if ((job.on & taken(job.start)) != 0) continue;
      const Mask on = std::exchange(job.on, 0);
      if (job.start == now_ && try_start(job, ~taken(from), nullptr)) return;
      job.on = on;
      if (slots.empty())
        history_ +=
            text("at {} job {} is planned for {} on {:013b}\n", now_, job.id, job.start, on);
      if (slots.empty()) first_plan_ = on;
      slots.push_back(job);
      Allocation planned = allocation_of(job, pick->nodes);
      planned.end = UnixTime{60} * (job.start + job.limit);
      forecast_.add_plan({{1, job.priority, job.id}, UnixTime{60} * job.start, planned});
      return;
    }
    forecast_.drop_plan(job.id);
  }

  void backfill() {
    std::vector<ModelJob> slots;
    for (const ModelJob& job : std::list<ModelJob>(queue_)) backfill_one(job, slots);
  }

  std::vector<Promise> promises_;
  std::vector<ModelJob> running_;
  std::list<ModelJob> queue_;
  int now_ = 0;
  JobId last_id_ = 0;
  Mask all_pools_ = kAll;  ///< The nodes that are in every pool.
  Mask first_plan_ = 0;
  int passed_until_ = 0;
  std::string history_;

  Guarantees guarantees_;
  Ledger ledger_;
  Health health_{set_of(kAll), {}, {}};
  std::vector<bool> waiting_;
  Forecast forecast_{ledger_, health_, waiting_};
  std::map<Mask, NodeSet> suitable_;
};

}  // namespace steward::simulation
