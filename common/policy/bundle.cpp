#include "policy/bundle.hpp"

#include <fnmatch.h>

namespace steward {
namespace {

namespace fs = std::filesystem;

// To YAML, each of these lines starts another document.
constexpr std::string_view kMark = "\n--- # steward: ";
constexpr std::string_view kFileMark = "\n--- # steward: included file ";
constexpr std::string_view kNoFileMark = "\n--- # steward: no file is included\n";

}  // namespace

bool is_bundled(std::string_view source) { return source.find(kMark) != std::string_view::npos; }

std::vector<PolicyPart> unbundle(std::string_view bundle, const std::string& name) {
  const fs::path folder = fs::path(name).parent_path();
  std::size_t end = bundle.find(kMark);
  std::vector<PolicyPart> parts{{name, bundle.substr(0, end)}};
  while (end != std::string_view::npos && parts.size() <= kMostIncludedFiles) {
    bundle.remove_prefix(end);
    const std::string_view line = bundle.substr(0, bundle.find('\n', 1));
    bundle.remove_prefix(std::min(bundle.size(), line.size() + 1));
    end = bundle.find(kMark);
    if (line.starts_with(kFileMark))
      parts.push_back({folder / trim(line.substr(kFileMark.size())), bundle.substr(0, end)});
  }
  return parts;
}

std::string bundle(std::string policy, const std::vector<IncludedFile>& files) {
  if (files.empty()) policy += kNoFileMark;
  for (const IncludedFile& file : files)
    policy.append(kFileMark)
        .append(printable(file.path, SIZE_MAX))
        .append("\n")
        .append(file.source);
  return policy;
}

Result<Names> files_matching(const fs::path& folder, const std::string& pattern) {
  const fs::path wanted = fs::path(pattern).lexically_normal();
  if (pattern.find_first_of("*?[") == std::string::npos) return Names{wanted};
  const fs::path place = folder / wanted.parent_path();
  Names found;
  std::error_code error;
  for (fs::directory_iterator entry(place.empty() ? "." : place, error), end; entry != end;
       entry.increment(error)) {
    const fs::path name = entry->path().filename();
    if (fnmatch(wanted.filename().c_str(), name.c_str(), FNM_PERIOD) != 0) continue;
    if (found.size() == kMostIncludedFiles)
      return fail("a policy includes at most {} files", kMostIncludedFiles);
    found.push_back(wanted.parent_path() / name);
  }
  if (error) return fail("{}: {}", printable(place.string()), error.message());
  return sorted(std::move(found));
}

}  // namespace steward
