#include "slurm/controller/route_notes.hpp"

#include "policy/loader.hpp"
#include "rules/job_changes.hpp"
#include "rules/job_lists.hpp"
#include "slurm/controller/job_edits.hpp"

namespace steward {
namespace {

constexpr std::string_view kRouteVariable = "STEWARD_ROUTE";  ///< The stamp, a comma, and the list.
constexpr std::string_view kNamedVariable = "STEWARD_NAMED";
constexpr std::string_view kUncutVariable = "STEWARD_UNCUT";
constexpr std::string_view kMemoryVariable = "STEWARD_ROUTED_MEMORY";
constexpr std::string_view kClassVariable = "STEWARD_CLASS";  ///< Only release 0.1 wrote this.

std::optional<std::string_view> variable_of(const job_record_t& job, std::string_view name) {
  for (const char* entry : std::span(job.spank_job_env, job.spank_job_env_size)) {
    const std::string_view line = view(entry);
    if (line.starts_with(name) && line.substr(name.size()).starts_with('='))
      return line.substr(name.size() + 1);
  }
  return std::nullopt;
}

Names list_of(const job_record_t& job, std::string_view name) {
  return split_list(variable_of(job, name).value_or(""));
}

std::string own_variable(JobField field, bool is_earlier = false) {
  std::string name = text("STEWARD_OWN_{}{}", name_of(field), is_earlier ? "_WAS" : "");
  std::ranges::transform(name, name.begin(), [](unsigned char c) { return std::toupper(c); });
  return name;
}

/// Slurm sorts a list of partitions, and may spell a list of licences its own way.
std::string digest_of(JobField field, const std::string& value) {
  if (field == JobField::kPartition) return policy_digest(join(sorted(split_list(value))));
  if (field != JobField::kLicenses) return policy_digest(value);
  Names items;
  for (const auto& [name, count] : licenses_of(value)) items.push_back(text("{}:{}", name, count));
  return policy_digest(join(items));
}

bool is_chained() { return !trim(view(slurm_conf.job_submit_plugins)).ends_with("steward"); }

}  // namespace

std::string route_stamp(const Site& site, unsigned restarts) {
  return restarts == 0 ? site.routing_digest : text("{}.{}", site.routing_digest, restarts);
}

std::optional<std::string_view> stamp_of(const job_record_t& job) {
  const auto route = variable_of(job, kRouteVariable);
  return route ? std::optional(route->substr(0, route->find(','))) : std::nullopt;
}

bool is_cut(const job_record_t& job) { return variable_of(job, kUncutVariable).has_value(); }

RouteNote read_route_note(const job_record_t& job) {
  const std::string_view route = variable_of(job, kRouteVariable).value_or("");
  const std::size_t comma = std::min(route.find(','), route.size());
  return {std::string(route.substr(0, comma)),
          {list_of(job, route.empty() ? kClassVariable : kNamedVariable),
           split_list(route.substr(comma))},
          list_of(job, kUncutVariable)};
}

std::optional<RouteNote> route_note_of(const Site& site, const job_record_t& job) {
  if (stamp_of(job)) return read_route_note(job);
  if (!is_marked(job)) return std::nullopt;
  auto route = inferred_route(site, view(job.partition),
                              variable_of(job, kClassVariable).value_or(""), is_chained());
  return route ? std::optional(RouteNote{"", std::move(*route), {}}) : std::nullopt;
}

void write_route_note(char**& environment, std::uint32_t& size,
                      const std::optional<RouteNote>& note) {
  if (!note && size == 0) return;
  const auto write = [&](std::string_view name, const std::string& value) {
    if (size != 0 || !value.empty()) set_variable(environment, size, name, value);
  };
  write(kClassVariable, "");
  write(kUncutVariable, note ? join(note->uncut) : "");
  write(kNamedVariable, note ? join(note->route.named) : "");
  write(kRouteVariable, note ? note->stamp + ',' + join(note->route.given) : "");
}

bool has_routed_memory(const job_record_t& job) {
  return (job.bit_flags & JOB_MEM_SET) != 0 &&
         variable_of(job, kMemoryVariable) == std::to_string(job.details->orig_pn_min_memory);
}

void note_routed_memory(char**& environment, std::uint32_t& size,
                        const std::optional<DefaultMemory>& memory) {
  if (size != 0 || memory)
    set_variable(environment, size, kMemoryVariable,
                 memory ? std::to_string(slurms_form(*memory)) : "");
}

std::vector<FieldValue> read_own_values(const job_record_t& record, const Job& job) {
  std::vector<FieldValue> values;
  for (const JobField field : kRedoneFields.fields()) {
    const std::string start = digest_of(field, redone_text(job, field)) + ',';
    for (const bool is_earlier : {false, true}) {
      const std::string_view note =
          variable_of(record, own_variable(field, is_earlier)).value_or("");
      if (!note.starts_with(start)) continue;
      values.push_back({field, 0, std::string(note.substr(start.size()))});
      break;
    }
  }
  return values;
}

void write_own_values(char**& environment, std::uint32_t& size, const Admission& admission) {
  const auto is_note = [](const char* line) { return view(line).starts_with("STEWARD_OWN_"); };
  if (std::ranges::any_of(std::span(environment, size), is_note)) {
    for (const JobField field : kRedoneFields.fields()) {
      for (const bool is_earlier : {false, true})
        set_variable(environment, size, own_variable(field, is_earlier), "");
    }
  }
  for (const FieldValue& own : admission.own_values) {
    set_variable(
        environment, size, own_variable(own.field),
        text("{},{}", digest_of(own.field, redone_text(admission.job, own.field)), own.text));
  }
}

void keep_own_values(job_record_t& record, const Job& before,
                     const std::vector<FieldValue>& values) {
  for (const FieldValue& own : values) {
    set_variable(record.spank_job_env, record.spank_job_env_size, own_variable(own.field, true),
                 text("{},{}", digest_of(own.field, redone_text(before, own.field)), own.text));
  }
}

}  // namespace steward
