#include "simulate/progress.hpp"

#include <unistd.h>

#include <iostream>

#include "report/wording.hpp"

namespace steward {

using std::chrono_literals::operator""ms;
using std::chrono_literals::operator""s;

ProgressLine::ProgressLine(std::uint64_t jobs)
    : jobs_(jobs),
      is_watched_(isatty(STDERR_FILENO) == 1),
      next_(start_ + (is_watched_ ? 0s : 60s)) {}

ProgressLine::~ProgressLine() {
  if (is_watched_) std::cerr << "\r\033[K";
}

void ProgressLine::show(std::uint64_t jobs_done, UnixTime clock) {
  const Clock::time_point now = Clock::now();
  if (now < next_) return;
  next_ = now + (is_watched_ ? 200ms : 60s);
  std::string line = text("Simulating: {}% of {}, at {}", jobs_done * 100 / jobs_,
                          counted(jobs_, "job"), format_moment(clock));
  if (4 * (now - newer_.time) > now - start_) {
    older_ = newer_;
    newer_ = {now, jobs_done};
  }
  if (jobs_done > older_.jobs_done && jobs_done < jobs_) {
    const double each = std::chrono::duration<double>(now - older_.time).count() /
                        static_cast<double>(jobs_done - older_.jobs_done);
    line += text(", about {} left", spoken_wait(each * static_cast<double>(jobs_ - jobs_done)));
  }
  std::cerr << (is_watched_ ? text("\r{}\033[K", line) : line + '\n');
}

}  // namespace steward
