// The part of `steward check` that asks whether the controller has the policy in force.

#include "checks.hpp"
#include "listings.hpp"

namespace steward {
namespace {

std::string named(const std::string& digest) {
  return digest.empty() ? "no policy" : "policy " + printable(digest);
}

}  // namespace

void check_in_force(const Common& common, const Context& context, Findings& findings) {
  if (!context.controller) return;
  const ControllerStatus& controller = *context.controller;
  // A draft that is named with --policy is not meant to be in force yet.
  const bool is_draft = !common.policy.empty();
  if (!controller.complaint.empty()) {
    (is_draft ? findings.warnings : findings.errors)
        .push_back(text("controller: it does not take its policy file, and has {} in force: {}",
                        named(controller.digest), controller.complaint));
  } else if (!is_draft && controller.digest != context.digest.value_or("")) {
    findings.errors.push_back(
        text("controller: it has {} in force, but {} is {}; make its file and this one the same",
             named(controller.digest), context.policy_path.string(),
             named(context.digest.value_or(""))));
  }
  if (!controller.save_error.empty()) {
    findings.warnings.push_back(
        text("controller: {}; a restart beside a bad file would bring an older policy back",
             controller.save_error));
  }
  if (!controller.history_error.empty())
    findings.warnings.push_back("controller: its history is out of date: " +
                                controller.history_error);
  if (!is_draft && controller.refused_amounts > 0 && !context.of_amounts.notes.empty()) {
    findings.errors.push_back(
        text("controller: it does not follow the GrpTRES of {}, and its log says why",
             counted(controller.refused_amounts, "guarantee")));
  }
  if (controller.lists && controller.lists->unrouted.count > 0) {
    const auto& [count, ids] = controller.lists->unrouted;
    findings.warnings.push_back(
        text("controller: the policy no longer routes {} ({}); each keeps its partitions, and the "
             "controller's log says why",
             counted(count, "pending job"),
             Listers{{ids.begin(), ids.end()}, count > ids.size()}.describe_jobs()));
  }
  if (controller.directory == "failing") {
    findings.warnings.emplace_back(
        "controller: the user directory has lost users or groups; known users keep those they had");
  } else if (controller.directory == "slow") {
    findings.warnings.emplace_back(
        "controller: the user directory takes seconds to answer; new users are told to try again");
  }
}

}  // namespace steward
