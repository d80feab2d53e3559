#include <unistd.h>

#include "admission/route.hpp"
#include "commands.hpp"
#include "lang/job_options.hpp"
#include "lang/spec_nodes.hpp"
#include "model/gres.hpp"
#include "occupancy.hpp"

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
  std::string reservation;
};

Result<Subject> queued_job(const Site& site, JobId id) {
  const auto jobs = load_jobs(site.nodes(), id);
  if (!jobs) return failure_of(jobs);
  const JobInfo& info = jobs->front();
  const auto user = look_up_uid(info.uid);
  if (!user) return fail("the user directory does not answer for uid {}", info.uid);
  return Subject{*user, info.job, info.reservation};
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

Result<void> add_spank_options(const Site& site, const JobOptions& options, Job& job) {
  if (!options.empty()) {
    const auto features = terms_of(options).and_then(
        [&](const std::string& terms) { return with_terms(job.features, terms); });
    if (!features) return failure_of(features);
    job.features = *features;
  }
  const auto spec = spec_in_features(job.features);
  return spec ? shaped_by(site.catalog, *spec, job.resources)
                    .map([&](const ResourceRequest& resources) { job.resources = resources; })
              : Result<void>();
}

Result<Subject> described_job(const Context& context, const ExplainOptions& options) {
  const Site& site = *context.site;
  const Result<Identity> user = user_of(options);
  if (!user) return failure_of(user);
  Subject subject{*user, {}, options.reservation};
  Job& job = subject.job;
  const bool needs_account =
      context.live && options.account.empty() && !user->name.empty() &&
      (!site.owners_by[kByAccount].empty() || !site.policy->holders.by_account.empty());
  job.account = needs_account ? default_account_of(user->name) : lower(options.account);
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
  return reader.result.and_then([&] { return add_spank_options(site, options.spank, job); })
      .map([&] { return subject; });
}

Result<void> add_reservation(const Context& context, Subject& subject) {
  if (subject.reservation.empty()) return {};
  for (const ReservationInfo& reservation : context.live->reservations) {
    if (has(split_list(subject.reservation), reservation.name))
      subject.job.reservation = reservation.place;
  }
  if (!subject.job.reservation)
    return fail("there is no reservation {}", printable(subject.reservation));
  return {};
}

Json rule_rows(const NodeTable& nodes, const Trace& trace, NodeSet& left) {
  Json rows = Json::array();
  for (const TraceStep& step : trace) {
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
  const Claim claim{site.policy->holder_of(job.user, job.account), length_of(job, routed)};
  if (claim.holder != kNoHolder) answer["guarantee"] = site.policy->guarantees[claim.holder].name;
  answer["most_nodes"] = attainable(site.guarantees, claim, left).size();
  if (!context.live) return {};
  return load_occupancy(context).map([&](const Occupancy& now) {
    const NodeSet held = now.holdings->barred(claim) & now.holdings->idle() & left;
    answer["held_for_others"] = site.nodes().hostlist(held);
    answer["free_now"] = site.nodes().hostlist((now.holdings->idle() & left) - held);
  });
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
  if (const auto added = add_reservation(*context, *subject); !added) return failure_of(added);
  subject->job.user = &subject->user;

  Trace trace;
  const Verdict verdict = route(site, subject->job, &trace);
  const auto* routed = std::get_if<Routed>(&verdict);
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
    answer["refused"] = std::get<Refused>(verdict).reason;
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
