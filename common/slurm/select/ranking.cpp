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

}  // namespace steward
