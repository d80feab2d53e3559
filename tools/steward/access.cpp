// `steward access`: the partitions, classes, limits and guarantees that a user has.

#include "report/access.hpp"

#include <unistd.h>

#include "askers.hpp"
#include "commands.hpp"
#include "slurm/client/limits.hpp"
#include "slurm/client/privacy.hpp"

namespace steward {
namespace {

struct AccessOptions {
  std::string user;
  bool closed = false;
};

Json partition_rows(const Site& site, const Access& access) {
  Json rows = Json::array();
  for (const OpenPartition& open : access.partitions) {
    const Partition& partition = *open.partition;
    rows.push_back({{"partition", partition.name},
                    {"owner", or_null(open.owner)},
                    {"max_time", format_time(open.max_time)},
                    {"default_time",
                     or_null(partition.default_time ? format_time(*partition.default_time) : "")},
                    {"max_nodes", partition.max_nodes != 0 ? Json(partition.max_nodes) : Json()},
                    {"routed", open.is_routed},
                    {"preemptible", open.is_preemptible},
                    {"accounts", open.accounts},
                    {"qos", open.qos},
                    {"nodes", site.nodes().hostlist(partition.nodes)}});
  }
  return rows;
}

Json class_rows(const Access& access) {
  Json rows = Json::array();
  for (const OpenClass& open : access.classes) {
    const JobClass& job_class = *open.job_class;
    rows.push_back(
        {{"class", job_class.name},
         {"max_time", format_time(open.max_time)},
         {"preempt", or_null(job_class.preempt ? lower(name_of(*job_class.preempt)) : "")},
         {"qos", or_null(job_class.qos)},
         {"partitions", open.partitions}});
  }
  return rows;
}

Json holding_rows(const Site& site, const Access& access) {
  Json rows = Json::array();
  for (const GuaranteeIndex index : access.guarantees) {
    rows.push_back({{"guarantee", site.policy->guarantees[index].name},
                    {"amount", describe(site.guarantees[index].amount)},
                    {"nodes", site.nodes().hostlist(site.guarantees[index].pool)}});
  }
  return rows;
}

Result<Json> limit_rows(const Identity& user, const Names& accounts, const Access& access) {
  Json rows = Json::array();
  for (const std::string& account : accounts) {
    Names partitions;
    Names qos;
    for (const OpenPartition& open : access.partitions) {
      if (!has(open.accounts, account)) continue;
      partitions.push_back(open.partition->name);
      for (const std::string& name : open.qos) add_once(qos, name);
      add_once(qos, open.partition->qos);
    }
    const auto limits = load_limits(user, account, partitions, qos);
    if (!limits) return failure_of(limits);
    for (const Limit& limit : *limits) {
      const Json row{{"holder", limit.holder},
                     {"limit", setting_of(limit)},
                     {"used", limit.used ? Json(amount_of(limit, *limit.used)) : Json()}};
      if (!has(rows, row)) rows.push_back(row);
    }
  }
  return rows;
}

void print_access(const Style& style, const Json& answer) {
  const auto list = [&](const char* key) { return join(answer[key].get<Names>(), ", "); };
  bool is_first = style.parsable || style.no_header;
  if (!is_first) {
    print_line(text("user:      {}", printable(answer["user"].get<std::string>())));
    if (!answer["accounts"].empty()) print_line(text("accounts:  {}", list("accounts")));
    if (!answer["member_of"].empty()) print_line(text("member of: {}", list("member_of")));
  }
  if (answer["partitions"].empty()) print_error("no partition is open; --closed tells why");
  for (const char* key : {"partitions", "classes", "guarantees", "limits", "closed"}) {
    if (!answer.contains(key) || answer[key].empty()) continue;
    Names columns;
    for (const auto& column : answer[key].front().items()) columns.push_back(column.key());
    if (!std::exchange(is_first, false)) print_line("");
    print_table(style, columns, answer[key]);
  }
}

Result<int> run_access(const Common& common, const AccessOptions& options) {
  const Result<Context> context = load_sound_context(common, Source::kEither);
  if (!context) return failure_of(context);
  const Result<Identity> user = user_named(options.user);
  if (!user) return failure_of(user);
  const bool hides_closed = is_hidden(Private::kPartitions);
  if (is_private_user(*user) || (hides_closed && user->uid != getuid()))
    return fail("PrivateData shows other users' access to operators only");
  if (hides_closed && options.closed)
    return fail("PrivateData shows closed partitions to operators only");
  if (!has_controller(*context) && configured_settings().enforces_accounts)
    print_error("without the controller, accounts and their limits are not known");

  const Site& site = *context->site;
  const Result<Names> accounts = has_controller(*context) ? load_accounts(*user) : Names();
  if (!accounts) return failure_of(accounts);
  const Access access = access_of(site, *records_for(*context, user->name), *user, *accounts);
  const Result<Json> limits = limit_rows(*user, *accounts, access);
  if (!limits) return failure_of(limits);
  Json answer{{"user", user->name},
              {"accounts", *accounts},
              {"member_of", access.owners},
              {"partitions", partition_rows(site, access)},
              {"classes", class_rows(access)},
              {"guarantees", holding_rows(site, access)},
              {"limits", *limits}};
  if (options.closed) {
    answer["closed"] = Json::array();
    for (const auto& [partition, reason] : access.closed)
      answer["closed"].push_back({{"partition", partition}, {"reason", reason}});
  }
  common.style.json ? print_json(answer) : print_access(common.style, answer);
  return EXIT_SUCCESS;
}

}  // namespace

Command access_command() {
  static AccessOptions options;
  return {"access",
          "Show the partitions, classes, limits and guarantees that a user has",
          {{"-u,--user", &options.user, "The user; by default, you"},
           {"--closed", &options.closed, "Also list the other partitions, and why each is closed"}},
          [](const Common& common) { return run_access(common, options); },
          nullptr,
          "",
          true};
}

}  // namespace steward
