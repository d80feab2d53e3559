#include "pbs/pbs_select.hpp"

#include <array>

#include "lang/node_spec.hpp"
#include "pbs/pbs_chunks.hpp"

namespace steward {
namespace {

/// What `_parse_pbs_resource_list` in sbatch makes of a script, which is alike in every release.
struct ResourceListReading {
  std::uint64_t nodes = 0;
  ChunkSize size;
  std::uint64_t cpus_per_task = 0;
  bool fails = false;
};

/// sbatch looks for its keys at every character, so it finds `mem=` in `gpu_mem=` too. A value
/// runs to the next colon for the first three keys, and to the next comma for all others.
void read_as_sbatch(std::string_view list, ResourceListReading& reading) {
  constexpr std::array<std::string_view, 15> kOtherKeys{
      "arch=",  "cput=", "file=", "host=",  "nice=",     "nodes=", "opsys=",   "other=",
      "pcput=", "pmem=", "proc=", "pvmem=", "software=", "vmem=",  "walltime="};
  const auto take = [&](char end) {
    list.remove_prefix(list.find('=') + 1);
    const std::string_view value = list.substr(0, list.find(end));
    list.remove_prefix(std::min(list.size(), value.size() + 1));
    return value;
  };
  const auto number = [&](char end) {
    const std::uint64_t value = parse_whole(take(end)).value_or(0);
    reading.fails = reading.fails || value == 0;
    return value;
  };
  const auto at = [&](std::string_view key) { return list.starts_with(key); };
  const auto at_word = [&](std::string_view key) {
    return same_word(list.substr(0, key.size()), key);
  };
  ResourceListReading seen;
  while (!list.empty()) {
    if (at_word("select=")) {
      seen.nodes = reading.nodes = number(':');
    } else if (at_word("ncpus=")) {
      seen.size.cpus = reading.size.cpus = number(':');
    } else if (at_word("mpiprocs=")) {
      seen.size.tasks = reading.size.tasks = number(':');
    } else if (at_word("naccelerators=")) {
      number(',');
    } else if (at("mem=")) {
      std::string_view value = take(',');
      if (value.ends_with('b') || value.ends_with('B')) value.remove_suffix(1);
      const Result<Mebibytes> size = parse_size(value);
      reading.fails = reading.fails || !size || has(value, '.');
      reading.size.memory = size.value_or(0);
    } else if (std::any_of(kOtherKeys.begin(), kOtherKeys.end(), at)) {
      take(',');
    } else {
      list.remove_prefix(1);
    }
  }
  if (seen.nodes != 0 && seen.size.tasks != 0 && seen.size.cpus > seen.size.tasks)
    reading.cpus_per_task = seen.size.cpus / seen.size.tasks;
}

ResourceListReading read_as_sbatch(const PbsScript& script) {
  ResourceListReading reading;
  for (const std::string& list : script.lists) read_as_sbatch(list, reading);
  return reading;
}

/// The word of a node spec that means what a chunk's property does. Empty if all nodes have it.
Result<std::string> spec_word(const Catalog& catalog, const std::string& property) {
  const std::string key = property.substr(0, property.find('='));
  const std::string value = property.substr(std::min(property.size(), key.size() + 1));
  const Result<Term> whole = catalog.resolve(property);
  if (!has(property, '=') || (whole && whole->is_real_feature)) return property;
  if (same_word(key, "host") || same_word(key, "vnode")) {
    if (catalog.nodes().find(value)) return value;
    return fail("there is no node '{}'", printable(value));
  }
  if (same_word(value, "true")) return key;
  if (same_word(value, "false"))
    return fail("Slurm cannot ask for nodes without '{}'; use --exclude", printable(key));
  // In PBS, a node has enough of a numeric resource if it has at least that much.
  if (whole) return has(catalog.attributes(), lower(key)) ? text("{}>={}", key, value) : property;
  if (catalog.resolve(value)) return value;
  if (same_word(property, "arch=linux")) return "";
  return fail(
      "this cluster has no resource '{}', and '{}' is neither a node feature nor a flavor; drop "
      "it, "
      "or name one that is",
      printable(key), printable(value));
}

Result<void> translate_properties(const Catalog& catalog, Chunk& chunk) {
  Names words;
  for (const std::string& property : chunk.properties) {
    const Result<std::string> word = spec_word(catalog, property);
    if (!word) return fail("select resource '{}': {}", printable(property), word.error().message);
    if (!word->empty()) add_once(words, *word);
  }
  chunk.properties = std::move(words);
  return {};
}

Result<Chunk> packed(const Chunks& chunks) {
  Chunk all;
  for (const auto& [count, size, threads, properties] : chunks) {
    const std::uint64_t tasks = std::max<std::uint64_t>(size.tasks, 1);
    all.size.cpus += count * std::max(size.cpus, tasks);
    all.size.tasks += count * tasks;
    all.size.gpus += count * size.gpus;
    all.size.memory += count * std::min<Mebibytes>(size.memory, UINT32_MAX);
    for (const std::string& property : properties) add_once(all.properties, property);
  }
  if (std::max(all.size.cpus, all.size.gpus) <= kMostPerNode) return all;
  return fail("place=pack asks for {} CPUs and {} GPUs on one node; use place=scatter",
              all.size.cpus, all.size.gpus);
}

Result<void> apply_place(std::string_view place, Chunks& chunks, ResourceRequest& resources) {
  for (const std::string_view word : split(place, ':')) {
    if (word == "excl" || word == "exclhost") {
      resources.exclusive = true;
    } else if (word == "pack") {
      if (chunks.size() == 1 && chunks.front().count == 1) continue;
      Result<Chunk> one = packed(chunks);
      if (!one) return failure_of(one);
      chunks = {std::move(*one)};
    } else if (word.starts_with("group=")) {
      return fail("Slurm has no place={}; drop it, and use --switches=1 or -C '[a|b]'",
                  printable(word));
    } else if (!has(Names{"", "free", "scatter", "vscatter", "shared"}, word)) {
      return fail("place={} is none of free, scatter, vscatter, pack, shared, excl and exclhost",
                  printable(word));
    }
  }
  return {};
}

void apply_size(const ChunkSize& size, const ResourceListReading& read,
                ResourceRequest& resources) {
  const bool keeps_tasks = resources.tasks != 0 || resources.tasks_per_gpu != 0 ||
                           resources.tasks_per_node != read.size.tasks;
  const bool keeps_cpus = resources.cpus_per_task != read.cpus_per_task ||
                          resources.cpus_per_node != read.size.cpus || resources.cpus_per_gpu != 0;
  const bool keeps_memory = resources.memory_per_node != read.size.memory || resources.all_memory ||
                            resources.memory_per_cpu != 0 || resources.memory_per_gpu != 0;
  if (size.tasks != 0 && !keeps_tasks) resources.tasks_per_node = size.tasks;
  if (size.cpus != 0 && !keeps_cpus) resources.cpus_per_node = size.cpus;
  if (size.tasks != 0 && size.cpus > size.tasks && !keeps_tasks && !keeps_cpus)
    resources.cpus_per_task = size.cpus / size.tasks;
  if (size.memory != 0 && !keeps_memory) resources.memory_per_node = size.memory;
  if (!resources.asks_for_gpus()) resources.per_node[kGpu] = size.gpus;
}

std::optional<std::string> spec_of(const Chunks& chunks, const ResourceRequest& resources) {
  const auto is_plain = [](const Chunk& chunk) { return chunk.properties.empty(); };
  if (std::all_of(chunks.begin(), chunks.end(), is_plain)) return std::nullopt;
  Names parts;
  for (const Chunk& chunk : chunks) {
    Names items{std::to_string(chunk.count)};
    if (resources.tasks_per_node != 0) items.push_back(text("ppn={}", resources.tasks_per_node));
    items.insert(items.end(), chunk.properties.begin(), chunk.properties.end());
    parts.push_back(join(items, ":"));
  }
  return join(parts, "+");
}

/// The same request in a form that sbatch lets through, and that PBS still reads.
std::string respelled(std::string_view select) {
  Names chunks;
  for (const std::string_view chunk : split(select, '+')) {
    Names items;
    for (const std::string_view item : split(chunk, ':'))
      items.emplace_back(item.starts_with("mem=") ? text("MEM={}", item.substr(4)) : item);
    if (!parse_whole(items.front())) items.insert(items.begin(), "1");
    const auto ends_at_colon = [](const std::string& item) {
      return !has(item, '=') || lower(item).starts_with("ncpus=") ||
             lower(item).starts_with("mpiprocs=");
    };
    std::stable_partition(items.begin(), items.end(), ends_at_colon);
    if (ends_at_colon(items.back())) items.emplace_back("ngpus=0");
    chunks.push_back(join(items, ":"));
  }
  return join(chunks, "+");
}

}  // namespace

Result<Selection> apply_select(const Catalog& catalog, const PbsScript& script,
                               ResourceRequest resources) {
  const ResourceListReading read = read_as_sbatch(script);
  // Only sbatch reads #PBS lines, and then it sends a count of nodes.
  if (!script.select || read.fails || resources.min_nodes == 0) return Selection{resources, {}};
  Result<Chunks> chunks = parse_chunks(*script.select);
  if (!chunks) return failure_of(chunks);
  for (Chunk& chunk : *chunks) {
    if (const auto known = translate_properties(catalog, chunk); !known) return failure_of(known);
  }
  const bool keeps_nodes = resources.min_nodes != read.nodes || resources.max_nodes > read.nodes;
  if (keeps_nodes && chunks->size() > 1)
    return fail("the script's '#PBS -l select={}' clashes with -N or -n; drop one of them",
                printable(*script.select));
  if (keeps_nodes) chunks->front().count = resources.min_nodes;
  if (const auto placed = apply_place(script.place, *chunks, resources); !placed)
    return failure_of(placed);
  Names node_options;
  ChunkSize size;
  std::uint64_t nodes = 0;
  for (const Chunk& chunk : *chunks) {
    node_options.push_back(property_options(catalog, chunk.properties));
    size = {std::max(size.cpus, chunk.size.cpus), std::max(size.tasks, chunk.size.tasks),
            chunk.size.gpus, chunk.size.memory};
    nodes += chunk.count;
  }
  if (const auto same = require_same_size(*chunks, node_options); !same) return failure_of(same);
  // Some releases of sbatch work the total of tasks out themselves.
  const bool has_derived_tasks =
      resources.tasks != 0 && resources.tasks == resources.min_nodes * resources.tasks_per_node;
  if (has_derived_tasks) resources.tasks = 0;
  if (nodes != resources.min_nodes) resources.min_nodes = resources.max_nodes = nodes;
  apply_size(size, read, resources);
  if (resources.tasks == 0) resources.tasks = nodes * resources.tasks_per_node;
  return Selection{resources, spec_of(*chunks, resources)};
}

std::optional<std::string> advice_on_select(const PbsScript& script) {
  if (!script.select || script.is_ignored || !read_as_sbatch(script).fails) return std::nullopt;
  const Result<Chunks> chunks = parse_chunks(*script.select);
  if (!chunks) return chunks.error().message;
  const auto is_plain = [](const Chunk& chunk) { return chunk.properties.empty(); };
  if (script.place.empty() && std::all_of(chunks->begin(), chunks->end(), is_plain)) {
    if (const auto same = require_same_size(*chunks); !same) return same.error().message;
  }
  const std::string line = "select=" + respelled(*script.select);
  ResourceListReading reading;
  read_as_sbatch(line, reading);
  if (reading.fails || line == "select=" + *script.select) return std::nullopt;
  return text("sbatch misreads this select= before any plugin sees it; write it as: #PBS -l {}",
              printable(line, 2 * kLongestSpec));
}

}  // namespace steward
