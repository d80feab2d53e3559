#include <fstream>
#include <nlohmann/json.hpp>

#include "tests/unit/sites.hpp"

namespace steward {
namespace {

// tests/cluster/manual.bats compares the two verdicts on whole files.
TEST(Schema, HasExactlyTheLoadersKeys) {
  const auto schema = nlohmann::json::parse(std::ifstream(STEWARD_SCHEMA));
  for (const auto& [section, keys] : policy_keys()) {
    const auto& part =
        section.empty()
            ? schema
            : schema["properties"][section]
                    [section == "expect" || section == "rules" ? "items" : "additionalProperties"];
    Names found;
    for (const auto& item : part["properties"].items()) found.push_back(item.key());
    EXPECT_EQ(found, sorted(keys)) << section;
  }
}

}  // namespace
}  // namespace steward
