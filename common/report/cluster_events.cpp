#include "report/cluster_events.hpp"

#include <sstream>

#include "report/time_span.hpp"

namespace steward {
namespace {

using Kind = ClusterEvent::Kind;

constexpr std::size_t kMostEvents = 100'000;
constexpr std::uint64_t kMostReserved = 100'000'000;

Result<void> read_setting(const std::string& key, const std::string& value,
                          ClusterEvent::Reservation& reservation,
                          std::optional<Minutes>& duration) {
  static const std::map<std::string, std::string> texts{
      {"reservationname", "name"}, {"reservation", "name"},  {"nodes", "nodes"},
      {"users", "users"},          {"user", "users"},        {"groups", "groups"},
      {"accounts", "accounts"},    {"account", "accounts"},  {"partitionname", "partition"},
      {"partition", "partition"},  {"features", "features"}, {"licenses", "licenses"},
      {"flags", "flags"}};
  if (const std::string* name = lookup(texts, key)) {
    reservation.texts[*name] = value;
    return {};
  }
  if (key == "duration") return parse_time(value).map([&](Minutes time) { duration = time; });
  if (key == "starttime" || key == "endtime")
    return parse_timestamp(value).map(
        [&](UnixTime time) { (key == "starttime" ? reservation.start : reservation.end) = time; });
  if (key != "nodecnt" && key != "corecnt")
    return fail("a reservation has no key {}", printable(key));
  const auto count = parse_whole(value);
  if (!count || *count == 0 || *count > kMostReserved)
    return fail("'{}' is not a count", printable(value));
  reservation.counts[key == "nodecnt" ? "node_count" : "core_count"] = *count;
  return {};
}

Result<ClusterEvent::Reservation> reservation_of(const std::string& settings, UnixTime made) {
  ClusterEvent::Reservation reservation{made};
  std::optional<Minutes> duration;
  std::istringstream words(settings);
  for (std::string word; words >> word;) {
    const std::size_t equals = word.find('=');
    if (equals == std::string::npos) return fail("'{}' is not like Key=Value", printable(word));
    if (const auto read = read_setting(lower(word.substr(0, equals)), word.substr(equals + 1),
                                       reservation, duration);
        !read)
      return failure_of(read);
  }
  // Slurm, too, takes an unlimited reservation for one of a year.
  if (duration)
    reservation.end =
        reservation.start +
        std::chrono::seconds(*duration == kUnlimited ? std::chrono::days(365) : *duration).count();
  if (reservation.end <= reservation.start)
    return fail("a reservation needs a Duration, or an EndTime after its start");
  return reservation;
}

Result<ClusterEvent> event_of(std::string_view line) {
  static const std::map<std::string, Kind> kinds{
      {"down", Kind::kDown}, {"drain", Kind::kDrain},   {"resume", Kind::kResume},
      {"up", Kind::kResume}, {"policy", Kind::kPolicy}, {"reserve", Kind::kReserve}};
  std::istringstream words{std::string(line)};
  std::string moment;
  std::string verb;
  words >> moment >> verb;
  if (!verb.empty() && is_digit(verb.front())) {
    moment += ' ' + verb;
    words >> verb;
  }
  const Result<UnixTime> at = parse_timestamp(moment);
  if (!at) return failure_of(at);
  const Kind* kind = lookup(kinds, lower(verb));
  if (kind == nullptr)
    return fail("'{}' is no event; write down, drain, resume, reserve or policy", printable(verb));
  ClusterEvent event{.at = *at, .kind = *kind};
  std::getline(words, event.subject);
  event.subject = std::string(trim(event.subject));
  if (event.subject.empty()) return fail("nothing follows {}", verb);
  if (*kind != Kind::kReserve) return event;
  return reservation_of(event.subject, *at).map([&](ClusterEvent::Reservation reservation) {
    event.reservation = std::move(reservation);
    return event;
  });
}

}  // namespace

Result<std::vector<ClusterEvent>> read_cluster_events(LineReader& lines) {
  std::vector<ClusterEvent> events;
  for (;;) {
    const auto line = lines.next();
    if (!line) return failure_of(line);
    if (!*line) break;
    if (trim(**line).starts_with('#')) continue;
    if (events.size() == kMostEvents)
      return lines.fault(text("there are more than {} events", kMostEvents));
    Result<ClusterEvent> event = event_of(**line);
    if (!event) return lines.fault(event.error().message);
    event->place = lines.place();
    events.push_back(std::move(*event));
  }
  std::ranges::stable_sort(events, {}, &ClusterEvent::at);
  return events;
}

}  // namespace steward
