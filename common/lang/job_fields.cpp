#include "lang/job_fields.hpp"

#include <array>

#include "base/units.hpp"

namespace steward {
namespace {

using expr::Type;
using expr::Variable;

constexpr expr::Axes kBySize = axis_bit(kSizeAxis);
constexpr unsigned kItems = Variable::kHasItems;
constexpr unsigned kLower = Variable::kLowerCase;

constexpr std::array<Variable, kJobFieldCount> kVariables{{
    {"user", Type::kText, 0, Variable::kIsNoOption},
    {"uid", Type::kNumber, 0, Variable::kIsNoOption},
    {"groups", Type::kList, 0, Variable::kIsNoOption},
    {"owners", Type::kList, 0, Variable::kIsNoOption},
    {"account", Type::kText, 0, kLower},
    {"qos", Type::kText, axis_bit(kQosAxis), kItems | kLower},
    {"partition", Type::kText, axis_bit(kPartitionAxis), kItems},
    {"partition.max_time", Type::kTime, axis_bit(kPartitionAxis)},
    {"class", Type::kText},
    {"time", Type::kTime},
    {"nodes", Type::kNumber, kBySize},
    {"max_nodes", Type::kNumber},
    {"tasks", Type::kNumber, kBySize},
    {"tasks_per_node", Type::kNumber, kBySize},
    {"cpus", Type::kNumber, kBySize},
    {"cpus_per_task", Type::kNumber, kBySize},
    {"cpus_per_node", Type::kNumber, kBySize},
    {"threads_per_core", Type::kNumber},
    {"memory", Type::kSize, kBySize, Variable::kZeroMeansAll},
    {"mem_per_cpu", Type::kSize, kBySize, Variable::kZeroMeansAll},
    {"gpus", Type::kNumber, kBySize},
    {"gpus_per_node", Type::kNumber, kBySize},
    {"gpu_type", Type::kText, axis_bit(kGpuTypeAxis), kItems | kLower},
    {"exclusive", Type::kBoolean},
    {"interactive", Type::kBoolean},
    {"requeue", Type::kBoolean},
    {"array_size", Type::kNumber},
    {"name", Type::kText},
    {"comment", Type::kText},
    {"admin_comment", Type::kText},
    {"wckey", Type::kText, 0, kLower},
    {"constraint", Type::kText, 0, kItems},
    {"licenses", Type::kText, 0, kItems | Variable::kHasCounts},
    {"reservation", Type::kText, axis_bit(kReservationAxis), kItems},
    {"nodelist", Type::kText, 0, kItems},
    {"exclude", Type::kText, 0, kItems},
    {"work_dir", Type::kText},
    {"output", Type::kText},
    {"error", Type::kText},
    {"mail_user", Type::kText},
    {"wants_mail", Type::kBoolean},
    {"argument_count", Type::kNumber},
    {"argument_length", Type::kNumber},
    {"updating", Type::kBoolean},
}};

constexpr FieldSet kShortFields{JobField::kTasksPerNode, JobField::kCpusPerTask,
                                JobField::kCpusPerNode, JobField::kThreadsPerCore};
constexpr FieldSet kMayBeZero{JobField::kUid,           JobField::kGpus,
                              JobField::kGpusPerNode,   JobField::kArraySize,
                              JobField::kArgumentCount, JobField::kArgumentLength};

Result<double> parse_count(JobField field, std::string_view written) {
  const int least = kMayBeZero.has(field) ? 0 : 1;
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
  if (field == JobField::kTime) return static_cast<double>(kUnlimited.count());
  // The two values above these are Slurm's NO_VAL and INFINITE.
  return kShortFields.has(field) ? 0xfffd : 0xfffffffd;
}

}  // namespace steward
