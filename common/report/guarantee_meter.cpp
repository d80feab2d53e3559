#include "report/guarantee_meter.hpp"

#include <cmath>

#include "report/promise.hpp"

namespace steward {
namespace {

/// In the order of `Keeping::within`.
constexpr std::array<std::pair<const char*, double>, 4> kUnits{
    {{"node", 1}, {"CPU", 1}, {"GPU", 1}, {"GiB", 1024}}};

/// What a job had on a guarantee's nodes.
struct Taken {
  Tres size;
  std::array<double, 4> units{};  ///< A job with part of a node's CPUs has that part of the node.
};

Taken taken_from(const Guarantee& guarantee, std::span<const JobPart> parts, const Era& era) {
  Taken taken;
  std::map<std::string_view, double> gpus;
  for (const JobPart& part : parts) {
    if (!guarantee.pool.contains(part.node)) continue;
    ++taken.size[kNode];
    taken.units[0] +=
        std::min(1.0, part.cpus / static_cast<double>(era.size_of(part.node).all[kCpu]));
    taken.units[1] += part.cpus;
    taken.units[3] += part.memory;
    if (part.gpus > 0) gpus["gpu"] += part.gpus;
    for (const auto& [type, amount] : part.gpu_types) gpus[type] += amount;
  }
  taken.size[kCpu] = std::llround(taken.units[1]);
  taken.size[kMem] = std::llround(taken.units[3]);
  for (const auto& [name, amount] : gpus) {
    taken.size[Resource(name)] = std::llround(amount);
    if (guarantee.amount[Resource(name)] != 0) taken.units[2] += amount;
  }
  return taken;
}

/// Only what bears on whether it fits, so that few sizes differ.
Tres as_seen_by(const Guarantee& guarantee, Tres size) {
  if (!guarantee.is_share()) return {{kNode, size[kNode]}};
  if (guarantee.amount[kMem] == 0) size[kMem] = 0;
  return size;
}

Tres asked_by(const PastJob& job) {
  const std::uint64_t nodes = std::max<std::uint64_t>(job.asked_nodes, 1);
  return {{kNode, nodes},
          {kCpu, job.asked_cpus},
          {kGpu, job.asked_gpus},
          {kMem, times(job.memory_per_node, nodes) + times(job.memory_per_cpu, job.asked_cpus)}};
}

bool can_reach(const Guarantee& guarantee, const PastJob& job, const Cluster& cluster) {
  return std::ranges::any_of(split(job.partition, ','), [&](std::string_view name) {
    const Partition* partition = cluster.find_partition(name);
    return partition != nullptr && partition->nodes.intersects(guarantee.pool);
  });
}

/// Such a job may have waited for something that no guarantee keeps.
bool is_particular(const PastJob& job) {
  const auto names_nodes = [](std::string_view word) {
    return word.starts_with("-w") || word.starts_with("--nodelist");
  };
  return job.was_held_by_limit || !job.constraint.empty() || !job.reservation.empty() ||
         job.het_id != 0 || std::ranges::any_of(split(job.command_line, ' '), names_nodes);
}

std::string owner_behind(const Site& site, const GuaranteeEntry& entry) {
  if (entry.owner) return site.owners[*entry.owner].entry->name;
  const auto lists = [](const Members& members) {
    return std::tie(members.users, members.groups, members.accounts);
  };
  for (const Owner& owner : site.owners) {
    if (!owner.members.lists_nobody() && lists(owner.members) == lists(entry.members))
      return owner.entry->name;
  }
  return "";
}

std::vector<Deed> deeds_of(const GuaranteeEntry& entry, const Tres& amount, UnixTime time) {
  if (entry.purchases.empty()) return {{describe(amount), entry.dates.until}};
  std::vector<Deed> deeds;
  for (const BoughtAmount& purchase : entry.purchases) {
    if (purchase.dates.contain(time))
      deeds.push_back({describe(purchase.amount), purchase.dates.until});
  }
  return deeds;
}

}  // namespace

void GuaranteeMeter::add_era(const Era& era, const Records& records) {
  const Site& site = *era.site;
  for (Account& account : accounts_) account.log.add_terms({era.span.start});
  for (GuaranteeIndex index = 0; index < site.guarantees.size(); ++index) {
    const Guarantee& guarantee = site.guarantees[index];
    const GuaranteeEntry& entry = site.policy->guarantees[index];
    if (guarantee.amount.empty()) continue;
    Account*& account = by_name_[entry.name];
    if (account == nullptr) account = &accounts_.emplace_back();
    account->usage.name = entry.name;
    account->usage.owner = owner_behind(site, entry);
    account->usage.is_audit = entry.is_audit || site.policy->audit;
    account->usage.add({era.span, guarantee.amount, ""});
    account->usage.deeds = deeds_of(entry, guarantee.amount, site.time);
    const std::array<double, 4> units = units_in(guarantee.amount, guarantee.amount);
    for (std::size_t unit = 0; unit < units.size(); ++unit)
      account->guaranteed.at(unit) += units.at(unit) * static_cast<double>(era.span.seconds());
    account->log.add_terms({era.span.start,
                            {guarantee.amount},
                            site.guarantees.pool_of(index).largest,
                            max_wait_of(site, guarantee, records).count()});
  }
}

template <typename Visit>
void GuaranteeMeter::for_each_of(const Era& era, const PastJob& job, const Party& party,
                                 Visit visit) {
  const Site& site = *era.site;
  if (party.guarantees.empty()) return;
  const Claim claim = site.guarantees.narrow(
      {party.guarantees, kUnlimited, site.holders->kinds_of(job.partition, job.qos)});
  for (const GuaranteeIndex index : claim.guarantees) {
    if (!site.guarantees[index].amount.empty())
      visit(site.guarantees[index], *by_name_.at(site.policy->guarantees[index].name));
  }
}

void GuaranteeMeter::add_run(const Era& era, const PastJob& job, const Party& party,
                             std::span<const JobPart> parts, TimeSpan ran, double seconds) {
  for_each_of(era, job, party, [&](const Guarantee& guarantee, Account& account) {
    const Taken taken = taken_from(guarantee, parts, era);
    if (taken.size.empty()) return;
    for (std::size_t unit = 0; unit < taken.units.size(); ++unit)
      account.used.at(unit) += taken.units.at(unit) * seconds;
    account.log.add_run(ran, as_seen_by(guarantee, taken.size), taken.units[0],
                        parts.size() == 1 ? std::optional(parts[0].node) : std::nullopt);
  });
}

void GuaranteeMeter::add_wait(const Era& era, const PastJob& job, const Party& party,
                              std::span<const JobPart> parts, bool is_counted) {
  for_each_of(era, job, party, [&](const Guarantee& guarantee, Account& account) {
    if (is_counted) account.usage.waits.add(job.waited.seconds());
    const Tres size = parts.empty() ? asked_by(job) : taken_from(guarantee, parts, era).size;
    if (parts.empty() ? !can_reach(guarantee, job, *era.site->cluster) : size.empty()) return;
    account.log.add_wait(job.waited.within(period_), as_seen_by(guarantee, size), job.id,
                         !is_particular(job) && size[kNode] >= parts.size());
  });
}

std::vector<GuaranteeUsage> GuaranteeMeter::finish(bool has_gpus) {
  std::vector<GuaranteeUsage> all;
  for (Account& account : accounts_) {
    GuaranteeUsage& usage = all.emplace_back(std::move(account.usage));
    usage.keeping = std::exchange(account.log, {}).result();
    for (std::size_t unit = 0; unit < kUnits.size(); ++unit) {
      const auto& [name, size] = kUnits.at(unit);
      const double used = account.used.at(unit);
      // A suspended job holds its place, but its time is not counted.
      const double within = std::min(used, usage.keeping.within.at(unit));
      if (account.guaranteed.at(unit) > 0 && (has_gpus || name != std::string_view("GPU")))
        usage.amounts.push_back(
            {name, account.guaranteed.at(unit) / size, used / size, within / size});
    }
    if (usage.amounts.empty()) all.pop_back();
  }
  return all;
}

}  // namespace steward
