// `expect`: jobs with the answers that the site wants for them.

#include "policy/section.hpp"

namespace steward {
namespace {

constexpr std::size_t kMostExpectations = 1000;

Expectation read_expectation(const Field& entry) {
  Expectation expected;
  expected.place = entry.place();
  if (const auto user = entry.find("user")) expected.user.name = user->word();
  if (const auto groups = entry.find("groups")) expected.user.groups = sorted(groups->names());
  for (const char* key : {"account", "accounts"}) {
    const auto account = entry.find(key);
    if (!account) continue;
    if (account->names().size() != 1) account->refuse("a job has one account");
    expected.account = lower(join(account->names()));
  }
  if (const auto time = entry.find("time")) expected.time = time->time();
  if (const auto partition = entry.find("partition")) expected.partitions = partition->names();
  if (const auto nodes = entry.find("nodes")) expected.nodes = nodes->count();
  if (const auto memory = entry.find("memory"))
    expected.memory = memory->take(parse_size(memory->word()));
  if (const auto owners = entry.find("owners")) expected.owners = owners->names();
  const auto refused = entry.find("refused");
  expected.refused = refused && refused->flag();
  if (!refused && !expected.owners) entry.refuse("owners or refused is missing");
  if (expected.refused && expected.owners) entry.refuse("a refused job has no owners");
  return expected;
}

void read_expectations(const Field& field, const Section& section, Policy& policy) {
  for (const Field& entry : section.items(field, kMostExpectations))
    policy.expectations.push_back(read_expectation(entry));
}

}  // namespace

Section expect_section() {
  return {"expect",
          {"user", "groups", "account", "accounts", "time", "partition", "nodes", "memory",
           "owners", "refused"},
          read_expectations};
}

}  // namespace steward
