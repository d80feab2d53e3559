#pragma once

#include <grp.h>
#include <pwd.h>

#include <cerrno>
#include <vector>

namespace steward {

/// One passwd or group entry, with the buffer that its strings live in.
template <typename Record>
class DirectoryEntry {
 public:
  template <typename Get, typename Key>
  DirectoryEntry(Get get, Key key) {
    for (std::size_t size = 4096; error_ == ERANGE && size <= kLargest; size *= 4) {
      buffer_.resize(size);
      error_ = get(key, &record_, buffer_.data(), size, &found_);
    }
  }
  DirectoryEntry(const DirectoryEntry&) = delete;
  DirectoryEntry& operator=(const DirectoryEntry&) = delete;
  ~DirectoryEntry() = default;

  [[nodiscard]] const Record* found() const { return found_; }
  [[nodiscard]] bool failed() const { return error_ != 0 && error_ != ENOENT && error_ != ESRCH; }

 private:
  static constexpr std::size_t kLargest = std::size_t{64} << 20;

  Record record_{};
  Record* found_ = nullptr;
  std::vector<char> buffer_;
  int error_ = ERANGE;
};

}  // namespace steward
