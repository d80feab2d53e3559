#include "lang/comparison.hpp"

#include <array>

#include "base/units.hpp"

namespace steward {
namespace {

constexpr std::string_view kOperatorCharacters = "<>=!";
constexpr std::array<std::pair<std::string_view, Relation>, 7> kOperators{{
    {"<", Relation::kLess},
    {"<=", Relation::kAtMost},
    {"=", Relation::kEqual},
    {"==", Relation::kEqual},
    {"!=", Relation::kNotEqual},
    {">=", Relation::kAtLeast},
    {">", Relation::kMore},
}};

Result<double> parse_constant(const std::string& attribute, std::string_view value) {
  if (value.empty()) return fail("a number must follow");
  const auto builtin = find_builtin(attribute);
  if (!builtin) return parse_decimal(value);
  if (kBuiltins[*builtin].is_size) {
    return parse_size(value).map([](Mebibytes size) { return static_cast<double>(size); });
  }
  if (const auto whole = parse_whole(value)) return static_cast<double>(*whole);
  return fail("{} takes a whole number from 0 up, of at most 15 digits, not '{}'", attribute,
              printable(value));
}

/// Turns `minweight` with `=` into `weight` with `>=`.
void unfold_bound(Comparison& comparison, const Names& attributes) {
  const bool is_min = comparison.attribute.starts_with("min");
  if (has(attributes, comparison.attribute) || comparison.relation != Relation::kEqual) return;
  if (!is_min && !comparison.attribute.starts_with("max")) return;
  comparison.attribute.erase(0, 3);
  comparison.relation = is_min ? Relation::kAtLeast : Relation::kAtMost;
}

}  // namespace

bool has_relation(std::string_view word) {
  return word.find_first_of("<>=") != std::string_view::npos;
}

Failure unknown_attribute(std::size_t column, std::string_view name, const Names& attributes) {
  std::string hint = suggestion(name, attributes);
  if (hint.empty()) hint = "; the attributes are " + join(attributes, ", ");
  return fail_at(column, "unknown attribute '{}'{}", printable(name), hint);
}

Result<Comparison> parse_comparison(std::string_view word, const Names& attributes) {
  const std::size_t start = std::min(word.find_first_of(kOperatorCharacters), word.size());
  const std::size_t end = std::min(word.find_first_not_of(kOperatorCharacters, start), word.size());
  const auto* const known =
      std::find_if(kOperators.begin(), kOperators.end(),
                   [&](const auto& row) { return row.first == word.substr(start, end - start); });
  if (known == kOperators.end()) return fail_at(start + 1, "expected one of < <= = != >= >");

  Comparison comparison{lower(trim(word.substr(0, start))), known->second, 0};
  unfold_bound(comparison, attributes);
  if (!has(attributes, comparison.attribute)) {
    return unknown_attribute(1, comparison.attribute, attributes);
  }
  const Result<double> constant = parse_constant(comparison.attribute, trim(word.substr(end)));
  if (!constant) return fail_at(end + 1, "{}", constant.error().message);
  comparison.constant = *constant;
  return comparison;
}

bool holds(const Comparison& comparison, double value) {
  switch (comparison.relation) {
    case Relation::kLess:
      return value < comparison.constant;
    case Relation::kAtMost:
      return value <= comparison.constant;
    case Relation::kEqual:
      return value == comparison.constant;
    case Relation::kNotEqual:
      return value < comparison.constant || value > comparison.constant;
    case Relation::kAtLeast:
      return value >= comparison.constant;
    case Relation::kMore:
      return value > comparison.constant;
  }
  return false;
}

NodeSet nodes_where(const Comparison& comparison, const Column& column) {
  std::vector<NodeSet::Word> words((column.size() + NodeSet::kWordBits - 1) / NodeSet::kWordBits);
  for (std::size_t i = 0; i < column.size(); ++i) {
    words[i / NodeSet::kWordBits] |= static_cast<NodeSet::Word>(holds(comparison, column[i]))
                                     << (i % NodeSet::kWordBits);
  }
  return NodeSet::from_words(std::move(words));
}

}  // namespace steward
