#pragma once

// The fields of a job that rules, `expect` and `steward explain` name: their types, and which of
// them a rule may change.

#include <initializer_list>

#include "lang/expr_program.hpp"

namespace steward {

enum class JobField : expr::VariableId {
  kUser,
  kUid,
  kGroups,
  kOwners,
  kAccount,
  kQos,
  kPartition,
  kPartitionMaxTime,
  kClass,
  kTime,
  kNodes,
  kMaxNodes,
  kTasks,
  kTasksPerNode,
  kCpus,
  kCpusPerTask,
  kCpusPerNode,
  kThreadsPerCore,
  kMemory,
  kMemPerCpu,
  kGpus,
  kGpusPerNode,
  kGpuType,
  kExclusive,
  kInteractive,
  kRequeue,
  kArraySize,
  kName,
  kComment,
  kAdminComment,
  kWckey,
  kConstraint,
  kLicenses,
  kReservation,
  kNodelist,
  kExclude,
  kWorkDir,
  kOutput,
  kError,
  kMailUser,
  kWantsMail,
  kArgumentCount,
  kArgumentLength,
  kUpdating,
};
inline constexpr std::size_t kJobFieldCount = static_cast<std::size_t>(JobField::kUpdating) + 1;

struct FieldSet {
  expr::VariableSet bits = 0;

  constexpr FieldSet() = default;
  constexpr explicit FieldSet(expr::VariableSet set) : bits(set) {}
  constexpr FieldSet(std::initializer_list<JobField> fields) {
    for (const JobField field : fields) add(field);
  }
  constexpr void add(JobField field) { bits |= expr::VariableSet{1} << static_cast<int>(field); }
  [[nodiscard]] constexpr bool has(JobField field) const { return meets({field}); }
  [[nodiscard]] constexpr bool meets(FieldSet other) const { return (bits & other.bits) != 0; }
  [[nodiscard]] constexpr bool empty() const { return bits == 0; }
  constexpr FieldSet& operator|=(FieldSet other) { return *this = *this | other; }
  friend constexpr FieldSet operator|(FieldSet a, FieldSet b) { return FieldSet(a.bits | b.bits); }
  friend constexpr FieldSet operator&(FieldSet a, FieldSet b) { return FieldSet(a.bits & b.bits); }
  friend constexpr FieldSet operator-(FieldSet a, FieldSet b) { return FieldSet(a.bits & ~b.bits); }
  friend constexpr bool operator==(FieldSet, FieldSet) = default;
  [[nodiscard]] std::vector<JobField> fields() const;
};

/// What a job may have several of. The entries of kSizeAxis are the two ends of `--nodes=2-4`.
enum JobAxis : std::size_t { kPartitionAxis, kQosAxis, kReservationAxis, kGpuTypeAxis, kSizeAxis };
constexpr expr::Axes axis_bit(JobAxis axis) { return static_cast<expr::Axes>(1U << axis); }

/// The fields as the variables of an expression, in the order of JobField.
std::span<const expr::Variable> job_variables();
const expr::Variable& variable_of(JobField field);
inline std::string_view name_of(JobField field) { return variable_of(field).name; }
std::optional<JobField> find_job_field(std::string_view name);
Names names_of(FieldSet fields);

inline constexpr FieldSet kAllFields{(expr::VariableSet{1} << kJobFieldCount) - 1};
/// Who the user is: no option of a job gives these.
inline constexpr FieldSet kUserFields{JobField::kUser, JobField::kUid, JobField::kGroups,
                                      JobField::kOwners};
/// What `expect` and `explain` can say of a job.
inline constexpr FieldSet kOptionFields =
    kAllFields - FieldSet{JobField::kUser, JobField::kGroups, JobField::kOwners,
                          JobField::kPartitionMaxTime, JobField::kUpdating};
/// Routing reads these.
inline constexpr FieldSet kPlacementFields =
    kOptionFields - FieldSet{JobField::kRequeue,      JobField::kName,     JobField::kComment,
                             JobField::kAdminComment, JobField::kWckey,    JobField::kLicenses,
                             JobField::kWorkDir,      JobField::kOutput,   JobField::kError,
                             JobField::kMailUser,     JobField::kWantsMail};
inline constexpr FieldSet kMemoryFields{JobField::kMemory, JobField::kMemPerCpu};
inline constexpr FieldSet kDirectoryFields{JobField::kUser, JobField::kGroups, JobField::kOwners};
inline constexpr FieldSet kSettableFields =
    kAllFields - kUserFields -
    FieldSet{JobField::kPartitionMaxTime, JobField::kCpus,           JobField::kCpusPerNode,
             JobField::kInteractive,      JobField::kArraySize,      JobField::kWantsMail,
             JobField::kArgumentCount,    JobField::kArgumentLength, JobField::kUpdating};
inline constexpr FieldSet kListFields{JobField::kPartition, JobField::kConstraint,
                                      JobField::kExclude, JobField::kLicenses,
                                      JobField::kAdminComment};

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
