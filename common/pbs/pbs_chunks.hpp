#pragma once

// PBS Pro's chunks: `select=2:ncpus=8:mpiprocs=4:ngpus=1:mem=16gb:fast=true+1:host=n7`.

#include "base/result.hpp"
#include "base/strings.hpp"
#include "base/units.hpp"

namespace steward {

/// What one chunk needs. Zero stands for "not given".
struct ChunkSize {
  std::uint64_t cpus = 0;
  std::uint64_t tasks = 0;
  std::uint64_t gpus = 0;
  Mebibytes memory = 0;
};

struct Chunk {
  std::uint64_t count = 1;
  ChunkSize size;
  std::uint64_t threads = 0;  ///< `ompthreads`
  Names properties;           ///< Everything else, as written.
};

using Chunks = std::vector<Chunk>;

Result<Chunks> parse_chunks(std::string_view select);

/// Slurm gives all nodes of a job the same share. For chunks that differ, the error gives the
/// heterogeneous job that does the same, with `node_options` for each chunk if there are any.
Result<void> require_same_size(const Chunks& chunks, const Names& node_options = {});

}  // namespace steward
