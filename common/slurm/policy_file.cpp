#include "slurm/policy_file.hpp"

#include <unistd.h>

#include "policy/loader.hpp"
#include "slurm/glue.hpp"

#pragma weak slurm_conf

namespace steward {

namespace fs = std::filesystem;

fs::path last_good_path() {
  return fs::path(view(slurm_conf.state_save_location)) / "steward.last-good.yaml";
}

Result<PolicyFile> load_policy_file(const fs::path& path) {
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
