#include "reserve_request.hpp"

#include <ctime>

#include "lang/feature_expression.hpp"
#include "lang/job_options.hpp"

namespace steward {
namespace {

/// scontrol takes any start of a key that is long enough to tell it from the others.
bool is_key(std::string_view key, std::string_view full, std::size_t least) {
  return key.size() >= least && full.starts_with(key);
}

bool is_term(const Catalog& catalog, const std::string& key) {
  if (is_order_term(key + "=") || catalog.column(key) != nullptr) return true;
  return (key.starts_with("min") || key.starts_with("max")) && !is_key(key, "maxstartdelay", 4);
}

Result<void> read_count(std::string_view value, ReserveRequest& request, bool& wants_all) {
  wants_all = same_word(value, "all");
  if (wants_all) return {};
  const bool in_k = value.ends_with('k') || value.ends_with('K');
  request.count =
      parse_whole(value.substr(0, value.size() - (in_k ? 1 : 0))).value_or(0) * (in_k ? 1024 : 1);
  if (request.count == 0U)
    return fail("NodeCnt is a number above 0, or all; not '{}'", printable(value));
  return {};
}

void read_passed(const std::string& key, const std::string& value, ReserveRequest& request,
                 std::optional<Minutes>& duration) {
  if (is_key(key, "partitionname", 1)) request.partition = value;
  if (is_key(key, "starttime", 1)) request.start = parse_moment(value).value_or(request.start);
  if (is_key(key, "endtime", 1)) request.end = parse_moment(value).value_or(0);
  if (is_key(key, "duration", 1)) duration = parse_time(value).value_or(Minutes(1));
  if (is_key(key, "flags", 2)) request.flags += lower(value) + ",";
  if (key.starts_with("core") || key.starts_with("cpu") || key.starts_with("tres"))
    request.is_by_cores = true;
}

}  // namespace

Result<ReserveRequest> parse_reserve_request(const Catalog& catalog, const Names& arguments) {
  ReserveRequest request;
  request.start = std::time(nullptr);
  std::optional<Minutes> duration;
  bool wants_all = false;
  Names terms;
  for (const std::string& argument : arguments) {
    const std::size_t equals = std::min(argument.find('='), argument.size());
    const std::string key = lower(trim(argument.substr(0, equals)));
    const std::string value(
        trim(std::string_view(argument).substr(std::min(equals + 1, argument.size()))));
    if (is_key(key, "features", 2)) {
      if (!request.filter.empty()) return fail("give Features once; join terms with &");
      request.filter = value;
    } else if (is_key(key, "nodecnt", 5) || is_key(key, "nodecount", 5)) {
      if (const auto read = read_count(value, request, wants_all); !read) return failure_of(read);
    } else if (is_key(key, "nodes", 1)) {
      request.nodes = value;
    } else if (key == "nodespec") {
      request.spec = value;
    } else if (is_term(catalog, key) || argument.find_first_of("<>!") <= equals) {
      terms.push_back(argument);
    } else if (equals == argument.size()) {
      return fail("expected Key=Value, not '{}'", printable(argument));
    } else {
      read_passed(key, value, request, duration);
      request.passed.push_back(argument);
    }
  }
  if (!terms.empty()) {
    const Result<std::string> filter = with_terms(request.filter, join(terms, "&"));
    if (!filter) return failure_of(filter);
    request.filter = *filter;
  }
  if (!request.spec.empty() && (request.count || wants_all))
    return fail("NodeSpec has its own counts; drop NodeCnt");
  if (wants_all && request.nodes.empty()) request.nodes = "ALL";
  if (duration) request.end = request.start + duration->count() * 60;
  request.end = std::max(request.end, request.start + 1);
  return request;
}

}  // namespace steward
