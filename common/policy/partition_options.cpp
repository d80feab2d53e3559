// `pools`, `partition_options` and `ignore_partitions`: how the policy's partitions stand to the
// site's own.

#include "policy/partition_options.hpp"

#include <fnmatch.h>

#include <array>
#include <utility>

#include "base/slurm_syntax.hpp"
#include "policy/section.hpp"

namespace steward {
namespace {

constexpr std::size_t kMostPatterns = 1000;

// An unknown key or a bad value in slurm.conf stops the controller and every client, and Slurm
// reads `OverTimeLimit=1h` as one minute. So each value is read here, and written in Slurm's form.

constexpr std::uint64_t kLargestShort = 65'533;

bool means_no_limit(const Field& field) {
  return has(Names{"unlimited", "infinite", "-1"}, lower(field.word()));
}

std::string as_names(const Field& field) { return join(field.names()); }

std::string as_flag(const Field& field) {
  const std::string word = field.word();
  return word == "1" || (word != "0" && field.flag()) ? "YES" : "NO";
}

template <std::uint64_t Most>
std::string as_number(const Field& field) {
  const std::uint64_t number = parse_whole(field.word()).value_or(Most + 1);
  if (number > Most) field.refuse(text("expected a whole number from 0 to {}", Most));
  return std::to_string(number);
}

std::string as_limit(const Field& field) {
  return means_no_limit(field) ? "UNLIMITED" : as_number<INT32_MAX>(field);
}

std::string as_size(const Field& field) {
  return means_no_limit(field) ? "0" : std::to_string(field.take(parse_size(field.word())));
}

std::string as_time(const Field& field) { return format_time(field.time()); }

std::string as_minutes(const Field& field) {
  if (means_no_limit(field)) return "UNLIMITED";
  const std::int64_t minutes = field.word() == "0" ? 0 : field.time().count();
  if (std::cmp_greater(minutes, kLargestShort))
    field.refuse(text("expected at most {} minutes, or UNLIMITED", kLargestShort));
  return std::to_string(minutes);
}

/// A bare number is seconds here, as it is in slurm.conf.
template <std::uint64_t Most>
std::string as_seconds(const Field& field) {
  const auto bare = parse_whole(field.word());
  const std::uint64_t seconds = bare ? *bare : field.take(parse_seconds(field.word())).count();
  if (seconds > Most) field.refuse(text("expected at most {} seconds", Most));
  return std::to_string(seconds);
}

std::string as_suspend_time(const Field& field) {
  return means_no_limit(field) ? "INFINITE" : as_seconds<INT32_MAX>(field);
}

std::string as_sharing(const Field& field) {
  const std::string word = lower(field.word());
  const auto parts = split(word, ':');
  const bool takes_count = parts.front() == "yes" || parts.front() == "force";
  const bool is_sound = parts.size() == 1 ? takes_count || word == "no" || word == "exclusive"
                                          : takes_count && parts.size() == 2 &&
                                                parse_whole(parts.back()).value_or(0) > 0;
  if (!is_sound) field.refuse("expected NO, EXCLUSIVE, YES or FORCE, or such as FORCE:2");
  return field.word();
}

std::string as_weights(const Field& field) {
  Names weights;
  for (const std::string& item : field.names()) {
    const auto parts = split(item, '=');
    const std::string_view name = trim(parts.front());
    const std::string_view weight = trim(parts.back());
    const bool has_unit = !weight.empty() && has(std::string_view("kmgtpKMGTP"), weight.back());
    if (parts.size() != 2 || name.empty() || has(name, ' ') ||
        !parse_decimal(weight.substr(0, weight.size() - (has_unit ? 1 : 0))))
      field.refuse(text("'{}' is not such as CPU=1 or Mem=0.25G", printable(item)));
    weights.push_back(text("{}={}", name, weight));
  }
  return join(weights);
}

struct PartitionKey {
  std::string_view name;
  std::string (*read)(const Field&);
  std::string_view choices = {};  ///< In place of `read`.
  unsigned since = 0;             ///< The first release that has it.
};

constexpr auto kPartitionKeys = std::to_array<PartitionKey>({
    {"AllocNodes", as_names},
    {"AllowQos", as_names},
    {"Alternate", as_names},
    {"CpuBind", nullptr, "none,socket,ldom,core,thread,off"},
    {"DefaultTime", as_time},
    {"DefCpuPerGPU", as_number<kLargestShort>},
    {"DefMemPerCPU", as_size},
    {"DefMemPerGPU", as_size},
    {"DefMemPerNode", as_size},
    {"DenyAccounts", as_names},
    {"DenyQos", as_names},
    {"DisableRootJobs", as_flag},
    {"Exclusive", nullptr, "no,none,node,user,topo", 2605},
    {"ExclusiveTopo", as_flag, "", 2405},
    {"ExclusiveUser", as_flag},
    {"GraceTime", as_seconds<INT32_MAX>},
    {"Hidden", as_flag},
    {"LLN", as_flag},
    {"MaxCPUsPerNode", as_limit},
    {"MaxCPUsPerSocket", as_limit, "", 2302},
    {"MaxMemPerCPU", as_size},
    {"MaxMemPerNode", as_size},
    {"MaxNodes", as_limit},
    {"MinNodes", as_number<INT32_MAX>},
    {"OverSubscribe", as_sharing},
    {"OverTimeLimit", as_minutes},
    {"PowerDownOnIdle", as_flag, "", 2302},
    {"PreemptMode", nullptr, "off,cancel,requeue,suspend"},
    {"PriorityJobFactor", as_number<kLargestShort>},
    {"PriorityTier", as_number<kLargestShort>},
    {"QOS", as_names},
    {"ReqResv", as_flag},
    {"ResumeTimeout", as_seconds<kLargestShort>},
    {"RootOnly", as_flag},
    {"SelectTypeParameters", nullptr, "cr_core,cr_core_memory,cr_socket,cr_socket_memory"},
    {"State", nullptr, "up,down,drain,inactive"},
    {"SuspendTime", as_suspend_time},
    {"SuspendTimeout", as_seconds<kLargestShort>},
    {"Topology", as_names, "", 2505},
    {"TRESBillingWeights", as_weights},
});
constexpr std::string_view kPolicysKeys =
    "partitionname,nodes,allowgroups,allowaccounts,maxtime,default,priority";

Setting read_setting(const Field& field) {
  const auto* key =
      std::find_if(kPartitionKeys.begin(), kPartitionKeys.end(),
                   [&](const PartitionKey& known) { return same_word(known.name, field.key()); });
  if (key == kPartitionKeys.end()) {
    Names keys;
    for (const PartitionKey& known : kPartitionKeys) keys.emplace_back(known.name);
    field.refuse(has(split_list(kPolicysKeys), lower(field.key()))
                     ? "the owners and classes decide this setting"
                     : "not a partition setting of slurm.conf" + suggestion(field.key(), keys));
    return {};
  }
  const std::string name(key->name);
  if (field.yaml().scalar.empty() && field.yaml().items.empty()) return {name, ""};
  if (slurm_release() < key->since)
    field.refuse(text("this needs Slurm {}.{:02} or later", key->since / 100, key->since % 100));
  return {name, key->read != nullptr ? key->read(field) : field.one_of(split_list(key->choices))};
}

void read_options(const Field& field, const Section& section, Policy& policy) {
  for (const Field& entry : section.entries(field, kMostPatterns)) {
    PartitionOptions options{entry.key(), entry.place(), {}};
    for (const Field& setting : entry.entries(kPartitionKeys.size()))
      options.settings.push_back(read_setting(setting));
    policy.partition_options.push_back(std::move(options));
  }
  // Later entries win, and a plain name wins over every glob.
  std::stable_partition(policy.partition_options.begin(), policy.partition_options.end(),
                        [](const PartitionOptions& options) {
                          return options.pattern.find_first_of("*?[") != std::string::npos;
                        });
}

void read_pools(const Field& field, const Section& /*section*/, Policy& policy) {
  const Names names = field.names();
  if (names.size() > kMostPools)
    return field.refuse(text("there are at most {} pools", kMostPools));
  Names& pools = policy.pools.emplace();
  for (const std::string& name : names) add_once(pools, name);
  policy.pools_place = field.place();
  if (!pools.empty()) policy.plugins.require(&Plugins::job_submit, "pools");
}

void read_ignored(const Field& field, const Section& /*section*/, Policy& policy) {
  policy.ignored_partitions = field.names();
}

}  // namespace

bool PartitionOptions::matches(const std::string& partition) const {
  return fnmatch(pattern.c_str(), partition.c_str(), 0) == 0;
}

Section pools_section() { return {"pools", {}, read_pools}; }
Section partition_options_section() { return {"partition_options", {}, read_options}; }

Section ignore_partitions_section() { return {"ignore_partitions", {}, read_ignored}; }

}  // namespace steward
