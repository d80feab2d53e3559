#include "slurm/policy_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "policy/loader.hpp"
#include "slurm/glue.hpp"

#pragma weak slurm_conf

namespace steward {
namespace {

namespace fs = std::filesystem;

/// Zero, or the cause of the failure.
int write_all(int file, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = write(file, bytes.data(), bytes.size());
    if (written < 0) return errno;
    bytes.remove_prefix(static_cast<std::size_t>(written));
  }
  return fsync(file) == 0 ? 0 : errno;
}

int replace(const fs::path& path, std::string_view bytes, mode_t mode) {
  const std::string temporary = path.string() + ".new";
  const int file = open(temporary.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
  if (file < 0) return errno;
  int error = fchmod(file, mode) == 0 ? write_all(file, bytes) : errno;
  close(file);
  if (error == 0 && rename(temporary.c_str(), path.c_str()) != 0) error = errno;
  if (error != 0) unlink(temporary.c_str());
  return error;
}

}  // namespace

FileStamp stamp_of(const fs::path& path) {
  struct stat status {};
  const int error = stat(path.c_str(), &status) == 0 ? 0 : errno;
  if (error != 0 && lstat(path.c_str(), &status) != 0) return {error};
  return {error, static_cast<std::int64_t>(status.st_ino), status.st_size, status.st_ctim.tv_sec,
          status.st_ctim.tv_nsec};
}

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
    error = replace(path, *file.source, file.is_public ? 0644 : 0600);
  } else if (access(path.c_str(), F_OK) == 0 && unlink(path.c_str()) != 0) {
    error = errno;
  }
  if (error == 0) return {};
  return fail("cannot {} {}: {}", file.source ? "save" : "remove", path.string(),
              std::generic_category().message(error));
}

}  // namespace steward
