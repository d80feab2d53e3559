#include "report/policy_history.hpp"

#include <fstream>

#include "base/files.hpp"

namespace steward {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kHeading = "steward-history";
constexpr std::string_view kVersion = "1";
constexpr std::string_view kRecord = ".record";
constexpr std::string_view kSource = ".yaml";

std::string format_record(const HistoryRecord& record) {
  std::string lines =
      text("{} {}\nsince {}\npolicy {}\n", kHeading, kVersion, record.since, record.digest);
  for (const auto& [name, nodes] : record.owners) lines += text("owner {} {}\n", name, nodes);
  for (const auto& [name, amount] : record.guarantees)
    lines += text("guarantee {} {}\n", name, to_words(amount));
  for (const auto& [key, amount] : record.adopted)
    lines += text("adopted {} {}\n", printable(key, SIZE_MAX), to_words(amount));
  const RecordedCluster& cluster = record.cluster;
  for (const auto& [name, partition] : cluster.partitions) {
    lines += text("partition {} {}\n", name, partition.nodes);
    for (const auto& [key, value] : partition.gates)
      lines += text("gate {}={} {}\n", key, printable(value, SIZE_MAX), name);
  }
  for (const std::string& pool : cluster.pools) lines += text("pool {}\n", pool);
  if (!cluster.default_partition.empty()) lines += text("default {}\n", cluster.default_partition);
  for (const auto& [nodes, size] : cluster.sizes)
    lines += text("size {} {}\n", nodes, to_words(size));
  return lines + "end\n";
}

void parse_cluster_line(std::string_view kind, const std::string& name, const std::string& value,
                        RecordedCluster& cluster) {
  const std::size_t equals = name.find('=');
  if (kind == "partition") cluster.partitions[name].nodes = value;
  if (kind == "gate")
    cluster.partitions[value].gates.push_back({name.substr(0, equals), name.substr(equals + 1)});
  if (kind == "pool") cluster.pools.push_back(value);
  if (kind == "default") cluster.default_partition = value;
  if (kind == "size") cluster.sizes[name] = from_words(value);
}

Result<HistoryRecord> parse_record(std::string_view lines) {
  HistoryRecord record;
  for (const std::string_view line : split(lines, '\n')) {
    const std::size_t first = std::min(line.find(' '), line.size());
    const std::size_t last = std::min(line.rfind(' '), line.size());
    const std::string_view kind = line.substr(0, first);
    const std::string name(trim(line.substr(first, last - first)));
    const std::string_view value = trim(line.substr(last));
    if (kind == kHeading && value != kVersion)
      return fail("it has format {}, which this release cannot read", printable(value));
    if (kind == "since") record.since = static_cast<UnixTime>(parse_whole(value).value_or(0));
    if (kind == "policy") record.digest = value;
    if (kind == "owner") record.owners[name] = value;
    if (kind == "guarantee") record.guarantees[name] = from_words(value);
    if (kind == "adopted") record.adopted[name] = from_words(value);
    parse_cluster_line(kind, name, std::string(value), record.cluster);
  }
  if (!lines.starts_with(kHeading) || !lines.ends_with("\nend\n") || record.since == 0)
    return fail("it is damaged");
  return record;
}

Result<std::string> read_whole(const fs::path& path) {
  std::ifstream file(path, std::ios::binary);
  if (!file)
    return fail("{}: {}", printable(path.string(), SIZE_MAX),
                std::generic_category().message(errno));
  return std::string(std::istreambuf_iterator<char>(file), {});
}

// Dynamic nodes come and go all day. A record for each would soon push the policies out.
RecordedCluster cluster_of(const Site& site) {
  RecordedCluster cluster;
  const NodeTable& nodes = site.nodes();
  const bool is_whole = !site.cluster->has_dynamic_nodes();
  const auto add = [&](const Partition& partition) {
    auto& recorded = cluster.partitions[partition.name] = {nodes.hostlist(partition.nodes), {}};
    std::ranges::copy_if(gate_settings(partition), std::back_inserter(recorded.gates),
                         [](const Setting& gate) { return !gate.value.empty(); });
  };
  for (const ManagedPartition& managed : site.managed) {
    if (managed.is_adopted && managed.actual != nullptr && (is_whole || managed.is_owners()))
      add(*managed.actual);
  }
  for (const Partition* pool : site.pools) {
    cluster.pools.push_back(pool->name);
    if (is_whole) add(*pool);
  }
  if (site.site_default != nullptr) cluster.default_partition = site.site_default->name;
  if (site.site_default != nullptr && is_whole) add(*site.site_default);
  std::map<std::pair<const NodeKind*, double>, NodeSet> alike;
  (is_whole ? nodes.all() : site.bought).for_each([&](NodeIndex node) {
    alike[{&nodes.kind_of(node), nodes.column(kMemory)[node]}].insert(node);
  });
  for (const auto& [kind, some] : alike)
    cluster.sizes[nodes.hostlist(some)] = size_of_node(nodes, some.first(1).indexes().front());
  return cluster;
}

}  // namespace

Tres size_of_node(const NodeTable& nodes, NodeIndex node) {
  const auto amount = [&](Builtin row) {
    return static_cast<std::uint64_t>(nodes.column(row)[node]);
  };
  return gpu_types_in(nodes.kind_of(node).capacity) +
         Tres{{kCpu, amount(kCpus)}, {kGpu, amount(kGpus)}, {kMem, amount(kMemory)}};
}

