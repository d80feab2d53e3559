#include "rules/rule_outcome.hpp"

namespace steward {

std::string describe(const RuleOutcome& outcome) {
  const auto verb = [&](std::string_view stem) {
    return outcome.is_audit ? text("would {}", stem) : text("{}s", stem);
  };
  switch (outcome.kind) {
    case RuleOutcome::Kind::kChanged:
    case RuleOutcome::Kind::kNarrowed:
      return text("{} {}", verb(outcome.kind == RuleOutcome::Kind::kChanged ? "change" : "narrow"),
                  outcome.detail.empty() ? join(names_of(outcome.changed), ", ") : outcome.detail);
    case RuleOutcome::Kind::kWarned:
      return text("{}: {}", verb("warn"), outcome.detail);
    case RuleOutcome::Kind::kStruck:
      return text("{} {} from the partitions", verb("strike"), outcome.detail);
    case RuleOutcome::Kind::kRefused:
      return text("{} it: {}", verb("refuse"), outcome.detail);
    case RuleOutcome::Kind::kUndecided:
      return text("is undecided without {}", join(names_of(outcome.lacking), ", "));
    case RuleOutcome::Kind::kMatched:
      break;
  }
  return "matches, and has nothing to change";
}

}  // namespace steward
