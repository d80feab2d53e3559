#include "base/strings.hpp"

#include <numeric>

#include "base/format.hpp"

namespace steward {
namespace {

char lower_char(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c; }

std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), std::size_t{0});
  for (const char from : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      const std::size_t replaced = diagonal + (lower_char(from) == lower_char(b[j - 1]) ? 0 : 1);
      diagonal = row[j];
      row[j] = std::min({replaced, row[j] + 1, row[j - 1] + 1});
    }
  }
  return row.back();
}

}  // namespace

std::string lower(std::string_view word) {
  std::string result(word);
  std::transform(result.begin(), result.end(), result.begin(), lower_char);
  return result;
}

bool same_word(std::string_view a, std::string_view b) {
  return std::equal(a.begin(), a.end(), b.begin(), b.end(),
                    [](char x, char y) { return lower_char(x) == lower_char(y); });
}

std::string_view trim(std::string_view word) {
  constexpr std::string_view kBlanks = " \t\r\n";
  word.remove_prefix(std::min(word.size(), word.find_first_not_of(kBlanks)));
  return word.substr(0, word.find_last_not_of(kBlanks) + 1);
}

std::vector<std::string_view> split(std::string_view whole, char separator) {
  std::vector<std::string_view> pieces;
  for (;;) {
    const std::size_t end = whole.find(separator);
    pieces.push_back(whole.substr(0, end));
    if (end == std::string_view::npos) return pieces;
    whole.remove_prefix(end + 1);
  }
}

Names split_list(std::string_view list) {
  Names items;
  if (list.empty()) return items;
  for (const std::string_view piece : split(list, ',')) {
    if (!trim(piece).empty()) items.emplace_back(trim(piece));
  }
  return items;
}

std::string join(const Names& names, std::string_view separator) {
  std::string joined;
  for (const std::string& name : names) {
    if (&name != names.data()) joined += separator;
    joined += name;
  }
  return joined;
}

Names sorted(Names names) {
  std::sort(names.begin(), names.end());
  names.erase(std::unique(names.begin(), names.end()), names.end());
  return names;
}

std::vector<std::uint64_t> numbers_in(std::string_view ranges) {
  std::vector<std::uint64_t> numbers;
  for (const std::string_view range : split(ranges, ',')) {
    const std::optional<std::uint64_t> first = parse_whole(range.substr(0, range.find('-')));
    const std::optional<std::uint64_t> last = parse_whole(range.substr(range.find('-') + 1));
    for (std::uint64_t n = first.value_or(0); first && last && n <= *last; ++n)
      numbers.push_back(n);
  }
  return numbers;
}

std::optional<std::uint64_t> parse_whole(std::string_view digits) {
  constexpr std::uint64_t kLargest = 999'999'999'999'999;
  if (digits.empty()) return std::nullopt;
  std::uint64_t value = 0;
  for (const char c : digits) {
    if (!is_digit(c)) return std::nullopt;
    value = value * 10 + static_cast<std::uint64_t>(c - '0');
    if (value > kLargest) return std::nullopt;
  }
  return value;
}

std::string printable(std::string_view word, std::size_t limit) {
  std::string result(word.substr(0, limit));
  std::replace_if(
      result.begin(), result.end(), [](unsigned char c) { return c < ' ' || c == 0x7f; }, '?');
  return word.size() > limit ? result + "..." : result;
}

std::string suggestion(std::string_view word, const Names& candidates) {
  constexpr std::size_t kLongestWord = 64;
  if (word.size() > kLongestWord) return {};
  const std::string* nearest = nullptr;
  std::size_t best = std::min(word.size(), std::max<std::size_t>(3, word.size() / 3 + 1));
  for (const std::string& candidate : candidates) {
    if (const std::size_t distance = edit_distance(word, candidate); distance < best) {
      best = distance;
      nearest = &candidate;
    }
  }
  return nearest == nullptr ? std::string() : text("; did you mean {}?", *nearest);
}

std::string counted(std::size_t count, std::string_view noun) {
  return text("{} {}{}", count, noun, count == 1 ? "" : "s");
}

}  // namespace steward
