#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <span>
#include <utility>
#include <vector>

namespace steward {

using NodeIndex = std::uint32_t;

/// A set of node indexes as a bitset. It has no fixed size: missing words read as zero.
class NodeSet {
 public:
  using Word = std::uint64_t;
  static constexpr NodeIndex kWordBits = 64;

  NodeSet() = default;
  NodeSet(std::initializer_list<NodeIndex> nodes) {
    for (const NodeIndex node : nodes) insert(node);
  }
  static NodeSet of(std::span<const NodeIndex> nodes) {
    NodeSet set;
    for (const NodeIndex node : nodes) set.insert(node);
    return set;
  }
  static NodeSet from_words(std::vector<Word> words) {
    NodeSet set;
    set.words_ = std::move(words);
    return set;
  }
  [[nodiscard]] std::span<const Word> words() const { return words_; }

  void insert(NodeIndex node) {
    if (node / kWordBits >= words_.size()) words_.resize(node / kWordBits + 1);
    words_[node / kWordBits] |= bit(node);
  }
  void erase(NodeIndex node) {
    if (node / kWordBits < words_.size()) words_[node / kWordBits] &= ~bit(node);
  }
  [[nodiscard]] bool contains(NodeIndex node) const {
    return (word(node / kWordBits) & bit(node)) != 0;
  }
  [[nodiscard]] bool empty() const { return !intersects(*this); }
  [[nodiscard]] std::size_t size() const;
  [[nodiscard]] bool intersects(const NodeSet& other) const;
  [[nodiscard]] bool includes(const NodeSet& other) const;
  [[nodiscard]] std::vector<NodeIndex> indexes() const;
  /// The `count` members with the lowest, or the highest, indexes.
  [[nodiscard]] NodeSet first(std::size_t count) const;
  [[nodiscard]] NodeSet last(std::size_t count) const;

  template <typename Visit>
  void for_each(Visit visit) const {
    for (std::size_t i = 0; i < words_.size(); ++i) {
      for (Word rest = words_[i]; rest != 0; rest &= rest - 1) {
        visit(static_cast<NodeIndex>(i * kWordBits) +
              static_cast<NodeIndex>(std::countr_zero(rest)));
      }
    }
  }

  /// Stops at the first member that passes.
  template <typename Predicate>
  [[nodiscard]] bool any_of(Predicate passes) const {
    for (std::size_t i = 0; i < words_.size(); ++i) {
      for (Word rest = words_[i]; rest != 0; rest &= rest - 1) {
        if (passes(static_cast<NodeIndex>(i * kWordBits) +
                   static_cast<NodeIndex>(std::countr_zero(rest))))
          return true;
      }
    }
    return false;
  }

  template <typename Predicate>
  [[nodiscard]] NodeSet where(Predicate keep) const {
    NodeSet kept = *this;
    for_each([&](NodeIndex node) {
      if (!keep(node)) kept.erase(node);
    });
    return kept;
  }

  NodeSet& operator|=(const NodeSet& other);
  NodeSet& operator&=(const NodeSet& other);
  NodeSet& operator-=(const NodeSet& other);
  friend NodeSet operator|(NodeSet a, const NodeSet& b) { return std::move(a |= b); }
  friend NodeSet operator&(NodeSet a, const NodeSet& b) { return std::move(a &= b); }
  friend NodeSet operator-(NodeSet a, const NodeSet& b) { return std::move(a -= b); }
  friend bool operator==(const NodeSet& a, const NodeSet& b) {
    return a.includes(b) && b.includes(a);
  }

 private:
  static Word bit(NodeIndex node) { return Word{1} << (node % kWordBits); }
  [[nodiscard]] Word word(std::size_t i) const { return i < words_.size() ? words_[i] : 0; }

  std::vector<Word> words_;
};

}  // namespace steward
