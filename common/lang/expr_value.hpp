#pragma once

// The types of the rules' expressions, and the constants that a policy gives them: literals, and
// the lists and tables under `values`.

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.hpp"
#include "base/strings.hpp"

namespace steward::expr {

/// A time counts minutes, a size MiB, and a boolean is 0 or 1.
enum class Type : std::uint8_t { kNumber, kTime, kSize, kBoolean, kText, kList, kTable };

inline bool is_amount(Type type) { return type <= Type::kSize; }
/// "a time", "text".
std::string_view describe(Type type);

/// `*`, `?` and `[a-z]` or `[!a-z]`, on bytes. The time is linear in the subject.
bool matches_glob(std::string_view glob, std::string_view subject, bool ignore_case = false);
inline bool is_glob(std::string_view name) {
  return name.find_first_of("*?[") != std::string_view::npos;
}

/// `3`, `0.25`, `8:00:00`, `2048M` or `true`.
std::string show_amount(Type type, double amount);

class Constant {
 public:
  static Constant of_text(std::string text);
  static Constant of_amount(Type type, double amount, std::string spelling);
  /// `24`, `4h`, `4:00:00`, `64G`, `UNLIMITED`. An `m` is minutes, and an `M` MiB.
  static Result<Constant> parse_amount(std::string_view word);
  /// An amount or a boolean if the word reads as one, and otherwise text.
  static Constant guess(std::string_view word);
  static Constant list(std::vector<Constant> items);
  static Constant table(Names keys, std::vector<Constant> values);

  [[nodiscard]] Type type() const { return type_; }
  [[nodiscard]] double amount() const { return amount_; }
  /// Any single value as it was written.
  [[nodiscard]] const std::string& text() const { return text_; }
  /// A list's items as text, or a table's keys.
  [[nodiscard]] const Names& names() const { return names_; }
  [[nodiscard]] const std::vector<Constant>& items() const { return items_; }

  /// A list's item, or a table's value: that of the very key, or else of the first glob to match.
  [[nodiscard]] const Constant* find(std::string_view name, bool ignore_case = false) const;

 private:
  void index();

  Type type_ = Type::kText;
  bool has_capitals_ = false;
  double amount_ = 0;
  std::string text_;
  Names names_;
  std::vector<Constant> items_;
  ByName<std::size_t> positions_;  ///< Empty for a few names, where a scan is quicker.
  std::vector<std::size_t> globs_;
};

}  // namespace steward::expr
