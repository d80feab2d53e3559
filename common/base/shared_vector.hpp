#pragma once

#include <memory>
#include <vector>

namespace steward {

/// A vector whose copies share their items, so that a copy is cheap and pointers to the items stay
/// good. It is filled before it is first copied, and read afterwards.
template <typename T>
class SharedVector {
 public:
  [[nodiscard]] std::size_t size() const { return items_->size(); }
  [[nodiscard]] bool empty() const { return items_->empty(); }
  [[nodiscard]] const T* begin() const { return items_->data(); }
  [[nodiscard]] const T* end() const { return begin() + size(); }
  const T& operator[](std::size_t index) const { return (*items_)[index]; }

  T* begin() { return items_->data(); }
  T* end() { return begin() + size(); }
  T& operator[](std::size_t index) { return (*items_)[index]; }
  T& back() { return items_->back(); }
  void reserve(std::size_t count) { items_->reserve(count); }
  void push_back(T&& item) { items_->push_back(std::move(item)); }

 private:
  std::shared_ptr<std::vector<T>> items_ = std::make_shared<std::vector<T>>();
};

}  // namespace steward
