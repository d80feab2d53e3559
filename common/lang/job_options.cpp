#include "lang/job_options.hpp"

#include <algorithm>

#include "lang/feature_expression.hpp"

namespace steward {
namespace {

constexpr std::uint64_t kLargestWeight = 0xffffffff;

Result<std::uint64_t> weight_of(const std::optional<std::string>& value, const char* option,
                                std::uint64_t fallback) {
  if (!value) return fallback;
  const auto weight = parse_whole(trim(*value));
  if (weight && *weight <= kLargestWeight) return *weight;
  return fail("--{} takes a whole number from 0 to {}, not '{}'", option, kLargestWeight,
              printable(*value));
}

std::string plain_spec(const NodeSpec& spec) {
  Names parts;
  for (const SpecPart& part : spec) parts.push_back(part.source);
  std::string plain = join(parts, "+");
  std::erase_if(plain, [](unsigned char c) { return c <= ' '; });
  return plain;
}

}  // namespace

std::string variable_of(const OptionSpelling& option) {
  std::string name = text("_SLURM_SPANK_OPTION_steward_{}", option.name);
  std::replace(name.begin(), name.end(), '-', '_');
  return name;
}

Result<std::string> terms_of(const JobOptions& options) {
  Names terms;
  const auto least = weight_of(options.min_weight, "min-weight", 0);
  const auto most = weight_of(options.max_weight, "max-weight", kLargestWeight);
  if (!least || !most) return failure_of(least ? most : least);
  if (*least > *most) return fail("--min-weight={} is above --max-weight={}", *least, *most);
  if (options.min_weight) terms.push_back(text("MinWeight={}", *least));
  if (options.max_weight) terms.push_back(text("MaxWeight={}", *most));
  if (options.flavor) {
    const std::string_view name = trim(*options.flavor);
    if (name.empty() || name.find_first_of("&|,()[]*<>=! ") != std::string_view::npos) {
      return fail("--flavor takes one name, not '{}'", printable(name));
    }
    terms.emplace_back(name);
  }
  if (options.node_spec) {
    const Result<NodeSpec> spec = parse_node_spec(*options.node_spec);
    if (!spec) return failure_of(spec);
    terms.push_back(std::string(kSpecTermPrefix) + plain_spec(*spec));
  }
  return join(terms, "&");
}

Result<std::string> with_terms(std::string_view constraint, const std::string& terms) {
  if (trim(constraint).empty()) return terms;
  const Result<Expression> expression = parse_expression(constraint);
  if (!expression)
    return fail("constraint '{}': {}", printable(constraint), expression.error().message);
  if (has_counts(*expression)) {
    return fail(
        "'{}' cannot be added to the counted constraint '{}'; put it in each part of a --node-spec "
        "instead",
        printable(terms), printable(constraint));
  }
  // Slurm applies & and | from left to right, so a term at the end holds for all that is before it.
  return text("{}&{}", constraint, terms);
}

Result<ResourceRequest> shaped_by(const Catalog& catalog, std::string_view spec,
                                  ResourceRequest resources) {
  const Result<NodeSpec> parts = parse_node_spec(spec);
  if (!parts) return failure_of(parts);
  if (const auto uniform = require_uniform(catalog, *parts); !uniform) return failure_of(uniform);
  const std::uint64_t nodes = node_count(*parts);
  const auto clash = [&](const std::string& has, const char* option, std::uint64_t asked) {
    return fail("node spec '{}' has {}, which clashes with {}{}; drop one of them", printable(spec),
                has, option, asked);
  };
  if (resources.min_nodes > nodes) return clash(counted(nodes, "node"), "-N", resources.min_nodes);
  if (resources.max_nodes != 0 && resources.max_nodes < nodes)
    return clash(counted(nodes, "node"), "-N", resources.max_nodes);
  resources.min_nodes = resources.max_nodes = nodes;
  const bool has_ppn =
      std::any_of(parts->begin(), parts->end(), [](const SpecPart& part) { return part.ppn > 0; });
  if (has_ppn) {
    const std::uint64_t ppn = tasks_per_node(parts->front());
    if (resources.tasks_per_node != 0 && resources.tasks_per_node != ppn)
      return clash(text("ppn={}", ppn), "--ntasks-per-node=", resources.tasks_per_node);
    if (resources.tasks != 0 && resources.tasks != nodes * ppn)
      return clash(counted(nodes * ppn, "task"), "-n", resources.tasks);
    resources.tasks_per_node = ppn;
    resources.tasks = nodes * ppn;
  } else if (resources.tasks != 0 && resources.tasks < nodes) {
    return clash(counted(nodes, "node"), "-n", resources.tasks);
  }
  if (const std::uint64_t gpus = parts->front().gpus; gpus > 0) {
    if (resources.per_node[kGpu] != 0 && resources.per_node[kGpu] != gpus)
      return clash(text("gpus={}", gpus), "--gpus-per-node=", resources.per_node[kGpu]);
    resources.per_node[kGpu] = gpus;
  }
  return resources;
}

}  // namespace steward
