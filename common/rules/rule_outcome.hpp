#pragma once

// What one rule did to one job.

#include "policy/rules.hpp"

namespace steward {

struct RuleOutcome {
  enum class Kind {
    kMatched,  ///< There was nothing to change.
    kChanged,
    kNarrowed,  ///< Slurm could have given the job more than the rule allows.
    kWarned,
    kStruck,  ///< It took partitions off the job's list.
    kRefused,
    kUndecided,
  };
  const Rule* rule = nullptr;
  Kind kind = Kind::kMatched;
  bool is_audit = false;  ///< Nothing was done.
  FieldSet changed = {};
  FieldSet lacking = {};  ///< The unknown fields that leave it undecided.
  /// "time from 10:00:00 to 8:00:00", the struck partitions, or the rule's words. Changes are
  /// described only for an audit, or where the request wants details.
  std::string detail = {};
};

/// "changes time from 10:00:00 to 8:00:00", or for an audit "would change ...".
std::string describe(const RuleOutcome& outcome);

}  // namespace steward
