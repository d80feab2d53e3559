// The rules' expression language, row by row.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tests/unit/expression_facts.hpp"

namespace steward::expr {
namespace {

using Row = std::pair<std::string, std::string>;

/// The value, `missing`, or `COLUMN: ERROR`.
std::string value_of(const std::string& source, TestFacts facts = {}) {
  const auto program = test_program();
  Names captures;
  const Result<Expression> compiled = program->compile(source, captures);
  if (!compiled) return steward::text("{}: {}", compiled.error().column, compiled.error().message);
  return Evaluator(*program, facts).show(*compiled).value_or("missing");
}

std::string message_of(const std::string& when, const std::string& words, TestFacts facts = {}) {
  const auto program = test_program();
  Names captures;
  const Expression condition = program->compile_condition(when, captures).value();
  const Result<Template> compiled = program->compile_template(words, captures);
  if (!compiled) return steward::text("{}: {}", compiled.error().column, compiled.error().message);
  Evaluator evaluator(*program, facts);
  EXPECT_TRUE(evaluator.holds(condition)) << when;
  evaluator.keep_captures();
  facts.name.assign(facts.name.size(), '#');
  return evaluator.message(*compiled);
}

std::string repeated(const std::string& part, int times) { return join(Names(times, part), ""); }

TEST(Expression, GivesValues) {
  for (const auto& [source, want] : std::vector<Row>{
           {"1 + 2 * 3 - -4 % 3", "8"},
           {"7 / 2", "3.5"},
           {"time * 2 + 1h30m", "4:30:00"},
           {"time / 30m", "3"},
           {"2-00:30:00 - 4:00:00", "44:30:00"},
           {"1h - time", "-0:30:00"},
           {"memory / cpus + 1.5G", "2048M"},
           {"min(time, 4h, UNLIMITED)", "1:30:00"},
           {"max(0, memory - 4G)", "0M"},
           {"time < \"2-0\" AND Not false", "true"},
           {"batch ? 1:20", "1"},
           {"cpus > 9 ? 'a' : cpus > 2 ? 'b' : 'c'", "b"},
           {"len(name) + len(groups) + len(queue)", "9"},
           {"'staff' in groups and name in admins and groups in ['physics']", "true"},
           {"cpus in [2, 4] and time not in [0, 1h] and cpus in by_count", "true"},
           {"account == 'LAB' and account in admins and account ~ 'L*'", "true"},
           {"name == 'RUN-7'", "false"},
           {"name ~ ['x*', 'r[a-z]n-[!0-6]'] and groups ~ 'phys*'", "true"},
           {R"(name matches "^\w+-\d$" and name matches "\\d")", "true"},
           {"cores['xeon24'] + cores['xeon40'] + cores[name]", "66"},
           {"limits.gpu.time + limits['xeon8']['time']", "52:00:00"},
           {"by_count[cpus]", "377856M"},
           {"given(time) and not given(cpus) and not changed(time)", "true"},
       }) {
    EXPECT_EQ(value_of(source), want) << source;
  }
}

TEST(Expression, WhatIsMissingMakesItsComparisonFalse) {
  for (const char* source :
       {"cores[account] == 1", "cores[account] != 1", "cpus / 0 > 0", "cpus % 0 <= 9",
        "min(1, cores[account]) < 5", "cpus / 0 not in [1]"}) {
    EXPECT_EQ(value_of(source), "false") << source;
    EXPECT_EQ(value_of(steward::text("not ({})", source)), "true") << source;
  }
  EXPECT_EQ(value_of("cores[account] + 1"), "missing");
}

TEST(Expression, ATestHoldsIfAnyEntryPasses) {
  EXPECT_EQ(value_of("queue == 'gpu' and queue ~ 'xeon*' and 'gpu' in queue"), "true");
  EXPECT_EQ(value_of("not (queue != 'gpu') or 'gpu' not in queue"), "false");
  EXPECT_EQ(value_of("limits[queue].time == queue.limit * 2"), "true");
  EXPECT_EQ(value_of("limits[queue].time == queue.limit * 4"), "false");
}

TEST(Expression, AllTheMemoryIsZeroOnlyBesideALiteralZero) {
  TestFacts facts;
  EXPECT_EQ(value_of("memory == 0", facts), "false");
  facts.has_all_memory = true;
  EXPECT_EQ(value_of("memory == 0 and 0G == memory and memory > 1G", facts), "true");
}

TEST(Expression, MistakesAreNamedWithTheirColumn) {
  for (const auto& [source, want] : std::vector<Row>{
           {"batch and tme > 4h", "11: unknown field 'tme'; did you mean time?"},
           {"name == highmem", "9: unknown field 'highmem'; if it is text, put it in quotes"},
           {"queue.limt > 1h", "1: unknown field 'queue.limt'; did you mean queue.limit?"},
           {"time > 4G", "6: cannot compare a time with a size"},
           {"time > 60", "6: cannot compare a time with a number; give the number a unit"},
           {"memory > 500m", "8: cannot compare a size with a time; times are like 30m"},
           {"time > 4x", "8: '4x' is neither a number, a time"},
           {"time * time", "6: cannot multiply a time by a time"},
           {"name + 1", "1: cannot calculate with text"},
           {"name < 'b'", "6: cannot order text"},
           {"groups == 'a'", "8: cannot compare a list with text; use 'in'"},
           {"'a' in name", "8: 'in' takes a list or a table, not text"},
           {"cpus in [1, 4h]", "9: the list has '4h', which is not a number"},
           {"cpus in [1, cpus]", "13: a list holds only single constants"},
           {"cpus and batch", "1: expected a condition, not a number"},
           {"batch ? 1 : 'a'", "13: cannot pair a number with text"},
           {"name matches '(a'", "14: bad pattern: missing )"},
           {"name matches account", "14: a pattern must be text in quotes"},
           {"account ~ name", "11: a glob must be written in the policy"},
           {"mixed[name] > 0", "1: the table mixes a time with a size"},
           {"limits[queue].cpu", "15: the table has no entry 'cpu'; did you mean cpus?"},
           {"cores", "1: a table needs a key"},
           {"cpus = 1", "6: write '==' for '='"},
           {"batch && batch", "7: write 'and' for '&&'"},
           {"cpus ~= 1", "6: write '!=' for '~='"},
           {"1 < cpus < 5", "10: comparisons do not chain"},
           {"(cpus > 1", "10: the expression ends where ')' should follow"},
           {"cpus >", "7: the expression ends where a value should follow"},
           {"cpus 4", "6: expected an operator or the end, not '4'"},
           {"name == \"a", "9: this quote is never closed"},
           {"name == \u201ca\u201d", "9: this character is not ASCII"},
           {"abs(cpus)", "1: unknown function 'abs'"},
           {"min(cpus)", "1: min takes two values or more"},
           {"given(tim)", "7: unknown field 'tim'; did you mean time?"},
       }) {
    EXPECT_THAT(value_of(source), testing::StartsWith(want)) << source;
  }
}

TEST(Expression, HasLimits) {
  using testing::HasSubstr;
  EXPECT_EQ(value_of(repeated("(", 32) + "1" + repeated(")", 32)), "1");
  for (const char* opening : {"(", "-", "not ", "[", "min(1,", "cores[", "batch?1:"})
    EXPECT_THAT(value_of(repeated(opening, 33) + "1"), HasSubstr("at most 32 deep")) << opening;
  EXPECT_EQ(value_of("1" + repeated("+1", 249)), "250");
  EXPECT_THAT(value_of("1" + repeated("+1", 250)), HasSubstr("at most 500 terms"));
  EXPECT_THAT(value_of(repeated(" ", 4096) + "1"), HasSubstr("at most 4096 characters"));
  EXPECT_THAT(value_of("name matches '(a{900}){900}'"), HasSubstr("bad pattern"));
}

TEST(Expression, NoInputOutlastsOrSlipsPastAPattern) {
  TestFacts facts;
  facts.name = repeated("a", 200'000) + "\xff";
  EXPECT_EQ(value_of("name matches '^(a+)+$' or name ~ '*a*a*a*a*a*b'", facts), "false");
  EXPECT_EQ(value_of("name matches '[^a-z]'", facts), "true");
  facts.name = "a\nb";
  EXPECT_EQ(value_of("name matches '^a.*b$' and not name matches '^b'", facts), "true");
}

TEST(Expression, IsDecidedWhereTheUnknownDoesNotMatter) {
  const auto decided = [](const char* source) {
    const auto program = test_program();
    TestFacts facts;
    Names captures;
    return Evaluator(*program, facts)
        .decide(program->compile(source, captures).value(), 1U << kBatch | 1U << kName);
  };
  EXPECT_EQ(decided("batch and time > 8h"), false);
  EXPECT_EQ(decided("not batch or time < 8h"), true);
  EXPECT_EQ(decided("batch and time < 8h"), std::nullopt);
  EXPECT_EQ(decided("time > 8h or batch"), std::nullopt);
  EXPECT_EQ(decided("name matches '(?P<x>.)' and x == 'r'"), std::nullopt);
}

TEST(Template, FillsHoles) {
  EXPECT_EQ(message_of("true", "{{{cpus}}} for {time}, {memory} in {queue}: {cpus / 0} {'}'}"),
            "{4} for 1:30:00, 2048M in xeon24,gpu: ? }");
  EXPECT_EQ(message_of("name matches '(?P<stem>[a-z]+)(?P<x>x)?-(?P<n>.)' and n == '7'",
                       "{n} {stem} {x}"),
            "7 run ?");
  EXPECT_EQ(message_of("true", "a {cpus"), "4: this hole has no closing '}'; write {{ for a brace");
  EXPECT_EQ(message_of("true", "a }"), "3: this '}' closes nothing; write }} for a brace");
  EXPECT_EQ(message_of("name matches '(?P<stem>.)'", "in {stm}"),
            "5: unknown field or capture 'stm'; did you mean stem?");
}

TEST(Template, KeepsAUsersTextAsText) {
  TestFacts facts;
  facts.account = "{cpus} %s\nfake line";
  EXPECT_EQ(message_of("true", "[{account}]", facts), "[{cpus} %s?fake line]");
  facts.account = repeated("x", 5000);
  EXPECT_EQ(message_of("true", "{account}!", facts), repeated("x", 200) + "...!");
}

}  // namespace
}  // namespace steward::expr
