#include "policy/yaml.hpp"

#include <yaml.h>

#include <algorithm>
#include <new>

#include "base/strings.hpp"

namespace steward {
namespace {

std::string as_text(const yaml_char_t* bytes) {
  return bytes == nullptr ? "" : reinterpret_cast<const char*>(bytes);
}

class Parser {
 public:
  Parser(std::string_view source, std::uint32_t file, YamlBulk& spent)
      : source_(source), file_(file), spent_(spent) {
    if (yaml_parser_initialize(&parser_) == 0) throw std::bad_alloc();
    yaml_parser_set_input_string(&parser_, reinterpret_cast<const yaml_char_t*>(source.data()),
                                 source.size());
  }
  Parser(const Parser&) = delete;
  Parser& operator=(const Parser&) = delete;
  ~Parser() {
    yaml_event_delete(&event_);
    yaml_parser_delete(&parser_);
  }

  Result<Yaml> document() {
    Yaml root;
    while (event_.type != YAML_STREAM_END_EVENT) {
      if (const auto moved = advance(); !moved) return failure_of(moved);
      if (event_.type != YAML_DOCUMENT_START_EVENT) continue;
      Result<Yaml> next = advance().and_then([&] { return value(0); });
      if (!next) return next;
      if (next->kind == Yaml::Kind::kNull) continue;
      if (root.kind != Yaml::Kind::kNull) return refuse(*next, "a policy is one YAML document");
      root = std::move(*next);
    }
    return root;
  }

 private:
  static Failure refuse(const Yaml& at, const std::string& why) {
    return fail("{}:{}: {}", at.line, at.column, why);
  }

  Result<void> advance() {
    yaml_event_delete(&event_);
    if (yaml_parser_parse(&parser_, &event_) != 0) return {};
    if (parser_.error == YAML_MEMORY_ERROR) throw std::bad_alloc();
    if (parser_.error == YAML_READER_ERROR) {
      const std::string_view before = source_.substr(0, parser_.problem_offset);
      return fail("{}:1: {}; save the file as UTF-8",
                  std::count(before.begin(), before.end(), '\n') + 1, parser_.problem);
    }
    return fail("{}:{}: {}{}", parser_.problem_mark.line + 1, parser_.problem_mark.column + 1,
                parser_.problem, hint());
  }

  [[nodiscard]] std::string hint() const {
    const auto lines = split(source_, '\n');
    const std::size_t at = std::min(parser_.problem_mark.line, lines.size() - 1);
    const std::string_view line = lines[at];
    if (has(line, '\t')) return "; YAML is indented with spaces, not tabs";
    if (line.starts_with("```")) return "; leave out Markdown's ``` lines";
    // A no-break space makes its line one value, and the parser stumbles only on a later line.
    for (std::size_t i = 0; i <= at; ++i) {
      if (lines[i].substr(0, lines[i].find('#')).find("\u00A0") != std::string_view::npos)
        return text("; line {} has a no-break space, which YAML does not take for a space", i + 1);
    }
    if (line.substr(std::min(parser_.problem_mark.column, line.size())).starts_with('[')) {
      return "; put a hostlist in quotes, or a whole expression in single quotes";
    }
    if (line.find_first_of("?\"") != std::string_view::npos || line.find(": ") != line.rfind(": "))
      return "; if a value has a brace, a bracket, a quote or ': ', put all of it in single quotes";
    return "";
  }

  Result<void> spend(const Yaml& at, const YamlBulk& bulk) {
    spent_.values += bulk.values;
    spent_.bytes += bulk.bytes;
    if (spent_.values <= kMostYamlValues && spent_.bytes <= 2 * kLargestPolicy) return {};
    return refuse(at, text("a policy has at most {} values and {} MiB with its aliases written out",
                           kMostYamlValues, 2 * kLargestPolicy >> 20));
  }

  /// Reads the value that starts at the current event.
  Result<Yaml> value(std::size_t depth) {
    Yaml node;
    node.file = file_;
    node.line = node.value_line = event_.start_mark.line + 1;
    node.column = node.value_column = event_.start_mark.column + 1;
    if (depth > kDeepestYaml) return refuse(node, text("nested deeper than {}", kDeepestYaml));
    if (event_.type == YAML_ALIAS_EVENT) return alias(node);
    const YamlBulk before = spent_;
    const std::string anchor = as_text(event_.data.scalar.anchor);  // First in every start event.
    const Result<void> read = event_.type == YAML_SCALAR_EVENT ? scalar(node) : items(node, depth);
    if (!read) return failure_of(read);
    if (!anchor.empty()) {
      const YamlBulk bulk{spent_.values - before.values, spent_.bytes - before.bytes};
      if (const auto paid = spend(node, bulk); !paid) return failure_of(paid);
      anchors_[anchor] = {node, bulk, height(node)};
    }
    return node;
  }

  static std::size_t height(const Yaml& node) {
    std::size_t below = 0;
    for (const Yaml& item : node.items) below = std::max(below, height(item) + 1);
    return below;
  }

