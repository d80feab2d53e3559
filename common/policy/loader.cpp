#include "policy/loader.hpp"

#include <algorithm>
#include <cerrno>
#include <fstream>

#include "policy/section.hpp"

namespace steward {
namespace {

void read_mode(const Field& field, const Section& /*section*/, Policy& policy) {
  policy.audit = field.one_of({"enforce", "audit"}) == "audit";
}

void read_publish(const Field& field, const Section& /*section*/, Policy& policy) {
  policy.publish = field.flag();
}

/// In the order in which they are read. Never destroyed: the controller exits while the policy
/// watch runs.
const std::vector<Section>& sections() {
  static const auto* const all = new std::vector<Section>{
      {"mode", {}, read_mode},
      {"publish", {}, read_publish},
      owners_section(),
      classes_section(),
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
  // A newer file is told so, before any of its keys is called unknown.
  if (const auto version = root.find("version"); version && parse_whole(version->word()) != 1U) {
    version->refuse(text("this release reads version 1, not '{}'", printable(version->word())));
  }
  root.allow(policy_keys().at(""));
  if (!root.find("version")) root.refuse("version is missing; start the file with 'version: 1'");
  for (const Section& section : sections()) {
    if (const auto field = root.find(section.name)) section.read(*field, section, policy);
  }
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
  const Result<Yaml> root = parse_yaml(source);
  if (!root) return fail("{}:{}", name, root.error().message);
  Field::File file{name, std::nullopt, source};
  Policy policy = read_policy({file, *root, ""});
  if (file.error) return Failure(*file.error);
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
  std::string source(std::min<std::size_t>(size, kLargestPolicy + 1), '\0');
  std::ifstream file(path, std::ios::binary);
  if (!file) return fail("{}: {}", path.string(), std::generic_category().message(errno));
  if (!file.read(source.data(), static_cast<std::streamsize>(source.size()))) {
    return fail("{}: the file changed while it was read", path.string());
  }
  return source;
}

}  // namespace steward
