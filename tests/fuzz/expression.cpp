// The input's lines are a condition, a text with holes, and the user's text that both are given.

#include "tests/unit/expression_facts.hpp"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  using namespace steward;        // NOLINT(google-build-using-namespace)
  using namespace steward::expr;  // NOLINT(google-build-using-namespace)
  const auto require = [](bool is_so) {
    if (!is_so) std::abort();
  };
  const auto is_placed = [](const Error& error, std::string_view source) {
    return error.column >= 1 && error.column <= source.size() + 1 && !has(error.message, '\n');
  };
  auto lines = split({data, size}, '\n');
  lines.resize(3);
  TestFacts facts;
  facts.name = lines[2];
  const auto program = test_program();
  Evaluator evaluator(*program, facts);
  Names captures;
  const Result<Expression> condition = program->compile(lines[0], captures);
  if (!condition) {
    require(is_placed(condition.error(), lines[0]));
    return 0;
  }
  const auto shown = evaluator.show(*condition);
  if (condition->type == Type::kBoolean) {
    evaluator.forget_captures();
    const auto decided = evaluator.decide(*condition, VariableSet{1} << kBatch);
    require(!decided || *decided == (shown == "true") || !captures.empty());
  }
  evaluator.keep_captures();
  facts.name += '\n';
  const Result<Template> words = program->compile_template(lines[1], captures);
  require(words || is_placed(words.error(), lines[1]));
  if (!words) return 0;
  const std::string message = evaluator.message(*words);
  require(message.size() <= kLongestResult + 3 && !has(message, '\n'));
  const auto filled = evaluator.fill(*words, [](const Expression&, std::string&) {});
  require(filled.value_or("").size() <= kLongestResult + 1);
  return 0;
}
