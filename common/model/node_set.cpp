#include "model/node_set.hpp"

namespace steward {

std::size_t NodeSet::size() const {
  std::size_t count = 0;
  for (const Word bits : words_) {
    if (bits != 0) count += static_cast<std::size_t>(std::popcount(bits));
  }
  return count;
}

bool NodeSet::intersects(const NodeSet& other) const {
  const std::size_t common = std::min(words_.size(), other.words_.size());
  for (std::size_t i = 0; i < common; ++i) {
    if ((words_[i] & other.words_[i]) != 0) return true;
  }
  return false;
}

bool NodeSet::includes(const NodeSet& other) const {
  for (std::size_t i = 0; i < other.words_.size(); ++i) {
    if ((other.words_[i] & ~word(i)) != 0) return false;
  }
  return true;
}

std::vector<NodeIndex> NodeSet::indexes() const {
  std::vector<NodeIndex> nodes;
  nodes.reserve(size());
  for_each([&](NodeIndex node) { nodes.push_back(node); });
  return nodes;
}

NodeSet NodeSet::first(std::size_t count) const {
  const std::size_t total = size();
  return count >= total ? *this : *this - last(total - count);
}

NodeSet NodeSet::last(std::size_t count) const {
  std::vector<Word> kept(words_.size());
  for (std::size_t i = words_.size(); i-- > 0 && count > 0;) {
    for (Word rest = words_[i]; rest != 0 && count > 0; --count) {
      kept[i] |= std::bit_floor(rest);
      rest &= ~kept[i];
    }
  }
  return from_words(std::move(kept));
}

NodeSet& NodeSet::operator|=(const NodeSet& other) {
  const std::size_t count = other.words_.size();
  if (count > words_.size()) words_.resize(count);
  for (std::size_t i = 0; i < count; ++i) words_[i] |= other.words_[i];
  return *this;
}

NodeSet& NodeSet::operator&=(const NodeSet& other) {
  const std::size_t common = std::min(words_.size(), other.words_.size());
  words_.resize(common);
  for (std::size_t i = 0; i < common; ++i) words_[i] &= other.words_[i];
  return *this;
}

NodeSet& NodeSet::operator-=(const NodeSet& other) {
  const std::size_t common = std::min(words_.size(), other.words_.size());
  for (std::size_t i = 0; i < common; ++i) words_[i] &= ~other.words_[i];
  return *this;
}

}  // namespace steward
