#include "report/usage_meter.hpp"

#include "directory/lookup.hpp"

namespace steward {
namespace {

constexpr std::int64_t kMostSteps = 130;

std::int64_t step_for(const TimeSpan& period) {
  constexpr std::int64_t kHour = 3600;
  for (const std::int64_t step : {std::int64_t{1}, kHour / 360, kHour / 60, kHour / 12, kHour / 4,
                                  kHour, 3 * kHour, 6 * kHour, 24 * kHour, 7 * 24 * kHour}) {
    if (period.seconds() <= step * kMostSteps) return step;
  }
  return period.seconds() / kMostSteps + 1;
}

template <typename Visit>
void for_each_metered(const Tres& size, Visit visit) {
  size.for_each([&](Resource resource, std::uint64_t count) {
    if (resource != kMem) visit(lower(resource.name()), static_cast<double>(count));
  });
}

Use& use_in(Figures& figures, std::string_view resource) {
  const auto found = figures.use.find(resource);
  return found != figures.use.end() ? found->second : figures.use[std::string(resource)];
}

Proof proof_of(const PastJob& job) {
  return {job.user_name, job.group, job.has_started ? job.partition : ""};
}

std::vector<Deed> deeds_of(const OwnerEntry& owner, UnixTime time) {
  std::vector<Deed> deeds;
  for (const Purchase& purchase : owner.purchases) {
    if (purchase.dates.contain(time))
      deeds.push_back({purchase.nodes.hostlist + purchase.nodes.filter, purchase.dates.until});
  }
  return deeds.empty() ? std::vector<Deed>{{"", owner.dates.until}} : deeds;
}

/// Each is followed by those below it; otherwise their order holds.
std::vector<OwnerUsage> as_tree(std::deque<OwnerUsage>& owners) {
  ByName<std::size_t> places;
  for (const OwnerUsage& owner : owners) places.emplace(owner.name, places.size());
  std::vector<std::vector<std::size_t>> paths(owners.size());
  for (std::size_t i = 0; i < owners.size(); ++i) {
    // Two policies may have had two owners the other way round.
    for (const std::size_t* up = &i; up != nullptr && !has(paths[i], *up);
         up = lookup(places, owners[*up].parent))
      paths[i].insert(paths[i].begin(), *up);
  }
  std::ranges::sort(paths);
  std::vector<OwnerUsage> tree;
  tree.reserve(paths.size());
  for (const auto& path : paths)
    tree.emplace_back(std::move(owners[path.back()])).depth = path.size() - 1;
  return tree;
}

}  // namespace

UsageMeter::UsageMeter(const Past& past)
    : past_(past), guarantees_(past.period), loaded_until_(past.period.start) {
  usage_.period = past.period;
  usage_.step = step_for(past.period);
  const NodeTable& nodes = *past.nodes->table();
  usage_.has_gpus = past.has_gpus || nodes.total(kGpus, nodes.all()) == 0;
}

void UsageMeter::book(Figures& figures, std::string_view resource, Field field, double rate,
                      const TimeSpan& span) {
  Use& use = use_in(figures, resource);
  use.by_step.resize((usage_.period.seconds() + usage_.step - 1) / usage_.step);
  use.nodes.*field += rate * static_cast<double>(span.seconds());
  const UnixTime origin = usage_.period.start;
  for (std::int64_t i = (span.start - origin) / usage_.step; origin + i * usage_.step < span.end;
       ++i) {
    const TimeSpan step{origin + i * usage_.step, origin + (i + 1) * usage_.step};
    use.by_step.at(i).*field += rate * static_cast<double>(span.within(step).seconds());
  }
}

PoolUsage& UsageMeter::pool_named(std::string_view name) {
  const auto found = std::ranges::find(pools_, name, &PoolUsage::name);
  if (found != pools_.end()) return *found;
  pools_.emplace_back().name = name;
  return pools_.back();
}

void UsageMeter::load_until(UnixTime time) {
  while (loaded_until_ <= time && loaded_until_ < usage_.period.end) load_next();
}

void UsageMeter::forget_before(UnixTime time) {
  for (;;) {
    while (stretches_.size() > 1 && stretches_.front().era->span.end <= time)
      stretches_.pop_front();
    if (loaded_until_ >= std::min(time, usage_.period.end)) return;
    load_next();
  }
}

void UsageMeter::load_next() {
  const UnixTime start = loaded_until_;
  const auto next_chapter = [&] {
    return chapter_ + 1 < past_.chapters.size() ? past_.chapters[chapter_ + 1].since : kNever;
  };
  for (; next_chapter() <= start; ++chapter_) policy_ = {};
  const Chapter& chapter = past_.chapters[chapter_];
  if (!policy_.first) policy_ = chapter.load();
  const Policy& policy = *policy_.first;
  loaded_until_ = std::min({usage_.period.end, next_chapter(), next_date(policy, start)});
  Stretch& stretch = stretches_.emplace_back();
  stretch.era = std::make_unique<Era>(
      TimeSpan{start, loaded_until_},
      bind_past(chapter, policy, policy_.second, *past_.today, *past_.nodes, start), chapter,
      *past_.nodes, *past_.records, past_.users);
  const Site& site = *stretch.era->site;
  // The controller took a recorded policy, so what does not fit is only today's slurm.conf.
  if ((!chapter.record || chapter.record->digest.empty()) && !site.findings.errors.empty())
    add_once(usage_.policy_notes, "left out of the figures: " + site.findings.errors.front());
  stretch.owners.resize(policy.owners.size());
  for (OwnerIndex index = 0; index < policy.owners.size(); ++index) {
    const OwnerEntry& entry = policy.owners[index];
    if (!entry.dates.contain(start)) continue;
    OwnerUsage*& owner = owners_by_name_[entry.name];
    if (owner == nullptr) owner = &owners_.emplace_back();
    owner->name = entry.name;
    owner->parent = entry.parent ? policy.owners[*entry.parent].name : "";
    if (owner->deeds.empty() || !site.owners[index].nodes.empty())
      owner->deeds = deeds_of(entry, start);
    stretch.owners[index] = owner;
  }
  for (const Partition* pool : site.pools) pool_named(pool->name);
  for (TimeSpan span{start, start}; span.end < loaded_until_;) {
    span = {span.end, std::min(loaded_until_, past_.nodes->next_change(span.end))};
    add_capacity(stretch, span);
  }
  guarantees_.add_era(*stretch.era, *past_.records);
}

void UsageMeter::add_nodes(Figures& figures, const Era& era, const NodeSet& nodes,
                           const TimeSpan& span) {
  const auto add = [&](Field field, const Tres& size, const TimeSpan& during) {
    for_each_metered(size, [&](std::string_view resource, double count) {
      book(figures, resource, field, count, during);
    });
  };
  Tres all;
  nodes.for_each([&](NodeIndex node) {
    all += era.size_of(node).all;
    for (const TimeSpan& outage : past_.nodes->downtime_of(node)) {
      if (outage.within(span).seconds() > 0)
        add(&Use::Part::down, era.size_of(node).all, outage.within(span));
    }
  });
  add(&Use::Part::capacity, all, span);
}

void UsageMeter::add_capacity(const Stretch& stretch, const TimeSpan& span) {
  const Era& era = *stretch.era;
  const Site& site = *era.site;
  NodeSet present = past_.nodes->present_at(span.start);
  // A purchase's date is better than a guess.
  if (span.start < past_.nodes->known_since()) present |= site.dated & site.owned;
  estimated_ |= present & past_.nodes->estimated();
  std::vector<NodeSet> with_those_below(site.owners.size());
  for (OwnerIndex owner = 0; owner < site.owners.size(); ++owner) {
    for (std::optional up = owner; up; up = era.attribution.parent_of(*up))
      with_those_below[*up] |= site.owners[owner].nodes & present;
  }
  for (OwnerIndex index = 0; index < site.owners.size(); ++index) {
    const NodeSet& nodes = with_those_below[index];
    if (nodes.empty() || stretch.owners[index] == nullptr) continue;
    add_nodes(*stretch.owners[index], era, nodes, span);
    Tres all{{kNode, nodes.size()}};
    nodes.for_each([&](NodeIndex node) { all += era.size_of(node).all; });
    stretch.owners[index]->add(
        {span, all, site.nodes().hostlist(site.owners[index].nodes & present)});
  }
  add_nodes(usage_.total, era, site.owned & present, span);
  std::map<std::string_view, NodeSet> pools;
  (present - site.owned).for_each([&](NodeIndex node) { pools[era.pool_of(node)].insert(node); });
  for (const auto& [name, nodes] : pools) add_nodes(pool_named(name), era, nodes, span);
}

void UsageMeter::add(const PastJob& job) {
  const JobNodes nodes = job.has_started ? nodes_of(job, *past_.nodes->table()) : JobNodes();
  add_wait(job, nodes);
  if (job.seconds <= 0 || job.ran.seconds() == 0) return;
  ++usage_.records;
  on_lost_nodes_ += nodes.lost > 0 ? 1 : 0;
  of_lost_users_ += has_entry(*past_.users(job.uid)) && !past_.users(job.uid)->name.empty() ? 0 : 1;
  load_until(job.ran.end - 1);
  // The first also takes a run that began before its job was eligible, so that nothing is lost.
  UnixTime from = job.ran.start;
  for (const Stretch& stretch : stretches_) {
    const TimeSpan ran =
        job.ran.within({std::exchange(from, stretch.era->span.end), stretch.era->span.end});
    if (ran.seconds() > 0) add_run(stretch, job, nodes, ran);
  }
}

// A wait counts where it ends.
void UsageMeter::add_wait(const PastJob& job, const JobNodes& nodes) {
  const bool had_started = requeued_.erase(job.id) > 0;
  if (job.may_run_again()) requeued_.insert(job.id);
  const TimeSpan& period = usage_.period;
  if (job.waited.end < period.start || job.waited.start >= period.end) return;
  const bool has_started = job.has_started && job.waited.end < period.end;
  const UnixTime time = std::min(job.waited.end, period.end - 1);
  load_until(time);
  const auto stretch = std::ranges::find_if(
      stretches_, [&](const Stretch& one) { return time < one.era->span.end; });
  if (stretch == stretches_.end()) return;
  Era& era = *stretch->era;
  const Party& party = era.attribution.party(job.uid, job.account, job.qos, proof_of(job));
  const bool is_counted = has_started && !had_started && job.het_offset == 0;
  if (!party.guarantees.empty())
    guarantees_.add_wait(era, job, party,
                         has_started ? parts_of(job, nodes, era) : std::vector<JobPart>(),
                         is_counted);
  if (!is_counted) return;
  usage_.total.waits.add(job.waited.seconds());
  for (const OwnerIndex owner : party.affiliated) {
    if (stretch->owners[owner] != nullptr) stretch->owners[owner]->waits.add(job.waited.seconds());
  }
  if (!nodes.known.empty() && !era.attribution.owner_of(nodes.known[0]))
    pool_named(era.pool_of(nodes.known[0])).waits.add(job.waited.seconds());
}

void UsageMeter::add_run(const Stretch& stretch, const PastJob& job, const JobNodes& nodes,
                         const TimeSpan& ran) {
  Era& era = *stretch.era;
  const Party& party = era.attribution.party(job.uid, job.account, job.qos, proof_of(job));
  const double active = static_cast<double>(job.seconds) / static_cast<double>(job.ran.seconds());
  const std::vector<JobPart> parts = parts_of(job, nodes, era);
  for (const JobPart& part : parts) {
    part.for_each([&](std::string_view resource, double amount) {
      add_use(stretch, party, part.node, resource, amount * active, ran);
    });
  }
  const double lost =
      static_cast<double>(nodes.lost) / static_cast<double>(nodes.lost + parts.size());
  JobPart{0, lost * static_cast<double>(job.cpus), lost * static_cast<double>(job.gpus)}.for_each(
      [&](std::string_view resource, double amount) {
        add_use(stretch, party, std::nullopt, resource, amount * active, ran);
      });
  guarantees_.add_run(era, job, party, parts, ran, active * static_cast<double>(ran.seconds()));
}

void UsageMeter::add_use(const Stretch& stretch, const Party& party, std::optional<NodeIndex> node,
                         std::string_view resource, double rate, const TimeSpan& ran) {
  const Attribution& attribution = stretch.era->attribution;
  const std::optional<OwnerIndex> host = node ? attribution.owner_of(*node) : std::nullopt;
  const auto use_nodes_of = [&](Figures& figures, bool is_own) {
    book(figures, resource, is_own ? &Use::Part::own : &Use::Part::lent, rate, ran);
    if (!node) return;
    // A job can run in a reservation for maintenance, and that time is not down as well.
    for (const TimeSpan& outage : past_.nodes->downtime_of(*node)) {
      if (outage.within(ran).seconds() > 0)
        book(figures, resource, &Use::Part::down, -rate, outage.within(ran));
    }
  };
  const double amount = rate * static_cast<double>(ran.seconds());
  for (std::optional up = host; up; up = attribution.parent_of(*up)) {
    if (stretch.owners[*up] != nullptr)
      use_nodes_of(*stretch.owners[*up], has(party.affiliated, *up));
    if (!attribution.parent_of(*up)) use_nodes_of(usage_.total, has(party.affiliated, *up));
  }
  if (!host) {
    use_nodes_of(pool_named(node ? stretch.era->pool_of(*node) : Era::kNoPool), true);
    use_in(usage_.total, resource).pool += amount;
  }
  for (auto up = attribution.acting_for(party, host); up; up = attribution.parent_of(*up)) {
    if (host && attribution.is_within(*host, *up)) break;
    if (stretch.owners[*up] != nullptr)
      use_in(*stretch.owners[*up], resource).*(host ? &Use::borrowed : &Use::pool) += amount;
    if (host && !attribution.parent_of(*up)) use_in(usage_.total, resource).borrowed += amount;
  }
}

void UsageMeter::add_notes() {
  Names& notes = usage_.notes;
  if (usage_.records == 0) notes.push_back(text("no job ran {}", describe(usage_.period)));
  if (usage_.owners.empty()) notes.emplace_back("the policy has no owners");
  if (!usage_.has_gpus)
    notes.emplace_back("the database does not record GPUs; add gres/gpu to AccountingStorageTRES");
  if (!estimated_.empty())
    notes.push_back(
        text("the size of {} that the cluster no longer has is worked out from its total",
             counted(estimated_.size(), "node")));
  if (on_lost_nodes_ > 0)
    notes.push_back(text("{} ran on nodes that are gone, which count as the pool",
                         counted(on_lost_nodes_, "job")));
  if (of_lost_users_ > 0)
    notes.push_back(text(
        "{} came from users who are gone, and count only by their account, group and partition",
        counted(of_lost_users_, "job")));
}

Usage UsageMeter::finish() {
  forget_before(kNever);
  usage_.owners = as_tree(owners_);
  std::stable_partition(pools_.begin(), pools_.end(),
                        [](const PoolUsage& pool) { return pool.name != Era::kNoPool; });
  std::ranges::move(pools_, std::back_inserter(usage_.pools));
  usage_.guarantees = guarantees_.finish(usage_.has_gpus);
  add_notes();
  return std::move(usage_);
}

}  // namespace steward
