// Runs `plan` and `choose_nodes` under a small model of Slurm: a select plugin, a main scheduler
// that stops at the first blocked job, and a backfill that plans every job. The model keeps its own
// books, and checks the guarantees on those after every start.

#include <gtest/gtest.h>

#include <list>
#include <numeric>
#include <random>
#include <set>

#include "guarantee/plan.hpp"
#include "guarantee/steering.hpp"
#include "tests/unit/guarantee_model.hpp"

namespace steward {
namespace {

constexpr int kCores = 4;
constexpr int kLongest = 60;  // Minutes, which is the model's unit of time.
constexpr int kNobody = -1;
constexpr unsigned kSeeds = 40;
constexpr Mask kLastFive = kAll & ~0xffU;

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
      all.push_back({{static_cast<std::uint64_t>(one.nodes), static_cast<std::uint64_t>(one.cpus)},
                     set_of(one.pool),
                     {Minutes(one.lend_up_to)}});
    }
    guarantees_ = Guarantees(all, std::vector<Tres>(kNodes, {.cpus = kCores}), {});
    ledger_.bind(guarantees_);
  }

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
      if (own.nodes == 0 && std::accumulate(free.begin(), free.end(), 0) < lack) return false;
    }
    return shortfall(demands, kAll) == 0;
  }

  JobShape shape_of(const ModelJob& job) {
    const auto nodes = static_cast<std::uint64_t>(job.nodes);
    const Tres each{.cpus = static_cast<std::uint64_t>(job.cpus)};
    JobShape shape{{{}, Minutes(job.limit)}, (each + Tres{1}) * nodes, each, job.cpus == kCores};
    if (job.holder != kNobody) shape.claim.guarantees = {static_cast<GuaranteeIndex>(job.holder)};
    shape.suitable = &suitable_.try_emplace(job.suitable, set_of(job.suitable)).first->second;
    return shape;
  }

  /// The select plugin: the first nodes with room, at the first time that there are enough.
  std::optional<NodePick> select(const ModelJob& job, const NodeOffer& offer, bool is_for_now) {
    std::set<int> times{now_};
    for (const ModelJob& other : running_)
      times.insert(is_for_now ? now_ : other.start + other.limit);
    std::vector<NodeIndex> order = (offer.nodes - offer.avoided).indexes();
    for (const NodeIndex node : (offer.nodes & offer.avoided).indexes()) order.push_back(node);
    for (const int time : times) {
      NodeSet nodes;
      for (const NodeIndex node : order) {
        const int kept =
            offer.parts.contains(node) ? static_cast<int>(offer.parts.at(node).free.cpus) : 0;
        const int busy =
            used(running_, node, [&](auto& other) { return other.start + other.limit > time; });
        if (kept + busy + job.cpus <= kCores) nodes.insert(node);
        if (static_cast<int>(nodes.size()) == job.nodes)
          return NodePick{shape_of(job).on(nodes.indexes()), UnixTime{60} * time};
      }
    }
    return std::nullopt;
  }

  std::optional<NodePick> choose(const ModelJob& job, Mask offered, bool is_for_now,
                                 const Start* start) {
    const Scene scene{&ledger_.usage(), &health_, &waiting_};
    if (!holds_) holds_.emplace(scene);
    const NodeRequest request{{1, job.priority, job.id},
                              shape_of(job),
                              set_of(offered & job.suitable),
                              static_cast<std::size_t>(job.nodes),
                              is_for_now,
                              false,
                              start};
    const auto choice =
        choose_nodes({&ledger_, scene, &*holds_, &planned_, UnixTime{60} * now_}, request,
                     [&](const NodeOffer& offer) { return select(job, offer, is_for_now); });
    return choice ? std::optional(choice->pick) : std::nullopt;
  }

  bool try_start(ModelJob job, Mask offered, const Start* start) {
    std::optional<NodePick> pick = choose(job, offered, true, start);
    if (!pick) return false;
    job.start = now_;
    for (const NodeIndex node : pick->allocation.nodes) job.on |= 1U << node;
    running_.push_back(job);
    EXPECT_TRUE(keeps_promises(running_, false)) << "job " << job.id << " at " << now_;
    pick->allocation.end = UnixTime{60} * (now_ + job.limit);
    ledger_.add(job.id, pick->allocation);
    holds_.reset();
    std::erase_if(queue_, [&](const ModelJob& other) { return other.id == job.id; });
    std::erase_if(planned_, [&](const PlannedJob& other) { return other.rank.id == job.id; });
    return true;
  }

  void apply_plan() {
    std::map<JobId, PendingJob::Tried> tried;
    for (bool has_tried = true; has_tried;) {
      Snapshot snapshot{&ledger_, &health_, &planned_, UnixTime{60} * now_};
      for (const ModelJob& job : queue_) {
        snapshot.queue.push_back(
            {{1, job.priority, job.id}, snapshot.shapes.size(), 1, true, tried[job.id]});
        snapshot.shapes.push_back(shape_of(job));
      }
      const Plan next = plan(snapshot);
      waiting_ = next.waiting;
      holds_.reset();
      has_tried = !next.starts.empty();
      for (const Start& start : next.starts) {
        try_start(*std::find_if(queue_.begin(), queue_.end(),
                                [&](auto& job) { return job.id == start.id; }),
                  kAll, &start);
        tried[start.id] = start.has_all ? PendingJob::Tried::kBlocked : PendingJob::Tried::kEarly;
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
      for (const NodeIndex node : pick->allocation.nodes) job.on |= 1U << node;
      if ((job.on & taken(job.start)) != 0) continue;
      const Mask on = std::exchange(job.on, 0);
      if (job.start == now_ && try_start(job, ~taken(from), nullptr)) return;
      job.on = on;
      slots.push_back(job);
      add_planned(planned_,
                  {{1, job.priority, job.id}, UnixTime{60} * job.start, pick->allocation});
      return;
    }
  }

  void backfill() {
    planned_.clear();
    std::vector<ModelJob> slots;
    for (const ModelJob& job : std::list<ModelJob>(queue_)) backfill_one(job, slots);
  }

  std::vector<Promise> promises_;
  std::vector<ModelJob> running_;
  std::list<ModelJob> queue_;
  int now_ = 0;
  JobId last_id_ = 0;

  Guarantees guarantees_;
  Ledger ledger_;
  Health health_{set_of(kAll), {}, {}};
  std::vector<bool> waiting_;
  std::optional<Holds> holds_;
  PlannedJobs planned_;
  std::map<Mask, NodeSet> suitable_;
};