HistoryRecord record_of(const Site& site, const Roster& roster) {
  HistoryRecord record{
      .since = site.time, .digest = site.policy->digest, .adopted = roster.amounts};
  if (!record.digest.empty()) record.cluster = cluster_of(site);
  for (const Owner& owner : site.owners) {
    if (owner.entry->dates.contain(site.time))
      record.owners[owner.entry->name] = site.nodes().hostlist(owner.nodes);
  }
  for (const GuaranteeEntry& entry : site.policy->guarantees) {
    Tres amount = entry.amount_at(site.time, roster.amounts);
    if (!amount.empty()) record.guarantees[entry.name] = std::move(amount);
  }
  return record;
}

Names changed_holdings(const HistoryRecord& before, const HistoryRecord& after) {
  Names lines;
  const auto compare = [&](std::string_view kind, const auto& were, const auto& are, auto words) {
    for (const auto& [name, holding] : are) {
      const auto* was = lookup(were, name);
      if (was == nullptr || *was != holding)
        lines.push_back(text("{} {} has {}", kind, name, words(holding)));
    }
    for (const auto& gone : were) {
      if (!are.contains(gone.first)) lines.push_back(text("{} {} ends", kind, gone.first));
    }
  };
  compare("owner", before.owners, after.owners,
          [](const std::string& nodes) { return nodes.empty() ? "no nodes" : nodes; });
  compare("guarantee", before.guarantees, after.guarantees,
          [](const Tres& amount) { return describe(amount); });
  return lines;
}

fs::path PolicyHistory::path_of(std::uint64_t number, std::string_view extension) const {
  return folder_ / text("{:08}{}", number, extension);
}

Result<std::vector<std::uint64_t>> PolicyHistory::numbers_with(std::string_view extension) const {
  std::vector<std::uint64_t> found;
  std::error_code error;
  for (fs::directory_iterator entry(folder_, error), end; entry != end; entry.increment(error)) {
    const std::optional<std::uint64_t> number = parse_whole(entry->path().stem().string());
    if (number && entry->path().extension() == extension) found.push_back(*number);
  }
  if (error && error != std::errc::no_such_file_or_directory)
    return fail("{}: {}", printable(folder_.string(), SIZE_MAX), error.message());
  std::ranges::sort(found);
  return found;
}

Result<std::vector<std::uint64_t>> PolicyHistory::numbers() const { return numbers_with(kRecord); }

Result<HistoryRecord> PolicyHistory::read(std::uint64_t number) const {
  const fs::path path = path_of(number, kRecord);
  const Result<std::string> lines = read_whole(path);
  if (!lines) return failure_of(lines);
  Result<HistoryRecord> record = parse_record(*lines);
  if (!record) return fail("{}: {}", printable(path.string(), SIZE_MAX), record.error().message);
  record->number = number;
  return record;
}

std::optional<HistoryRecord> PolicyHistory::last() const {
  const std::vector<std::uint64_t> all = numbers().value_or(std::vector<std::uint64_t>());
  for (auto number = all.rbegin(); number != all.rend(); ++number) {
    if (Result<HistoryRecord> record = read(*number)) return std::move(*record);
  }
  return std::nullopt;
}

// A text is kept once, with the first record that has it.
Result<std::string> PolicyHistory::source_of(std::uint64_t number) const {
  std::error_code error;
  if (exists(path_of(number, kSource), error)) return read_whole(path_of(number, kSource));
  const auto sources = numbers_with(kSource);
  if (!sources) return failure_of(sources);
  const auto after = std::ranges::upper_bound(*sources, number);
  return read_whole(path_of(after == sources->begin() ? number : *(after - 1), kSource));
}

Result<void> PolicyHistory::append(const HistoryRecord& record, const std::string& source,
                                   bool is_public) const {
  const auto known = numbers();
  if (!known) return failure_of(known);
  const std::uint64_t number = known->empty() ? 1 : known->back() + 1;
  const unsigned mode = is_public ? 0644 : 0600;
  std::error_code error;
  if (std::error_code ignored; create_directory(folder_, error))
    permissions(folder_, fs::perms{0755}, ignored);
  if (!error && source_of(number) != source)
    error = replace_file(path_of(number, kSource), source, mode);
  if (!error) error = replace_file(path_of(number, kRecord), format_record(record), mode);
  if (error)
    return fail("cannot write to {}: {}", printable(folder_.string(), SIZE_MAX), error.message());
  drop_oldest();
  return {};
}

void PolicyHistory::drop_oldest() const {
  const std::vector<std::uint64_t> none;
  const std::vector<std::uint64_t> records = numbers().value_or(none);
  std::vector<std::uint64_t> sources = numbers_with(kSource).value_or(none);
  std::error_code error;
  const auto size_of = [&](const fs::path& path) {
    const std::uintmax_t size = file_size(path, error);
    return error ? 0 : size;
  };
  std::uintmax_t bytes = 0;
  std::size_t kept = 0;
  auto source = sources.rbegin();  // The newest that no kept record needs.
  for (auto record = records.rbegin(); record != records.rend(); ++record) {
    const bool has_source = source != sources.rbegin() && *(source - 1) <= *record;
    const bool adds_source = !has_source && source != sources.rend();
    bytes +=
        size_of(path_of(*record, kRecord)) + (adds_source ? size_of(path_of(*source, kSource)) : 0);
    if (kept > 0 && (kept == bounds_.records || bytes > bounds_.bytes)) break;
    ++kept;
    if (adds_source) ++source;
  }
  for (const std::uint64_t number : std::span(records).first(records.size() - kept))
    remove(path_of(number, kRecord), error);
  for (; source != sources.rend(); ++source) remove(path_of(*source, kSource), error);
}

}  // namespace steward
