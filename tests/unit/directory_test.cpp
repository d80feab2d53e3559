#include "directory/directory.hpp"

#include <future>
#include <thread>

#include "directory/lookup.hpp"
#include "routing/route.hpp"
#include "tests/unit/sites.hpp"

namespace steward {
namespace {

/// A directory that can be made to hang, fail or change its answer.
struct Server {
  std::mutex hang;
  std::atomic<bool> fails = false;
  std::atomic<bool> has_moved = false;
  std::atomic<int> calls = 0;
};

std::shared_ptr<Directory> directory_of(const std::shared_ptr<Server>& server) {
  return Directory::make([server](Uid uid) -> std::optional<Identity> {
    const std::lock_guard lock(server->hang);
    ++server->calls;
    if (server->fails) throw std::runtime_error("the directory is down");
    return Identity{uid, "u", "", {server->has_moved ? "physics" : "science"}};
  });
}

template <typename Condition>
void wait_until(Condition condition) {
  while (!condition()) std::this_thread::yield();  // CTest has the deadline.
}

TEST(Directory, AsksOnceForAUser) {
  const auto server = std::make_shared<Server>();
  const auto directory = directory_of(server);
  wait_until([&] { return directory->find(1); });
  for (int i = 0; i < 100; ++i) directory->find(1);
  EXPECT_EQ(server->calls, 1);
}

TEST(Directory, AnswersWhileTheServerHangs) {
  const auto server = std::make_shared<Server>();
  const auto directory = directory_of(server);
  wait_until([&] { return directory->find(1); });
  {
    const std::lock_guard hanging(server->hang);
    directory->expire();
    EXPECT_NE(directory->find(1), nullptr);
    for (Uid uid = 2; uid < 20; ++uid) EXPECT_EQ(directory->find(uid), nullptr);
  }
  wait_until([&] { return directory->peek(19); });
}

TEST(Directory, KeepsTheLastAnswerOnFailureAndLearnsChanges) {
  const auto server = std::make_shared<Server>();
  const auto directory = directory_of(server);
  wait_until([&] { return directory->find(1); });
  server->has_moved = server->fails = true;
  Clock::time_point now = Clock::now() + std::chrono::seconds(31);
  directory->refresh(now);
  wait_until([&] { return server->calls == 2; });
  EXPECT_EQ(directory->peek(1, now)->groups, Names{"science"});
  server->fails = false;
  wait_until([&] {
    directory->refresh(now += std::chrono::seconds(31));
    return directory->peek(1, now)->groups == Names{"physics"};
  });
}

TEST(Directory, ServesConcurrentRouting) {
  const auto server = std::make_shared<Server>();
  const auto directory = directory_of(server);
  const auto site = site_of(faculty_nodes(), kFaculty);
  const auto submit = [&] {
    for (Uid uid = 0; uid < 300; ++uid) {
      Directory::Found user;
      wait_until([&] { return user = directory->find(uid % 50); });
      EXPECT_EQ(partition_list(std::get<Routed>(route(Fit(*site, {.user = user.get()})))),
                "science,steward-any");
      if (uid % 64 == 0) directory->expire();
      directory->refresh();
    }
  };
  std::array<std::future<void>, 4> threads;
  for (auto& thread : threads) thread = std::async(std::launch::async, submit);
  for (auto& thread : threads) thread.get();
}

// The host's own users are among these uids, and they are enough for several threads.
TEST(Directory, SaysTheSameOfManyUsersAsOfEach) {
  constexpr Uid kUids = 200;
  std::vector<Uid> uids;
  for (Uid uid = 0; uid < 2 * kUids; ++uid) uids.push_back(uid % kUids);
  const auto users = look_up_uids(uids);
  ASSERT_EQ(users.size(), kUids);
  EXPECT_EQ(users.at(0).name, "root");
  EXPECT_FALSE(users.at(0).primary_group.empty());
  for (const auto& [uid, user] : users) EXPECT_EQ(user, look_up_uid(uid).value_or(Identity()));
  EXPECT_TRUE(look_up_uids({}).empty());
}

}  // namespace
}  // namespace steward
