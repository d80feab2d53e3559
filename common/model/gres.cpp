#include "model/gres.hpp"

#include "base/format.hpp"
#include "base/slurm_syntax.hpp"

namespace steward {
namespace {

std::optional<std::uint64_t> parse_count(std::string_view word) {
  const std::size_t digits = std::min(word.find_first_not_of("0123456789"), word.size());
  const auto count = parse_whole(word.substr(0, digits));
  const auto factor =
      count && digits < word.size() ? slurm_suffix_factor(std::string(word.substr(digits))) : 1;
  return count && factor ? std::optional(times(*count, *factor)) : std::nullopt;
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

Tres gres_amounts(std::string_view gres) {
  Tres amounts;
  for_each_gres(gres,
                [&](const Gres& item) { amounts.add_gres(item.name, item.type, item.count); });
  return amounts;
}

Names gres_items(const Tres& amounts) {
  Tres untyped = amounts;
  Names items;
  amounts.for_each([&](Resource gres, std::uint64_t count) {
    if (!gres.type().empty())
      untyped[gres.without_type()] = minus(untyped[gres.without_type()], count);
  });
  untyped.for_each([&](Resource gres, std::uint64_t count) {
    if (gres.is_gres()) items.push_back(text("{}:{}", gres.name(), count));
  });
  return items;
}

Names gpu_items(const Tres& amounts) {
  Names items = amounts[kGpu] == 0 ? Names() : gres_items(amounts);
  std::erase_if(items, [](const std::string& item) { return !item.starts_with("gpu:"); });
  for (std::string& item : items) item.erase(0, 4);
  return items;
}

std::uint64_t shared_gpus_in(std::string_view gres) {
  std::uint64_t gpus = 0;
  const auto add = [&](std::uint64_t gpu) { gpus |= std::uint64_t{1} << (gpu % 64); };
  for (std::string_view item : split(gres, ')')) {
    const std::size_t open = item.find('(');
    if (open == std::string_view::npos) continue;
    const std::string_view name = item.substr(item.rfind(',', open) + 1);
    if (!name.starts_with("shard:") && !name.starts_with("mps:")) continue;
    item.remove_prefix(open + 1);
    if (item.starts_with("IDX:")) std::ranges::for_each(numbers_in(item.substr(4)), add);
    std::uint64_t gpu = 0;
    for (const std::string_view share : split(item, ',')) {
      if (has(share, '/') && !share.starts_with("0/")) add(gpu);
      ++gpu;
    }
  }
  return gpus;
}

std::uint64_t count_gpus(std::string_view gres) {
  std::uint64_t gpus = 0;
  for_each_gres(gres, [&](const Gres& item) { gpus += item.name == "gpu" ? item.count : 0; });
  return gpus;
}

}  // namespace steward
