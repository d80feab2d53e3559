#include "lang/catalog.hpp"

namespace steward {
namespace {

std::string_view left_of_equals(std::string_view word) {
  return trim(word.substr(0, word.find('=')));
}

}  // namespace

bool is_order_term(std::string_view word) {
  const std::string_view key = left_of_equals(word);
  return has(word, '=') && (same_word(key, "lowest") || same_word(key, "highest"));
}

Catalog::Catalog(std::shared_ptr<const NodeTable> nodes) : nodes_(std::move(nodes)) {
  for (const AttributeName& builtin : kBuiltins) attributes_.emplace_back(builtin.name);
}

void Catalog::add_attribute(const std::string& name, Column values) {
  attributes_.push_back(lower(name));
  site_columns_[lower(name)] = std::move(values);
}

void Catalog::add_flavor(const std::string& name, NodeSet nodes) {
  flavors_[name] = std::move(nodes);
}

void Catalog::add_owner(const std::string& name, NodeSet nodes) {
  owned_ |= nodes;
  (*owners_)[lower(name)] = std::move(nodes);
}

const Column* Catalog::column(const std::string& attribute) const {
  const auto builtin = find_builtin(attribute);
  return builtin ? &nodes_->column(*builtin) : lookup(site_columns_, attribute);
}

bool Catalog::claims(std::string_view word) const {
  return (has_relation(word) || flavors_.contains(word)) && !nodes_->features().contains(word);
}

bool Catalog::is_like_a_term(std::string_view word) const {
  if (nodes_->features().contains(word)) return false;
  Names flavors;
  for (const auto& flavor : flavors_) flavors.push_back(flavor.first);
  return lower(word).find("weight") != std::string::npos || !suggestion(word, flavors).empty();
}

Result<Term> Catalog::resolve(std::string_view word) const {
  if (const NodeSet* real = lookup(nodes_->features(), word))
    return Term{*real, std::nullopt, true};
  if (word.size() > kLongestTerm) {
    return fail_at(1, "a term has at most {} characters, not {}", kLongestTerm, word.size());
  }
  if (is_order_term(word)) return resolve_order(word);
  if (!has_relation(word)) return resolve_name(word);
  if (const auto term = owner_term(word)) return resolve_owner(word, *term);
  const Result<Comparison> comparison = parse_comparison(word, attributes_);
  if (!comparison) return failure_of(comparison);
  return Term{nodes_where(*comparison, *column(comparison->attribute)), std::nullopt, false};
}

std::optional<OwnerTerm> Catalog::owner_term(std::string_view word) const {
  const std::size_t start = word.find_first_of("!=");
  if (start == std::string_view::npos || !same_word(trim(word.substr(0, start)), kOwnerKey) ||
      site_columns_.contains(kOwnerKey))
    return std::nullopt;
  const std::string_view rest = word.substr(start);
  const bool is_negated = rest.starts_with("!=");
  const std::size_t length = is_negated || rest.starts_with("==") ? 2 : 1;
  return OwnerTerm{lower(trim(rest.substr(length))), is_negated};
}

Result<Term> Catalog::resolve_owner(std::string_view word, const OwnerTerm& term) const {
  const NodeSet* own = lookup(*owners_, term.name);
  if (own == nullptr && term.name != kNoOwner) {
    Names known{std::string(kNoOwner)};
    for (const auto& entry : *owners_) known.push_back(entry.first);
    return fail_at(word.rfind('=') + 2, "the policy has no owner '{}'{}", printable(term.name),
                   suggestion(term.name, sorted(known)));
  }
  const NodeSet nodes = own != nullptr ? *own : nodes_->all() - owned_;
  return Term{term.is_negated ? nodes_->all() - nodes : nodes, std::nullopt, false};
}

Result<Term> Catalog::resolve_order(std::string_view word) const {
  const std::size_t value = word.find('=') + 1;
  const std::string attribute = lower(trim(word.substr(value)));
  const Column* values = column(attribute);
  if (values == nullptr) return unknown_attribute(value + 1, attribute, attributes_);
  return Term{nodes_->all(), Order{values, same_word(left_of_equals(word), "highest")}, false};
}

Result<Term> Catalog::resolve_name(std::string_view word) const {
  if (const NodeSet* flavor = lookup(flavors_, word)) return Term{*flavor, std::nullopt, false};
  if (has(attributes_, lower(word))) {
    return fail_at(word.size() + 1,
                   "compare {} with a number, as in {}>=1, and quote it from the shell", word,
                   word);
  }
  Names known;
  for (const auto& entry : flavors_) known.push_back(entry.first);
  for (const auto& entry : nodes_->features()) known.push_back(entry.first);
  return fail_at(1, "'{}' is neither a node feature nor a flavor{}", printable(word),
                 suggestion(word, sorted(known)));
}

}  // namespace steward
