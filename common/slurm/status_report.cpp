#include "slurm/status_report.hpp"

#include "policy/loader.hpp"
#include "slurm/status_keys.hpp"

namespace steward {
namespace {

constexpr std::string_view kSinceKey = "StewardPolicySince";
constexpr std::string_view kFailedKey = "StewardFailedReloads";
constexpr std::string_view kComplaintKey = "StewardReloadError";
constexpr std::string_view kSaveKey = "StewardSaveError";
constexpr std::string_view kDirectoryKey = "StewardDirectory";
constexpr std::string_view kUsersKey = "StewardKnownUsers";
constexpr std::string_view kAcceptedKey = "StewardJobsAccepted";
constexpr std::string_view kRoutedKey = "StewardJobsRouted";
constexpr std::string_view kRefusedKey = "StewardJobsRefused";
constexpr std::string_view kChangedKey = "StewardJobsChanged";
constexpr std::string_view kWarnedKey = "StewardJobsWarned";
constexpr std::string_view kRoundsKey = "StewardListRounds";
constexpr std::string_view kUnroutedKey = "StewardUnroutedJobs";
constexpr std::string_view kUnseenKey = "StewardAlsoListedBy";
constexpr std::string_view kAdoptedKey = "StewardAdoptedAmounts";
constexpr std::string_view kUnadoptedKey = "StewardRefusedAmounts";
constexpr std::string_view kHistoryKey = "StewardHistoryError";
constexpr std::string_view kSourceKey = "StewardPolicyBase64";
constexpr std::string_view kNone = "none";
constexpr std::size_t kLongestError = 1000;

// In Base64 the policy is one line, in which a script's grep finds none of Slurm's keys.
constexpr std::string_view kDigits =
    "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

std::string to_base64(std::string_view bytes) {
  std::string digits;
  unsigned bits = 0;
  unsigned count = 0;
  for (const char byte : bytes) {
    bits = bits << 8 | static_cast<unsigned char>(byte);
    for (count += 8; count >= 6; count -= 6) digits += kDigits[bits >> (count - 6) & 63];
  }
  if (count > 0) digits += kDigits[bits << (6 - count) & 63];
  digits.resize((digits.size() + 3) / 4 * 4, '=');
  return digits;
}

std::string from_base64(std::string_view digits) {
  std::string bytes;
  unsigned bits = 0;
  unsigned count = 0;
  for (const char digit : digits.substr(0, digits.find_first_not_of(kDigits))) {
    bits = bits << 6 | static_cast<unsigned>(kDigits.find(digit));
    count += 6;
    if (count < 8) continue;
    count -= 8;
    bytes += static_cast<char>(bits >> count & 255);
  }
  return bytes;
}

/// The count, and after a colon the ids: `2:17 19`.
std::string format_jobs(const SomeJobs& jobs) {
  std::string words = std::to_string(jobs.count);
  for (const JobId& id : jobs.ids) words += text("{}{}", &id == jobs.ids.data() ? ':' : ' ', id);
  return words;
}

SomeJobs parse_jobs(std::string_view words) {
  const auto parts = split(words, ':');
  SomeJobs jobs{parse_whole(parts.front()).value_or(0), {}};
  for (const std::string_view word : split(parts.size() > 1 ? parts.back() : "", ' ')) {
    if (const auto id = parse_whole(word)) jobs.ids.push_back(static_cast<JobId>(*id));
  }
  return jobs;
}

}  // namespace

StatusLines lines_of(const ControllerStatus& status) {
  StatusLines lines;
  const auto add = [&](std::string_view key, const std::string& value) {
    if (!value.empty()) lines.emplace_back(key, value);
  };
  add(kPolicyKey, status.digest.empty() ? std::string(kNone) : status.digest);
  add(kSinceKey, std::to_string(status.since));
  add(kFailedKey, std::to_string(status.failed_reloads));
  add(kComplaintKey, printable(status.complaint, kLongestError));
  add(kSaveKey, printable(status.save_error, kLongestError));
  add(kDirectoryKey, status.directory);
  add(kUsersKey, std::to_string(status.known_users));
  add(kAcceptedKey, std::to_string(status.jobs.accepted));
  add(kRoutedKey, std::to_string(status.jobs.routed));
  add(kRefusedKey, format_counts(status.jobs.refused));
  add(kChangedKey, format_counts(status.jobs.changed));
  add(kWarnedKey, format_counts(status.jobs.warned));
  if (status.lists) {
    Names unseen;
    for (const auto& [name, jobs] : status.lists->unseen)
      unseen.push_back(name + '=' + format_jobs(jobs));
    add(kRoundsKey, std::to_string(status.lists->rounds));
    add(kUnroutedKey, format_jobs(status.lists->unrouted));
    add(kUnseenKey, join(unseen));
  }
  Names adopted;
  for (const Tres& amount : status.adopted)
    adopted.push_back(amount.empty() ? std::string(kNone) : to_words(amount));
  add(kAdoptedKey, join(adopted, ";"));
  if (status.refused_amounts > 0) add(kUnadoptedKey, std::to_string(status.refused_amounts));
  add(kHistoryKey, printable(status.history_error, kLongestError));
  if (status.source) add(kSourceKey, to_base64(*status.source));
  return lines;
}

std::optional<ControllerStatus> status_from(const StatusLines& lines) {
  ByName<std::string> values(lines.begin(), lines.end());
  if (!values.contains(kPolicyKey)) return std::nullopt;
  const auto word = [&](std::string_view key) { return values[std::string(key)]; };
  const auto number = [&](std::string_view key) { return parse_whole(word(key)).value_or(0); };
  ControllerStatus status;
  if (word(kPolicyKey) != kNone) status.digest = word(kPolicyKey);
  status.since = static_cast<UnixTime>(number(kSinceKey));
  status.failed_reloads = number(kFailedKey);
  status.complaint = word(kComplaintKey);
  status.save_error = word(kSaveKey);
  status.directory = word(kDirectoryKey);
  status.known_users = number(kUsersKey);
  status.jobs = {number(kAcceptedKey), number(kRoutedKey), parse_counts(word(kRefusedKey)),
                 parse_counts(word(kChangedKey)), parse_counts(word(kWarnedKey))};
  if (values.contains(kRoundsKey)) {
    status.lists = {number(kRoundsKey), parse_jobs(word(kUnroutedKey)), {}};
    for (const std::string& item : split_list(word(kUnseenKey))) {
      const std::size_t equals = item.rfind('=');
      status.lists->unseen[item.substr(0, equals)] = parse_jobs(item.substr(equals + 1));
    }
  }
  const std::string adopted = word(kAdoptedKey);
  for (const std::string_view amount : split(adopted, ';')) {
    if (!amount.empty()) status.adopted.push_back(amount == kNone ? Tres() : from_words(amount));
  }
  status.refused_amounts = number(kUnadoptedKey);
  status.history_error = word(kHistoryKey);
  std::string source = from_base64(word(kSourceKey));
  if (!source.empty() && policy_digest(source) == status.digest) status.source = std::move(source);
  return status;
}

}  // namespace steward
