#include "base/files.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

namespace steward {
namespace {

bool write_all(int file, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = write(file, bytes.data(), bytes.size());
    if (written < 0) return false;
    bytes.remove_prefix(static_cast<std::size_t>(written));
  }
  return true;
}

}  // namespace

FileStamp stamp_of(const std::filesystem::path& path) {
  struct stat status {};
  const int error = stat(path.c_str(), &status) == 0 ? 0 : errno;
  if (error != 0 && lstat(path.c_str(), &status) != 0) return {error};
  return {error, static_cast<std::int64_t>(status.st_ino), status.st_size, status.st_ctim.tv_sec,
          status.st_ctim.tv_nsec};
}

std::error_code replace_file(const std::filesystem::path& path, std::string_view content,
                             std::optional<unsigned> mode) {
  const std::string temporary = path.string() + ".new";
  const int file =
      open(temporary.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, mode ? 0600 : 0666);
  if (file < 0) return {errno, std::generic_category()};
  const bool is_replaced = (!mode || fchmod(file, *mode) == 0) && write_all(file, content) &&
                           fsync(file) == 0 && rename(temporary.c_str(), path.c_str()) == 0;
  const std::error_code error(is_replaced ? 0 : errno, std::generic_category());
  close(file);
  if (error) unlink(temporary.c_str());
  const int folder = open(path.has_parent_path() ? path.parent_path().c_str() : ".",
                          O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (folder >= 0) {
    fsync(folder);
    close(folder);
  }
  return error;
}

}  // namespace steward
