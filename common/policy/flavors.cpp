// `flavors` and `attributes`: the site's own names and numbers for nodes.

#include "policy/section.hpp"

#include "lang/feature_expression.hpp"

namespace steward {
namespace {

constexpr std::size_t kMostFlavors = 256;
constexpr std::size_t kMostAttributes = 32;

std::vector<NeedTest> read_only_for(const Field& field) {
  std::vector<NeedTest> tests;
  for (const Group& group : field.take(parse_expression(field.word()))) {
    if (group.words.size() != 1 || group.bracketed || group.count > 0) {
      field.refuse("expected comparisons joined by & or |, without brackets");
      break;
    }
    const std::string& word = group.words.front().text;
    tests.push_back(
        {field.take(parse_comparison(word, {"memory", "cpus", "gpus"})), group.after_or});
  }
  return tests;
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
