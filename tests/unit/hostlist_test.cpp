#include "model/hostlist.hpp"

#include "tests/unit/sites.hpp"

namespace steward {
namespace {

TEST(Hostlist, KeepsOrderPaddingAndRepeats) {
  EXPECT_EQ(expand_hostlist("b[09-10],a,r[1-2]n[3,1],a").value(),
            (Names{"b09", "b10", "a", "r1n3", "r1n1", "r2n3", "r2n1", "a"}));
}

TEST(Hostlist, ExpandsManyShortRanges) {
  const Names hosts = expand_hostlist("n[1-53705]x[2-4],last").value();
  ASSERT_EQ(hosts.size(), 161'116U);
  EXPECT_EQ(hosts[3], "n2x2");
  EXPECT_EQ(hosts.back(), "last");
}

TEST(Hostlist, KeepsLongNames) {
  const std::string name(200, 'n');
  EXPECT_EQ(expand_hostlist(name + "[1-2],b").value(), (Names{name + "1", name + "2", "b"}));
}

}  // namespace
}  // namespace steward
