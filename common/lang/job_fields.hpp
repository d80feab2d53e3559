#pragma once

// The fields of a job that rules, `expect` and `steward explain` name, as model/job_table.hpp lists
// them.

#include <initializer_list>

#include "lang/expr_program.hpp"
#include "model/job.hpp"

namespace steward {

/// What a row of the table says of its field.
enum FieldTrait : std::uint32_t {
  kItems = expr::Variable::kHasItems,
  kCounts = expr::Variable::kHasCounts,
  kTexts = expr::Variable::kHasTexts,
  kLower = expr::Variable::kLowerCase,
  kZeroMeansAll = expr::Variable::kZeroMeansAll,
  kOfUser = expr::Variable::kIsNoOption,  ///< It says who the user is.
  kFromDirectory = 1U << 8,
  kIsNoOption = 1U << 9,  ///< Not even `expect` and `explain` give it to a job.
  kSets = 1U << 10,       ///< Rules may set it.
  kAdds = 1U << 11,       ///< Rules may add to it, and remove from it.
  kPlaces = 1U << 12,     ///< Routing reads it.
  kIsLive = 1U << 13,     ///< Slurm lets a user update it once the job has started.
  kIsFixed = 1U << 14,    ///< No update changes it.
  kIsName = 1U << 15,     ///< Slurm splits it at commas, or reads operators in it.
  kIsPath = 1U << 16,
  kIsPattern = 1U << 17,  ///< Slurm fills in `%j` and its like.
  kIsShort = 1U << 18,    ///< Slurm keeps it in 16 bits.
  kMayBeZero = 1U << 19,
  kAddsUp = 1U << 20,  ///< Over the components of a het job.
  // The axis along which it has several values, in the order of JobAxis.
  kByPartition = 1U << 24,
  kByQos = 1U << 25,
  kByReservation = 1U << 26,
  kByGpuType = 1U << 27,
  kByPreference = 1U << 28,
  kBySize = 1U << 29,  ///< It is read from the footprint.
};

/// What a job may have several of. Slurm tries --prefer in place of the constraint, so those are
/// the entries of kPreferenceAxis. The entries of kSizeAxis are the two ends of `--nodes=2-4`.
enum JobAxis : std::size_t {
  kPartitionAxis,
  kQosAxis,
  kReservationAxis,
  kGpuTypeAxis,
  kPreferenceAxis,
  kSizeAxis
};
constexpr expr::Axes axis_bit(JobAxis axis) { return static_cast<expr::Axes>(1U << axis); }

#define STEWARD_ID(id, ...) id,
enum class JobField : expr::VariableId {
  STEWARD_JOB_FIELDS(STEWARD_ID, STEWARD_ID, STEWARD_ID, STEWARD_SKIP)
};
#undef STEWARD_ID

struct FieldRow {
  std::string_view name;
  expr::Type type;
  std::uint32_t traits;
  std::string Job::*text = nullptr;  ///< Where a TEXT row is kept; the next likewise.
  std::uint64_t ResourceRequest::*count = nullptr;
};

#define STEWARD_TEXT(id, name, traits, member, slurm) \
  FieldRow{name, expr::Type::kText, traits, &Job::member},
#define STEWARD_COUNT(id, name, traits, member, slurm) \
  FieldRow{name, expr::Type::kNumber, traits, nullptr, &ResourceRequest::member},
#define STEWARD_OWN(id, name, type, traits) FieldRow{name, expr::Type::type, traits},
inline constexpr std::array kFieldRows{
    STEWARD_JOB_FIELDS(STEWARD_TEXT, STEWARD_COUNT, STEWARD_OWN, STEWARD_SKIP)};
#undef STEWARD_TEXT
#undef STEWARD_COUNT
#undef STEWARD_OWN

inline constexpr std::size_t kJobFieldCount = kFieldRows.size();
static_assert(kJobFieldCount < 64, "a FieldSet has one bit for each field");

constexpr const FieldRow& row_of(JobField field) {
  return kFieldRows[static_cast<std::size_t>(field)];
}

struct FieldSet {
  expr::VariableSet bits = 0;

