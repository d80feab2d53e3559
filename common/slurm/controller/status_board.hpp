#pragma once

#include "slurm/controller/runtime.hpp"
#include "slurm/status_report.hpp"

namespace steward {

/// The watch's thread writes the status, and any request's thread reads it.
class StatusBoard {
 public:
  static StatusBoard& get() {
    static auto* const board = new StatusBoard;
    return *board;
  }

  template <typename Change>
  void update(Change change) {
    const std::lock_guard lock(mutex_);
    change(status_);
  }

  static ControllerStatus read() {
    constexpr std::array kHealth{"ok", "slow", "failing"};
    ControllerStatus status;
    get().update([&](const ControllerStatus& current) { status = current; });
    const Directory& directory = Runtime::get().directory();
    status.directory = kHealth.at(static_cast<std::size_t>(directory.health()));
    status.known_users = directory.size();
    status.jobs = Runtime::get().tally.counts();
    const auto lists = Runtime::get().report_lists.load();
    if (lists != nullptr && Runtime::get().plugins().job_submit) status.lists = lists();
    return status;
  }

 private:
  std::mutex mutex_;
  ControllerStatus status_;
};

}  // namespace steward
