// `partition_options` and `ignore_partitions`: how the policy's partitions stand to the site's own.

#include "policy/partition_options.hpp"

#include <fnmatch.h>
#include "policy/section.hpp"

namespace steward {
namespace {

constexpr std::size_t kMostPatterns = 1000;

// An unknown key in slurm.conf stops the controller, so only these get through.
constexpr std::string_view kKeys =
    "AllocNodes,AllowQos,Alternate,CpuBind,DefaultTime,DefCpuPerGPU,DefMemPerCPU,DefMemPerGPU,"
    "DefMemPerNode,DenyAccounts,DenyQos,DisableRootJobs,Exclusive,ExclusiveTopo,ExclusiveUser,"
    "GraceTime,Hidden,LLN,MaxCPUsPerNode,MaxCPUsPerSocket,MaxMemPerCPU,MaxMemPerNode,MaxNodes,"
    "MinNodes,OverSubscribe,OverTimeLimit,PowerDownOnIdle,PreemptMode,PriorityJobFactor,"
    "PriorityTier,QOS,ReqResv,ResumeTimeout,RootOnly,SelectTypeParameters,State,SuspendTime,"
    "SuspendTimeout,Topology,TRESBillingWeights";
constexpr std::string_view kPolicysKeys =
    "partitionname,nodes,allowgroups,allowaccounts,maxtime,default,priority";

/// The settings that Steward reads itself, or that slurm.conf takes in one spelling only.
std::string checked_value(const std::string& key, const Field& field) {
  if (key == "PreemptMode") return field.one_of({"off", "cancel", "requeue", "suspend"});
  if (key == "DefaultTime") return format_time(field.time());
  if (key.find("MemPer") != std::string::npos)
    return std::to_string(field.take(parse_size(field.word())));
  if (key == "PriorityTier" && parse_whole(field.word()).value_or(UINT16_MAX) > 65'533)
    field.refuse("expected a whole number from 0 to 65533");
  return join(field.names());
}

Setting read_setting(const Field& field, const Names& keys) {
  const auto key = std::find_if(keys.begin(), keys.end(), [&](const std::string& known) {
    return same_word(known, field.key());
  });
  if (key == keys.end()) {
    field.refuse(has(split_list(kPolicysKeys), lower(field.key()))
                     ? "the owners and classes decide this setting"
                     : "not a partition setting of slurm.conf" + suggestion(field.key(), keys));
    return {};
  }
  const bool is_empty = field.yaml().scalar.empty() && field.yaml().items.empty();
  return {*key, is_empty ? "" : checked_value(*key, field)};
}

void read_options(const Field& field, const Section& section, Policy& policy) {
  const Names keys = split_list(kKeys);
  for (const Field& entry : section.entries(field, kMostPatterns)) {
    PartitionOptions options{entry.key(), entry.place(), {}};
    for (const Field& setting : entry.entries(keys.size()))
      options.settings.push_back(read_setting(setting, keys));
    policy.partition_options.push_back(std::move(options));
  }
  // Later entries win, and a plain name wins over every glob.
  std::stable_partition(policy.partition_options.begin(), policy.partition_options.end(),
                        [](const PartitionOptions& options) {
                          return options.pattern.find_first_of("*?[") != std::string::npos;
                        });
}

void read_ignored(const Field& field, const Section& /*section*/, Policy& policy) {
  policy.ignored_partitions = field.names();
}

}  // namespace

bool PartitionOptions::matches(const std::string& partition) const {
  return fnmatch(pattern.c_str(), partition.c_str(), 0) == 0;
}

Section partition_options_section() { return {"partition_options", {}, read_options}; }

Section ignore_partitions_section() { return {"ignore_partitions", {}, read_ignored}; }

}  // namespace steward
