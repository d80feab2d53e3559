#pragma once

#include <cstddef>
#include <unordered_map>

#include "model/user.hpp"

namespace steward {

/// Any user can invent terms, and each is a record that Slurm searches. Reservations are parsed as
/// root, whose share no user can touch.
class TermQuota {
 public:
  static constexpr std::size_t kPerUser = 256;
  static constexpr std::size_t kAllUsers = 4096;
  static constexpr std::size_t kRoot = 2048;

  [[nodiscard]] bool has_room(Uid uid) const {
    const std::size_t* count = lookup(counts_, uid);
    const std::size_t own = count == nullptr ? 0 : *count;
    return uid == 0 ? own < kRoot : own < kPerUser && of_users_ < kAllUsers;
  }
  void add(Uid uid) {
    ++counts_[uid];
    if (uid != 0) ++of_users_;
  }
  void remove(Uid uid) {
    if (--counts_.at(uid) == 0) counts_.erase(uid);
    if (uid != 0) --of_users_;
  }

 private:
  std::unordered_map<Uid, std::size_t> counts_;
  std::size_t of_users_ = 0;
};

}  // namespace steward
