#include "report/keeping.hpp"

namespace steward {
namespace {

constexpr NodeIndex kSeveralNodes = UINT32_MAX;

}  // namespace

std::array<double, 4> units_in(const Tres& amount, const Tres& like) {
  const std::uint64_t gpus = like[kGpu] != 0 ? amount[kGpu] : gpus_in(amount.in_kinds_of(like));
  return {static_cast<double>(amount[kNode]), static_cast<double>(amount[kCpu]),
          static_cast<double>(gpus), static_cast<double>(amount[kMem])};
}

std::uint32_t HolderLog::index_of(const Tres& size) {
  const auto [known, is_new] = size_indexes_.try_emplace(to_words(size), sizes_.size());
  if (is_new) sizes_.push_back(size);
  return known->second;
}

void HolderLog::add_run(TimeSpan ran, const Tres& size, double nodes,
                        std::optional<NodeIndex> only_node) {
  runs_.push_back({ran, nodes, index_of(size), only_node.value_or(kSeveralNodes)});
}

void HolderLog::add_wait(TimeSpan waited, const Tres& size, std::uint32_t id, bool is_judged) {
  waits_.push_back({waited, index_of(size), id, is_judged});
}

/// Goes through the period, and keeps the holder's use and its queue as they were.
class HolderLog::Sweep {
 public:
  explicit Sweep(const HolderLog& log) : log_(log) {}

  Keeping run() {
    const std::vector<Event> events = all_events();
    for (auto event = events.begin(); event != events.end();) {
      move_to(event->time);
      for (; event != events.end() && event->time == now_; ++event) apply(*event);
      starting_ = {};
      look_at_queue();
    }
    return keeping_;
  }

 private:
  /// In the order in which they count within one second.
  enum class Kind : std::uint32_t { kTerms, kRunEnds, kWaitBegins, kWaitEnds, kRunBegins };
  struct Event {
    UnixTime time;
    Kind kind;
    std::uint32_t index;
  };
  /// When it began to wait, and its id.
  using Age = std::pair<UnixTime, std::uint32_t>;
  /// The waiting jobs of one size.
  struct Line {
    std::multiset<Age> all;
    std::multiset<Age> judged;
    std::optional<UnixTime> due_since;  ///< Since when the first of `judged` should have started.
  };

  [[nodiscard]] std::vector<Event> all_events() const {
    std::vector<Event> events;
    events.reserve(log_.terms_.size() + 2 * (log_.runs_.size() + log_.waits_.size()));
    const auto add = [&](const auto& items, Kind begins, Kind ends) {
      for (std::uint32_t i = 0; i < items.size(); ++i) {
        events.push_back({items[i].span.start, begins, i});
        events.push_back({items[i].span.end, ends, i});
      }
    };
    add(log_.runs_, Kind::kRunBegins, Kind::kRunEnds);
    add(log_.waits_, Kind::kWaitBegins, Kind::kWaitEnds);
    for (std::uint32_t i = 0; i < log_.terms_.size(); ++i)
      events.push_back({log_.terms_[i].since, Kind::kTerms, i});
    std::ranges::sort(events, {}, [](const Event& e) { return std::tie(e.time, e.kind, e.index); });
    return events;
  }

  void move_to(UnixTime time) {
    const Tres& amount = terms_->guarantee.amount;
    std::array<double, 4> used = units_in(least(used_, amount), amount);
    used[0] = std::clamp(used_nodes_, 0.0, static_cast<double>(amount[kNode]));
    for (std::size_t unit = 0; unit < used.size(); ++unit)
      keeping_.within.at(unit) += used.at(unit) * static_cast<double>(time - now_);
    now_ = time;
  }

