#pragma once

#include "slurm/glue.hpp"

// The connection to slurmdbd, and the lists that its queries take and give.

namespace steward {

struct ListDeleter {
  void operator()(SlurmList list) const { list_destroy(list); }
};
using OwnedList = std::unique_ptr<std::remove_pointer_t<SlurmList>, ListDeleter>;

/// Fails, with the cause, on a cluster without a slurmdbd that answers.
Result<std::shared_ptr<void>> open_database();

}  // namespace steward
