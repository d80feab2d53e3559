#include "pbs/pbs_chunks.hpp"

#include <tuple>

#include "lang/node_spec.hpp"
#include "model/hostlist.hpp"

namespace steward {
namespace {

constexpr std::uint64_t kMebibyte = 1 << 20;

Result<void> read_number(std::string_view item, std::string_view value, std::uint64_t least,
                         std::uint64_t& field) {
  const auto number = parse_whole(value);
  if (!number || *number < least || *number > kMostPerNode)
    return fail("{} needs a number from {} to {}", printable(item), least, kMostPerNode);
  field = *number;
  return {};
}

/// A number without a unit is in MiB, as sbatch has always read it.
Result<void> read_memory(std::string_view item, std::string_view value, Mebibytes& field) {
  if (value.ends_with('b') || value.ends_with('B')) {
    if (const auto bytes = parse_whole(value.substr(0, value.size() - 1))) {
      field = (*bytes + kMebibyte - 1) / kMebibyte;
      return {};
    }
  }
  const Result<Mebibytes> size = parse_size(value);
  if (!size) return fail("{} needs a size, such as 16gb", printable(item));
  field = *size;
  return {};
}

Result<void> read_item(std::string_view item, Chunk& chunk) {
  const std::string key = lower(trim(item.substr(0, item.find('='))));
  const std::string_view value = has(item, '=') ? trim(item.substr(item.find('=') + 1)) : "";
  if (key == "ncpus") return read_number(item, value, 1, chunk.size.cpus);
  if (key == "mpiprocs") return read_number(item, value, 1, chunk.size.tasks);
  if (key == "ompthreads") return read_number(item, value, 1, chunk.threads);
  if (key == "mem") return read_memory(item, value, chunk.size.memory);
  if (key == "ngpus" || key == "naccelerators") return read_number(item, value, 0, chunk.size.gpus);
  if (key == "accelerator") {
    if (same_word(value, "true")) chunk.size.gpus = std::max<std::uint64_t>(chunk.size.gpus, 1);
  } else if (key != "vmem") {  // Slurm does not hand out virtual memory.
    chunk.properties.emplace_back(item);
  }
  return {};
}

Result<Chunk> parse_chunk(std::string_view source) {
  if (source.empty()) return fail("expected a count or a resource");
  Chunk chunk;
  bool is_first = true;
  for (const std::string_view piece : split(source, ':')) {
    const std::string_view item = trim(piece);
    if (item.empty()) continue;
    if (std::all_of(item.begin(), item.end(), is_digit)) {
      chunk.count = parse_whole(item).value_or(0);
      if (!is_first) return fail("the count comes first");
      if (chunk.count == 0 || chunk.count > kMostHosts)
        return fail("a count is from 1 to {}", kMostHosts);
    } else if (const auto read = read_item(item, chunk); !read) {
      return failure_of(read);
    }
    is_first = false;
  }
  return chunk;
}

/// A chunk has one CPU and one task unless it says otherwise.
auto share_of(const ChunkSize& size) {
  const std::uint64_t tasks = std::max<std::uint64_t>(size.tasks, 1);
  return std::tuple(std::max(size.cpus, tasks), tasks, size.gpus, size.memory);
}

std::string as_options(const Chunk& chunk) {
  const auto [cpus, tasks, gpus, memory] = share_of(chunk.size);
  std::string options = text("-N{} --ntasks-per-node={} -c{}", chunk.count, tasks, cpus / tasks);
  if (cpus % tasks != 0) options += text(" --mincpus={}", cpus);
  if (gpus > 0) options += text(" --gpus-per-node={}", gpus);
  if (memory > 0) options += text(" --mem={}M", memory);
  return options;
}

}  // namespace

Result<Chunks> parse_chunks(std::string_view select) {
  if (select.size() > kLongestSpec)
    return fail("select= has at most {} characters, not {}", kLongestSpec, select.size());
  const auto sources = split(select, '+');
  if (sources.size() > kMostSpecParts)
    return fail("select= has at most {} parts, not {}", kMostSpecParts, sources.size());
  Chunks chunks;
  for (const std::string_view source : sources) {
    Result<Chunk> chunk = parse_chunk(trim(source));
    if (!chunk) return fail("select chunk '{}': {}", printable(source), chunk.error().message);
    chunks.push_back(std::move(*chunk));
  }
  return chunks;
}

Result<void> require_same_size(const Chunks& chunks, const Names& node_options) {
  const auto like_first = [&](const Chunk& chunk) {
    return share_of(chunk.size) == share_of(chunks.front().size);
  };
  if (std::all_of(chunks.begin(), chunks.end(), like_first)) return {};
  Names components;
  for (std::size_t i = 0; i < chunks.size(); ++i)
    components.push_back(as_options(chunks[i]) + (node_options.empty() ? "" : node_options[i]));
  return fail(
      "the select chunks differ in ncpus, mpiprocs, ngpus or mem, which one Slurm job cannot do; "
      "make them alike, or submit a heterogeneous job, with the other #PBS lines as options: "
      "sbatch --ignore-pbs {}",
      join(components, " : "));
}

}  // namespace steward