  void apply(const Event& event) {
    if (event.kind == Kind::kTerms) {
      terms_ = &log_.terms_[event.index];
      keeping_.promised = std::max(keeping_.promised, terms_->promised);
    } else if (event.kind == Kind::kWaitBegins) {
      const Wait& wait = log_.waits_[event.index];
      lines_[wait.size].all.emplace(now_, wait.id);
      if (wait.is_judged) lines_[wait.size].judged.emplace(now_, wait.id);
    } else if (event.kind == Kind::kWaitEnds) {
      end_wait(log_.waits_[event.index]);
    } else {
      count_run(log_.runs_[event.index], event.kind == Kind::kRunBegins);
    }
  }

  /// Jobs that share a node take one node of the guarantee between them.
  void count_run(const Run& run, bool begins) {
    Tres size = log_.sizes_[run.size];
    if (run.only_node != kSeveralNodes) {
      std::uint32_t& jobs = jobs_by_node_[run.only_node];
      size[kNode] = (begins ? jobs++ : --jobs) == 0 ? 1 : 0;
    }
    used_ = begins ? used_ + size : used_ - size;
    used_nodes_ += begins ? run.nodes : -run.nodes;
  }

  [[nodiscard]] bool fits(const Tres& size) const {
    const Guarantee& guarantee = terms_->guarantee;
    const Tres left = guarantee.amount - used_ - starting_;
    if (left.empty()) return false;
    return guarantee.is_share() ? fits_share(guarantee, left, size, terms_->node_size)
                                : size[kNode] <= left[kNode];
  }

  void note_wait(const Line& line, const Age& job) {
    const std::int64_t wait = now_ - std::max(line.due_since.value_or(now_), job.first);
    if (wait > terms_->promised + kPromiseSlack) keeping_.is_kept = false;
    if (wait <= keeping_.longest_wait) return;
    keeping_.longest_wait = wait;
    keeping_.longest_job = job.second;
  }

  void end_wait(const Wait& wait) {
    Line& line = lines_[wait.size];
    const Age age{wait.span.start, wait.id};
    line.all.erase(line.all.find(age));
    if (wait.is_judged) {
      if (age < blocker_) note_wait(line, age);
      line.judged.erase(line.judged.find(age));
      if (line.judged.empty() || blocker_ < *line.judged.begin()) line.due_since.reset();
      const Tres& size = log_.sizes_[wait.size];
      const bool does_fit = fits(size);
      keeping_.fitting_jobs += does_fit ? 1 : 0;
      if (does_fit) starting_ += size;
    }
    if (line.all.empty()) lines_.erase(wait.size);
  }

  /// A holder's own priorities hold: no job is due while an older one waits for the holder's own.
  void look_at_queue() {
    blocker_ = kNoBlocker;
    std::vector<bool> fitting;
    for (const auto& [size, line] : lines_) {
      fitting.push_back(fits(log_.sizes_[size]));
      if (!fitting.back() && !used_.empty()) blocker_ = std::min(blocker_, *line.all.begin());
    }
    auto does_fit = fitting.begin();
    for (auto& [size, line] : lines_) {
      const bool is_due = *does_fit++ && !line.judged.empty() && *line.judged.begin() < blocker_;
      if (!is_due && line.due_since) note_wait(line, *line.judged.begin());
      line.due_since = is_due ? std::optional(line.due_since.value_or(now_)) : std::nullopt;
    }
  }

  static constexpr Age kNoBlocker{kNever, 0};

  const HolderLog& log_;
  const Terms no_terms_;
  const Terms* terms_ = &no_terms_;
  UnixTime now_ = 0;
  Tres used_;
  Tres starting_;  ///< Of the fitting jobs whose wait has ended in this second.
  double used_nodes_ = 0;
  std::unordered_map<NodeIndex, std::uint32_t> jobs_by_node_;
  std::map<std::uint32_t, Line> lines_;  ///< By size.
  Age blocker_ = kNoBlocker;
  Keeping keeping_;
};

Keeping HolderLog::result() const { return Sweep(*this).run(); }

}  // namespace steward
