#include "lang/expr_value.hpp"

#include <array>
#include <cmath>

#include "base/units.hpp"

namespace steward::expr {
namespace {

constexpr std::size_t kMostScanned = 8;
constexpr std::size_t kNone = std::string_view::npos;

bool is_capital(char c) { return c >= 'A' && c <= 'Z'; }
unsigned char folded(char c, bool ignore_case) {
  return ignore_case && is_capital(c) ? c - 'A' + 'a' : c;
}

/// How many bytes at the front of `glob` stand for `c`; 0 if they do not.
std::size_t match_one(std::string_view glob, char c, bool ignore_case) {
  const auto at = [&](std::size_t i) { return folded(glob[i], ignore_case); };
  const unsigned char wanted = folded(c, ignore_case);
  const bool is_negated = glob.starts_with("[!") || glob.starts_with("[^");
  const std::size_t first = is_negated ? 2 : 1;
  const std::size_t end = glob.front() == '[' ? glob.find(']', first + 1) : kNone;
  if (end == kNone) return glob.front() == '?' || at(0) == wanted ? 1 : 0;
  bool is_among = false;
  for (std::size_t i = first; i < end; ++i) {
    const bool is_range = i + 2 < end && glob[i + 1] == '-';
    is_among = is_among || (at(i) <= wanted && wanted <= at(is_range ? i + 2 : i));
    if (is_range) i += 2;
  }
  return is_among != is_negated ? end + 1 : 0;
}

}  // namespace

std::string_view describe(Type type) {
  constexpr std::array<std::string_view, 7> kNames{"a number", "a time", "a size", "a condition",
                                                   "text",     "a list", "a table"};
  return kNames[static_cast<std::size_t>(type)];
}

bool matches_glob(std::string_view glob, std::string_view subject, bool ignore_case) {
  // Only the last star ever needs to take more.
  std::size_t g = 0;
  std::size_t after_star = kNone;
  std::size_t taken_by_star = 0;
  for (std::size_t s = 0; s < subject.size();) {
    if (g < glob.size() && glob[g] == '*') {
      after_star = ++g;
      taken_by_star = s;
      if (g == glob.size()) return true;
    } else if (const std::size_t used =
                   g < glob.size() ? match_one(glob.substr(g), subject[s], ignore_case) : 0) {
      g += used;
      ++s;
    } else if (after_star != kNone) {
      g = after_star;
      s = ++taken_by_star;
    } else {
      return false;
    }
  }
  return glob.find_first_not_of('*', g) == kNone;
}

std::string show_amount(Type type, double amount) {
  if (type == Type::kBoolean) return amount != 0 ? "true" : "false";
  if (amount < 0) return "-" + show_amount(type, -amount);
  if (type == Type::kSize) return text("{:.0f}M", std::ceil(std::abs(amount)));
  if (type == Type::kTime) {
    const double minutes = std::min(std::ceil(amount), static_cast<double>(kUnlimited.count()));
    return format_time(Minutes(static_cast<std::int64_t>(minutes)));
  }
  if (amount < 1e15 && amount == std::floor(amount))
    return std::to_string(static_cast<std::uint64_t>(amount));
  std::string shown = text("{:.2f}", amount);
  shown.erase(shown.find_last_not_of('0') + 1);
  if (shown.back() == '.') shown.pop_back();
  return shown;
}

Constant Constant::of_text(std::string text) {
  Constant constant;
  constant.text_ = std::move(text);
  return constant;
}

Constant Constant::of_amount(Type type, double amount, std::string spelling) {
  Constant constant = of_text(std::move(spelling));
  constant.type_ = type;
  constant.amount_ = amount;
  return constant;
}

Result<Constant> Constant::parse_amount(std::string_view word) {
  const auto as = [&](Type type, auto amount) {
    return of_amount(type, static_cast<double>(amount), std::string(word));
  };
  const std::size_t digits = word.find_first_not_of("0123456789.", word.starts_with('-') ? 1 : 0);
  if (digits == kNone)
    return parse_decimal(word).map([&](double n) { return as(Type::kNumber, n); });
  if (trim(word.substr(digits)) != "m") {
    if (const auto size = parse_size(word)) return as(Type::kSize, *size);
  }
  const auto time = parse_time(word);
  if (time) return as(Type::kTime, time->count());
  // A limit cannot be zero, but what a limit is compared with can.
  if (word.starts_with('0') && digits == 1 && parse_time("1" + std::string(word.substr(1))))
    return as(Type::kTime, 0);
  return fail("'{}' is neither a number, a time (30m, 4h, 7d) nor a size (512M, 64G)",
              printable(word));
}

Constant Constant::guess(std::string_view word) {
  if (same_word(word, "true") || same_word(word, "false"))
    return of_amount(Type::kBoolean, same_word(word, "true") ? 1 : 0, std::string(word));
  Result<Constant> amount = parse_amount(word);
  return amount ? std::move(*amount) : of_text(std::string(word));
}

Constant Constant::list(std::vector<Constant> items) {
  Constant list;
  list.type_ = Type::kList;
  for (const Constant& item : items) list.names_.push_back(item.text_);
  list.items_ = std::move(items);
  list.index();
  return list;
}

Constant Constant::table(Names keys, std::vector<Constant> values) {
  Constant table;
  table.type_ = Type::kTable;
  table.names_ = std::move(keys);
  table.items_ = std::move(values);
  table.index();
  return table;
}

void Constant::index() {
  for (std::size_t i = 0; i < names_.size(); ++i) {
    if (names_.size() > kMostScanned) positions_.emplace(names_[i], i);
    if (type_ == Type::kTable && is_glob(names_[i])) globs_.push_back(i);
    has_capitals_ = has_capitals_ || std::any_of(names_[i].begin(), names_[i].end(), is_capital);
  }
}

const Constant* Constant::find(std::string_view name, bool ignore_case) const {
  if (positions_.empty() || (ignore_case && has_capitals_)) {
    for (std::size_t i = 0; i < names_.size(); ++i) {
      if (ignore_case ? same_word(names_[i], name) : names_[i] == name) return &items_[i];
    }
  } else if (const std::size_t* position = lookup(positions_, name)) {
    return &items_[*position];
  }
  for (const std::size_t i : globs_) {
    if (matches_glob(names_[i], name, ignore_case)) return &items_[i];
  }
  return nullptr;
}

}  // namespace steward::expr
