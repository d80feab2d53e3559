#include "slurm/policy_file.hpp"

#include <unistd.h>

#include <set>

#include "policy/loader.hpp"
#include "slurm/glue.hpp"

#pragma weak slurm_conf

namespace steward {

namespace fs = std::filesystem;

namespace {

Result<PolicyFile> load_one(const fs::path& path) {
  Result<std::optional<std::string>> source = read_policy_file(path);
  if (!source) return failure_of(source);
  std::error_code error;
  if (!*source) {
    const fs::path target = fs::read_symlink(path, error);
    if (error) return PolicyFile();
    return fail("{}: it is a link to {}, which does not exist", path.string(),
                printable(target.string()));
  }
  const fs::perms mode = fs::status(path, error).permissions();
  return PolicyFile{std::move(*source),
                    !error && (mode & fs::perms::others_read) != fs::perms::none};
}

/// In the order of `include`, and each once.
Result<std::vector<Include>> included_files(const fs::path& policy,
                                            const std::vector<Include>& includes) {
  std::vector<Include> files;
  std::set<std::string> seen{policy.filename()};
  for (const Include& include : includes) {
    const Result<Names> found = files_matching(policy.parent_path(), include.pattern);
    if (!found) return fail("{}: {}", include.place, found.error().message);
    for (const std::string& path : *found) {
      if (seen.insert(path).second) files.push_back({include.place, path});
    }
    if (files.size() > kMostIncludedFiles)
      return fail("{}: a policy includes at most {} files", include.place, kMostIncludedFiles);
  }
  return files;
}

}  // namespace

fs::path last_good_path() {
  return fs::path(view(slurm_conf.state_save_location)) / "steward.last-good.yaml";
}

fs::path history_path() { return last_good_path().replace_filename("steward.history"); }

PolicyStamper::Stamp PolicyStamper::stamp() {
  Stamp stamp{stamp_of(path_)};
  if (read_ != stamp.front()) {
    const Result<PolicyFile> file = load_one(path_);
    includes_ = includes_in(file ? file->source.value_or("") : "", path_);
    if (file) read_ = stamp.front();
  }
  for (const Include& file : included_files(path_, includes_).value_or(std::vector<Include>()))
    stamp.push_back(stamp_of(path_.parent_path() / file.pattern));
  return stamp;
}

Result<PolicyFile> load_policy_file(const fs::path& path) {
  Result<PolicyFile> policy = load_one(path);
  if (!policy || !policy->source) return policy;
  const std::vector<Include> includes = includes_in(*policy->source, path);
  if (includes.empty()) return policy;
  const auto wanted = included_files(path, includes);
  if (!wanted) return failure_of(wanted);
  std::vector<IncludedFile> files;
  std::size_t size = policy->source->size();
  for (const auto& [place, name] : *wanted) {
    const fs::path file_path = path.parent_path() / name;
    Result<PolicyFile> file = load_one(file_path);
    if (file && !file->source) file = fail("{}: no such file", printable(file_path.string()));
    if (!file) return fail("{}: {}", place, file.error().message);
    if (trim(*file->source).empty())
      return fail("{}: it is empty, as a failed write leaves it; remove it, or give it a comment",
                  printable(file_path.string()));
    if (is_bundled(*file->source))
      return fail("{}: an included file cannot include others", printable(file_path.string()));
    if ((size += file->source->size()) > kLargestBundle)
      return fail("{}: a policy has at most {} MiB with the files that it includes", place,
                  kLargestBundle >> 20);
    policy->is_public = policy->is_public && file->is_public;
    files.push_back({name, std::move(*file->source)});
  }
  policy->source = bundle(std::move(*policy->source), files);
  return policy;
}

Result<void> save_policy_file(const fs::path& path, const PolicyFile& file) {
  int error = 0;
  if (file.source) {
    error = replace_file(path, *file.source, file.is_public ? 0644 : 0600).value();
  } else if (access(path.c_str(), F_OK) == 0 && unlink(path.c_str()) != 0) {
    error = errno;
  }
  if (error == 0) return {};
  return fail("cannot {} {}: {}", file.source ? "save" : "remove", path.string(),
              std::generic_category().message(error));
}

}  // namespace steward
