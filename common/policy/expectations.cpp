// `expect`: jobs with the answers that the site wants for them.

#include "policy/rules.hpp"
#include "policy/section.hpp"

namespace steward {
namespace {

constexpr std::size_t kMostExpectations = 1000;

FieldValue read_value(const Field& entry, JobField field) {
  if (field == JobField::kAccount && entry.names().size() != 1)
    entry.refuse("a job has one account");
  return entry.take(parse_field_value(field, read_field_text(entry, field)));
}

std::vector<FieldValue> read_fields(const Field& map, FieldSet allowed, std::string_view verb) {
  std::vector<FieldValue> values;
  for (const Field& entry : map.entries(kJobFieldCount)) {
    if (const auto field = read_field_name(entry, entry.key(), allowed, verb))
      values.push_back(read_value(entry, *field));
  }
  return values;
}

std::string rule_named(const Field& field, const std::string& name, const Policy& policy) {
  if (!policy.rules || policy.rules->find(name) == nullptr)
    field.refuse(text("no rule is named '{}'", printable(name)));
  return name;
}

void read_answer(const Field& entry, const Policy& policy, Expectation& expected) {
  if (const auto owners = entry.find("owners")) expected.owners = owners->names();
  if (const auto gets = entry.find("gets"))
    expected.gets = read_fields(*gets, kOptionFields, "expect");
  if (const auto rule = entry.find("refused_by"))
    expected.refused_by = rule_named(*rule, rule->word(), policy);
  if (const auto rules = entry.find("warned_by")) {
    expected.warned_by.emplace();
    for (const std::string& name : sorted(rules->names()))
      expected.warned_by->push_back(rule_named(*rules, name, policy));
  }
  if (const auto says = entry.find("says")) expected.says = says->word();
  const auto refused = entry.find("refused");
  expected.refused = refused ? refused->flag() : !expected.refused_by.empty();
  const bool is_about_acceptance = expected.owners || !expected.gets.empty() || expected.warned_by;
  if (!refused && !expected.refused && !is_about_acceptance && expected.says.empty())
    entry.refuse("owners or refused is missing; or give gets, refused_by or warned_by");
  if (expected.refused && is_about_acceptance)
    entry.refuse(expected.owners ? "a refused job has no owners"
                                 : "a refused job gets nothing, and no warning");
  if (!expected.refused && !expected.refused_by.empty())
    refused->refuse("this contradicts refused_by");
}

Expectation read_expectation(const Field& entry, const Policy& policy) {
  Expectation expected;
  expected.place = entry.place();
  if (const auto at = entry.find("at")) expected.at = at->date(DayEdge::kStart);
  if (const auto user = entry.find("user")) expected.user.name = user->word();
  if (const auto groups = entry.find("groups")) expected.user.groups = sorted(groups->names());
  if (const auto group = entry.find("primary_group")) expected.user.primary_group = group->word();
  for (const JobField field : kOptionFields.fields()) {
    if (const auto value = entry.find(name_of(field)))
      expected.job.push_back(read_value(*value, field));
  }
  if (const auto account = entry.find("accounts"))
    expected.job.push_back(read_value(*account, JobField::kAccount));
  if (const auto update = entry.find("update"))
    expected.update = read_fields(*update, kSettableFields, "update");
  read_answer(entry, policy, expected);
  return expected;
}

void read_expectations(const Field& field, const Section& section, Policy& policy) {
  for (const Field& entry : section.items(field, kMostExpectations))
    policy.expectations.push_back(read_expectation(entry, policy));
}

}  // namespace

Section expect_section() {
  Names keys{"user",    "groups",     "accounts",  "update", "owners",        "gets",
             "refused", "refused_by", "warned_by", "says",   "primary_group", "at"};
  for (std::string& field : names_of(kOptionFields)) keys.push_back(std::move(field));
  return {"expect", std::move(keys), read_expectations};
}

}  // namespace steward
