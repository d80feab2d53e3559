#include "lang/filter.hpp"

#include "lang/node_spec.hpp"

namespace steward {
namespace {

/// Operators apply from left to right, so an item is under `|` if one stands before it or later.
template <typename Items>
bool under_or(const Items& items, std::size_t index) {
  return std::any_of(items.begin() + static_cast<std::ptrdiff_t>(index), items.end(),
                     [](const auto& item) { return item.after_or; });
}

void combine(NodeSet& left, bool is_or, const NodeSet& right) {
  if (is_or) {
    left |= right;
  } else {
    left &= right;
  }
}

class Evaluation {
 public:
  Evaluation(const Catalog& catalog, const Expression& expression, FilterUse use)
      : catalog_(catalog), expression_(expression), use_(use) {}

  Result<Filter> run() {
    filter_.nodes = catalog_.nodes().all();
    for (std::size_t i = 0; i < expression_.size();) {
      const bool after_or = expression_[i].after_or;
      NodeSet operand;
      do {
        const Result<NodeSet> nodes = group_nodes(i);
        if (!nodes) return failure_of(nodes);
        operand |= *nodes;
      } while (++i < expression_.size() && expression_[i - 1].bracketed &&
               expression_[i].bracketed);
      combine(filter_.nodes, after_or, operand);
    }
    if (filter_.beside_counts) {
      for (auto& part : filter_.counts) part.first &= *filter_.beside_counts;
    }
    return std::move(filter_);
  }

 private:
  Result<NodeSet> group_nodes(std::size_t index) {
    const Group& group = expression_[index];
    if (has_counts(expression_) && !goes_with_counts(group)) {
      return fail_at(group.words.front().column,
                     "beside node counts every term needs its own, in brackets: [(a&b)*1&c*2]");
    }
    filter_.counted_nodes += group.count;
    filter_.has_brackets = filter_.has_brackets || group.bracketed;
    NodeSet nodes = catalog_.nodes().all();
    for (std::size_t i = 0; i < group.words.size(); ++i) {
      const Word& word = group.words[i];
      const bool is_optional = under_or(group.words, i) || under_or(expression_, index);
      const Result<NodeSet> matching = word_nodes(word, is_optional, group.bracketed);
      if (!matching) return failure_of(matching, word.column - 1);
      combine(nodes, word.after_or, *matching);
    }
    if (group.count > 0) {
      filter_.counts.emplace_back(nodes, group.count);
    } else if (has_counts(expression_)) {
      filter_.beside_counts = nodes & filter_.beside_counts.value_or(nodes);
    } else if (group.bracketed && has_alternatives()) {
      filter_.alternatives.push_back(nodes);
    }
    return nodes;
  }

  /// Slurm ignores a group without a count for a job, where the select wrapper enforces it. For a
  /// reservation it would add a node.
  [[nodiscard]] bool goes_with_counts(const Group& group) const {
    if (group.count > 0) return group.bracketed || expression_.size() == 1;
    return use_ == FilterUse::kJob && !group.bracketed && !under_or(expression_, 0);
  }

  /// Whether there are brackets with `|` in them, and none outside to offer yet other nodes.
  [[nodiscard]] bool has_alternatives() const {
    bool found = false;
    for (std::size_t i = 1; i < expression_.size(); ++i) {
      const bool is_inside = expression_[i - 1].bracketed && expression_[i].bracketed;
      if (expression_[i].after_or != is_inside) return false;
      found = found || is_inside;
    }
    return found;
  }

  Result<NodeSet> word_nodes(const Word& word, bool is_optional, bool bracketed) {
    if (const auto spec = spec_in_term(word.text)) {
      if (use_ != FilterUse::kJob || is_optional || bracketed) {
        return fail_at(1, "a node spec is for jobs, and cannot stand under | or in brackets");
      }
      return nodes_of_spec(catalog_, *spec);
    }
    Result<Term> term = catalog_.resolve(word.text);
    if (!term) return failure_of(term);
    if (term->order) {
      if (use_ == FilterUse::kPolicy) {
        return fail_at(1, "{} is for reservations and jobs only", word.text);
      }
      if (is_optional)
        return fail_at(1, "{} cannot stand under |; join it last, with &", word.text);
      filter_.orders.push_back(*term->order);
    }
    return std::move(term->nodes);
  }

  const Catalog& catalog_;
  const Expression& expression_;
  FilterUse use_;
  Filter filter_;
};

}  // namespace

bool uses_steward_terms(const Catalog& catalog, std::string_view filter) {
  const auto words = words_of(filter);
  return std::any_of(words.begin(), words.end(),
                     [&](std::string_view word) { return catalog.claims(word); });
}

bool is_meant_as_filter(const Catalog& catalog, std::string_view filter) {
  return std::ranges::any_of(words_of(filter), [&](std::string_view word) {
    return catalog.claims(word) || catalog.is_like_a_term(word);
  });
}

Result<Filter> evaluate_filter(const Catalog& catalog, std::string_view filter, FilterUse use) {
  const Result<Expression> expression = parse_expression(filter);
  if (!expression) return failure_of(expression);
  return Evaluation(catalog, *expression, use).run();
}

std::string point_at(std::string_view filter, const Error& error) {
  if (error.column == 0) return error.message;
  return text("column {}: {}\n  {}\n  {}^", error.column, error.message,
              printable(filter, kLongestFilter), std::string(error.column - 1, ' '));
}

}  // namespace steward
