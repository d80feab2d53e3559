// A policy of several files, and the history that keeps it.

#include <fstream>

#include "policy/bundle.hpp"
#include "policy/includes.hpp"
#include "report/policy_history.hpp"
#include "sites.hpp"

namespace steward {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;

std::string with_labs(const std::vector<IncludedFile>& files) {
  return bundle("version: 1\ninclude: labs.d/*.yaml\nowners: {a: {groups: a, nodes: n1}}\n", files);
}

TEST(Include, JoinsTheFilesEntriesAndNamesTheFileOfAMistake) {
  const IncludedFile lab{"labs.d/b.yaml",
                         "\xef\xbb\xbf---\r\nOwners:\r\n  b: {groups: b, nodes: n2, parent: a}"};
  EXPECT_EQ(parse_policy(with_labs({lab, {"labs.d/none.yaml", "#"}}), "f").value().owners.size(),
            2U);
  const auto error = [&](const std::string& source) {
    return error_of(parse_policy(with_labs({lab, {"labs.d/c.yaml", source}}), "/etc/steward.yaml"));
  };
  EXPECT_THAT(error("owners:\n  B: {groups: c, nodes: n3}"), HasSubstr("/etc/labs.d/c.yaml:2:3: "));
  EXPECT_THAT(error("\nowners: [}"), HasSubstr("/etc/labs.d/c.yaml:2:"));
  EXPECT_THAT(error("include: more.yaml"), HasSubstr("an included file cannot include others"));
  EXPECT_THAT(error("mode: audit"), HasSubstr("holds for the whole site"));
  EXPECT_THAT(error_of(parse_policy("{version: 1, include: ../x.yaml}", "f")),
              HasSubstr("beside the policy"));
}

TEST(Include, AChangeIsToldByEntry) {
  EXPECT_THAT(
      changed_entries(
          with_labs({{"b.yaml", "owners: {b: {groups: b}, c: {groups: c}}"}}),
          with_labs({{"x.yaml", "# New\nowners:\n  b: {groups: x}\n  d: {groups: d}"}})),
      testing::UnorderedElementsAre("owners.b changed", "owners.c removed", "owners.d added"));
}

class History : public testing::Test {
 protected:
  History() { fs::remove_all(folder); }
  void TearDown() override { fs::remove_all(folder); }

  static void add(const PolicyHistory& history, const std::string& source) {
    EXPECT_TRUE(history.append({.since = 1, .digest = policy_digest(source)}, source, false));
  }
  [[nodiscard]] Names files() const {
    Names names;
    for (const auto& entry : fs::directory_iterator(folder))
      names.push_back(entry.path().filename());
    return sorted(names);
  }

  const fs::path folder = fs::temp_directory_path() / text("steward-history-{}", getpid());
};

TEST_F(History, GivesBackWhatWasInForce) {
  const PolicyHistory history(folder);
  const HistoryRecord record{77,
                             "abc",
                             {{"lab", "p[1-2],x"}, {"parent", ""}},
                             {{"g", from_words("cpu=4,gpu:1g.10gb=2")}},
                             {{"account two words", {{kNode, 2}}}, {"qos suspended", {}}}};
  ASSERT_TRUE(history.append(record, "text", false));
  EXPECT_TRUE(history.read(1).value().says_the_same_as(record));
  EXPECT_EQ(history.read(1).value().since, 77);
  EXPECT_EQ(history.source_of(1), "text");
  EXPECT_EQ(fs::status(folder / "00000001.yaml").permissions(), fs::perms{0600});
  EXPECT_THAT(changed_holdings(record, {.owners = {{"lab", "p1"}, {"parent", ""}}}),
              ElementsAre("owner lab has p1", "guarantee g ends"));
}

TEST_F(History, DropsTheOldestButKeepsTheTextThatTheRestNeed) {
  const PolicyHistory history(folder, {3, 3000});
  for (const char* source : {"a", "b", "b", "b", "c"}) add(history, source);
  EXPECT_THAT(files(), ElementsAre("00000002.yaml", "00000003.record", "00000004.record",
                                   "00000005.record", "00000005.yaml"));
  EXPECT_EQ(history.source_of(4), "b");
  add(history, std::string(4000, 'x'));
  EXPECT_THAT(files(), ElementsAre("00000006.record", "00000006.yaml"));
}

TEST_F(History, OutlivesACrashAndTellsWhatItCannotRead) {
  const PolicyHistory history(folder);
  add(history, "a");
  std::ofstream(folder / "00000002.yaml") << "never in force";
  std::ofstream(folder / "00000002.record.new") << "steward-hist";
  add(history, "a");
  EXPECT_EQ(history.source_of(2), "a");
  std::ofstream(folder / "00000003.record") << "steward-history 1\nsince 5\n";
  std::ofstream(folder / "00000004.record") << "steward-history 2\nsince 5\nend\n";
  EXPECT_THAT(error_of(history.read(3)), HasSubstr("00000003.record: it is damaged"));
  EXPECT_THAT(error_of(history.read(4)), HasSubstr("format 2"));
  EXPECT_EQ(history.last().value_or(HistoryRecord()).number, 2U);
}

}  // namespace
}  // namespace steward
