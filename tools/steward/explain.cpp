// `steward explain`: what becomes of a job, and why. explain_job.cpp reads the options that
// describe one, and explain_ticket.cpp tells where a queued one stands.

#include <unistd.h>

#include "admission/route.hpp"
#include "askers.hpp"
#include "explain_job.hpp"
#include "explain_ticket.hpp"
#include "lang/spec_nodes.hpp"
#include "report/explanation.hpp"

namespace steward {
namespace {

struct ExplainOptions {
  std::optional<std::string> job;
  std::string user;
  std::optional<std::string> groups;
  JobDescription description;
};

struct Subject {
  Identity user;
  Job job;
  std::optional<QueuedJob> queued;
};

Result<Subject> queued_subject(const Context& context, const std::string& name) {
  if (!has_controller(context)) return fail("this needs the controller, which does not answer");
  const Result<QueuedJob> queued = load_queued_job(name);
  if (!queued) return failure_of(queued);
  const auto jobs = load_jobs(context.site->nodes(), queued->id);
  if (!jobs) return failure_of(jobs);
  const JobInfo& info = jobs->front();
  const auto user = look_up_uid(info.uid);
  if (!user) return fail("the user directory does not answer for uid {}", info.uid);
  return Subject{*user, info.job, *queued};
}

Result<Subject> described_subject(const Context& context, const ExplainOptions& options) {
  const Result<Identity> user =
      options.groups ? Identity{std::nullopt, options.user, "", sorted(split_list(*options.groups))}
                     : user_named(options.user);
  if (!user) return failure_of(user);
  Result<Job> job = described_job(options.description, context.site->nodes());
  if (!job) return failure_of(job);
  if (!job->uid) job->uid = user->uid;
  std::array<char, 256> host{};  // For AllocNodes.
  if (gethostname(host.data(), host.size() - 1) == 0)
    job->submit_host = split(host.data(), '.').front();
  return Subject{*user, std::move(*job)};
}

/// Every field, so that a program finds the same ones in each answer.
Json blank_answer(const Subject& subject, const Explanation& explanation) {
  const auto& refusal = explanation.refusal;
  return {{"accepted", !refusal},
          {"refused", refusal ? Json(refusal->reason) : Json()},
          {"refused_by", !refusal                          ? Json()
                         : explanation.is_refused_by_slurm ? Json("slurm")
                                                           : Json(refusal->id)},
          {"warnings", explanation.warnings},
          {"user", subject.user.name},
          {"account", explanation.admission.job.account},
          {"member_of", Json::array()},
          {"class", nullptr},
          {"time", nullptr},
          {"qos", nullptr},
          {"partitions", Json::array()},
          {"preemptible_in", explanation.preemptible_in},
          {"owners", Json::array()},
          {"nodes", ""},
          {"parts", Json::array()},
          {"guarantee", nullptr},
          {"most_nodes", nullptr},
          {"held_for_others", nullptr},
          {"free_now", nullptr},
          {"matched_rules", Json::array()},
          {"closed", Json::array()},
          {"rules", Json::array()}};
}

void describe_steps(const Site& site, const Explanation& explanation, Json& answer) {
  const Job& job = explanation.admission.job;
  for (const Membership& membership : site.memberships(job))
    answer["member_of"].push_back(site.owners[membership.owner].entry->name);
  for (const RuleOutcome& outcome : explanation.admission.rules) {
    answer["matched_rules"].push_back({{"rule", outcome.rule->name},
                                       {"effect", describe(outcome)},
                                       {"changed", names_of(outcome.changed)},
                                       {"audit", outcome.is_audit}});
  }
  for (const Closed& closed : explanation.closed) {
    answer["closed"].push_back(
        {{"partition", closed.partition->name}, {"gate", closed.gate}, {"reason", closed.reason}});
  }
  for (const Explanation::Loss& loss : explanation.losses) {
    answer["rules"].push_back({{"rule", loss.step},
                               {"lost", loss.lost.size()},
                               {"left", loss.left},
                               {"lost_nodes", site.nodes().hostlist(loss.lost)}});
  }
}

void describe_route(const Site& site, const Explanation& explanation, Json& answer) {
  const Admission& admission = explanation.admission;
  const Job& job = admission.job;
  const Routed& routed = admission.route;
  answer["class"] = routed.job_class != nullptr ? Json(routed.job_class->name) : Json();
  answer["time"] = job.time_limit ? Json(format_time(*job.time_limit)) : Json();
  answer["qos"] = admission.edits.has(Edit::kQos) ? Json(job.qos) : Json();
  for (const Partition* partition : routed.partitions)
    answer["partitions"].push_back(partition->name);
  const OwnerOrder order = owners_reached(site, routed);
  for (const Names* owners : {&order.ranked, &order.others}) {
    for (const std::string& owner : *owners) answer["owners"].push_back(owner);
  }
  answer["nodes"] = site.nodes().hostlist(explanation.nodes);
  const auto placement = SpecNodes::of(site.catalog, spec_in_features(job.features).value_or(""));
  for (std::size_t i = 0; placement && i < placement->spec().size(); ++i) {
    answer["parts"].push_back(
        {{"part", placement->spec()[i].source},
         {"nodes", site.nodes().hostlist(placement->pool(i) & explanation.nodes)}});
  }
}

/// Gives the idle nodes that are held for others.
NodeSet describe_guarantees(const Site& site, const Occupancy* now, const Explanation& explanation,
                            Json& answer) {
  const Admission& admission = explanation.admission;
  GuaranteeEffect effect = effect_of_guarantees(
      site, now, admission.job, length_of(admission.job, admission.route), explanation.nodes);
  answer["guarantee"] = or_null(join(effect.own));
  answer["most_nodes"] = effect.most_nodes;
  if (now == nullptr) return {};
  answer["held_for_others"] = site.nodes().hostlist(effect.held);
  answer["free_now"] = site.nodes().hostlist(effect.free_now);
  return std::move(effect.held);
}

void print_answer(const Style& style, const Json& answer) {
  const auto word = [](const Json& value) {
    return value.is_string() ? value.get<std::string>() : value.dump();
  };
  for (const auto& [key, value] : answer.items()) {
    if (key == "matched_rules") break;
    if (value.is_null() || value.empty() || value.is_boolean() || key == "refused_by") continue;
    Names items;
    for (const Json& item : value.is_array() ? value : Json::array({value})) {
      items.push_back(item.is_object() ? text("{} from {}", word(item["part"]), word(item["nodes"]))
                                       : word(item));
    }
    std::string label = key == "warnings" ? "warning" : key;
    std::replace(label.begin(), label.end(), '_', ' ');
    if (key != "warnings") items = {join(items, ", ")};
    for (const std::string& item : items) {
      if (!item.empty()) print_labelled(label, item);
    }
  }
  for (const Json& rule : answer["matched_rules"])
    print_labelled("rule", text("{} {}", word(rule["rule"]), word(rule["effect"])));
  for (const Json& closed : answer["closed"]) {
    const std::string reason = word(closed["reason"]);
    print_labelled("closed", reason.starts_with("partition " + word(closed["partition"]))
                                 ? reason
                                 : text("partition {}: {}", word(closed["partition"]), reason));
  }
  Json losses = Json::array();
  std::copy_if(answer["rules"].begin(), answer["rules"].end(), std::back_inserter(losses),
               [](const Json& row) { return row["lost"] != 0; });
  if (losses.empty()) return;
  print_line("");
  print_table(style, {"rule", "lost", "left", "lost_nodes"}, losses);
}

Result<Explanation> explain(const Context& context, const ExplainOptions& options,
                            const Subject& subject) {
  const bool is_private = !subject.queued && subject.user.uid && is_private_user(subject.user);
  if (is_private) print_error("PrivateData hides that user's accounts, so they are not tested");
  const auto records =
      is_private ? std::make_unique<Records>() : records_for(context, subject.user.name);
  const Request request{
      .job = subject.job, .options = options.description.spank, .records = records.get()};
  if (subject.queued) return explain_queued(*context.site, request, subject.queued->partitions);
  for (const std::string& name : split_list(subject.job.reservation_name)) {
    if (!has_controller(context)) return fail("--reservation needs the controller");
    if (!records->reservation(name)) {
      return fail("there is no reservation {}{}", printable(name),
                  context.hidden.reservations || context.hidden.nodes ? " that you may see" : "");
    }
  }
  Explanation explanation = explain_request(*context.site, request);
  // Such an option is a mistake in the command, like any other that cannot be read.
  if (explanation.refusal && explanation.refusal->id == "options")
    return fail("{}", explanation.refusal->reason);
  return explanation;
}

Result<int> run_explain(const Common& common, const ExplainOptions& options) {
  // With another slurm.conf, only a command that needs the controller asks it.
  const bool needs_controller = options.job || !options.description.job.reservation_name.empty();
  const bool insists = needs_controller && (common.offline || !common.conf.empty());
  const auto context = load_sound_context(common, insists ? Source::kController : Source::kEither);
  if (!context) return failure_of(context);
  const Site& site = *context->site;
  Result<Subject> subject =
      options.job ? queued_subject(*context, *options.job) : described_subject(*context, options);
  if (!subject) return failure_of(subject);
  subject->job.user = &subject->user;
  const Result<Explanation> explanation = explain(*context, options, *subject);
  if (!explanation) return failure_of(explanation);

  std::optional<Occupancy> occupancy;
  if (context->live && !context->hidden.jobs && (options.job || !site.guarantees.empty())) {
    Result<Occupancy> loaded = load_occupancy(*context);
    if (!loaded) return failure_of(loaded);
    occupancy.emplace(std::move(*loaded));
  }
  const Occupancy* now = occupancy ? &*occupancy : nullptr;
  Json answer = blank_answer(*subject, *explanation);
  describe_steps(site, *explanation, answer);
  NodeSet held;
  if (!explanation->refusal && !explanation->admission.route.partitions.empty()) {
    describe_route(site, *explanation, answer);
    if (!site.guarantees.empty()) held = describe_guarantees(site, now, *explanation, answer);
  }
  Result<Json> ticket = Json::object();
  if (const auto& queued = subject->queued) {
    ticket =
        ticket_json(*context, std::string(trim(options.job.value_or(""))), *queued, subject->job,
                    suitable_nodes(site, *explanation, queued->partitions), held, now);
  }
  if (!ticket) return failure_of(ticket);
  if (common.style.json) {
    ticket->update(answer);
    print_json(*ticket);
    return EXIT_SUCCESS;
  }
  if (site.policy->audit)
    print_error("the policy is an audit; this is what it would do if enforced");
  if (subject->queued) print_ticket(*ticket);
  if (subject->queued && explanation->refusal) {
    print_line("The job stays as it is, but the policy would refuse a new one like it.");
  }
  print_answer(common.style, answer);
  return EXIT_SUCCESS;
}

}  // namespace

Command explain_command() {
  static ExplainOptions options;
  std::vector<Flag> flags{
      {"job", &options.job, "A job's id; or describe one with the options"},
      {"-u,--user", &options.user, "The user; by default, you", "", "job"},
      {"--groups,--group", &options.groups, "Suppose that the user is in these groups", "", "job"}};
  for (Flag& flag : job_flags(options.description)) flags.push_back(std::move(flag));
  return {"explain", "Show why a job waits, or where one may run and why not elsewhere", flags,
          [](const Common& common) { return run_explain(common, options); }};
}

}  // namespace steward
