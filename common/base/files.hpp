#pragma once

// Files that are replaced while others may be reading them.

#include <array>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string_view>
#include <system_error>

namespace steward {

/// Changes whenever a file, or what a link leads to, is written, replaced or removed.
using FileStamp = std::array<std::int64_t, 5>;
FileStamp stamp_of(const std::filesystem::path& path);

/// The file's ctime. Nothing if there was no such file.
inline std::optional<std::int64_t> changed_at(const FileStamp& stamp) {
  return stamp[0] == 0 ? std::optional(stamp[3]) : std::nullopt;
}

/// A reader finds the old content or the new, also after a crash. Without a mode, the umask
/// decides.
std::error_code replace_file(const std::filesystem::path& path, std::string_view content,
                             std::optional<unsigned> mode = std::nullopt);

}  // namespace steward
