#include "report/limits.hpp"

#include <algorithm>
#include <array>

#include "base/units.hpp"

namespace steward {
namespace {

struct Spelling {
  std::string_view in_reason;
  std::string_view in_setting;
};
constexpr std::array<Spelling, 4> kScopes{{{"peruser", "PerUser"},
                                           {"peraccount", "PerAccount"},
                                           {"pernode", "PerNode"},
                                           {"perjob", "PerJob"}}};
constexpr std::array<Spelling, 8> kResources{{{"cpu", "cpu"},
                                              {"mem", "mem"},
                                              {"node", "node"},
                                              {"gres", "gres/"},
                                              {"billing", "billing"},
                                              {"energy", "energy"},
                                              {"license", "license/"},
                                              {"bb", "bb/"}}};

/// Removes the first of the spellings that `words` has, and gives the setting's word for it.
template <std::size_t Count>
std::string take(std::string& words, const std::array<Spelling, Count>& spellings) {
  for (const Spelling& spelling : spellings) {
    if (const auto at = words.find(spelling.in_reason); at != std::string::npos) {
      words.erase(at, spelling.in_reason.size());
      return std::string(spelling.in_setting);
    }
  }
  return "";
}

/// Slurm builds its 150 reasons for limits from a few words, but not always the same ones.
Limit meaning_of(std::string_view reason) {
  std::string words = lower(reason);
  const auto says = [&](std::string_view word) { return words.find(word) != std::string::npos; };
  const std::string scope = take(words, kScopes);
  Limit meant;
  meant.setting = says("grp") ? "Grp" : says("max") ? "Max" : "Min";
  if (says("wall")) {
    meant.setting += "Wall";
  } else if (says("job")) {
    meant.setting += (says("submit") ? "SubmitJobs" : "Jobs") + scope;
  } else {
    const char* over_time = says("runmin") ? "RunMins" : says("minutes") ? "Mins" : "";
    meant.setting += text("TRES{}{}", over_time, meant.setting == "Min" ? "PerJob" : scope);
    meant.resource = take(words, kResources);
  }
  return meant;
}

}  // namespace

std::string amount_of(const Limit& limit, std::uint64_t amount) {
  if (limit.setting.ends_with("Wall")) return format_time(Minutes(amount));
  const bool is_size = limit.resource == "mem" && limit.setting.find("Mins") == std::string::npos;
  if (!is_size) return std::to_string(amount);
  return amount % 1024 == 0 ? text("{}G", amount / 1024) : text("{}M", amount);
}

std::string setting_of(const Limit& limit) {
  return text("{}={}{}{}", limit.setting, limit.resource, limit.resource.empty() ? "" : "=",
              amount_of(limit, limit.value));
}

std::string describe(const Limit& limit) {
  return text("{} has {}{}", limit.holder, setting_of(limit),
              limit.used ? text(", with {} in use", amount_of(limit, *limit.used)) : "");
}

bool is_limit_reason(std::string_view reason) {
  if (reason.starts_with("Max"))
    return reason.ends_with("PerUser") || reason.ends_with("PerAccount");
  return (reason.starts_with("Assoc") || reason.starts_with("QOS")) && reason != "QOSNotAllowed";
}

std::vector<Limit> limits_behind(std::string_view reason, const std::vector<Limit>& limits) {
  const Limit meant = meaning_of(reason);
  std::vector<Limit> found;
  std::copy_if(limits.begin(), limits.end(), std::back_inserter(found), [&](const Limit& limit) {
    return limit.qos.empty() == reason.starts_with("Assoc") && limit.setting == meant.setting &&
           limit.resource.starts_with(meant.resource);
  });
  const auto left = [](const Limit& limit) {
    return limit.value - std::min(limit.value, limit.used.value_or(0));
  };
  std::stable_sort(found.begin(), found.end(),
                   [&](const Limit& a, const Limit& b) { return left(a) < left(b); });
  return found;
}

}  // namespace steward
