#include "slurm/select/ranking.hpp"

#include "slurm/controller/state.hpp"

namespace steward {

Ranking::Ranking(const NodeOrder& order, const NodeSet& nodes) {
  if (order.criteria().empty()) return;
  const std::vector<NodeSet> ranks = order.ranks(nodes, std::size_t{1} << (63 - kShift));
  nodes_ = nodes;
  for (std::uint64_t rank = 1; rank < ranks.size(); ++rank) {
    ranks[rank].for_each(
        [&](NodeIndex node) { node_record_table_ptr[node]->sched_weight |= rank << kShift; });
  }
}

Ranking::~Ranking() {
  nodes_.for_each([](NodeIndex node) {
    node_record_table_ptr[node]->sched_weight &= (std::uint64_t{1} << kShift) - 1;
  });
}

Reweighting::Reweighting(const std::vector<NodeLevel>& levels) {
  constexpr unsigned kWeightShift = 8;
  constexpr std::uint64_t kWeightBits = std::uint64_t{0xffffffff} << kWeightShift;
  saved_.reserve(levels.size());
  for (const auto& [node, level] : levels) {
    std::uint64_t& weight = node_record_table_ptr[node]->sched_weight;
    saved_.emplace_back(node, weight);
    weight = (weight & ~kWeightBits) | (std::uint64_t{level} << kWeightShift);
  }
}

Reweighting::~Reweighting() {
  for (const auto& [node, weight] : saved_) node_record_table_ptr[node]->sched_weight = weight;
}

}  // namespace steward
