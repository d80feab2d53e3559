#include "admission/admit.hpp"

#include "admission/options.hpp"
#include "admission/place.hpp"
#include "admission/way_out.hpp"
#include "limits/look_up.hpp"
#include "routing/route.hpp"
#include "rules/rules.hpp"

namespace steward {
namespace {

/// With `stays`, the request is an update that does not move the job. The job gets no default for
/// the fields that are `withheld`.
Admission admit_job(const Site& site, const Request& request, bool stays, FieldSet withheld) {
  // 1. Steward's options and a node spec become features and a size.
  Admission admission = stays ? Admission{request.job} : admit_without_policy(site, request);
  if (admission.refusal) return admission;
  admission.own_values = request.own_values;
  // 2. Names become nodes, reservations and accounts.
  look_up_names(site, *request.records, admission.job);
  JobFacts facts(site, request, admission.job, stays);
  // 3. Rules change the job.
  std::optional<RuleRun> rules;
  if (site.policy->rules) rules.emplace(facts, admission, withheld).change();
  if (stays && request.is_pending && !request.is_part && !admission.refusal &&
      admission.edits.meets(kPlacementFields))
    return admit_job(site, request, false, withheld);
  // 4. Routing chooses the partitions that the job's owners allow, Slurm admits, and its size fits.
  if (!admission.refusal) place(facts, admission);
  // 5. Rules narrow or refuse the final job, or warn.
  if (rules) rules->check();
  return admission;
}

/// For a job that could have run as its user gave it.
void blame_last_change(Admission& admission) {
  const auto last = std::find_if(
      admission.rules.rbegin(), admission.rules.rend(), [](const RuleOutcome& outcome) {
        return !outcome.is_audit && outcome.kind == RuleOutcome::Kind::kChanged &&
               outcome.changed.meets(kShapingFields);
      });
  if (last == admission.rules.rend()) return;
  const std::string& rule = last->rule->name;
  admission.refusal = {
      Refused::Cause::kNodes, "rule:" + rule,
      text("with the {} that the site gives it, {} (rule {})",
           join(names_of(last->changed & kShapingFields), " and "), *admission.no_room, rule)};
}

Admission admit_with_room(const Site& site, const Request& request) {
  const bool stays = request.before != nullptr && !request.moves;
  Admission admission = admit_job(site, request, stays, {});
  if (!admission.no_room) return admission;
  // A default never makes a job impossible. The job does without one of them, or else without all.
  const FieldSet defaults = admission.defaults & kShapingFields;
  std::vector<FieldSet> tries;
  for (const JobField field : defaults.fields()) tries.push_back({field});
  if (tries.size() > 1) tries.push_back(defaults);
  for (const FieldSet withheld : tries) {
    Admission other = admit_job(site, request, stays, withheld);
    if (!other.no_room) return other;
  }
  if (!admit_job(site, request, stays, kAllFields).no_room) blame_last_change(admission);
  return admission;
}

}  // namespace

Admission admit_without_policy(const Site& site, const Request& request) {
  Admission admission{request.job};
  admission.route.is_left_alone = true;
  admission.refusal = apply_options(site.catalog, request, admission.job, admission.edits);
  return admission;
}

Admission admit(const Site& site, const Request& request) {
  Admission admission = admit_with_room(site, request);
  // A queued job has nobody to advise, and neither has one that is only partly known.
  if (admission.refusal && admission.refusal->wants_way_out && !request.only_routes &&
      request.unknown.empty())
    add_way_out(site, request, admission, admit_with_room);
  return admission;
}

bool needs_user(const Site& site) {
  const RuleSet* rules = site.policy->rules.get();
  return !site.owners.empty() || !site.guarantees.empty() || site.policy->audit ||
         (rules != nullptr && (rules->needs_user || rules->has_audits));
}

std::string partitions_of(const Admission& admission) {
  // Routing leaves out the names that it does not know, which are for Slurm to refuse.
  const bool is_as_named = admission.route.is_left_alone && !admission.job.partitions.empty();
  return is_as_named ? join(admission.job.partitions) : partition_list(admission.route);
}

void join_components(Job& job, const std::vector<Job>& earlier) {
  job.other_components = &earlier;
  if (earlier.empty()) return;
  // Only the first has the script.
  job.is_interactive = earlier.front().is_interactive;
  job.argument_count = earlier.front().argument_count;
  job.argument_length = earlier.front().argument_length;
}

Job as_component(const Admission& admission) {
  Job job = admission.job;
  job.partitions = split_list(partitions_of(admission));
  job.other_components = nullptr;
  job.user = nullptr;
  return job;
}

}  // namespace steward
