#include "admission/reroute.hpp"

#include "policy/rules.hpp"
#include "routing/route.hpp"

namespace steward {
namespace {

Names existing(const Site& site, Names names) {
  std::erase_if(names, [&](const std::string& name) {
    return site.cluster->find_partition(name) == nullptr;
  });
  return names;
}

/// Those of the names that still stand for something.
Names current(const Site& site, Names names) {
  std::erase_if(names, [&](const std::string& name) {
    const Partition* partition = site.cluster->find_partition(name);
    return partition != nullptr ? partition->is_retired : site.policy->class_named(name) == nullptr;
  });
  return names;
}

/// A job without a time limit cannot be given one now. It keeps the time of its first partition.
Admission admit_as_it_is(const Site& site, Request& request) {
  Admission admission = admit(site, request);
  const Partition* first = site.cluster->find_partition(request.job.queued_in.front());
  if (!admission.edits.has(JobField::kTime) || first == nullptr) return admission;
  request.job.time_limit = first->max_time;
  return admit(site, request);
}

/// Routing leaves the default partition and the site's others for Slurm to test, as it does a new
/// job. Nobody tests a queued one, so those go here that could never start it. Gives the first
/// reason.
std::string drop_unsuited(const Site& site, const Records& records, Admission& admission) {
  Routed& route = admission.route;
  if (route.partitions.empty()) return "there is no default partition";
  const Fit fit(site, admission.job);
  const Routed all = route;
  std::string reason;
  std::erase_if(route.partitions, [&](const Partition* partition) {
    if (site.managed_named(partition->name) != nullptr && !route.is_left_alone) return false;
    const std::optional<std::string> why = why_unsuited(fit, records, all, *partition);
    if (why && reason.empty()) reason = *why;
    return why.has_value();
  });
  return reason;
}

Refused gone(const Names& named) {
  return {Refused::Cause::kAccess, "unknown_partition",
          text("it is meant for {}, which the policy no longer has", printable(join(named, ", ")))};
}

}  // namespace

bool is_routed(const Admission& admission, const Names& typed) {
  if (!admission.edits.has(JobField::kPartition)) return false;
  return admission.route.is_automatic ||
         std::ranges::any_of(admission.route.partitions, [&](const Partition* partition) {
           return !has(typed, partition->name);
         });
}

PastRoute past_route_of(const Admission& admission) {
  // Whoever names the generated default partition means none.
  const bool names_none = admission.route.is_automatic && !admission.route.is_class_named;
  PastRoute route{names_none ? Names() : admission.job.partitions, {}};
  route.given.reserve(admission.route.partitions.size());
  for (const Partition* partition : admission.route.partitions)
    route.given.push_back(partition->name);
  return route;
}

std::optional<PastRoute> inferred_route(const Site& site, std::string_view list,
                                        std::string_view named_class, bool is_chained) {
  const Partition* only = site.cluster->find_partition(list);
  if (only != nullptr && named_class.empty() && site.is_sites_own(*only) &&
      site.managed_named(list) == nullptr)
    return std::nullopt;
  PastRoute route{split_list(named_class), split_list(list)};
  // What a rule or another plugin may have chosen is not Steward's to widen.
  const RuleSet* rules = site.policy->rules.get();
  if (route.named.empty() &&
      (is_chained || (rules != nullptr && rules->writes.has(JobField::kPartition))))
    route.named = route.given;
  return route;
}

Reroute reroute(const Site& site, Request request, const PastRoute& past) {
  const Names had = request.job.queued_in;
  request.only_routes = true;
  request.job.partitions = current(site, past.named);
  if (request.job.partitions.empty() && !past.named.empty()) return {had, past, gone(past.named)};
  Admission admission = admit_as_it_is(site, request);
  if (admission.refusal) return {had, past, admission.refusal};
  if (sorted(split_list(partition_list(admission.route))) == sorted(past.given) &&
      sorted(past.given) == sorted(had))
    return {had, past, std::nullopt};
  const std::string unsuited = drop_unsuited(site, *request.records, admission);
  const Names given = split_list(partition_list(admission.route));
  const bool is_edited = !past.given.empty() && sorted(existing(site, past.given)) != sorted(had);
  Names list = is_edited ? had : given;
  if (is_edited)
    std::erase_if(
        list, [&](const std::string& name) { return has(past.given, name) && !has(given, name); });
  if (!list.empty()) return {list, {past.named, is_edited ? past.given : given}, std::nullopt};
  return {had, past,
          Refused{Refused::Cause::kAccess, "no_partition",
                  given.empty()
                      ? unsuited
                      : "the policy gives it none of the partitions that another plugin left it"}};
}

}  // namespace steward
