#include "admission/rule_outcome.hpp"

namespace steward {

std::string describe(const RuleOutcome& outcome) {
  const auto verb = [&](std::string_view stem) {
    return outcome.is_audit ? text("would {}", stem) : text("{}s", stem);
  };
  switch (outcome.kind) {
    case RuleOutcome::Kind::kChanged:
      return text("{} {}", verb("change"),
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
