#include "context.hpp"

#include "policy/loader.hpp"
#include "slurm/configured.hpp"

namespace steward {
namespace {

Result<std::shared_ptr<const Policy>> load_policy(const Common& common, Context& context) {
  const auto source = read_policy_file(context.policy_path);
  if (!source) return failure_of(source);
  if (!*source && !common.policy.empty()) return fail("{}: no such file", printable(common.policy));
  if (!*source) return std::make_shared<const Policy>();
  Result<Policy> policy = parse_policy(**source, context.policy_path.string());
  if (!policy) return failure_of(policy);
  context.digest = policy_digest(**source);
  return std::make_shared<const Policy>(std::move(*policy));
}

}  // namespace

Result<Context> load_context(const Common& common, Source source) {
  const auto conf = open_configuration(common.conf);
  if (!conf) return failure_of(conf);
  Context context;
  context.policy_path = common.policy.empty() ? conf->parent_path() / "steward.yaml"
                                              : std::filesystem::path(common.policy);
  const auto policy = load_policy(common, context);
  if (!policy) return failure_of(policy);
  context.roster = look_up_roster(policy.value()->named(&Members::users),
                                  policy.value()->named(&Members::groups));

  // Whoever names another slurm.conf wants to hear about that file.
  const bool may_ask =
      source == Source::kController || (source == Source::kEither && common.conf.empty());
  if (may_ask && !common.offline && controller_answers()) {
    Result<LiveCluster> live = load_cluster();
    if (!live) return failure_of(live);
    context.live = std::move(*live);
  } else if (source == Source::kController) {
    return fail("this needs the controller, which {}",
                common.offline ? "--offline rules out" : "does not answer");
  }
  context.site = bind_site(*policy, context.live ? context.live->cluster : configured_cluster(),
                           context.roster);
  return context;
}

Result<Context> load_sound_context(const Common& common, Source source) {
  Result<Context> context = load_context(common, source);
  if (context && !context->site->findings.errors.empty())
    return fail("{}", context->site->findings.errors.front());
  return context;
}

std::filesystem::path plugin_folder() {
  return (std::filesystem::read_symlink("/proc/self/exe").parent_path() / STEWARD_PLUGINS_FROM_BIN)
      .lexically_normal();
}

}  // namespace steward
