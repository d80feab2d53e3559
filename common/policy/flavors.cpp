// `flavors` and `attributes`: the site's own names and numbers for nodes.

#include "policy/section.hpp"

#include "lang/comparison.hpp"
#include "lang/feature_expression.hpp"

namespace steward {
namespace {

constexpr std::size_t kMostFlavors = 256;
constexpr std::size_t kMostAttributes = 32;

constexpr std::array<expr::Variable, 3> kNeeds{
    {{"memory", expr::Type::kSize, 0, expr::Variable::kIsNoOption},
     {"cpus", expr::Type::kNumber, 0, expr::Variable::kIsNoOption},
     {"gpus", expr::Type::kNumber, 0, expr::Variable::kIsNoOption}}};

/// Turns a filter's `a|b&c`, which combines from left to right, into `(a or b) and c`.
Result<std::string> expression_of_filter(const std::string& filter) {
  constexpr std::array kRelations{"<", "<=", "==", "!=", ">=", ">"};
  const auto groups = parse_expression(filter);
  if (!groups) return failure_of(groups);
  std::string source;
  bool ends_in_or = false;
  for (const Group& group : *groups) {
    if (group.words.size() != 1 || group.bracketed || group.count > 0)
      return fail("expected comparisons joined by & or |, without brackets");
    const auto test = parse_comparison(group.words.front().text, {"memory", "cpus", "gpus"});
    if (!test) return failure_of(test);
    if (ends_in_or && !group.after_or) source = text("({})", source);
    ends_in_or = group.after_or;
    if (!source.empty()) source += group.after_or ? " or " : " and ";
    source += text("{}{}{:.0f}{}", test->attribute, kRelations[static_cast<int>(test->relation)],
                   test->constant, test->attribute == "memory" ? "M" : "");
  }
  return source;
}

OnlyFor read_only_for(const Field& field) {
  const std::string written = field.word();
  const Result<std::string> filter = expression_of_filter(written);
  auto program = std::make_shared<expr::Program>(kNeeds);
  Names captures;
  const auto test = program->compile_condition(filter.value_or(written), captures);
  if (test) return {std::move(program), *test};
  const bool is_like_filter =
      !has(written, ' ') || written.find_first_of("&|") != std::string::npos;
  if (!filter && is_like_filter) field.refuse(filter.error().message);
  field.refuse_in_value(filter ? 1 : test.error().column, test.error().message);
  return {};
}

FlavorEntry read_flavor(const Field& entry) {
  FlavorEntry flavor{name_of(entry), entry.place(), read_selector(entry, true), {}, ""};
  if (const auto only_for = entry.find("only_for")) {
    flavor.only_for = read_only_for(*only_for);
    flavor.only_for_text = only_for->word();
  }
  return flavor;
}

AttributeEntry read_attribute(const Field& entry) {
  AttributeEntry attribute{lower(name_of(entry)), {}};
  if (find_builtin(attribute.name) || has(Names{"lowest", "highest", "nodespec"}, attribute.name)) {
    entry.refuse("this name is built in");
  }
  for (const Field& value : entry.entries(kMostYamlValues)) {
    attribute.values.push_back(
        {{value.place(), value.key(), ""}, value.take(parse_decimal(value.word()))});
  }
  return attribute;
}

void read_flavors(const Field& field, const Section& section, Policy& policy) {
  for (const Field& entry : section.entries(field, kMostFlavors)) {
    policy.flavors.push_back(read_flavor(entry));
    policy.plugins.require(&Plugins::node_features, "flavors or attributes");
    if (policy.flavors.back().only_for.empty()) continue;
    policy.plugins.require(&Plugins::select, "flavors with only_for");
    policy.plugins.employ(&Plugins::job_submit);  // It words the refusals.
  }
}

void read_attributes(const Field& field, const Section& section, Policy& policy) {
  for (const Field& entry : section.entries(field, kMostAttributes)) {
    policy.attributes.push_back(read_attribute(entry));
    policy.plugins.require(&Plugins::node_features, "flavors or attributes");
  }
}

}  // namespace

Section flavors_section() { return {"flavors", {"nodes", "match", "only_for"}, read_flavors}; }

Section attributes_section() { return {"attributes", {}, read_attributes}; }

}  // namespace steward
