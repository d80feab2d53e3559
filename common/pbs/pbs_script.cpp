#include "pbs/pbs_script.hpp"

#include <utility>

namespace steward {
namespace {

constexpr int kMostOtherLines = 100;  // sbatch stops looking for #PBS after more than these.

/// Splits a directive as a shell would: quotes and backslashes protect, and `#` starts a comment.
Names shell_words(std::string_view line) {
  Names words(1);
  char quote = 0;
  for (std::size_t i = 0; i < line.size() && (quote != 0 || line[i] != '#'); ++i) {
    const char c = line[i];
    if (c == '\\') {
      words.back() += line.substr(++i, 1);
    } else if (quote != 0 ? c == quote : c == '"' || c == '\'') {
      quote = quote != 0 ? '\0' : c;
    } else if (quote != 0 || (c != ' ' && c != '\t' && c != '\r')) {
      words.back() += c;
    } else if (!words.back().empty()) {
      words.emplace_back();
    }
  }
  if (words.back().empty()) words.pop_back();
  return words;
}

void add_list(std::string_view list, PbsScript& script) {
  script.lists.emplace_back(list);
  for (const std::string_view resource : split(list, ',')) {
    if (resource.starts_with("nodes=")) {
      script.nodes = resource.substr(6);
      script.select.reset();
    } else if (same_word(resource.substr(0, 7), "select=")) {
      script.select = resource.substr(7);
      script.nodes.reset();
    } else if (same_word(resource.substr(0, 6), "place=")) {
      script.place = lower(resource.substr(6));
    }
  }
}

void read_directive(std::string_view line, PbsScript& script) {
  bool is_list = false;
  for (const std::string& word : shell_words(line)) {
    if (std::exchange(is_list, false)) {
      add_list(word, script);
    } else if (word == "-l" || word == "--resource_list") {
      is_list = true;
    } else if (word.starts_with("-l")) {
      add_list(std::string_view(word).substr(2), script);
    } else if (word.starts_with("--resource_list=")) {
      add_list(std::string_view(word).substr(word.find('=') + 1), script);
    }
  }
}

}  // namespace

PbsScript read_pbs_script(std::string_view script) {
  PbsScript read;
  if (script.find("#PBS") == std::string_view::npos) return read;
  bool is_in_header = true;  // #SBATCH lines count only before the first command.
  for (int others = 0; !script.empty() && others <= kMostOtherLines;) {
    const std::string_view line = script.substr(0, script.find('\n'));
    script.remove_prefix(std::min(script.size(), line.size() + 1));
    if (line.starts_with("#PBS")) {
      read_directive(line.substr(4), read);
    } else if (line.starts_with("#BSUB")) {
      read.is_ignored = true;  // sbatch translates one dialect, and tries this one first.
    } else if (line.starts_with("#SBATCH")) {
      read.is_ignored = read.is_ignored || (is_in_header && has_ignore_pbs(line.substr(7)));
    } else if (!line.empty() && line.front() != '#') {
      ++others;
      is_in_header = is_in_header && (trim(line).empty() || trim(line).front() == '#');
    }
  }
  return read;
}

bool has_ignore_pbs(std::string_view options) {
  const Names words = shell_words(options);
  return std::any_of(words.begin(), words.end(), [](const std::string& word) {
    return word.starts_with("--ig") && std::string_view("--ignore-pbs").starts_with(word);
  });
}

}  // namespace steward
