#include "report/usage.hpp"

#include <algorithm>

namespace steward {
namespace {

constexpr std::array<Builtin, 2> kAttributes{kCpus, kGpus};
constexpr std::int64_t kMostSteps = 130;

struct GuaranteeUnit {
  Resource kind;
  const char* name;
  double size;
};
constexpr std::array<GuaranteeUnit, 4> kUnits{
    {{kNode, "node", 1}, {kCpu, "CPU", 1}, {kGpu, "GPU", 1}, {kMem, "GiB", 1024}}};

std::int64_t step_for(const TimeSpan& period) {
  constexpr std::int64_t kHour = 3600;
  for (const std::int64_t step : {std::int64_t{1}, kHour / 360, kHour / 60, kHour / 12, kHour / 4,
                                  kHour, 3 * kHour, 6 * kHour, 24 * kHour, 7 * 24 * kHour}) {
    if (period.seconds() <= step * kMostSteps) return step;
  }
  return period.seconds() / kMostSteps + 1;
}

void add_to(Use& sum, const Use& part) {
  sum.own += part.own;
  sum.lent += part.lent;
  sum.borrowed += part.borrowed;
  sum.capacity += part.capacity;
  for (std::size_t i = 0; i < sum.own_by_step.size(); ++i) {
    sum.own_by_step[i] += part.own_by_step[i];
    sum.lent_by_step[i] += part.lent_by_step[i];
  }
}

/// Each owner is followed by those below it; otherwise the file's order holds.
std::vector<OwnerIndex> tree_order(const Policy& policy) {
  std::vector<std::vector<OwnerIndex>> paths(policy.owners.size());
  for (OwnerIndex owner = 0; owner < paths.size(); ++owner) {
    for (std::optional up = owner; up; up = policy.owners[*up].parent)
      paths[owner].insert(paths[owner].begin(), *up);
  }
  std::sort(paths.begin(), paths.end());
  std::vector<OwnerIndex> order;
  order.reserve(paths.size());
  for (const auto& path : paths) order.push_back(path.back());
  return order;
}

}  // namespace

UsageMeter::UsageMeter(const Site& site, const Records& records, const TimeSpan& period,
                       const HistoryScope& scope, UserSource users)
    : site_(site.as_enforced()),
      attribution_(site, records, std::move(users)),
      holders_use_(site.guarantees.size()) {
  usage_.period = period;
  usage_.step = step_for(period);
  usage_.has_gpus = scope.has_gpus || site.nodes().total(kGpus, site.nodes().all()) == 0;
  Use none;
  none.own_by_step.resize((period.seconds() + usage_.step - 1) / usage_.step);
  none.lent_by_step = none.own_by_step;
  usage_.total = {none, none};
  for (const Owner& owner : site.owners) {
    const auto parent = owner.entry->parent;
    usage_.owners.push_back({owner.entry->name, parent ? site.owners[*parent].entry->name : "",
                             owner.depth, usage_.total});
  }
  for (OwnerIndex owner = 0; owner < site.owners.size(); ++owner) {
    for (const Metered resource : {kCpuTime, kGpuTime}) {
      const double amount = site.nodes().total(kAttributes[resource], site.owners[owner].nodes);
      for (std::optional up = owner; up; up = attribution_.parent_of(*up))
        usage_.owners[*up].use[resource].capacity += amount * static_cast<double>(period.seconds());
    }
  }
}

void UsageMeter::find_nodes(const PastJob& job) {
  lost_nodes_ = 0;
  if (const auto only = site_.nodes().find(job.nodes)) {
    nodes_.assign(1, *only);
    return;
  }
  const auto found = site_.nodes().search(job.nodes);
  nodes_ = found ? found->nodes.indexes() : std::vector<NodeIndex>();
  lost_nodes_ = found ? found->unknown.size() : 0;
  if (nodes_.empty()) lost_nodes_ = 1;
}

/// One share for each of `nodes_`. A node that is gone takes an even share, which is left out.
std::vector<double> UsageMeter::divide(std::uint64_t total, Builtin attribute) const {
  std::vector<double> sizes;
  sizes.reserve(nodes_.size());
  for (const NodeIndex node : nodes_) sizes.push_back(site_.nodes().column(attribute)[node]);
  const auto known = static_cast<double>(nodes_.size());
  return spread(static_cast<double>(total) * known / (known + static_cast<double>(lost_nodes_)),
                sizes);
}

void UsageMeter::add(const PastJob& job) {
  if (job.seconds <= 0 || job.ran.seconds() == 0) return;
  ++usage_.records;
  const Party& party = attribution_.party(job.uid, job.account, job.qos);
  find_nodes(job);
  on_lost_nodes_ += lost_nodes_ > 0 ? 1 : 0;
  of_lost_users_ += party.user->name.empty() ? 1 : 0;

  // The pool takes whatever no owner's node has, so that nothing is lost.
  std::vector<Share> shares{
      {std::nullopt, {static_cast<double>(job.cpus), static_cast<double>(job.gpus)}}};
  for (const Metered resource : {kCpuTime, kGpuTime}) {
    const std::uint64_t total = resource == kCpuTime ? job.cpus : job.gpus;
    if (total == 0) continue;
    const std::vector<double> amounts = divide(total, kAttributes[resource]);
    for (std::size_t i = 0; i < nodes_.size(); ++i) {
      const auto host = attribution_.owner_of(nodes_[i]);
      if (!host) continue;
      if (shares.back().host != host) shares.push_back({host});
      shares.back().amounts[resource] += amounts[i];
      shares.front().amounts[resource] -= amounts[i];
    }
  }
  for (const Share& share : shares) {
    for (const Metered resource : {kCpuTime, kGpuTime}) book(job, party, share, resource);
  }
  book_guarantees(job, party);
}

void UsageMeter::book(const PastJob& job, const Party& party, const Share& share,
                      Metered resource) {
  const double amount = share.amounts[resource] * static_cast<double>(job.seconds);
  if (amount <= 0) return;
  for (std::optional up = share.host; up; up = attribution_.parent_of(*up)) {
    Use& use = usage_.owners[*up].use[resource];
    const bool is_own = has(party.affiliated, *up);
    (is_own ? use.own : use.lent) += amount;
    add_over_time(is_own ? use.own_by_step : use.lent_by_step, job.ran, amount);
  }
  if (!share.host) usage_.total[resource].pool += amount;
  for (auto up = attribution_.acting_for(party, share.host); up; up = attribution_.parent_of(*up)) {
    if (share.host && attribution_.is_within(*share.host, *up)) break;
    Use& use = usage_.owners[*up].use[resource];
    (share.host ? use.borrowed : use.pool) += amount;
  }
}

/// A job that has part of a node's CPUs has that part of the node.
void UsageMeter::book_guarantees(const PastJob& job, const Party& party) {
  if (site_.guarantees.empty()) return;
  const Holders& holders = *site_.holders;
  const Claim claim = site_.guarantees.narrow(
      {party.guarantees, kUnlimited, holders.kinds_of(job.partition, job.qos)});
  if (claim.guarantees.empty()) return;
  const std::vector<double> cpus = divide(job.cpus, kCpus);
  const std::vector<double> gpus = divide(job.gpus, kGpus);
  const std::vector<double> memory = divide(job.memory, kMemory);
  for (const GuaranteeIndex index : claim.guarantees) {
    for (std::size_t i = 0; i < nodes_.size(); ++i) {
      if (!site_.guarantees[index].pool.contains(nodes_[i])) continue;
      const std::array amounts{std::min(1.0, cpus[i] / site_.nodes().column(kCpus)[nodes_[i]]),
                               cpus[i], gpus[i], memory[i]};
      for (std::size_t kind = 0; kind < amounts.size(); ++kind)
        holders_use_[index].at(kind) += amounts.at(kind) * static_cast<double>(job.seconds);
    }
  }
}

std::vector<GuaranteeUsage> UsageMeter::guarantee_usage() const {
  std::vector<GuaranteeUsage> rows;
  for (GuaranteeIndex index = 0; index < site_.guarantees.size(); ++index) {
    for (std::size_t i = 0; i < kUnits.size(); ++i) {
      const auto& [kind, unit, size] = kUnits.at(i);
      const Tres& all = site_.guarantees[index].amount;
      const auto amount = static_cast<double>(kind == kGpu ? gpus_in(all) : all[kind]);
      if (amount == 0) continue;
      if (kind == kGpu && !usage_.has_gpus) continue;
      rows.push_back({site_.policy->guarantees[index].name, unit,
                      amount / size * static_cast<double>(usage_.period.seconds()),
                      holders_use_[index].at(i) / size});
    }
  }
  return rows;
}

void UsageMeter::add_over_time(std::vector<double>& steps, const TimeSpan& ran,
                               double amount) const {
  const double rate = amount / static_cast<double>(ran.seconds());
  const UnixTime origin = usage_.period.start;
  for (std::int64_t i = (ran.start - origin) / usage_.step; origin + i * usage_.step < ran.end;
       ++i) {
    const TimeSpan step{origin + i * usage_.step, origin + (i + 1) * usage_.step};
    steps.at(i) += rate * static_cast<double>(ran.within(step).seconds());
  }
}

Usage UsageMeter::result() const {
  Usage usage = usage_;
  usage.owners.clear();
  usage.guarantees = guarantee_usage();
  for (const OwnerIndex index : tree_order(*site_.policy)) {
    const OwnerUsage& owner = usage.owners.emplace_back(usage_.owners[index]);
    if (!owner.parent.empty()) continue;
    for (const Metered resource : {kCpuTime, kGpuTime})
      add_to(usage.total[resource], owner.use[resource]);
  }
  if (usage.records == 0) usage.notes.push_back(text("no job ran {}", describe(usage.period)));
  if (site_.owners.empty()) usage.notes.emplace_back("the policy has no owners");
  if (!usage.has_gpus) {
    usage.notes.emplace_back(
        "the database does not record GPUs; add gres/gpu to AccountingStorageTRES");
  }
  if (on_lost_nodes_ > 0) {
    usage.notes.push_back(text("{} ran on nodes that are gone, which count as the pool",
                               counted(on_lost_nodes_, "job")));
  }
  if (of_lost_users_ > 0) {
    usage.notes.push_back(text("{} came from users who are gone, and so are in no group",
                               counted(of_lost_users_, "job")));
  }
  return usage;
}

}  // namespace steward
