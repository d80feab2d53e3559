#include "lang/batch_script.hpp"

namespace steward {
namespace {

/// Nothing if a quote stays open.
std::optional<Names> option_words(std::string_view line) {
  Names words;
  bool is_in_word = false;
  char quote = 0;
  for (std::size_t i = 0; i < line.size() && (quote != 0 || line[i] != '#'); ++i) {
    const char c = line[i];
    if (quote == 0 && (c == ' ' || c == '\t')) {
      is_in_word = false;
    } else if (c == quote || (quote == 0 && (c == '"' || c == '\''))) {
      quote = quote == 0 ? c : '\0';
    } else if (c != '\\' || ++i < line.size()) {
      if (!std::exchange(is_in_word, true)) words.emplace_back();
      words.back() += line[i];
    }
  }
  return quote == 0 ? std::optional(words) : std::nullopt;
}

}  // namespace

Result<BatchScript> read_batch_script(std::string_view script) {
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  constexpr std::size_t kMostWarnings = 10;
  if (has(script, '\0')) return fail("it is not plain text; save it as UTF-8");
  if (has(script, '\r') && !has(script, '\n'))
    return fail("its lines end in carriage returns alone; run mac2unix on it");
  BatchScript read;
  if (script.starts_with(kByteOrderMark) || script.find("\r\n") != std::string_view::npos)
    read.warnings.emplace_back(
        "sbatch takes no script with a byte order mark or DOS line breaks; run dos2unix on it");
  if (script.starts_with(kByteOrderMark)) script.remove_prefix(kByteOrderMark.size());
  if (script.find("\n#PBS") != std::string_view::npos)
    read.warnings.emplace_back("its #PBS lines are not part of this answer");
  bool has_begun = false;
  std::size_t number = 0;
  for (const std::string_view line : split(script, '\n')) {
    ++number;
    const std::string_view plain = trim(line);
    has_begun = has_begun || (!plain.empty() && plain.front() != '#');
    const std::size_t start = line.starts_with("#SBATCH") ? 7 : line.starts_with("#SLURM") ? 6 : 0;
    if (has_begun || start == 0) {
      if (same_word(plain.substr(0, 7), "#SBATCH") && read.warnings.size() < kMostWarnings)
        read.warnings.push_back(text(
            "sbatch passes over line {}, which {}", number,
            has_begun ? "comes after the first command" : "does not start with exactly #SBATCH"));
      continue;
    }
    std::optional<Names> words = option_words(plain.substr(start));
    if (!words) return fail("line {} has a quote that does not end", number);
    for (std::string& word : *words) {
      if (&word == &words->front() && (same_word(word, "hetjob") || same_word(word, "packjob"))) {
        read.components.emplace_back();
      } else {
        read.components.back().push_back(std::move(word));
      }
    }
  }
  return read;
}

}  // namespace steward
