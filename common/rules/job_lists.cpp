#include "rules/job_lists.hpp"

#include "lang/job_options.hpp"

namespace steward {
namespace {

Result<bool> add_terms(std::string& features, const std::string& terms) {
  // Slurm reads from left to right, so whatever follows the last `|` holds for every node.
  const std::string_view last = std::string_view(features).substr(features.find_last_of("|])") + 1);
  const std::string wanted = has(terms, '|') && !has(terms, '[') ? text("({})", terms) : terms;
  const std::string tail = text("{}{}&", last.size() == features.size() ? "&" : "", last);
  if (tail.find(text("&{}&", wanted)) != std::string::npos ||
      text("&{}", features).ends_with("&" + wanted))
    return false;
  return with_terms(features, wanted).map([&](std::string both) {
    features = std::move(both);
    return true;
  });
}

Result<bool> remove_terms(std::string& features, const std::string& terms) {
  Names kept = feature_names(features);
  const Names unwanted = feature_names(terms);
  if (std::erase_if(kept, [&](const std::string& name) { return has(unwanted, name); }) == 0)
    return false;
  if (features.find_first_of("|[(*") != std::string::npos)
    return fail("'{}' cannot be taken out of '{}'; drop it from the constraint", printable(terms),
                printable(features));
  features = join(kept, "&");
  return true;
}

/// Slurm tries --prefer in place of the constraint, so both must have the change.
Result<bool> change_features(Job& job, const std::string& terms,
                             Result<bool> (*change)(std::string&, const std::string&)) {
  Result<bool> preferred = job.prefer.empty() ? false : change(job.prefer, terms);
  if (!preferred) return preferred;
  return change(job.features, terms).map([&](bool is_changed) { return is_changed || *preferred; });
}

bool remove_license(std::string& list, const std::string& name) {
  Names kept;
  const auto held = licenses_of(list);
  for (const auto& [other, count] : held) {
    if (other != name) kept.push_back(count == 1 ? other : text("{}:{}", other, count));
  }
  if (kept.size() == held.size()) return false;
  list = join(kept, has(list, '|') ? "|" : ",");
  return true;
}

/// The job gets at least the count that is added, unless one of its components has that many.
Result<bool> add_license(Job& job, const std::string& item) {
  const auto [name, wanted] = licenses_of(item).front();
  const auto has_enough = [&, &name = name, wanted = wanted](const Job& part) {
    std::uint64_t count = 0;
    for (const auto& held : licenses_of(part.licenses))
      count += held.first == name ? held.second : 0;
    return count >= wanted && !has(part.licenses, '|');
  };
  if (has_enough(job) ||
      (job.other_components != nullptr && std::ranges::any_of(*job.other_components, has_enough)))
    return false;
  if (has(job.licenses, '|'))
    return fail(
        "the job needs the licence {}, which cannot stand beside alternatives; drop the | from "
        "--licenses",
        printable(name));
  remove_license(job.licenses, name);
  job.licenses += (job.licenses.empty() ? "" : ",") + item;
  return true;
}

}  // namespace

std::vector<std::pair<std::string, std::uint64_t>> licenses_of(std::string_view list) {
  std::string plain(list);
  std::ranges::replace_if(
      plain, [](char c) { return c == ';' || c == '|'; }, ',');
  std::vector<std::pair<std::string, std::uint64_t>> licenses;
  for (const std::string& item : split_list(plain)) {
    const std::size_t end = item.find_first_of(":=*");
    // As Slurm does, which lets a sign or a blank stand before the digits.
    const long long count =
        end == std::string::npos ? 1 : std::strtoll(&item[end + 1], nullptr, 10);
    licenses.emplace_back(item.substr(0, end), static_cast<std::uint32_t>(count));
  }
  return licenses;
}

Names feature_names(std::string_view features) {
  std::string plain(features);
  std::ranges::replace_if(
      plain, [](char c) { return has(std::string_view("&|[]()"), c); }, ',');
  Names words = split_list(plain);
  for (std::string& word : words) word.erase(std::min(word.find('*'), word.size()));
  std::erase(words, "");
  return words;
}

std::string spank_key(std::string_view option) {
  std::string key(option);
  std::ranges::replace_if(
      key, [](unsigned char c) { return std::isalnum(c) == 0; }, '_');
  return key;
}

Result<bool> add_to_field(Job& job, const FieldValue& value, const NodeTable& table) {
  if (value.text.empty()) return false;
  if (value.field == JobField::kConstraint) return change_features(job, value.text, add_terms);
  if (value.field == JobField::kLicenses) {
    bool is_added = false;
    for (const std::string& item : split_list(value.text)) {
      Result<bool> added = licenses_of(item).empty() ? false : add_license(job, item);
      if (!added) return added;
      is_added = is_added || *added;
    }
    return is_added;
  }
  std::string& list = job.*row_of(value.field).text;
  if (text(",{},", list).find(text(",{},", value.text)) != std::string::npos) return false;
  std::string both = list + (list.empty() ? "" : ",") + value.text;
  if (value.field == JobField::kExclude) {
    const Result<NodeSet> nodes = table.resolve(value.text);
    if (nodes && job.excluded.includes(*nodes)) return false;
    // As Slurm will keep it.
    if (const Result<NodeSet> all = table.resolve(both)) both = table.hostlist(*all);
  }
  list = std::move(both);
  return true;
}

Result<bool> remove_from_field(Job& job, const FieldValue& value, const NodeTable& table) {
  if (value.field == JobField::kConstraint) return change_features(job, value.text, remove_terms);
  std::string& list = job.*row_of(value.field).text;
  if (value.field == JobField::kExclude) {
    const Result<NodeTable::Found> unwanted = table.search(value.text);
    const Result<NodeSet> nodes = list.empty() ? NodeSet() : table.resolve(list);
    if (!unwanted || !nodes || !nodes->intersects(unwanted->nodes)) return false;
    list = table.hostlist(*nodes - unwanted->nodes);
    return true;
  }
  bool is_removed = false;
  for (const std::string& item : split_list(value.text)) {
    if (value.field == JobField::kLicenses) {
      const std::string name = item.substr(0, item.find_first_of(":=*"));
      if (remove_license(job.task_licenses, name))
        return fail("the job may not have the licence {}; drop it from --tres-per-task",
                    printable(name));
      is_removed = remove_license(list, name) || is_removed;
    } else if (Names kept = split_list(list); std::erase(kept, item) != 0) {
      list = join(kept);
      is_removed = true;
    }
  }
  return is_removed;
}

}  // namespace steward
