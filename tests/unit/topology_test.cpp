#include "model/topology.hpp"

#include "sites.hpp"

namespace steward {
namespace {

Names islands_in(const ByName<std::string>& topologies, const std::string& of_second = "") {
  const auto table = table_of({{"n[1-8]"}});
  std::vector partitions{partition_on(*table, "first", "n[1-6]"),
                         partition_on(*table, "second", "n[5-8]")};
  partitions[1].settings[inherited_index("Topology")].value = of_second;
  const auto print = [&](const std::string& name) { return topologies.at(name); };
  Names islands;
  for (const NodeSet& island : topology_of(Cluster(table, partitions), print).islands)
    islands.push_back(table->hostlist(island));
  return islands;
}

TEST(Islands, AreTheTopSwitchesOrTheBaseBlocks) {
  const std::string leaves =
      "SwitchName=a Level=0 Nodes=n[1-3]\nSwitchName=b Level=0 Nodes=n[4-8]\n";
  EXPECT_EQ(islands_in({{"", ""}}), Names());
  EXPECT_EQ(islands_in({{"", leaves}}), Names({"n[1-3]", "n[4-8]"}));
  EXPECT_EQ(islands_in({{"", leaves + "SwitchName=top Level=1 Nodes=n[1-8] Switches=a,b\n"}}),
            Names());
  EXPECT_EQ(islands_in({{"",
                         "BlockName=a Nodes=n[1-4]\nBlockName=b Nodes=n[5-7]\nAggregatedBlock=a,b "
                         "Nodes=n[1-7]\n"}}),
            Names({"n[1-4]", "n[5-7]"}));
}

TEST(Islands, FollowEachPartitionsTopology) {
  EXPECT_EQ(
      islands_in({{"", ""}, {"racks", "BlockName=a Nodes=n[5-6]\nBlockName=b Nodes=n[7-8]\n"}},
                 "racks"),
      Names({"n[1-4]", "n[5-6]", "n[7-8]"}));
}

}  // namespace
}  // namespace steward
