// Who stays a member while the directory is down, and what Slurm's lists of members are given.

#include <thread>

#include "directory/allow_lists.hpp"
#include "policy/loader.hpp"
#include "slurm/status_report.hpp"
#include "tests/unit/sites.hpp"

namespace steward {
namespace {

using Uids = std::vector<Uid>;

Identity chemist() { return {7, "mia", "users", {"chemistry", "users"}}; }

struct Outage {
  const char* name;
  std::optional<Identity> answer;
  Names missing;
  Names want;
  Directory::Health health;
};

/// The groups and the health after a first answer of `chemist()`, and a second of `row.answer`.
std::pair<Names, Directory::Health> after(const Outage& row) {
  const auto calls = std::make_shared<std::atomic<int>>(0);
  const auto directory = Directory::make(
      [calls, answer = row.answer](Uid) { return ++*calls == 1 ? chemist() : answer; },
      [missing = row.missing](const std::string& group) { return has(missing, group); });
  while (!directory->find(7)) std::this_thread::yield();  // CTest has the deadline.
  const std::uint64_t activity = directory->activity();
  directory->refresh(Clock::now() + std::chrono::minutes(1));
  while (directory->activity() == activity) std::this_thread::yield();
  return {directory->peek(7)->groups, directory->health()};
}

TEST(Members, AnOutageTakesNoGroupButAChangeDoes) {
  using enum Directory::Health;
  const Names both{"chemistry", "users"};
  const Identity left{7, "mia", "users", {"users"}};
  for (const Outage& row : std::vector<Outage>{
           {"an_error", std::nullopt, {}, both, kFailing},
           {"no_such_user", Identity{7, "7", "", {}}, {}, both, kFailing},
           {"a_local_user_whose_group_is_away", left, {"chemistry"}, both, kFailing},
           {"a_member_who_left", left, {}, {"users"}, kOk}}) {
    EXPECT_EQ(after(row), std::pair(row.want, row.health)) << row.name;
  }
}

class Lists : public testing::Test {
 protected:
  void expect(const Identity& user, bool is_remembered = false) {
    lists_.expect(*site_, {{std::make_shared<const Identity>(user), is_remembered}});
  }
  std::optional<Uids> amended(const char* partition, const Uids& listed) const {
    return lists_.amended(partition, listed);
  }
  void applied(const char* partition, const Uids& before) { lists_.applied(partition, before); }

 private:
  std::shared_ptr<const Site> site_ = site_of(faculty_nodes(), kFaculty);
  AllowLists lists_;
};

TEST_F(Lists, GainOnlyMembersWhomSlurmWouldMiss) {
  expect(chemist());
  EXPECT_EQ(amended("chemistry", {9}), (Uids{7, 9}));
  EXPECT_EQ(amended("science", {}), Uids{7});
  EXPECT_EQ(amended("chemistry", {9, 7}), std::nullopt);
  EXPECT_EQ(amended("physics", {9}), std::nullopt);
  EXPECT_EQ(amended("physics", {}), Uids{kNobodysUid});
  EXPECT_EQ(amended("steward-any", {}), std::nullopt);

  const Identity by_primary_group{7, "lena", "physics", {"physics"}};
  expect(by_primary_group);
  EXPECT_EQ(amended("physics", {9}), std::nullopt);
  expect(by_primary_group, true);
  EXPECT_EQ(amended("physics", {9}), (Uids{7, 9}));
}

TEST_F(Lists, LoseOnlyOurOwnAdditionsWhenAMemberLeaves) {
  expect(chemist());
  applied("chemistry", {9});
  expect({7, "mia", "users", {"users"}});
  EXPECT_EQ(amended("chemistry", {7, 9}), Uids{9});
  EXPECT_EQ(amended("science", {7, 9}), std::nullopt);
}

TEST(StatusReport, CarriesAPolicyOfAnyLengthAndBytes) {
  std::string source;
  for (int byte = 255; byte >= 0; --byte) {
    source += static_cast<char>(byte);
    const ControllerStatus status{policy_digest(source), 5, 2, "bad", "full", "ok", 9, source};
    EXPECT_EQ(status_from(lines_of(status)), status);
  }
  ControllerStatus with_lists;
  with_lists.lists = {3, {2, {}}, {{"a=b", {30, {7, 8}}}, {"c", {1, {9}}}}};
  EXPECT_EQ(status_from(lines_of(with_lists)), with_lists);
  EXPECT_EQ(status_from(lines_of({})), ControllerStatus());
  EXPECT_EQ(status_from({{"Other", "x"}}), std::nullopt);
}

}  // namespace
}  // namespace steward
