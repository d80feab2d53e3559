#pragma once

#include <optional>

#include "policy/bundle.hpp"
#include "policy/entry.hpp"
#include "policy/yaml.hpp"

namespace steward {

/// A key in lower case, with `_` for `-`.
std::string plain_key(std::string_view key);

/// A value of the policy file with its place. A read that fails records the file's first error
/// and gives an empty value, so the loader need not test each step.
class Field {
 public:
  struct Files {
    std::vector<PolicyPart> parts;
    std::optional<Error> error = {};
  };
  /// Whether two keys of a map are the same if they differ only in case, or in `-` and `_`.
  enum class Keys { kLoose, kExact };

  Field(Files& files, const Yaml& value, std::string path)
      : files_(&files), value_(&value), path_(std::move(path)) {}

  [[nodiscard]] const std::string& key() const { return value_->key; }
  [[nodiscard]] const Yaml& yaml() const { return *value_; }
  [[nodiscard]] Place place() const;
  void refuse(const std::string& why) const;
  /// Gives the place of one character of the value, which counts from 1.
  void refuse_in_value(std::size_t character, const std::string& why) const;
  [[nodiscard]] bool has_failed() const { return files_->error.has_value(); }

  /// The entries of a map whose keys are the site's own.
  [[nodiscard]] std::vector<Field> entries(std::size_t most, Keys keys = Keys::kLoose) const;
  [[nodiscard]] std::vector<Field> items(std::size_t most) const;
  /// Refuses every key but these. Keys ignore case, and `-` reads as `_`.
  void allow(const Names& keys) const;
  [[nodiscard]] std::optional<Field> find(std::string_view key) const;
  [[nodiscard]] Field require(std::string_view key) const;

  [[nodiscard]] std::string word() const;
  /// A list, one name, or names separated by commas.
  [[nodiscard]] Names names() const;
  [[nodiscard]] std::string hostlist() const;
  [[nodiscard]] std::string one_of(const Names& choices) const;
  [[nodiscard]] std::size_t count() const;
  [[nodiscard]] bool flag() const;
  [[nodiscard]] Minutes time() const;
  [[nodiscard]] UnixTime date(DayEdge edge) const { return take(parse_date(word(), edge)); }

  template <typename T>
  [[nodiscard]] T take(Result<T> result) const {
    if (result) return std::move(*result);
    refuse(result.error().message);
    return {};
  }

 private:
  [[nodiscard]] Field child(const Yaml& item) const;
  [[nodiscard]] Names words() const;
  [[nodiscard]] const PolicyPart& file() const { return files_->parts[value_->file]; }

  Files* files_;
  const Yaml* value_;
  std::string path_;
};

}  // namespace steward
