#include "context.hpp"

#include <thread>

#include "policy/loader.hpp"
#include "review/adopted.hpp"
#include "slurm/client/accounts.hpp"
#include "slurm/client/privacy.hpp"
#include "slurm/configured.hpp"
#include "slurm/policy_file.hpp"

namespace steward {
namespace {

enum class Wanted { kFile, kInForce };

using Text = std::optional<std::string>;

std::string digest_of(const Text& source) { return source ? policy_digest(*source) : ""; }

/// Gives the controller time for an edit that was made just now.
Result<std::optional<ControllerStatus>> settled_status(const std::filesystem::path& path,
                                                       const std::optional<std::string>& digest) {
  for (auto tries = kEditArrivesIn / kAskEvery;; --tries) {
    auto status = load_controller_status();
    if (tries == 0 || !status || !*status || !digest) return status;
    const std::optional<UnixTime> arrival = arrival_of(path);
    if (arrival && *arrival < std::time(nullptr)) return status;
    if (status->value().digest == digest && status->value().complaint.empty()) return status;
    std::this_thread::sleep_for(kAskEvery);
  }
}

Failure not_published(const std::string& cause, const ControllerStatus& controller) {
  return fail(
      "cannot tell what is in force: {}, and the controller shows its policy ({}) only if that "
      "says 'publish: true' and has at most {} KiB; add that key, or name a copy with --policy",
      cause, printable(controller.digest), kLargestPublishedPolicy >> 10);
}

/// Beside a file that the controller has rejected, its last good copy stands in for that file, if
/// it is as open to every user.
Text last_good_text(const ControllerStatus& controller, const Result<PolicyFile>& file) {
  if (controller.complaint.empty() || (file && !file->source)) return std::nullopt;
  const Result<PolicyFile> copy = load_policy_file(last_good_path());
  return copy && copy->is_public && digest_of(copy->source) == controller.digest ? copy->source
                                                                                 : std::nullopt;
}

Result<Text> text_in_force(const Context& context, const ControllerStatus& controller,
                           const Result<PolicyFile>& file) {
  const std::string path = context.policy_path.string();
  const Text source = controller.source ? controller.source : last_good_text(controller, file);
  if (controller.digest.empty() || source) {
    if (!controller.complaint.empty()) {
      print_error("this is by the last good policy, which stays in force: " + controller.complaint);
    } else if (file && file->source) {
      print_error(text("this is by the controller's policy, from which {} differs", path));
    }
    return source;
  }
  return not_published(!file          ? file.error().message
                       : file->source ? path + " is not the controller's policy"
                                      : "this host has no steward.yaml",
                       controller);
}

Result<Text> choose_text(const Common& common, const Context& context, Wanted wanted,
                         const Result<PolicyFile>& file) {
  const bool is_absent = file && !file->source;
  if (is_absent && !common.policy.empty())
    return fail("{}: no such file", printable(common.policy));
  if (context.controller && common.policy.empty() && (wanted == Wanted::kInForce || is_absent) &&
      (!file || digest_of(file->source) != context.controller->digest))
    return text_in_force(context, *context.controller, file);
  // A file that the controller has taken, and this user may not read, is as good as absent.
  if (!file && context.controller && common.policy.empty() &&
      context.controller->complaint.empty() && !context.controller->digest.empty())
    return text_in_force(context, *context.controller, file);
  return file.map([](const PolicyFile& found) { return found.source; });
}

Result<std::shared_ptr<const Policy>> load_policy(const Common& common, Wanted wanted,
                                                  bool asks_controller, Context& context) {
  const Result<PolicyFile> file = load_policy_file(context.policy_path);
  if (asks_controller) {
    auto status = settled_status(context.policy_path, file && file->source && common.policy.empty()
                                                          ? Text(digest_of(file->source))
                                                          : std::nullopt);
    if (!status) return failure_of(status);
    context.controller = std::move(*status);
  }
  const Result<Text> source = choose_text(common, context, wanted, file);
  if (!source) return failure_of(source);
  if (!*source) return std::make_shared<const Policy>();
  const bool is_the_file = file && file->source == *source;
  Result<Policy> policy = parse_policy(
      **source, is_the_file ? context.policy_path.string() : "the controller's steward.yaml");
  if (!policy) return failure_of(policy);
  context.digest = policy_digest(**source);
  return std::make_shared<const Policy>(std::move(*policy));
}

Result<void> load_live(Source source, Context& context) {
  context.hidden = hidden_from_caller();
  if (!context.hidden.nodes)
    return load_cluster().map([&](LiveCluster live) { context.live = std::move(live); });
  const char* cause = "PrivateData shows the controller's nodes and partitions to operators only";
  if (source == Source::kController) return fail("{}", cause);
  print_error(text("{}, so this is by slurm.conf", cause));
  return {};
}

/// A user is in a partition's group under whichever name AllowGroups has for it.
void watch_partition_groups(const Cluster& cluster, const Names& watched) {
  Names groups;
  for (const Partition& partition : cluster.partitions()) {
    for (const std::string& group : partition.groups) {
      if (!std::binary_search(watched.begin(), watched.end(), group)) groups.push_back(group);
    }
  }
  watch_groups(sorted(std::move(groups)));
}

/// The controller's amounts are the last good ones. For any other policy they are worked out here,
/// as it would.
void adopt(const std::shared_ptr<const Policy>& policy, UnixTime time, Context& context) {
  const Names keys = adopted_keys(*policy);
  if (keys.empty()) return;
  const ControllerStatus* controller = context.controller ? &*context.controller : nullptr;
  const bool is_in_force = controller != nullptr && controller->digest == policy->digest &&
                           controller->adopted.size() == keys.size();
  for (std::size_t i = 0; is_in_force && i < keys.size(); ++i) {
    if (!controller->adopted[i].empty()) context.roster.amounts[keys[i]] = controller->adopted[i];
  }
  const bool is_audit = std::ranges::any_of(policy->guarantees, &GuaranteeEntry::is_audit);
  if (is_in_force && controller->refused_amounts == 0 &&
      (!is_audit || context.roster.amounts.size() == keys.size()))
    return;
  const bool names_account = !keys.front().starts_with(limit_key(kWithQos, ""));
  const auto records =
      context.live ? load_records(*context.live, names_account ? "" : "root") : nullptr;
  if (!records || is_hidden(Private::kUsage) || is_hidden(Private::kUsers)) {
    context.of_amounts.notes.emplace_back(
        "the GrpTRES that guarantees adopt cannot be seen from here, and are not checked");
    return;
  }
  const auto& cluster = context.live->cluster;
  Adoption adoption = adopt_amounts(policy, cluster, context.roster,
                                    wanted_amounts(*policy, *records, cluster->settings()), time);
  context.of_amounts = std::move(adoption.findings);
  if (!is_in_force) context.roster.amounts = std::move(adoption.amounts);
}

Result<Context> load(const Common& common, Source source, Wanted wanted) {
  const auto conf = open_configuration(common.conf);
  if (!conf) return failure_of(conf);
  const Result<UnixTime> at = common.at.empty() ? 0 : parse_at(common.at);
  if (!at) return failure_of(at);
  Context context;
  context.conf_path = *conf;
  context.policy_path = common.policy.empty() ? conf->parent_path() / "steward.yaml"
                                              : std::filesystem::path(common.policy);
  // Whoever names another slurm.conf wants to hear about that file.
  const bool may_ask =
      source == Source::kController || (source == Source::kEither && common.conf.empty());
  const bool asks_controller = may_ask && !common.offline && controller_answers();
  const auto policy = load_policy(common, wanted, asks_controller, context);
  if (!policy) return failure_of(policy);
  if (asks_controller) {
    if (const auto loaded = load_live(source, context); !loaded) return failure_of(loaded);
  } else if (source == Source::kController) {
    return fail("this needs the controller, which {}",
                common.offline ? "--offline rules out" : "does not answer");
  }
  const auto cluster = context.live ? context.live->cluster : configured_cluster();
  const Names groups = policy.value()->named(&Members::groups);
  watch_partition_groups(*cluster, groups);
  context.roster = look_up_roster(policy.value()->named(&Members::users), groups);
  const UnixTime time = common.at.empty() ? std::time(nullptr) : *at;
  adopt(*policy, time, context);
  context.site = bind_site(*policy, cluster, context.roster, time);
  return context;
}

}  // namespace

Result<Context> load_context(const Common& common, Source source) {
  return load(common, source, Wanted::kFile);
}

Result<Context> load_sound_context(const Common& common, Source source) {
  Result<Context> context = load(common, source, Wanted::kInForce);
  if (context && !context->site->findings.errors.empty())
    return fail("{}", context->site->findings.errors.front());
  return context;
}

Result<void> add_controller(const Common& common, Context& context) {
  if (common.offline || !controller_answers()) return {};
  auto status =
      settled_status(context.policy_path,
                     common.policy.empty() ? Text(context.digest.value_or("")) : std::nullopt);
  if (!status) return failure_of(status);
  context.controller = std::move(*status);
  if (!context.digest && context.controller && !context.controller->digest.empty())
    return fail(
        "the controller has a policy in force, but this host has no steward.yaml; name a copy with "
        "--policy");
  context.hidden = hidden_from_caller();
  if (context.hidden.nodes) return {};
  return load_cluster().map([&](LiveCluster live) { context.live = std::move(live); });
}

Result<UnixTime> parse_at(const std::string& moment) {
  const std::string word = lower(trim(moment));
  if (word.starts_with("now") || word == "today" || word == "tomorrow") {
    if (const std::optional<UnixTime> time = parse_moment(word)) return *time;
  }
  const Result<UnixTime> time = parse_date(moment, DayEdge::kStart);
  return time ? time : fail("--at: {}", time.error().message);
}

// A file that is moved into place keeps the time at which it was written, but not its ctime.
std::optional<UnixTime> arrival_of(const std::filesystem::path& policy) {
  std::optional<UnixTime> last;
  for (const FileStamp& stamp : PolicyStamper(policy).stamp())
    last = std::max(last, changed_at(stamp));
  return last ? std::optional(*last + kEditArrivesIn.count()) : std::nullopt;
}

Result<void> require_all_jobs(const Context& context) {
  if (!context.hidden.jobs) return {};
  return fail(
      "PrivateData=jobs shows other users' jobs to operators only, so the counts would be wrong");
}

std::filesystem::path plugin_folder() {
  return (std::filesystem::read_symlink("/proc/self/exe").parent_path() / STEWARD_PLUGINS_FROM_BIN)
      .lexically_normal();
}

}  // namespace steward
