#include "lang/feature_expression.hpp"

#include "base/strings.hpp"

namespace steward {
namespace {

constexpr std::string_view kPunctuation = "&|,()[]*";

class Parser {
 public:
  explicit Parser(std::string_view filter) : filter_(filter) {}

  Result<Expression> parse() {
    Expression expression;
    bool bracketed = false;
    bool had_brackets = false;
    bool after_or = false;
    do {
      if (!bracketed && take('[')) {
        if (had_brackets) return fail_at(at_, "only one pair of brackets is allowed");
        bracketed = had_brackets = true;
      }
      Result<Group> group = parse_group();
      if (!group) return failure_of(group);
      group->bracketed = bracketed;
      group->after_or = after_or;
      expression.push_back(std::move(*group));
      if (bracketed && take(']')) bracketed = false;
    } while (take_operator(after_or));
    if (bracketed) return fail_at(at_ + 1, "expected ]");
    if (at_ < filter_.size()) return fail_at(at_ + 1, "expected & or |");
    return expression;
  }

 private:
  Result<Group> parse_group() {
    Group group;
    const bool parenthesised = take('(');
    bool after_or = false;
    do {
      Word word = take_word();
      if (word.text.empty()) return fail_at(word.column, "expected a feature or a filter term");
      if (++words_ > kMostTermsInFilter) {
        return fail_at(word.column, "a filter has at most {} terms", kMostTermsInFilter);
      }
      word.after_or = after_or;
      group.words.push_back(std::move(word));
    } while (parenthesised && take_operator(after_or));
    if (parenthesised && !take(')')) return fail_at(at_ + 1, "expected )");
    if (take('*')) {
      const Word count = take_word();
      group.count = parse_whole(count.text).value_or(0);
      if (group.count == 0) return fail_at(count.column, "expected a node count after *");
    }
    return group;
  }

  void skip_blanks() { at_ = std::min(filter_.find_first_not_of(" \t\r\n", at_), filter_.size()); }

  bool take(char wanted) {
    skip_blanks();
    if (at_ == filter_.size() || filter_[at_] != wanted) return false;
    ++at_;
    return true;
  }

  bool take_operator(bool& is_or) {
    is_or = take('|');
    return is_or || take('&') || take(',');
  }

  Word take_word() {
    skip_blanks();
    const std::size_t start = at_;
    at_ = std::min(filter_.find_first_of(kPunctuation, at_), filter_.size());
    return {std::string(trim(filter_.substr(start, at_ - start))), start + 1, false};
  }

  std::string_view filter_;
  std::size_t at_ = 0;
  std::size_t words_ = 0;
};

}  // namespace

Result<Expression> parse_expression(std::string_view filter) {
  if (filter.size() > kLongestFilter) {
    return fail("a filter has at most {} characters, not {}", kLongestFilter, filter.size());
  }
  return Parser(filter).parse();
}

std::vector<std::string_view> words_of(std::string_view filter) {
  std::vector<std::string_view> words;
  for (std::size_t at = 0; at < filter.size();) {
    const std::size_t end = std::min(filter.find_first_of(kPunctuation, at), filter.size());
    const bool is_count = at > 0 && filter[at - 1] == '*';
    if (end > at && !is_count) words.push_back(filter.substr(at, end - at));
    at = end + 1;
  }
  return words;
}

bool has_counts(const Expression& expression) {
  return std::any_of(expression.begin(), expression.end(),
                     [](const Group& group) { return group.count > 0; });
}

}  // namespace steward
