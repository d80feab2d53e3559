#include "policy/values.hpp"

#include "policy/rules.hpp"

namespace steward {
namespace {

using expr::Constant;

Constant read_single(const Field& field) {
  return field.yaml().is_quoted ? Constant::of_text(field.yaml().scalar)
                                : Constant::guess(field.word());
}

Constant read_constant(const Field& field, std::size_t& table_entries) {
  std::vector<Constant> values;
  if (field.yaml().kind == Yaml::Kind::kList) {
    for (const Field& item : field.items(kMostYamlValues)) values.push_back(read_single(item));
    return Constant::list(std::move(values));
  }
  if (field.yaml().kind != Yaml::Kind::kMap) return read_single(field);
  table_entries += field.yaml().items.size();
  if (table_entries > kMostTableEntries)
    field.refuse(text("all tables together have at most {} entries", kMostTableEntries));
  Names keys;
  for (const Field& entry : field.entries(kMostYamlValues, Field::Keys::kExact)) {
    keys.push_back(entry.key());
    values.push_back(read_constant(entry, table_entries));
  }
  return Constant::table(std::move(keys), std::move(values));
}

}  // namespace

void read_values(const Field& values, expr::Program& program) {
  std::size_t table_entries = 0;
  for (const Field& entry : values.entries(kMostTableEntries)) {
    const Result<void> defined = program.define(entry.key(), read_constant(entry, table_entries));
    if (!defined) entry.refuse(defined.error().message);
  }
}

}  // namespace steward
