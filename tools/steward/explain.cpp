#include <unistd.h>

#include "admission/admit.hpp"
#include "admission/route.hpp"
#include "commands.hpp"
#include "lang/job_options.hpp"
#include "lang/spec_nodes.hpp"
#include "model/gres.hpp"
#include "occupancy.hpp"
#include "slurm/client/accounts.hpp"

namespace steward {
namespace {

struct ExplainOptions {
  std::optional<JobId> job;
  std::string user;
  std::optional<std::string> groups;
  std::string account;
  std::string time;
  std::string partition;
  std::string qos;
  std::string memory;
  std::string memory_per_cpu;
  std::string memory_per_gpu;
  std::string gres;
  std::string constraint;
  std::string nodelist;
  std::string exclude;
  std::string reservation;
  ResourceRequest resources;
  JobOptions spank;
};

struct Subject {
  Identity user;
  Job job;
};

Result<Subject> queued_job(const Site& site, JobId id) {
  const auto jobs = load_jobs(site.nodes(), id);
  if (!jobs) return failure_of(jobs);
  const JobInfo& info = jobs->front();
  const auto user = look_up_uid(info.uid);
  if (!user) return fail("the user directory does not answer for uid {}", info.uid);
  return Subject{*user, info.job};
}

Result<Identity> user_of(const ExplainOptions& options) {
  std::optional<Identity> user =
      options.user.empty() ? look_up_uid(getuid()) : look_up_user(options.user);
  if (options.groups)
    return Identity{std::nullopt, options.user, "", sorted(split_list(*options.groups))};
  if (!user) return fail("there is no user {}", printable(options.user));
  return *user;
}

/// Reads each option that was given, and keeps the first error.
class OptionReader {
 public:
  template <typename Parse, typename Field>
  void read(const char* name, const std::string& value, Parse parse, Field& field) {
    if (value.empty() || !result) return;
    const auto parsed = parse(value);
    if (parsed) {
      field = *parsed;
    } else {
      result = fail("--{}: {}", name, parsed.error().message);
    }
  }
  Result<void> result;
};

Result<Subject> described_job(const Context& context, const ExplainOptions& options) {
  const Site& site = *context.site;
  const Result<Identity> user = user_of(options);
  if (!user) return failure_of(user);
  Subject subject{*user, {}};
  Job& job = subject.job;
  job.uid = user->uid;
  job.account = lower(options.account);
  job.reservation_name = options.reservation;
  job.nodelist = options.nodelist;
  job.exclude = options.exclude;
  job.partitions = split_list(options.partition);
  job.qos = options.qos;
  job.features = options.constraint;
  job.resources = options.resources;
  job.resources.max_nodes = job.resources.min_nodes;
  if (!options.gres.empty()) job.resources.gpus_per_node = count_gpus(options.gres);
  const auto hosts = [&](const std::string& hostlist) { return site.nodes().resolve(hostlist); };
  OptionReader reader;
  reader.read("time", options.time, parse_time, job.time_limit);
  reader.read("mem", options.memory, parse_size, job.resources.memory_per_node);
  reader.read("mem-per-cpu", options.memory_per_cpu, parse_size, job.resources.memory_per_cpu);
  reader.read("mem-per-gpu", options.memory_per_gpu, parse_size, job.resources.memory_per_gpu);
  reader.read("nodelist", options.nodelist, hosts, job.required);
  reader.read("exclude", options.exclude, hosts, job.excluded);
  job.resources.all_memory = !options.memory.empty() && job.resources.memory_per_node == 0;
  if (job.time_limit == Minutes(0)) job.time_limit = kUnlimited;
  return reader.result.map([&] { return subject; });
}

Json rule_rows(const NodeTable& nodes, const Trace& trace, NodeSet& left) {
  Json rows = Json::array();
  for (const TraceStep& step : trace.steps) {
    const NodeSet lost = left - step.nodes;
    left &= step.nodes;
    rows.push_back({{"rule", step.rule},
                    {"lost", lost.size()},
                    {"left", left.size()},
                    {"lost_nodes", nodes.hostlist(lost)}});
  }
  return rows;
}

void describe_route(const Site& site, const Job& job, const Routed& routed, const NodeSet& left,
                    Json& answer) {
  answer["class"] = routed.job_class != nullptr ? Json(routed.job_class->name) : Json();
  const auto time = job.time_limit ? job.time_limit : routed.time_limit;
  answer["time"] = time ? Json(format_time(*time)) : Json();
  answer["qos"] = routed.qos ? Json(*routed.qos) : Json();
  for (const Partition* partition : routed.partitions)
    answer["partitions"].push_back(partition->name);
  const OwnerOrder order = owners_reached(site, routed);
  for (const Names* owners : {&order.ranked, &order.others}) {
    for (const std::string& owner : *owners) answer["owners"].push_back(owner);
  }
  answer["nodes"] = site.nodes().hostlist(left);
  const auto placement = SpecNodes::of(site.catalog, spec_in_features(job.features).value_or(""));
  for (std::size_t i = 0; placement && i < placement->spec().size(); ++i) {
    answer["parts"].push_back({{"part", placement->spec()[i].source},
                               {"nodes", site.nodes().hostlist(placement->pool(i) & left)}});
  }
}

Result<void> describe_guarantees(const Context& context, const Job& job, const Routed& routed,
                                 const NodeSet& left, Json& answer) {
  const Site& site = *context.site;
  const Result<Occupancy> now = context.live ? load_occupancy(context) : Occupancy();
  if (!now) return failure_of(now);
  const GuaranteeEffect effect =
      effect_of_guarantees(site, context.live ? &*now : nullptr, job, length_of(job, routed), left);
  if (!effect.own.empty()) answer["guarantee"] = join(effect.own, ",");
  answer["most_nodes"] = effect.most_nodes;
  if (!context.live) return {};
  answer["held_for_others"] = site.nodes().hostlist(effect.held);
  answer["free_now"] = site.nodes().hostlist(effect.free_now);
  return {};
}

void print_text(const Style& style, const Json& answer) {
  for (const auto& [key, value] : answer.items()) {
    if (value.is_null() || value.empty() || value.is_boolean() || key == "rules") continue;
    Names items;
    for (const Json& item : value.is_array() ? value : Json::array({value})) {
      if (item.is_object()) {
        items.push_back(
            text("{} from {}", item["part"].get<std::string>(), item["nodes"].get<std::string>()));
      } else {
        items.push_back(item.is_string() ? item.get<std::string>() : item.dump());
      }
    }
    std::string label = key + ":";
    std::replace(label.begin(), label.end(), '_', ' ');
    if (!items.front().empty()) print_line(text("{:<16} {}", label, join(items, ", ")));
  }
  Json losses = Json::array();
  std::copy_if(answer["rules"].begin(), answer["rules"].end(), std::back_inserter(losses),
               [](const Json& row) { return row["lost"] != 0; });
  if (losses.empty()) return;
  print_line("");
  print_table(style, {"rule", "lost", "left", "lost_nodes"}, losses);
}

Result<int> run_explain(const Common& common, const ExplainOptions& options) {
  const auto context = load_sound_context(
      common, options.job || !options.reservation.empty() ? Source::kController : Source::kEither);
  if (!context) return failure_of(context);
  const Site& site = *context->site;
  Result<Subject> subject =
      options.job ? queued_job(site, *options.job) : described_job(*context, options);
  if (!subject) return failure_of(subject);
  subject->job.user = &subject->user;
  const auto records = context->live ? load_records(*context->live, subject->user.name)
                                     : std::make_unique<Records>();
  for (const std::string& name : split_list(subject->job.reservation_name)) {
    if (!records->reservation(name)) return fail("there is no reservation {}", printable(name));
  }
  const Admission admission = admit(site, {.job = subject->job,
                                           .options = options.spank,
                                           .records = records.get(),
                                           .wants_trace = true});
  subject->job = admission.job;
  const Trace& trace = admission.trace;
  const Routed* routed = admission.refusal ? nullptr : &admission.route;
  Json answer{{"accepted", routed != nullptr},
              {"refused", nullptr},
              {"user", subject->user.name},
              {"account", subject->job.account},
              {"member_of", Json::array()},
              {"class", nullptr},
              {"time", nullptr},
              {"qos", nullptr},
              {"partitions", Json::array()},
              {"owners", Json::array()},
              {"nodes", ""},
              {"parts", Json::array()},
              {"guarantee", nullptr},
              {"most_nodes", nullptr},
              {"held_for_others", nullptr},
              {"free_now", nullptr}};
  for (const Membership& membership : site.memberships(&subject->user, subject->job.account)) {
    answer["member_of"].push_back(site.owners[membership.owner].entry->name);
  }
  NodeSet left = site.nodes().all();
  answer["rules"] = rule_rows(site.nodes(), trace, left);
  if (routed == nullptr) {
    answer["refused"] = admission.refusal->reason;
  } else if (!routed->partitions.empty()) {
    describe_route(site, subject->job, *routed, left, answer);
    const auto described = site.guarantees.empty()
                               ? Result<void>()
                               : describe_guarantees(*context, subject->job, *routed, left, answer);
    if (!described) return failure_of(described);
  }
  common.style.json ? print_json(answer) : print_text(common.style, answer);
  return EXIT_SUCCESS;
}

}  // namespace

Command explain_command() {
  static ExplainOptions options;
  std::vector<Flag> flags{{"job", &options.job, "A job's id; or describe one with the options"}};
  const auto add = [&](const std::string& names, auto& field, const char* help) {
    flags.push_back({names, &field, help, "", "job"});
  };
  add("-u,--user", options.user, "The user; by default, you");
  add("--groups,--group", options.groups, "Suppose that the user is in these groups");
  const char* same = "As for sbatch";
  add("-A,--account", options.account, same);
  add("-t,--time", options.time, same);
  add("-p,--partition", options.partition, "Partitions, or a class");
  add("-q,--qos", options.qos, same);
  add("-N,--nodes", options.resources.min_nodes, same);
  add("--ntasks", options.resources.tasks, same);
  add("--ntasks-per-node", options.resources.tasks_per_node, same);
  add("-c,--cpus-per-task", options.resources.cpus_per_task, same);
  add("--mem", options.memory, same);
  add("--mem-per-cpu", options.memory_per_cpu, same);
  add("--mem-per-gpu", options.memory_per_gpu, same);
  add("-G,--gpus", options.resources.gpus, same);
  add("--gpus-per-node", options.resources.gpus_per_node, same);
  add("--gpus-per-task", options.resources.gpus_per_task, same);
  add("--gres", options.gres, same);
  add("-C,--constraint", options.constraint, same);
  add("-w,--nodelist", options.nodelist, same);
  add("-x,--exclude", options.exclude, same);
  add("--reservation", options.reservation, same);
  add("--exclusive", options.resources.exclusive, same);
  for (const OptionSpelling& option : kJobOptions)
    add(text("--{}", option.name), options.spank.*option.field, option.help);
  return {"explain", "Show where a job may run, and why not elsewhere", flags,
          [](const Common& common) { return run_explain(common, options); }};
}

}  // namespace steward
