#include "model/accounting.hpp"

namespace steward {

const Records& no_records() {
  static const auto* const none = new Records;
  return *none;
}

}  // namespace steward
