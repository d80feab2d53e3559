#pragma once

// Figures as a reader who is no admin would say them.

#include "report/usage.hpp"

namespace steward {

/// 12,345. Small amounts keep enough decimals not to look like nothing.
std::string spoken_amount(double value);
std::string spoken_hours(double seconds);
/// "40 s", "12 min", "3.5 h" or "2.1 days".
std::string spoken_wait(double seconds);
/// A dash if there is no whole.
std::string spoken_percent(double part, double whole);
/// "CPU", "GPU" or "a100 GPU", for a key of `Figures::use`.
std::string spoken_resource(std::string_view resource);
/// "2 nodes with 8 CPUs and 2 a100 GPUs"
std::string spoken_holding(const Tres& amount);

/// For a report of one owner: what it owned and until when, what it used, and how long it waited.
std::string answer_for_owner(const Usage& usage);

}  // namespace steward
