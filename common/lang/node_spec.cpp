#include "lang/node_spec.hpp"

#include <array>

#include "model/hostlist.hpp"

namespace steward {
namespace {

Result<void> read_per_node(std::string_view item, std::uint32_t& field) {
  const auto value = parse_whole(trim(item.substr(item.find('=') + 1)));
  if (field != 0) return fail("{} repeats an earlier setting", printable(item));
  if (!value || *value == 0 || *value > kMostPerNode) {
    return fail("{} needs a number from 1 to {}", printable(item), kMostPerNode);
  }
  field = static_cast<std::uint32_t>(*value);
  return {};
}

Result<void> read_item(std::string_view item, SpecPart& part, bool& has_count) {
  const std::string key = lower(trim(item.substr(0, item.find('='))));
  if (item.empty()) return fail("expected a count, a host or a property");
  if (key == "ppn" || key == "gpus") {
    if (!has(item, '=')) return fail("write {}=N", key);
    return read_per_node(item, key == "ppn" ? part.ppn : part.gpus);
  }
  if (std::all_of(item.begin(), item.end(), is_digit)) {
    const std::uint64_t count = parse_whole(item).value_or(0);
    if (std::exchange(has_count, true)) return fail("it has two node counts");
    if (count == 0 || count > kMostHosts) return fail("a count is from 1 to {}", kMostHosts);
    part.count = count;
    return {};
  }
  if (const auto bad = item.find_first_of("&|,()[]*#'"); bad != std::string_view::npos) {
    return fail("'{}' has no meaning in a node spec", item[bad]);
  }
  part.properties.emplace_back(item);
  return {};
}

Result<SpecPart> parse_part(std::string_view source) {
  SpecPart part;
  part.source = trim(source);
  bool has_count = false;
  for (const std::string_view item : split(source, ':')) {
    if (const auto read = read_item(trim(item), part, has_count); !read) {
      return fail("node spec part '{}': {}", printable(part.source), read.error().message);
    }
  }
  return part;
}

/// A feature or flavor wins over a host of the same name.
Result<NodeSet> property_nodes(const Catalog& catalog, const std::string& property) {
  Result<Term> term = catalog.resolve(property);
  if (term && term->order) return fail("{} is for reservations only", property);
  if (term) return std::move(term->nodes);
  if (const auto host = catalog.nodes().find(property)) return NodeSet{*host};
  return failure_of(term);
}

std::string as_options(const Catalog& catalog, const SpecPart& part) {
  std::string options = text("-N{} --ntasks-per-node={}", part.count, tasks_per_node(part));
  if (part.gpus > 0) options += text(" --gpus-per-node={}", part.gpus);
  return options + property_options(catalog, part.properties);
}

}  // namespace

Result<NodeSpec> parse_node_spec(std::string_view spec) {
  if (spec.size() > kLongestSpec) {
    return fail("a node spec has at most {} characters, not {}", kLongestSpec, spec.size());
  }
  spec = trim(spec);
  if (same_word(spec.substr(0, 6), "nodes=")) spec.remove_prefix(6);
  const auto sources = split(spec, '+');
  if (sources.size() > kMostSpecParts) {
    return fail("a node spec has at most {} parts, not {}", kMostSpecParts, sources.size());
  }
  NodeSpec parts;
  for (const std::string_view source : sources) {
    Result<SpecPart> part = parse_part(source);
    if (!part) return failure_of(part);
    parts.push_back(std::move(*part));
  }
  return parts;
}

std::size_t node_count(const NodeSpec& spec) {
  std::size_t count = 0;
  for (const SpecPart& part : spec) count += part.count;
  return count;
}

std::optional<std::string_view> spec_in_term(std::string_view word) {
  if (!word.starts_with(kSpecTermPrefix)) return std::nullopt;
  return word.substr(kSpecTermPrefix.size());
}

std::optional<std::string_view> spec_in_features(std::string_view features) {
  constexpr std::string_view kPunctuation = "&|,()[]*";
  for (std::size_t at = features.find(kSpecTermPrefix); at != std::string_view::npos;
       at = features.find(kSpecTermPrefix, at + 1)) {
    const std::string_view before = trim(features.substr(0, at));
    if (before.empty() || has(kPunctuation, before.back())) {
      return spec_in_term(features.substr(at, features.find_first_of(kPunctuation, at) - at));
    }
  }
  return std::nullopt;
}

bool is_gpu_mode(const Catalog& catalog, const std::string& word) {
  constexpr std::array<std::string_view, 6> kModes{
      "default", "shared", "exclusive", "exclusive_thread", "exclusive_process", "reseterr"};
  return has(kModes, lower(word)) && !catalog.resolve(word) && !catalog.nodes().find(word);
}

std::string property_options(const Catalog& catalog, const Names& properties) {
  std::string options;
  Names features;
  for (const std::string& property : properties) {
    if (!catalog.resolve(property) && catalog.nodes().find(property)) {
      options += " -w " + property;
    } else if (!is_gpu_mode(catalog, property)) {
      features.push_back(printable(property));
    }
  }
  return features.empty() ? options : text("{} -C '{}'", options, join(features, "&"));
}

Result<std::vector<NodeSet>> spec_pools(const Catalog& catalog, const NodeSpec& spec) {
  const auto at_least = [&](Builtin attribute, std::uint32_t count) {
    return nodes_where({"", Relation::kAtLeast, static_cast<double>(count)},
                       catalog.nodes().column(attribute));
  };
  std::vector<NodeSet> pools;
  for (const SpecPart& part : spec) {
    NodeSet pool = catalog.nodes().all();
    if (part.ppn > 1) pool &= at_least(kCpus, part.ppn);
    if (part.gpus > 0) pool &= at_least(kGpus, part.gpus);
    for (const std::string& property : part.properties) {
      if (part.gpus > 0 && is_gpu_mode(catalog, property)) continue;
      const Result<NodeSet> nodes = property_nodes(catalog, property);
      if (!nodes)
        return fail("node spec part '{}': {}", printable(part.source), nodes.error().message);
      pool &= *nodes;
    }
    pools.push_back(std::move(pool));
  }
  return pools;
}

Result<NodeSet> nodes_of_spec(const Catalog& catalog, std::string_view spec) {
  const auto pools = parse_node_spec(spec).and_then(
      [&](const NodeSpec& parts) { return spec_pools(catalog, parts); });
  if (!pools) return failure_of(pools);
  NodeSet nodes;
  for (const NodeSet& pool : *pools) nodes |= pool;
  return nodes;
}

Result<void> require_uniform(const Catalog& catalog, const NodeSpec& spec) {
  const auto like_first = [&](const SpecPart& part) {
    return tasks_per_node(part) == tasks_per_node(spec.front()) && part.gpus == spec.front().gpus;
  };
  if (std::all_of(spec.begin(), spec.end(), like_first)) return {};
  Names components;
  std::size_t tasks = 0;
  for (const SpecPart& part : spec) {
    components.push_back(as_options(catalog, part));
    tasks += part.count * tasks_per_node(part);
  }
  return fail(
      "the node spec's parts differ in ppn or gpus, which one Slurm job cannot do; for the same "
      "{}, submit a heterogeneous job: sbatch {}",
      counted(tasks, "task"), join(components, " : "));
}

}  // namespace steward