class Simulation : public testing::TestWithParam<unsigned> {
 protected:
  int draw(int below) { return static_cast<int>(random_() % static_cast<unsigned>(below)); }

  /// Whole nodes on one pool or on nested ones, or a share beside them. Every other seed lends.
  std::vector<Promise> draw_promises() {
    const int lent = lends() ? 20 : 0;
    switch (GetParam() / 2 % 3) {
      case 0:
        return {{kAll, 1 + draw(4), 0, 0}, {kAll, 1 + draw(4), 0, lent}};
      case 1:
        return {{kAll, 1 + draw(4), 0, lent}, {kLastFive, 1 + draw(3), 0, 0}};
      default:
        return {{kAll & ~kLastFive, 0, 2 + draw(14), lent}, {kLastFive, 1 + draw(3), 0, 0}};
    }
  }
  static bool lends() { return GetParam() % 2 == 1; }

  ModelJob draw_job(int most_nodes) {
    for (;;) {
      ModelJob job{draw(3) - 1, 1 + draw(most_nodes), draw(2) == 0 ? kCores : 1 + draw(3),
                   1 + draw(kLongest)};
      job.lasts = draw(2) == 0 ? job.limit : 1 + draw(job.limit);
      if (draw(4) == 0) job.suitable = 0x1fU << draw(9);
      if (model.allows(job)) return job;
    }
  }

  void step() {
    model.schedule();
    EXPECT_FALSE(model.fails_a_holder()) << "at " << model.now();
  }

  std::mt19937 random_{GetParam()};
  Model model{draw_promises()};
};

TEST_P(Simulation, StartsEveryAllowedJobOfADrainingQueue) {
  constexpr int kJobs = 12;
  for (int i = 0; i < kJobs; ++i) {
    ModelJob job = draw_job(8);
    job.priority = static_cast<unsigned>(1 + draw(5));
    model.submit(job);
  }
  for (step(); !model.queue().empty(); step()) {
    ASSERT_LE(model.now(), kJobs * kLongest)
        << "job " << model.queue().front().id << " never starts";
    model.advance();
  }
}

TEST_P(Simulation, StartsTheTopJobUnderAnEndlessStreamOfOthers) {
  const auto stream = [&] {
    while (model.queue().size() < 6) model.submit(draw_job(2));
    step();
  };
  for (int i = 0; i < 8; ++i) {
    stream();
    model.advance();
  }
  ModelJob top = draw_job(9);
  top.priority = 100;
  // A holder's fitting job comes first, also on the very nodes that the top job needs if no others
  // are free; and a lender that waits takes the idle nodes, which leaves the top job the lent ones.
  const bool may_be_passed = lends() || top.suitable != kAll || GetParam() / 2 % 3 != 0;
  const int latest = model.last_limit() + (may_be_passed ? kLongest : 0);
  const JobId id = model.submit(top);
  for (stream(); model.is_pending(id); stream()) {
    model.advance();
    ASSERT_LE(model.now(), latest);
  }
}

INSTANTIATE_TEST_SUITE_P(Seeds, Simulation, testing::Range(0U, kSeeds));

}  // namespace
}  // namespace steward
