// `steward explain`: what becomes of a job, and why. explain_job.cpp reads the options that
// describe one, and explain_ticket.cpp tells where a queued one stands.

#include <unistd.h>

#include "askers.hpp"
#include "commands.hpp"
#include "explain_job.hpp"
#include "explain_ticket.hpp"
#include "lang/spec_nodes.hpp"
#include "plugin_order.hpp"
#include "report/explanation.hpp"
#include "routing/route.hpp"
#include "routing/sizes.hpp"

namespace steward {
namespace {

struct ExplainOptions {
  std::string user;
  std::optional<std::string> groups;
  JobDescription description;
};

/// A job, or one component of a het job.
struct Subject {
  Identity user;
  Job job;
  std::optional<QueuedJob> queued;
  JobOptions options = {};
  bool has_bad_gres = false;
};

/// Nothing if the words describe a job.
std::optional<std::string> job_id_in(const Names& words) {
  std::error_code error;
  if (words.size() != 1 || words.front().starts_with('-')) return std::nullopt;
  const bool is_id = words.front().find_first_not_of("0123456789_+") == std::string::npos;
  return is_id || !std::filesystem::exists(words.front(), error) ? std::optional(words.front())
                                                                 : std::nullopt;
}

Result<std::vector<Subject>> queued_subject(const Context& context, const std::string& name) {
  if (!has_controller(context)) return fail("this needs the controller, which does not answer");
  const Result<QueuedJob> queued = load_queued_job(name);
  if (!queued) return failure_of(queued);
  const auto jobs = load_jobs(context.site->nodes(), queued->id);
  if (!jobs) return failure_of(jobs);
  const JobInfo& info = jobs->front();
  const auto user = look_up_uid(info.uid);
  if (!user) return fail("the user directory does not answer for uid {}", info.uid);
  return std::vector{Subject{*user, info.job, *queued}};
}

Result<std::vector<Subject>> described_subject(const Context& context,
                                               const ExplainOptions& options) {
  const Result<Identity> user =
      options.groups ? Identity{std::nullopt, options.user, "", sorted(split_list(*options.groups))}
                     : user_named(options.user);
  if (!user) return failure_of(user);
  Result<Submission> submission = described_job(options.description, context.site->nodes());
  if (!submission) return failure_of(submission);
  for (const std::string& warning : submission->warnings) print_error("warning: " + warning);
  std::array<char, 256> host{};  // For AllocNodes.
  gethostname(host.data(), host.size() - 1);
  std::vector<Subject> subjects;
  for (auto& [job, spank, request] : submission->components) {
    if (!job.uid) job.uid = user->uid;
    job.submit_host = split(host.data(), '.').front();
    subjects.push_back({*user, std::move(job), std::nullopt, std::move(spank), request == nullptr});
  }
  return subjects;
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
          {"memory", nullptr},
          {"partitions", Json::array()},
          {"preemptible_in", explanation.preemptible_in},
          {"owners", Json::array()},
          {"nodes", ""},
          {"parts", Json::array()},
          {"guarantee", nullptr},
          {"most_nodes", nullptr},
          {"held_for_others", nullptr},
          {"free_now", nullptr},
          {"note", or_null(note_on_other_plugins().value_or(""))},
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
  answer["qos"] = admission.edits.has(JobField::kQos) ? Json(job.qos) : Json();
  if (routed.memory)
    answer["memory"] = text("{}, as in {}", describe(*routed.memory), routed.pool->name);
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

Result<Explanation> explain(const Context& context, const Subject& subject) {
  const bool is_private = !subject.queued && subject.user.uid && is_private_user(subject.user);
  if (is_private) print_error("PrivateData hides that user's accounts, so they are not tested");
  const auto records =
      is_private ? std::make_unique<Records>() : records_for(context, subject.user.name);
  const Request request{.job = subject.job, .options = subject.options, .records = records.get()};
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
  if (subject.has_bad_gres && !explanation.refusal) {
    explanation.refusal = {
        Refused::Cause::kNodes, "gres",
        "the cluster has no such GRES, or the options for it contradict each other"};
    explanation.is_refused_by_slurm = true;
  }
  return explanation;
}

struct Answer {
  Json ticket = Json::object();  ///< Of a queued job.
  Json fields;
};

/// `earlier` are the components before this one, which it joins.
Result<Answer> answer_for(const Context& context, const Occupancy* now, Subject& subject,
                          const std::string& id, std::vector<Job>& earlier) {
  const Site& site = *context.site;
  subject.job.user = &subject.user;
  if (subject.job.het_component) join_components(subject.job, earlier);
  const Result<Explanation> explanation = explain(context, subject);
  if (!explanation) return failure_of(explanation);
  earlier.push_back(as_component(explanation->admission));
  Answer answer{.fields = blank_answer(subject, *explanation)};
  describe_steps(site, *explanation, answer.fields);
  NodeSet held;
  if (!explanation->refusal && !explanation->admission.route.partitions.empty()) {
    describe_route(site, *explanation, answer.fields);
    if (!site.guarantees.empty())
      held = describe_guarantees(site, now, *explanation, answer.fields);
  }
  if (!subject.queued) return answer;
  return ticket_json(context, id, *subject.queued, subject.job,
                     suitable_nodes(site, *explanation, subject.queued->partitions), held, now)
      .map([&](Json ticket) {
        return Answer{std::move(ticket), answer.fields};
      });
}

void print_answers(const Style& style, const std::vector<Answer>& answers) {
  if (style.json) {
    // A het job fares as its first component does, or as the one that is refused.
    const Answer& main =
        answers.back().fields["accepted"] == true ? answers.front() : answers.back();
    Json all = main.ticket;
    all.update(main.fields);
    all["components"] = Json::array();
    for (std::size_t i = 0; answers.size() > 1 && i < answers.size(); ++i)
      all["components"].push_back(answers[i].fields);
    return print_json(all);
  }
  for (std::size_t i = 0; i < answers.size(); ++i) {
    if (i > 0) print_line("");
    if (answers.size() > 1) print_labelled("component", std::to_string(i));
    if (!answers[i].ticket.empty()) print_ticket(answers[i].ticket);
    if (!answers[i].ticket.empty() && answers[i].fields["accepted"] == false)
      print_line("The job stays as it is, but the policy would refuse a new one like it.");
    print_answer(style, answers[i].fields);
  }
}

Result<int> run_explain(const Common& common, const ExplainOptions& options) {
  const JobDescription& description = options.description;
  const std::optional<std::string> id = job_id_in(description.words);
  if (id && (!options.user.empty() || options.groups || description.is_interactive ||
             !description.fields.empty()))
    return fail("there is no script {}, and a job's id goes with no options", printable(*id));
  if (id && !common.at.empty())
    return fail("--at goes with the description of a job, not with its id");
  // With another slurm.conf, only a command that needs the controller asks it.
  const bool needs_controller =
      id || std::ranges::any_of(description.words, [](const std::string& word) {
        return word.starts_with("--reser");
      });
  const bool insists = needs_controller && (common.offline || !common.conf.empty());
  const auto context = load_sound_context(common, insists ? Source::kController : Source::kEither);
  if (!context) return failure_of(context);
  auto subjects = id ? queued_subject(*context, *id) : described_subject(*context, options);
  if (!subjects) return failure_of(subjects);
  std::optional<Occupancy> occupancy;
  if (context->live && !context->hidden.jobs && common.at.empty() &&
      (id || !context->site->guarantees.empty())) {
    Result<Occupancy> loaded = load_occupancy(*context);
    if (!loaded) return failure_of(loaded);
    occupancy.emplace(std::move(*loaded));
  }
  std::vector<Job> earlier;
  std::vector<Answer> answers;
  for (Subject& subject : *subjects) {
    Result<Answer> answer = answer_for(*context, occupancy ? &*occupancy : nullptr, subject,
                                       std::string(trim(id.value_or(""))), earlier);
    if (!answer) return failure_of(answer);
    answers.push_back(std::move(*answer));
    if (answers.back().fields["accepted"] == false) break;
  }
  if (context->site->policy->audit && !common.style.json)
    print_error("the policy is an audit; this is what it would do if enforced");
  print_answers(common.style, answers);
  return EXIT_SUCCESS;
}

}  // namespace

Command explain_command() {
  static ExplainOptions options;
  JobDescription& job = options.description;
  std::string footer =
      "Give a job's id, or describe a job as you would to sbatch: with any of its options, a "
      "script, or both.\n"
      "Among them are:\n"
      "  -A,--account, -t,--time, --time-min, -p,--partition, -q,--qos, -N,--nodes, --ntasks,\n"
      "  --ntasks-per-node, -c,--cpus-per-task, --mem, --mem-per-cpu, --mem-per-gpu, -G,--gpus,\n"
      "  --gpus-per-node, --gpus-per-task, --gres, -C,--constraint, --prefer, -w,--nodelist,\n"
      "  -x,--exclude, --reservation, --exclusive, -a,--array, -J,--job-name, -L,--licenses\n"
      "Steward adds these:";
  for (const OptionSpelling& option : kJobOptions)
    footer += text("\n  --{}={}  {}", option.name, option.argument, option.help);
  return {"explain",
          "Show why a job waits, or where one may run and why not elsewhere",
          {{"-u,--user", &options.user, "The user; by default, you"},
           {"--groups,--group", &options.groups, "Suppose that the user is in these groups"},
           {"--interactive", &job.is_interactive, "The job comes from srun or salloc"},
           {"--set", &job.fields, "FIELD=VALUE, for any field that rules read"}},
          [](const Common& common) { return run_explain(common, options); },
          &job.words,
          footer,
          true};
}

}  // namespace steward
