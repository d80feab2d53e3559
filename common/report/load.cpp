#include "report/load.hpp"

namespace steward {

LoadMeter::LoadMeter(const Site& site, const Records& records, const UserSource& users)
    : site_(site),
      attribution_(site, records, users),
      own_(site.nodes().index_limit()),
      lent_(own_.size()),
      waiting_(site.owners.size()) {}

Tres LoadMeter::capacity(NodeIndex node) const {
  const auto amount = [&](Builtin kind) {
    return static_cast<std::uint64_t>(site_.nodes().column(kind)[node]);
  };
  return {{kNode, 1}, {kCpu, amount(kCpus)}, {kGpu, amount(kGpus)}, {kMem, amount(kMemory)}};
}

void LoadMeter::add_running(Uid uid, std::string_view account, const NodeSet& nodes,
                            std::span<const Tres> amounts, std::string_view qos) {
  const Party& party = attribution_.party(uid, account, qos);
  std::size_t position = 0;
  nodes.for_each([&](NodeIndex node) {
    Tres amount = position < amounts.size() ? amounts[position++] : capacity(node);
    amount[kNode] = 1;
    if (const auto owner = attribution_.owner_of(node))
      (has(party.affiliated, *owner) ? own_ : lent_)[node] += amount;
  });
}

void LoadMeter::add_waiting(Uid uid, std::string_view account, std::string_view qos) {
  for (const OwnerIndex owner : attribution_.party(uid, account, qos).owners) ++waiting_[owner];
}

std::vector<OwnerLoad> LoadMeter::result(const Health& health) const {
  std::vector<OwnerLoad> loads(site_.owners.size());
  for (OwnerIndex owner = 0; owner < loads.size(); ++owner) {
    OwnerLoad& load = loads[owner];
    load.waiting_jobs = waiting_[owner];
    site_.owners[owner].nodes.for_each([&](NodeIndex node) {
      // Suspended jobs, and jobs that share CPUs, can have more than there is.
      const Tres own = least(own_[node], capacity(node));
      const Tres lent = least(lent_[node], capacity(node) - own);
      load.own += own;
      load.lent += lent;
      (health.usable.contains(node) ? load.idle : load.unavailable) += capacity(node) - own - lent;
    });
  }
  return loads;
}

}  // namespace steward
