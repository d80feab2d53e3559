#include "slurm/client/includes.hpp"

#include <sys/mman.h>
#include <unistd.h>
#include <fstream>
#include "base/strings.hpp"

namespace steward {
namespace {

namespace fs = std::filesystem;

std::optional<std::string_view> included_by(std::string_view line) {
  constexpr std::string_view kKeyword = "include";
  line = trim(line.substr(0, line.find('#')));
  if (!same_word(line.substr(0, line.find_first_of(" \t")), kKeyword)) return std::nullopt;
  return trim(line.substr(kKeyword.size()));
}

Result<fs::path> in_memory(const std::string& content) {
  const int file = memfd_create("slurm.conf", MFD_CLOEXEC);
  if (file < 0 ||
      write(file, content.data(), content.size()) != static_cast<ssize_t>(content.size()))
    return fail("cannot copy slurm.conf: {}", std::generic_category().message(errno));
  return text("/proc/{}/fd/{}", getpid(), file);
}

}  // namespace

std::vector<fs::path> includes_of(const fs::path& conf) {
  const fs::path folder = fs::absolute(conf).parent_path();
  std::vector<fs::path> found;
  std::ifstream file(conf);
  for (std::string line; std::getline(file, line);) {
    const auto name = included_by(line);
    if (!name) continue;
    std::error_code error;
    const fs::path target =
        fs::exists(folder / *name, error) ? folder / *name : folder / fs::path(*name).filename();
    if (fs::exists(target, error)) found.push_back(target);
  }
  return found;
}

Result<ReadableConf> with_includes_found(const fs::path& conf) {
  const fs::path folder = fs::absolute(conf).parent_path();
  ReadableConf readable{conf};
  std::string copy;
  bool differs = false;
  std::ifstream file(conf);
  for (std::string line; std::getline(file, line);) {
    if (const auto name = included_by(line)) {
      fs::path target = folder / *name;
      std::error_code error;
      // Slurm fills in %c and wildcards itself.
      if (name->find_first_of("%*") == std::string_view::npos && !fs::exists(target, error) &&
          !error) {
        differs = true;
        target = folder / target.filename();
        if (!fs::exists(target, error)) {
          if (target.filename() != "steward.conf")
            return fail("{} includes {}, which does not exist", printable(conf.string()),
                        printable(*name));
          readable.lacks_steward_conf = true;
          target.clear();
        }
      }
      line = target.empty() ? "" : "Include " + target.string();
    }
    copy += line + '\n';
  }
  if (!differs) return readable;
  return in_memory(copy).map([&](const fs::path& path) {
    return ReadableConf{path, readable.lacks_steward_conf};
  });
}

}  // namespace steward
