#pragma once

// Keeps reservations true to their filters, on a thread of its own. It narrows a new reservation's
// node list, swaps nodes that no longer match, and answers `steward reserve --update`.

#include "slurm/controller/reservation_edit.hpp"
#include "slurm/controller/runtime.hpp"

namespace steward {

class ReservationWatch {
 public:
  static ReservationWatch& get();

  void start();
  void stop() { is_active_ = false; }

  /// Slurm may be about to record a reservation that has this bitmap. It may hold any lock, that of
  /// the list of reservations too.
  void notice(const bitstr_t* nodes);

 private:
  void tick();
  bool has_work();
  void work();
  bool is_new(const slurmctld_resv_t& reservation);
  void mend(const Site& site, slurmctld_resv_t& reservation, const Filter& filter,
            const NodeUse& use, ByName<std::string>& complaints);

  std::atomic<bool> is_active_ = false;
  Ticker ticker_;

  /// Until the first look after a start, only `noticed_` tells new reservations from saved ones.
  std::atomic<bool> has_looked_ = false;
  std::mutex mutex_;
  std::vector<const bitstr_t*> noticed_;

  // The thread's own.
  std::weak_ptr<const Site> judged_on_;
  UpdateClock reservation_clock_;
  Clock::time_point retry_ = Clock::time_point::max();
  Clock::time_point answered_;
  ByName<std::string> complaints_;  ///< The last one logged, by reservation.
};

}  // namespace steward
