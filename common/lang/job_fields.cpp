#include "lang/job_fields.hpp"

#include <array>

#include "base/units.hpp"

namespace steward {
namespace {

using expr::Type;
using expr::Variable;

constexpr std::array<Variable, kJobFieldCount> kVariables = [] {
  std::array<Variable, kJobFieldCount> all;
  for (std::size_t i = 0; i < all.size(); ++i) {
    const FieldRow& row = kFieldRows[i];
    all[i] = {row.name, row.type, static_cast<expr::Axes>(row.traits / kByPartition),
              row.traits % kFromDirectory};
    if ((row.traits & (kByPreference | kBySize)) != 0) all[i].traits |= Variable::kEntryHasItems;
    // The first policies could give their `values` the names of the later fields.
    if (static_cast<JobField>(i) > JobField::kUpdating) all[i].traits |= Variable::kYields;
  }
  return all;
}();

Result<double> parse_count(JobField field, std::string_view written) {
  const int least = (row_of(field).traits & kMayBeZero) != 0 ? 0 : 1;
  const auto count = parse_whole(trim(written));
  const double amount = count ? static_cast<double>(*count) : -1;
  if (amount >= least && amount <= largest_amount(field)) return amount;
  return fail("expected a whole number from {} to {:.0f}, not '{}'", least, largest_amount(field),
              printable(written));
}

Result<double> parse_amount(JobField field, std::string_view written) {
  switch (variable_of(field).type) {
    case Type::kTime:
      return parse_time(written).map(
          [](Minutes time) { return static_cast<double>(time.count()); });
    case Type::kSize:
      return parse_size(written).map([](Mebibytes size) { return static_cast<double>(size); });
    case Type::kBoolean:
      if (has(Names{"true", "yes", "on"}, lower(written))) return 1;
      if (has(Names{"false", "no", "off"}, lower(written))) return 0;
      return fail("expected true or false, not '{}'", printable(written));
    case Type::kNumber:
      return parse_count(field, written);
    default:
      return 0;
  }
}

}  // namespace

std::vector<JobField> FieldSet::fields() const {
  std::vector<JobField> all;
  for (std::size_t i = 0; i < kJobFieldCount; ++i) {
    if (has(static_cast<JobField>(i))) all.push_back(static_cast<JobField>(i));
  }
  return all;
}

std::span<const Variable> job_variables() { return kVariables; }

const Variable& variable_of(JobField field) { return kVariables[static_cast<std::size_t>(field)]; }

std::optional<JobField> find_job_field(std::string_view name) {
  for (std::size_t i = 0; i < kJobFieldCount; ++i) {
    if (kVariables[i].name == name) return static_cast<JobField>(i);
  }
  return std::nullopt;
}

Names names_of(FieldSet fields) {
  Names names;
  for (const JobField field : fields.fields()) names.emplace_back(name_of(field));
  return names;
}

Result<FieldValue> parse_field_value(JobField field, std::string_view written) {
  return parse_amount(field, written).map([&](double amount) {
    return FieldValue{field, amount, std::string(written)};
  });
}

double largest_amount(JobField field) {
  if (variable_of(field).type == Type::kSize) return 1e15;
  if (variable_of(field).type == Type::kTime) return static_cast<double>(kUnlimited.count());
  // The two values above these are Slurm's NO_VAL and INFINITE.
  return (row_of(field).traits & kIsShort) != 0 ? 0xfffd : 0xfffffffd;
}

}  // namespace steward
