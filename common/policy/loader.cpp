#include "policy/loader.hpp"

#include <algorithm>
#include <cerrno>
#include <fstream>

#include "policy/includes.hpp"
#include "policy/section.hpp"

namespace steward {
namespace {

void read_mode(const Field& field, const Section& /*section*/, Policy& policy) {
  policy.audit = field.one_of({"enforce", "audit"}) == "audit";
}

void read_publish(const Field& field, const Section& /*section*/, Policy& policy) {
  policy.publish = field.flag();
}

void read_notice(const Field& field, const Section& /*section*/, Policy& policy) {
  policy.notice =
      parse_whole(field.word()) > 0U
          ? field.take<std::chrono::seconds>(fail("give a unit, as in {}d", field.word()))
          : field.take(parse_seconds(field.word()));
}

void put_dates_in_order(Policy& policy) {
  for (std::vector<UnixTime>* dates : {&policy.starts, &policy.ends}) {
    std::ranges::sort(*dates);
    dates->erase(std::unique(dates->begin(), dates->end()), dates->end());
  }
  if (policy.has_dates()) policy.plugins.require(&Plugins::select, "dates");
}

/// In the order in which they are read. Never destroyed: the controller exits while the policy
/// watch runs.
const std::vector<Section>& sections() {
  static const auto* const all = new std::vector<Section>{
      {"mode", {}, read_mode},
      {"publish", {}, read_publish},
      {"notice", {}, read_notice},
      include_section(),
      classes_section(),
      owners_section(),
      default_time_section(),
      pools_section(),
      partition_options_section(),
      ignore_partitions_section(),
      guarantees_section(),
      flavors_section(),
      attributes_section(),
      values_section(),
      exempt_section(),
      rules_section(),
      expect_section(),
  };
  return *all;
}

Policy read_policy(const Field& root) {
  Policy policy;
  if (const auto version = root.find("version")) require_version(*version);
  root.allow(policy_keys().at(""));
  if (!root.find("version")) root.refuse("version is missing; start the file with 'version: 1'");
  for (const Section& section : sections()) {
    if (const auto field = root.find(section.name)) section.read(*field, section, policy);
  }
  put_dates_in_order(policy);
  return policy;
}

}  // namespace

ByName<Names> policy_keys() {
  ByName<Names> keys{{"", {"version"}}};
  for (const Section& section : sections()) {
    keys[""].push_back(section.name);
    if (!section.keys.empty()) keys[section.name] = section.keys;
  }
  return keys;
}

Result<Policy> parse_policy(std::string_view source, const std::string& name) {
  if (source.size() > kLargestBundle && is_bundled(source))
    return fail("{}:1:1: a policy has at most {} MiB with the files that it includes", name,
                kLargestBundle >> 20);
  Field::Files files{unbundle(source, name)};
  const Yaml root = read_tree(files);
  if (files.error) return Failure(*files.error);
  Policy policy = read_policy({files, root, ""});
  if (files.error) return Failure(*files.error);
  policy.digest = policy_digest(source);
  return policy;
}

std::string policy_digest(std::string_view source) {
  return text("{:08x}", static_cast<std::uint32_t>(std::hash<std::string_view>{}(source)));
}

Result<std::optional<std::string>> read_policy_file(const std::filesystem::path& path) {
  std::error_code error;
  const auto size = std::filesystem::file_size(path, error);  // Refuses a pipe, which could block.
  if (error == std::errc::no_such_file_or_directory) return std::nullopt;
  if (error) return fail("{}: {}", path.string(), error.message());
  std::string source(std::min<std::size_t>(size, kLargestBundle + 1), '\0');
  std::ifstream file(path, std::ios::binary);
  if (!file) return fail("{}: {}", path.string(), std::generic_category().message(errno));
  if (!file.read(source.data(), static_cast<std::streamsize>(source.size()))) {
    return fail("{}: the file changed while it was read", path.string());
  }
  return source;
}

}  // namespace steward
