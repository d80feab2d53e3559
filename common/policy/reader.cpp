#include "policy/reader.hpp"

#include <algorithm>

#include "model/hostlist.hpp"

namespace steward {
namespace {

bool fits_slurm_conf(std::string_view name) {
  return std::none_of(name.begin(), name.end(),
                      [](unsigned char c) { return c < ' ' || c == '"' || c == 0x7f; });
}

}  // namespace

std::string plain_key(std::string_view key) {
  std::string plain = lower(key);
  std::replace(plain.begin(), plain.end(), '-', '_');
  return plain;
}

Place Field::place() const {
  return text("{}:{}:{}{}{}", file().name, value_->line, value_->column, path_.empty() ? "" : ": ",
              path_);
}

void Field::refuse(const std::string& why) const {
  if (!files_->error) files_->error = Error{text("{}: {}", place(), why)};
}

void Field::refuse_in_value(std::size_t character, const std::string& why) const {
  if (files_->error) return;
  const auto [line, column] = position_in(file().source, *value_, character);
  files_->error = Error{text("{}:{}:{}: {}: {}", file().name, line, column, path_, why)};
}

Field Field::child(const Yaml& item) const {
  return {*files_, item, (path_.empty() ? path_ : path_ + '.') + printable(item.key, 60)};
}

std::vector<Field> Field::entries(std::size_t most, Keys keys) const {
  if (value_->kind == Yaml::Kind::kNull || files_->error) return {};
  if (value_->kind != Yaml::Kind::kMap) {
    refuse("expected entries of the form 'key: value'");
    return {};
  }
  if (value_->items.size() > most) {
    refuse(text("at most {} entries are allowed, not {}", most, value_->items.size()));
    return {};
  }
  std::vector<Field> fields;
  fields.reserve(value_->items.size());
  ByName<const Yaml*> firsts;
  for (const Yaml& item : value_->items) {
    fields.push_back(child(item));
    const Yaml* first =
        firsts.emplace(keys == Keys::kExact ? item.key : plain_key(item.key), &item).first->second;
    if (first == &item) continue;
    fields.back().refuse(
        text("duplicate key; the first is on line {}{}", first->line,
             first->file == item.file ? "" : " of " + files_->parts[first->file].name));
  }
  return fields;
}

std::vector<Field> Field::items(std::size_t most) const {
  if (value_->kind == Yaml::Kind::kNull) return {};
  if (value_->kind != Yaml::Kind::kList) return {*this};
  if (value_->items.size() > most) {
    refuse(text("at most {} items are allowed, not {}", most, value_->items.size()));
    return {};
  }
  std::vector<Field> fields;
  for (const Yaml& item : value_->items) {
    fields.emplace_back(*files_, item, text("{}[{}]", path_, fields.size()));
  }
  return fields;
}

void Field::allow(const Names& keys) const {
  // Thousands of entries come by here, and nearly all are as they should be.
  const auto is_sound = [&](const Yaml& item) {
    return has(keys, item.key) && std::ranges::count(value_->items, item.key, &Yaml::key) == 1;
  };
  if (value_->kind == Yaml::Kind::kMap && value_->items.size() <= keys.size() &&
      std::ranges::all_of(value_->items, is_sound))
    return;
  for (const Field& field : entries(kMostYamlValues)) {
    if (has(keys, plain_key(field.key())) || files_->error) continue;
    const std::string near = suggestion(plain_key(field.key()), keys);
    field.refuse("unknown key" + (near.empty() ? "; expected one of " + join(keys, ", ") : near));
  }
}

std::optional<Field> Field::find(std::string_view key) const {
  for (const Yaml& item : value_->items) {
    if (item.key.size() == key.size() && plain_key(item.key) == key) return child(item);
  }
  return std::nullopt;
}

Field Field::require(std::string_view key) const {
  if (auto field = find(key)) return *field;
  refuse(text("{} is missing", key));
  return *this;
}

std::string Field::word() const {
  if (value_->kind == Yaml::Kind::kScalar && !value_->scalar.empty()) return value_->scalar;
  refuse(value_->items.empty() ? "the value is missing" : "expected a single value");
  return "";
}

Names Field::words() const {
  Names words;
  for (const Field& item : items(kMostYamlValues)) words.push_back(item.word());
  if (value_->kind == Yaml::Kind::kNull) refuse("the value is missing");
  return words;
}

Names Field::names() const {
  Names names = split_list(join(words()));
  for (const std::string& name : names) {
    if (!fits_slurm_conf(name)) {
      refuse(text("'{}' has a quote or a control character", printable(name)));
    }
  }
  return names;
}

std::string Field::hostlist() const { return join(words()); }

std::string Field::one_of(const Names& choices) const {
  std::string choice = lower(word());
  if (!has(choices, choice)) {
    refuse(text("expected {}, not '{}'", join(choices, " or "), printable(choice)));
  }
  return choice;
}

std::size_t Field::count() const {
  const std::uint64_t count = parse_whole(word()).value_or(0);
  if (count == 0 || count > kMostHosts) {
    refuse(text("expected a whole number from 1 to {}, not '{}'", kMostHosts, printable(word())));
  }
  return count;
}

bool Field::flag() const {
  if (has(Names{"yes", "on"}, lower(word()))) return true;
  if (has(Names{"no", "off"}, lower(word()))) return false;
  return one_of({"true", "false"}) == "true";
}

Minutes Field::time() const {
  const Minutes time = take(parse_time(word()));
  if (time == Minutes(0)) refuse("a time must be a minute or more");
  return time;
}

}  // namespace steward
