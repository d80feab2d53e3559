#include "report/shortfalls.hpp"
#include "sites.hpp"

namespace steward {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

TEST(Shortfalls, OnlyReservationsThatHoldTogetherAddUp) {
  const auto table = table_of({{"n[1-4]"}});
  const auto site = site_of(table, "{version: 1, guarantees: {lab: {users: ada, count: 2}}}");
  std::vector<ReservationState> all{
      {.name = "a", .nodes = table->resolve("n[1-2]").value(), .period = {0, 100}},
      {.name = "b", .nodes = table->resolve("n3").value(), .period = {3600, 3700}},
      {.name = "c", .nodes = table->resolve("n1").value(), .period = {0, 9000}}};
  EXPECT_THAT(shortfalls(*site, all), IsEmpty());
  all[0].period.repeats = Repeats::kHourly;
  const char* line =
      "guarantee lab cannot be kept during reservations a and b and c: it is short of 1 node";
  EXPECT_THAT(shortfalls(*site, all), ElementsAre(line));
  EXPECT_THAT(shortfalls(*site, all, "b"), ElementsAre(line));
  EXPECT_THAT(shortfalls(*site, all, "c"), IsEmpty());
}

TEST(Shortfalls, ReservedCoresLeaveTheRestOfTheirNodes) {
  const auto table = table_of({{"n1"}});
  const auto site = site_of(table, "{version: 1, guarantees: {lab: {users: ada, cpus: 2}}}");
  const std::uint64_t all = site->guarantees.capacity(0)[kCpu];
  ReservationState cores{.name = "a", .nodes = {0}, .period = {0, 100}, .cpus = {{0, all - 2}}};
  EXPECT_THAT(shortfalls(*site, {cores}), IsEmpty());
  ++cores.cpus[0];
  EXPECT_THAT(shortfalls(*site, {cores}), ElementsAre(testing::EndsWith("short of 1 CPU")));
}

}  // namespace
}  // namespace steward
