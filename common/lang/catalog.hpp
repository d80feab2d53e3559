#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "lang/comparison.hpp"
#include "model/node_table.hpp"

namespace steward {

inline constexpr std::size_t kLongestTerm = 128;
inline constexpr std::string_view kOwnerKey = "owner";
inline constexpr std::string_view kNoOwner = "none";

/// `lowest=weight` or `highest=weight`.
struct Order {
  const Column* column = nullptr;  ///< Points into the catalog.
  bool highest_first = false;
};

/// `owner=physics` or `owner!=physics`.
struct OwnerTerm {
  std::string name;  ///< Lower case.
  bool is_negated = false;
};

/// What one word of a filter stands for.
struct Term {
  NodeSet nodes;
  std::optional<Order> order;
  bool is_real_feature = false;
};

bool is_order_term(std::string_view word);

/// The names that a filter may use: real features, attributes, flavors and owners.
class Catalog {
 public:
  explicit Catalog(std::shared_ptr<const NodeTable> nodes);

  /// For a table of the same nodes, whose numbers have changed.
  void set_nodes(std::shared_ptr<const NodeTable> nodes) { nodes_ = std::move(nodes); }
  void add_attribute(const std::string& name, Column values);
  void add_flavor(const std::string& name, NodeSet nodes);
  void add_owner(const std::string& name, NodeSet nodes);

  [[nodiscard]] const NodeTable& nodes() const { return *nodes_; }
  [[nodiscard]] const Names& attributes() const { return attributes_; }
  [[nodiscard]] const Column* column(const std::string& attribute) const;

  /// Whether `word` is for Steward to resolve. A real feature of the same name always wins.
  [[nodiscard]] bool claims(std::string_view word) const;
  /// Whether the word is no feature, but close to a flavor's name, or a weight without its `=`.
  [[nodiscard]] bool is_like_a_term(std::string_view word) const;
  [[nodiscard]] Result<Term> resolve(std::string_view word) const;
  /// Nothing if `word` is another kind of term, or the site has an attribute called `owner`.
  [[nodiscard]] std::optional<OwnerTerm> owner_term(std::string_view word) const;

 private:
  [[nodiscard]] Result<Term> resolve_order(std::string_view word) const;
  [[nodiscard]] Result<Term> resolve_owner(std::string_view word, const OwnerTerm& term) const;
  [[nodiscard]] Result<Term> resolve_name(std::string_view word) const;

  std::shared_ptr<const NodeTable> nodes_;
  Names attributes_;
  ByName<Column> site_columns_;
  ByName<NodeSet> flavors_;
  /// By lower-case name. Copies share it, since a site may have thousands.
  std::shared_ptr<ByName<NodeSet>> owners_ = std::make_shared<ByName<NodeSet>>();
  NodeSet owned_;
};

}  // namespace steward