  constexpr FieldSet() = default;
  constexpr explicit FieldSet(expr::VariableSet set) : bits(set) {}
  constexpr FieldSet(std::initializer_list<JobField> fields) {
    for (const JobField field : fields) add(field);
  }
  constexpr void add(JobField field) { bits |= expr::VariableSet{1} << static_cast<int>(field); }
  [[nodiscard]] constexpr bool has(JobField field) const {
    return (bits >> static_cast<int>(field) & 1U) != 0;
  }
  [[nodiscard]] constexpr bool meets(FieldSet other) const { return (bits & other.bits) != 0; }
  [[nodiscard]] constexpr bool empty() const { return bits == 0; }
  constexpr FieldSet& operator|=(FieldSet other) { return *this = *this | other; }
  friend constexpr FieldSet operator|(FieldSet a, FieldSet b) { return FieldSet(a.bits | b.bits); }
  friend constexpr FieldSet operator&(FieldSet a, FieldSet b) { return FieldSet(a.bits & b.bits); }
  friend constexpr FieldSet operator-(FieldSet a, FieldSet b) { return FieldSet(a.bits & ~b.bits); }
  friend constexpr bool operator==(FieldSet, FieldSet) = default;
  [[nodiscard]] std::vector<JobField> fields() const;
};

/// The fields as the variables of an expression, in the order of JobField.
std::span<const expr::Variable> job_variables();
const expr::Variable& variable_of(JobField field);
inline std::string_view name_of(JobField field) { return variable_of(field).name; }
std::optional<JobField> find_job_field(std::string_view name);
Names names_of(FieldSet fields);

consteval FieldSet fields_with(FieldTrait trait) {
  FieldSet fields;
  for (std::size_t i = 0; i < kJobFieldCount; ++i) {
    if ((kFieldRows[i].traits & trait) != 0) fields.add(static_cast<JobField>(i));
  }
  return fields;
}

inline constexpr FieldSet kAllFields{(expr::VariableSet{1} << kJobFieldCount) - 1};
inline constexpr FieldSet kUserFields = fields_with(kOfUser);
inline constexpr FieldSet kDirectoryFields = fields_with(kFromDirectory);
/// What `expect` and `explain` can say of a job.
inline constexpr FieldSet kOptionFields = kAllFields - kDirectoryFields - fields_with(kIsNoOption);
inline constexpr FieldSet kPlacementFields = fields_with(kPlaces);
inline constexpr FieldSet kSizeFields = fields_with(kBySize);
inline constexpr FieldSet kSettableFields = fields_with(kSets);
inline constexpr FieldSet kListFields = fields_with(kAdds);
// The several ways to ask for one thing.
inline constexpr FieldSet kMemoryFields{JobField::kMemory, JobField::kMemPerCpu,
                                        JobField::kMemPerGpu};
inline constexpr FieldSet kGpuFields{JobField::kGpus, JobField::kGpusPerNode,
                                     JobField::kGpusPerJob};
inline constexpr FieldSet kNodeFields{JobField::kNodes, JobField::kMaxNodes};
inline constexpr FieldSet kCpuFields{JobField::kTasks,       JobField::kTasksPerNode,
                                     JobField::kCpus,        JobField::kCpusPerTask,
                                     JobField::kCpusPerNode, JobField::kCpusPerGpu};

/// What a field is given: the amount for a number, a time, a size or a boolean, and else the text.
struct FieldValue {
  JobField field = JobField::kName;
  double amount = 0;
  std::string text;
};
Result<FieldValue> parse_field_value(JobField field, std::string_view written);
/// The most that Slurm can store in a field that holds an amount.
double largest_amount(JobField field);

}  // namespace steward
