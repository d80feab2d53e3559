#include "model/node_table.hpp"

#include <cmath>

#include "base/slurm_syntax.hpp"
#include "model/hostlist.hpp"

namespace steward {
namespace {

NodeKind kind_with(const NodeFacts& facts) {
  const auto number = [&](Builtin row) { return static_cast<std::uint64_t>(facts.numbers[row]); };
  NodeKind kind;
  kind.sockets = std::max<std::uint64_t>(number(builtin_named("sockets")), 1);
  kind.cores_per_socket = facts.cores_per_socket != 0
                              ? facts.cores_per_socket
                              : std::max<std::uint64_t>(number(kCpus) / kind.sockets, 1);
  kind.threads_per_core = std::max<std::uint64_t>(facts.threads_per_core, 1);
  if (number(kCpus) == kind.sockets * kind.cores_per_socket * kind.threads_per_core)
    kind.cpus_per_core = kind.threads_per_core;
  kind.tmp_disk = number(builtin_named("tmpdisk"));
  for (const Gres& gres : parse_gres(facts.gres))
    kind.capacity.add_gres(gres.name, gres.type, gres.count);
  kind.capacity[kGpu] = number(kGpus);
  kind.system_cpus = std::min(number(kCpus), facts.system_cores * kind.cpus_per_core);
  kind.capacity[kCpu] = number(kCpus) - kind.system_cpus;
  kind.capacity[kMem] = minus(number(kMemory), facts.system_memory);
  return kind;
}

}  // namespace

std::optional<Builtin> find_builtin(std::string_view name) {
  for (std::size_t i = 0; i < kBuiltinCount; ++i) {
    if (same_word(name, kBuiltins[i].name)) return i;
  }
  return std::nullopt;
}

void NodeTable::reserve(std::size_t count) {
  hosts_->names.reserve(count);
  hosts_->indexes.reserve(count);
  for (Column& column : columns_) column.reserve(count);
}

void NodeTable::add(NodeIndex index, std::string_view name, const NodeFacts& facts) {
  if (index >= hosts_->names.size()) {
    hosts_->names.resize(index + 1);
    hosts_->kind_of.resize(index + 1);
    for (Column& column : columns_) column.resize(index + 1, std::nan(""));
  }
  all_.insert(index);
  hosts_->names[index] = name;
  hosts_->indexes.emplace(name, index);
  for (std::size_t i = 0; i < kBuiltinCount; ++i) columns_[i][index] = facts.numbers[i];
  for (const std::string& feature : split_list(facts.features)) features_[feature].insert(index);
  NodeKind kind = kind_with(facts);
  const std::string key = text("{} {} {} {} {}", describe(kind.capacity), kind.sockets,
                               kind.cores_per_socket, kind.threads_per_core, kind.tmp_disk);
  hosts_->kind_of[index] = &hosts_->kinds.try_emplace(key, std::move(kind)).first->second;
}

std::shared_ptr<NodeTable> NodeTable::copy() const {
  auto table = std::make_shared<NodeTable>(*this);
  table->hosts_ = std::make_shared<Hosts>(*hosts_);
  std::unordered_map<const NodeKind*, const NodeKind*> copies;
  for (const auto& [key, kind] : hosts_->kinds) copies[&kind] = &table->hosts_->kinds.at(key);
  for (const NodeKind*& kind : table->hosts_->kind_of) kind = copies[kind];
  return table;
}

std::vector<KindCount> NodeTable::kinds_of(const NodeSet& nodes) const {
  std::vector<KindCount> kinds;
  std::unordered_map<const NodeKind*, std::size_t> places;
  std::size_t place = 0;
  (nodes & all_).for_each([&](NodeIndex node) {
    const NodeKind* kind = hosts_->kind_of[node];
    if (kinds.empty() || kinds[place].kind != kind)
      place = places.try_emplace(kind, kinds.size()).first->second;
    if (place == kinds.size()) kinds.push_back({kind, 0});
    ++kinds[place].count;
  });
  return kinds;
}

std::shared_ptr<const NodeTable> NodeTable::with_weights(Column weights) const {
  auto table = std::make_shared<NodeTable>(*this);
  table->columns_[kWeight] = std::move(weights);
  return table;
}

std::optional<NodeIndex> NodeTable::find(std::string_view name) const {
  const NodeIndex* index = lookup(hosts_->indexes, name);
  return index == nullptr ? std::nullopt : std::optional(*index);
}

double NodeTable::total(Builtin attribute, const NodeSet& nodes) const {
  double sum = 0;
  (nodes & all_).for_each([&](NodeIndex node) { sum += columns_[attribute][node]; });
  return sum;
}

std::string NodeTable::hostlist(const NodeSet& nodes) const {
  Names hosts;
  (nodes & all_).for_each([&](NodeIndex node) { hosts.push_back(hosts_->names[node]); });
  return slurm_compress_hosts(hosts);
}

std::string NodeTable::Found::describe_unknown() const {
  return text("unknown node {}{}", printable(unknown.front()),
              unknown.size() > 1 ? text(" and {} more", unknown.size() - 1) : "");
}

Result<NodeTable::Found> NodeTable::search(std::string_view hostlist) const {
  if (same_word(trim(hostlist), "ALL")) return Found{all_, {}};
  if (const auto only = find(hostlist)) return Found{{*only}, {}};
  Result<Names> hosts = expand_hostlist(hostlist);
  if (!hosts) return failure_of(hosts);
  Found found;
  for (std::string& host : *hosts) {
    if (const auto index = find(host)) {
      found.nodes.insert(*index);
    } else {
      found.unknown.push_back(std::move(host));
    }
  }
  return found;
}

Result<NodeSet> NodeTable::resolve(std::string_view hostlist) const {
  Result<Found> found = search(hostlist);
  if (!found) return failure_of(found);
  if (!found->unknown.empty()) return fail("{}", found->describe_unknown());
  return std::move(found->nodes);
}

}  // namespace steward
