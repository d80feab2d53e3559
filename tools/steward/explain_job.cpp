#include "explain_job.hpp"

#include "rules/job_changes.hpp"

namespace steward {
namespace {

Result<void> give(const std::string& setting, Job& job) {
  const std::size_t equals = setting.find('=');
  const std::string name = lower(trim(std::string_view(setting).substr(0, equals)));
  const auto field = find_job_field(name);
  if (equals == std::string::npos) return fail("--set: write {}=VALUE", printable(name));
  if (!field || !kOptionFields.has(*field)) {
    return fail("--set: no job's option gives '{}'{}", printable(name),
                suggestion(name, names_of(kOptionFields)));
  }
  return give_field(job, *field, setting.substr(equals + 1)).map_error([&](const Error& error) {
    return Error{text("--set {}: {}", name, error.message)};
  });
}

}  // namespace

Result<Submission> described_job(const JobDescription& description, const NodeTable& nodes) {
  Result<Submission> submission = read_submission(description.words);
  for (std::size_t i = 0; submission && i < submission->components.size(); ++i) {
    Job& job = submission->components[i].job;
    job.is_interactive = description.is_interactive;
    if (submission->components.size() > 1) job.het_component = i;
    for (const auto& [option, hosts] :
         {std::pair("nodelist", &job.nodelist), {"exclude", &job.exclude}}) {
      if (const Result<NodeSet> known = hosts->empty() ? NodeSet() : nodes.resolve(*hosts); !known)
        return fail("--{}: {}", option, known.error().message);
    }
    for (const std::string& setting : description.fields) {
      if (const Result<void> given = give(setting, job); !given) return failure_of(given);
    }
  }
  return submission;
}

}  // namespace steward
