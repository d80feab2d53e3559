#include "policy/loader.hpp"

#include <algorithm>
#include <cctype>
#include <cerrno>
#include <fstream>

#include "filter/expression.hpp"
#include "nodes/node_table.hpp"
#include "policy/reader.hpp"

namespace steward {
namespace {

constexpr std::size_t kMostOwners = 10'000;
constexpr std::size_t kMostClasses = 32;
constexpr std::size_t kMostGuarantees = 1000;
constexpr std::size_t kMostFlavors = 256;
constexpr std::size_t kMostAttributes = 32;
constexpr std::size_t kMostExpectations = 1000;
constexpr std::size_t kLongestName = 48;

/// Names become partitions and filter terms, so they hold nothing that either syntax uses.
std::string name_of(const Field& entry) {
  const std::string& name = entry.key();
  const bool is_plain = std::all_of(name.begin(), name.end(), [](unsigned char c) {
    return (c < 0x80 && std::isalnum(c) != 0) || c == '_' || c == '-' || c == '.';
  });
  if (!is_plain || name.empty() || name.size() > kLongestName) {
    entry.refuse(text("a name has up to {} letters, digits, '_', '-' and '.'", kLongestName));
  }
  return name;
}

std::vector<Field> section(const Field& root, const std::string& name, std::size_t most) {
  const auto field = root.find(name);
  if (!field) return {};
  std::vector<Field> entries = name == "expect" ? field->items(most) : field->entries(most);
  if (const Names* keys = lookup(policy_keys(), name)) {
    for (const Field& entry : entries) entry.allow(*keys);
  }
  return entries;
}

Members read_members(const Field& entry) {
  Members members;
  if (const auto users = entry.find("users")) members.users = sorted(users->names());
  if (const auto groups = entry.find("groups")) members.groups = sorted(groups->names());
  if (const auto accounts = entry.find("accounts")) {
    members.accounts = sorted(split_list(lower(join(accounts->names()))));
  }
  // Slurm reads AllowGroups=all as everyone too, in any letter case.
  const auto is_all = [](const std::string& name) { return same_word(name, "ALL"); };
  if (std::any_of(members.groups.begin(), members.groups.end(), is_all) ||
      has(members.accounts, "all")) {
    return {{}, {}, {}, true};
  }
  return members;
}

Selector read_selector(const Field& entry, bool is_required) {
  const auto nodes = entry.find("nodes");
  const auto match = entry.find("match");
  if (nodes && match) match->refuse("give nodes or match, not both");
  Selector selector;
  if (nodes) selector = {nodes->place(), nodes->hostlist(), ""};
  if (match) selector = {match->place(), "", match->word()};
  if (selector.empty() && (is_required || nodes)) entry.refuse("nodes or match is missing");
  return selector;
}

OwnerEntry read_owner(const Field& entry) {
  OwnerEntry owner;
  owner.name = name_of(entry);
  owner.place = entry.place();
  owner.members = read_members(entry);
  if (const auto partition = entry.find("partition")) owner.partition = partition->word();
  if (const auto max_time = entry.find("max_time")) owner.max_time = max_time->time();
  owner.nodes = read_selector(entry, owner.partition.empty());
  if (owner.members.empty() && owner.partition.empty())
    entry.refuse("groups or accounts is missing");
  if (same_word(owner.name, "DEFAULT")) entry.refuse("Slurm allows no partition of this name");
  return owner;
}

void link_parents(const std::vector<Field>& entries, std::vector<OwnerEntry>& owners) {
  ByName<OwnerIndex> indexes;
  Names names;
  for (const OwnerEntry& owner : owners) {
    indexes[lower(owner.name)] = names.size();
    names.push_back(owner.name);
  }
  for (OwnerIndex i = 0; i < owners.size(); ++i) {
    const auto parent = entries[i].find("parent");
    if (!parent) continue;
    const OwnerIndex* index = lookup(indexes, lower(parent->word()));
    if (index == nullptr) {
      return parent->refuse(text("no owner is named '{}'{}", printable(parent->word()),
                                 suggestion(parent->word(), names)));
    }
    owners[i].parent = *index;
  }
  for (OwnerIndex i = 0; i < owners.size(); ++i) {
    std::vector<OwnerIndex> chain{i};
    for (auto up = owners[i].parent; up; up = owners[*up].parent) {
      const bool is_cycle = has(chain, *up);
      chain.push_back(*up);
      if (!is_cycle && chain.size() <= kDeepestOwner) continue;
      Names path;
      for (const OwnerIndex owner : chain) path.push_back(names[owner]);
      return entries[i].require("parent").refuse(
          is_cycle ? "parents form a cycle: " + join(path, " -> ")
                   : text("parents are at most {} deep", kDeepestOwner));
    }
  }
}

std::vector<JobClass> read_classes(const std::vector<Field>& entries) {
  std::vector<JobClass> classes;
  for (const Field& entry : entries) {
    JobClass next{name_of(entry), entry.place(), entry.require("max_time").time(),
                  entry.require("runs_on").one_of({"any", "affiliated"}) == "any", ""};
    if (const auto qos = entry.find("qos")) next.qos = lower(qos->word());
    for (const JobClass& other : classes) {
      if (other.max_time == next.max_time)
        entry.refuse(text("{} has the same max_time", other.name));
      // A partition has a longest time but no shortest, so Slurm could not enforce this.
      if (other.runs_on_any != next.runs_on_any &&
          next.runs_on_any == (next.max_time > other.max_time)) {
        entry.refuse(
            text("a class that runs on any node must be shorter than each affiliated one; "
                 "compare {}",
                 other.name));
      }
    }
    classes.push_back(std::move(next));
  }
  std::sort(classes.begin(), classes.end(),
            [](const JobClass& a, const JobClass& b) { return a.max_time < b.max_time; });
  return classes;
}

void add_guarantee(const Field& entry, Policy& policy) {
  GuaranteeEntry next{
      name_of(entry), entry.place(), read_members(entry), entry.require("count").count(), {}, {}};
  if (next.members.empty() || next.members.everyone)
    entry.refuse("name its users, groups or accounts");
  if (const auto from = entry.find("from")) next.from = {from->place(), "", from->word()};
  if (const auto lend = entry.find("lend_up_to")) {
    next.lend_up_to = lend->time();
    if (next.lend_up_to == kUnlimited) lend->refuse("lending without a limit is no guarantee");
  }
  const Holder holder = policy.guarantees.size();
  for (const std::string& user : next.members.users) policy.holder_by_user.emplace(user, holder);
  for (const std::string& group : next.members.groups)
    policy.holder_by_group.emplace(group, holder);
  for (const std::string& name : next.members.accounts)
    policy.holder_by_account.emplace(name, holder);
  policy.guarantees.push_back(std::move(next));
}

std::vector<NeedTest> read_only_for(const Field& field) {
  std::vector<NeedTest> tests;
  for (const Group& group : field.take(parse_expression(field.word()))) {
    if (group.words.size() != 1 || group.bracketed || group.count > 0) {
      field.refuse("expected comparisons joined by & or |, without brackets");
      break;
    }
    const std::string& word = group.words.front().text;
    tests.push_back(
        {field.take(parse_comparison(word, {"memory", "cpus", "gpus"})), group.after_or});
  }
  return tests;
}

FlavorEntry read_flavor(const Field& entry) {
  FlavorEntry flavor{name_of(entry), entry.place(), read_selector(entry, true), {}, ""};
  if (const auto only_for = entry.find("only_for")) {
    flavor.only_for = read_only_for(*only_for);
    flavor.only_for_text = only_for->word();
  }
  return flavor;
}

AttributeEntry read_attribute(const Field& entry) {
  AttributeEntry attribute{lower(name_of(entry)), {}};
  if (find_builtin(attribute.name) || has(Names{"lowest", "highest", "nodespec"}, attribute.name)) {
    entry.refuse("this name is built in");
  }
  for (const Field& value : entry.entries(kMostYamlValues)) {
    attribute.values.push_back(
        {{value.place(), value.key(), ""}, value.take(parse_decimal(value.word()))});
  }
  return attribute;
}

Expectation read_expectation(const Field& entry) {
  Expectation expected;
  expected.place = entry.place();
  if (const auto user = entry.find("user")) expected.user.name = user->word();
  if (const auto groups = entry.find("groups")) expected.user.groups = sorted(groups->names());
  for (const char* key : {"account", "accounts"}) {
    const auto account = entry.find(key);
    if (!account) continue;
    if (account->names().size() != 1) account->refuse("a job has one account");
    expected.account = lower(join(account->names()));
  }
  if (const auto time = entry.find("time")) expected.time = time->time();
  if (const auto partition = entry.find("partition")) expected.partitions = partition->names();
  if (const auto nodes = entry.find("nodes")) expected.nodes = nodes->count();
  if (const auto memory = entry.find("memory"))
    expected.memory = memory->take(parse_size(memory->word()));
  if (const auto owners = entry.find("owners")) expected.owners = owners->names();
  const auto refused = entry.find("refused");
  expected.refused = refused && refused->flag();
  if (!refused && !expected.owners) entry.refuse("owners or refused is missing");
  if (expected.refused && expected.owners) entry.refuse("a refused job has no owners");
  return expected;
}

Policy read_policy(const Field& root) {
  Policy policy;
  // A newer file is told so, before any of its keys is called unknown.
  if (const auto version = root.find("version"); version && parse_whole(version->word()) != 1U) {
    version->refuse(text("this release reads version 1, not '{}'", printable(version->word())));
  }
  root.allow(policy_keys().at(""));
  if (!root.find("version")) root.refuse("version is missing; start the file with 'version: 1'");
  if (const auto mode = root.find("mode"))
    policy.audit = mode->one_of({"enforce", "audit"}) == "audit";
  const std::vector<Field> owners = section(root, "owners", kMostOwners);
  for (const Field& entry : owners) policy.owners.push_back(read_owner(entry));
  link_parents(owners, policy.owners);
  policy.classes = read_classes(section(root, "classes", kMostClasses));
  for (const Field& entry : section(root, "guarantees", kMostGuarantees))
    add_guarantee(entry, policy);
  for (const Field& entry : section(root, "flavors", kMostFlavors))
    policy.flavors.push_back(read_flavor(entry));
  for (const Field& entry : section(root, "attributes", kMostAttributes)) {
    policy.attributes.push_back(read_attribute(entry));
  }
  for (const Field& entry : section(root, "expect", kMostExpectations)) {
    policy.expectations.push_back(read_expectation(entry));
  }
  return policy;
}

}  // namespace

const ByName<Names>& policy_keys() {
  // Never destroyed: the controller exits while the policy watch runs.
  static const auto* const keys = new ByName<Names>{
      {"",
       {"version", "mode", "owners", "classes", "guarantees", "flavors", "attributes", "expect"}},
      {"owners", {"groups", "accounts", "nodes", "match", "parent", "max_time", "partition"}},
      {"classes", {"max_time", "runs_on", "qos"}},
      {"guarantees", {"users", "groups", "accounts", "count", "from", "lend_up_to"}},
      {"flavors", {"nodes", "match", "only_for"}},
      {"expect",
       {"user", "groups", "account", "accounts", "time", "partition", "nodes", "memory", "owners",
        "refused"}},
  };
  return *keys;
}

Result<Policy> parse_policy(std::string_view source, const std::string& name) {
  const Result<Yaml> root = parse_yaml(source);
  if (!root) return fail("{}:{}", name, root.error().message);
  Field::File file{name, std::nullopt};
  Policy policy = read_policy({file, *root, ""});
  if (file.error) return Failure(*file.error);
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
