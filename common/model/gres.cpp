#include "model/gres.hpp"

#include "base/strings.hpp"

namespace steward {
namespace {

std::optional<std::uint64_t> parse_count(std::string_view word) {
  const std::size_t power =
      word.empty() ? std::string_view::npos : std::string_view("kKmMgGtTpP").find(word.back());
  if (power == std::string_view::npos) return parse_whole(word);
  const auto count = parse_whole(word.substr(0, word.size() - 1));
  const std::size_t shift = 10 * (power / 2 + 1);
  if (!count) return std::nullopt;
  return std::min(*count, UINT64_MAX >> shift) << shift;
}

/// Removes the text up to a separator, and the separator, from the front of `rest`.
std::string_view take(std::string_view& rest, std::string_view separators) {
  const std::string_view word = rest.substr(0, rest.find_first_of(separators));
  rest.remove_prefix(std::min(rest.size(), word.size() + 1));
  return word;
}

template <typename Visit>
void for_each_gres(std::string_view rest, Visit visit) {
  while (!rest.empty()) {
    std::string_view item = take(rest, ",");
    if (has(item, ')') && !has(item, '(')) continue;  // The rest of `(S:0,1)`.
    item = item.substr(0, item.find('('));
    const bool has_prefix = item.starts_with("gres:") || item.starts_with("gres/");
    if (has_prefix) item.remove_prefix(5);
    Gres gres{take(item, ":="), {}, 1};
    if (!has_prefix && (gres.name == "cpu" || has(gres.name, '/'))) continue;  // Another TRES.
    while (!item.empty()) {
      const std::string_view word = take(item, ":=");
      if (const auto count = item.empty() ? parse_count(word) : std::nullopt) {
        gres.count = *count;
      } else if (word != "no_consume") {
        gres.type = word;
      }
    }
    if (!gres.name.empty()) visit(gres);
  }
}

}  // namespace

std::vector<Gres> parse_gres(std::string_view gres) {
  std::vector<Gres> all;
  for_each_gres(gres, [&](const Gres& item) { all.push_back(item); });
  return all;
}

std::uint64_t count_gpus(std::string_view gres) {
  std::uint64_t gpus = 0;
  for_each_gres(gres, [&](const Gres& item) { gpus += item.name == "gpu" ? item.count : 0; });
  return gpus;
}

}  // namespace steward
