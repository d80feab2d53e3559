#include "policy/includes.hpp"

#include <map>

#include "policy/loader.hpp"
#include "policy/section.hpp"

namespace steward {
namespace {

constexpr std::size_t kMostIncludes = 64;

// What is left out holds for the whole site, and so is not for a lab's file to say.
constexpr std::array<std::string_view, 7> kJoinedMaps{
    "owners", "guarantees", "classes", "flavors", "attributes", "values", "partition_options"};
constexpr std::array<std::string_view, 2> kJoinedLists{"rules", "expect"};

std::vector<Include> read_includes(const Field& field) {
  std::vector<Include> all;
  for (const Field& item : field.items(kMostIncludes)) {
    const std::filesystem::path path = item.word();
    if (path.is_absolute() || has(path, "..") || !path.has_filename())
      item.refuse("expected files beside the policy or below its folder, such as labs.d/*.yaml");
    if (path.parent_path().string().find_first_of("*?[") != std::string::npos)
      item.refuse("only the file's name may have a wildcard, and not its folder's");
    all.push_back({item.place(), path});
  }
  return all;
}

void check_includes(const Field& field, const Section& /*section*/, Policy& /*policy*/) {
  read_includes(field);
}

/// One item may stand for a list.
void make_list(Yaml& section) {
  if (section.kind == Yaml::Kind::kList) return;
  Yaml item = section;
  section.items.clear();
  if (std::exchange(section.kind, Yaml::Kind::kList) != Yaml::Kind::kNull)
    section.items.push_back(std::move(item));
}

void join_section(Yaml& root, Yaml section, Field::Files& files) {
  const Field field(files, section, printable(section.key));
  const std::string key = plain_key(section.key);
  const bool is_list = has(kJoinedLists, key);
  if (key == "version") return;
  if (!is_list && !has(kJoinedMaps, key))
    return field.refuse(key == "include" ? "an included file cannot include others"
                                         : "this key holds for the whole site, so it belongs in " +
                                               files.parts.front().name);
  if (section.kind == Yaml::Kind::kNull) return;
  if (!is_list && section.kind != Yaml::Kind::kMap)
    return field.refuse("expected entries of the form 'key: value'");
  const auto known = std::ranges::find_if(
      root.items, [&](const Yaml& item) { return plain_key(item.key) == key; });
  if (known == root.items.end()) return root.items.push_back(std::move(section));
  if (is_list) {
    make_list(*known);
    make_list(section);
  } else if (known->kind == Yaml::Kind::kNull) {
    known->kind = Yaml::Kind::kMap;
  }
  std::ranges::move(section.items, std::back_inserter(known->items));
}

bool is_same(const Yaml& a, const Yaml& b) {
  return a.key == b.key && a.scalar == b.scalar && std::ranges::equal(a.items, b.items, is_same);
}

/// The entries of the sections that have named ones, and the other sections as a whole.
std::map<std::string, const Yaml*> entries_of(const Yaml& root) {
  std::map<std::string, const Yaml*> entries;
  for (const Yaml& section : root.items) {
    const std::string key = plain_key(section.key);
    if (!has(kJoinedMaps, key)) {
      entries[key] = &section;
      continue;
    }
    for (const Yaml& entry : section.items) entries[key + '.' + printable(entry.key)] = &entry;
  }
  entries.erase("version");
  return entries;
}

}  // namespace

Section include_section() { return {"include", {}, check_includes}; }

std::vector<Include> includes_in(std::string_view source, const std::string& name) {
  // Most policies have no such key, and need not be parsed twice. One in UTF-16 has NULs.
  if (is_bundled(source) || (lower(source).find("include") == std::string::npos && !has(source, 0)))
    return {};
  Field::Files files{{{name, source}}};
  const Yaml root = read_tree(files);
  const auto field = Field(files, root, "").find("include");
  std::vector<Include> includes = field ? read_includes(*field) : std::vector<Include>();
  return files.error ? std::vector<Include>() : includes;
}

Yaml read_tree(Field::Files& files) {
  const Names keys = files.parts.size() > 1 ? policy_keys().at("") : Names();
  YamlBulk spent;
  Yaml root;
  for (std::uint32_t file = 0; file < files.parts.size() && !files.error; ++file) {
    Result<Yaml> tree = parse_yaml(files.parts[file].source, file, spent);
    if (!tree) {
      files.error = Error{text("{}:{}", files.parts[file].name, tree.error().message)};
    } else if (file == 0) {
      root = std::move(*tree);
    } else {
      if (const auto version = Field(files, *tree, "").find("version")) require_version(*version);
      Field(files, *tree, "").allow(keys);
      for (Yaml& section : tree->items) join_section(root, std::move(section), files);
    }
  }
  return root;
}

Names changed_entries(std::string_view before, std::string_view after) {
  Field::Files old_files{unbundle(before, "")};
  Field::Files new_files{unbundle(after, "")};
  const Yaml old_root = read_tree(old_files);
  const Yaml new_root = read_tree(new_files);
  auto old_entries = entries_of(old_root);
  Names changes;
  for (const auto& [name, entry] : entries_of(new_root)) {
    const auto was = old_entries.extract(name);
    if (was.empty() || !is_same(*was.mapped(), *entry))
      changes.push_back(name + (was.empty() ? " added" : " changed"));
  }
  for (const auto& entry : old_entries) changes.push_back(entry.first + " removed");
  return changes;
}

}  // namespace steward