  Result<Yaml> alias(const Yaml& at) {
    const std::string name = as_text(event_.data.alias.anchor);
    const Anchored* found = lookup(anchors_, name);
    if (found == nullptr) return refuse(at, text("no anchor is named {}", printable(name)));
    if (found->height >= kDeepestYaml)
      return refuse(at, text("nested deeper than {}", kDeepestYaml));
    return spend(at, found->bulk).map([&] { return found->value; });
  }

  Result<void> scalar(Yaml& node) {
    const auto& data = event_.data.scalar;
    node.scalar = trim({reinterpret_cast<const char*>(data.value), data.length});
    const bool is_null = data.style == YAML_PLAIN_SCALAR_STYLE &&
                         (node.scalar.empty() || node.scalar == "~" || node.scalar == "null");
    node.is_quoted = data.style != YAML_PLAIN_SCALAR_STYLE;
    node.kind = is_null ? Yaml::Kind::kNull : Yaml::Kind::kScalar;
    if (has(node.scalar, '\0')) return refuse(node, "a value cannot hold a NUL character");
    return spend(node, {1, data.length});
  }

  Result<void> items(Yaml& node, std::size_t depth) {
    node.kind = event_.type == YAML_MAPPING_START_EVENT ? Yaml::Kind::kMap : Yaml::Kind::kList;
    for (;;) {
      if (auto moved = advance(); !moved) return moved;
      if (event_.type == YAML_MAPPING_END_EVENT || event_.type == YAML_SEQUENCE_END_EVENT) break;
      Result<Yaml> item = node.kind == Yaml::Kind::kMap ? entry(depth + 1) : value(depth + 1);
      if (!item) return failure_of(item);
      node.items.push_back(std::move(*item));
    }
    if (node.kind == Yaml::Kind::kMap) merge(node);
    return spend(node, {1, 0});
  }

  Result<Yaml> entry(std::size_t depth) {
    Result<Yaml> key = value(depth);
    if (!key) return key;
    if (key->scalar.empty()) return refuse(*key, "a key must be text; put a hostlist in quotes");
    Result<Yaml> item = advance().and_then([&] { return value(depth); });
    if (!item) return item;
    item->key = key->scalar;
    item->line = key->line;
    item->column = key->column;
    return item;
  }

  /// `<<: *base` adds the entries that the map does not have itself.
  static void merge(Yaml& map) {
    const auto merges = std::stable_partition(
        map.items.begin(), map.items.end(),
        [](const Yaml& item) { return item.key != "<<" || item.kind == Yaml::Kind::kScalar; });
    if (merges == map.items.end()) return;
    std::vector<Yaml> bases;
    for (auto item = merges; item != map.items.end(); ++item) {
      if (item->kind == Yaml::Kind::kMap) {
        bases.push_back(*item);
      } else {
        bases.insert(bases.end(), item->items.begin(), item->items.end());
      }
    }
    map.items.erase(merges, map.items.end());
    ByName<bool> present;
    for (const Yaml& item : map.items) present[lower(item.key)] = true;
    for (Yaml& base : bases) {
      for (Yaml& item : base.items) {
        if (present.emplace(lower(item.key), true).second) map.items.push_back(std::move(item));
      }
    }
  }

  struct Anchored {
    Yaml value;
    YamlBulk bulk;
    std::size_t height = 0;
  };

  std::string_view source_;
  std::uint32_t file_;
  YamlBulk& spent_;
  yaml_parser_t parser_{};
  yaml_event_t event_{};
  ByName<Anchored> anchors_;
};

}  // namespace

std::pair<std::size_t, std::size_t> position_in(std::string_view source, const Yaml& scalar,
                                                std::size_t character) {
  // Quotes, escapes and folding add characters to the source, and change only blanks. So the
  // scalar's other characters are found there in their order.
  const auto is_blank = [](char c) { return static_cast<unsigned char>(c) <= ' '; };
  const std::string_view wanted = std::string_view(scalar.scalar).substr(0, character);
  if (source.starts_with("\uFEFF")) source.remove_prefix(3);
  std::pair<std::size_t, std::size_t> at{1, 1};
  const std::pair start{scalar.value_line, scalar.value_column + (scalar.is_quoted ? 1 : 0)};
  std::size_t found = 0;
  for (const char c : source) {
    while (found < wanted.size() && is_blank(wanted[found])) ++found;
    if (at >= start && found < wanted.size() && c == wanted[found]) {
      if (++found == character) return at;
    } else if (at >= start && found == wanted.size()) {
      return at;
    }
    if ((c & 0xc0) != 0x80) ++at.second;
    if (c == '\n') at = {at.first + 1, 1};
  }
  return found == wanted.size() ? at : std::pair(scalar.value_line, scalar.value_column);
}

Result<Yaml> parse_yaml(std::string_view source, std::uint32_t file, YamlBulk& spent) {
  if (source.size() > kLargestPolicy)
    return fail("1:1: a policy has at most {} MiB", kLargestPolicy >> 20);
  return Parser(source.empty() ? "\n" : source, file, spent).document();
}

}  // namespace steward
