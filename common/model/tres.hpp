#pragma once

// Amounts of resources, by name and type. Slurm calls them trackable resources.

#include <array>
#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>

namespace steward {

// Users choose these numbers, so they must not wrap around.
inline std::uint64_t times(std::uint64_t a, std::uint64_t b) {
  return __builtin_mul_overflow(a, b, &a) ? UINT64_MAX : a;
}
inline std::uint64_t plus(std::uint64_t a, std::uint64_t b) {
  return a + b < a ? UINT64_MAX : a + b;
}
inline std::uint64_t minus(std::uint64_t a, std::uint64_t b) { return a < b ? 0 : a - b; }

/// Nodes, CPUs, memory in MiB, or a GRES. It does not own its name.
class Resource {
 public:
  /// A GRES such as `gpu`, or one type of it such as `gpu:a100`.
  constexpr explicit Resource(std::string_view name) : name_(name), slot_(name == "gpu" ? 2 : 4) {}
  /// One of the resources that nearly every amount has, which need no look-up.
  consteval Resource(std::string_view name, std::size_t slot) : name_(name), slot_(slot) {}

  [[nodiscard]] std::string_view name() const { return name_; }
  [[nodiscard]] bool is_gres() const { return slot_ == 2 || slot_ == 4; }
  /// Empty if it has none.
  [[nodiscard]] std::string_view type() const;
  [[nodiscard]] bool is_gpu_type() const { return name_.size() > 4 && name_.starts_with("gpu:"); }
  [[nodiscard]] Resource without_type() const { return Resource(name_.substr(0, name_.find(':'))); }
  friend bool operator==(const Resource&, const Resource&) = default;

 private:
  friend class Tres;
  std::string_view name_;
  std::size_t slot_;
};

inline constexpr Resource kNode{"node", 0};
inline constexpr Resource kCpu{"cpu", 1};
inline constexpr Resource kGpu{"gpu", 2};
inline constexpr Resource kMem{"mem", 3};
/// What a part of a node consists of, the scarcest first.
inline constexpr std::array kShareKinds{kGpu, kCpu, kMem};

/// A GRES with a type counts under both names: two `gpu:a100` are also two `gpu`. Names are
/// compared without regard to case. Sums and products stop at the largest number.
class Tres {
 public:
  struct Amount {
    Resource resource;
    std::uint64_t count;
  };

  Tres() = default;
  Tres(std::initializer_list<Amount> amounts) {
    for (const Amount& amount : amounts) (*this)[amount.resource] = amount.count;
  }
  // The schedulers copy millions of these, and nearly none has `others_`.
  Tres(const Tres& other) : common_(other.common_) {
    if (other.others_ != nullptr) copy_others(*other.others_);
  }
  Tres(Tres&& other) noexcept : common_(other.common_), others_(other.others_) {
    other.others_ = nullptr;
  }
  Tres& operator=(Tres other) noexcept {
    common_ = other.common_;
    if (others_ != other.others_) std::swap(others_, other.others_);
    return *this;
  }
  ~Tres() {
    if (others_ != nullptr) free_others();
  }

  std::uint64_t operator[](const Resource& resource) const {
    return resource.slot_ < kSlots ? common_.of[resource.slot_] : other(resource.name_);
  }
  std::uint64_t& operator[](const Resource& resource) {
    return resource.slot_ < kSlots ? common_.of[resource.slot_] : add_other(resource.name_);
  }
  /// Under both of its names.
  void add_gres(std::string_view name, std::string_view type, std::uint64_t count);

  /// Visits each resource that it has any of, with the count.
  template <typename Visit>
  void for_each(Visit visit) const {
    for (const Resource& resource : {kNode, kCpu, kGpu, kMem}) {
      if ((*this)[resource] != 0) visit(resource, (*this)[resource]);
    }
    if (others_ == nullptr) return;
    for (const auto& [name, count] : *others_) {
      if (count != 0) visit(Resource(name), count);
    }
  }

  [[nodiscard]] bool empty() const {
    return (common_.of[0] | common_.of[1] | common_.of[2] | common_.of[3]) == 0 &&
           (others_ == nullptr || Tres().covers_others(*others_));
  }
  [[nodiscard]] bool covers(const Tres& other) const {
    for (std::size_t slot = 0; slot < kSlots; ++slot) {
      if (common_.of[slot] < other.common_.of[slot]) return false;
    }
    return other.others_ == nullptr || covers_others(*other.others_);
  }
  friend bool operator==(const Tres& a, const Tres& b) { return a.covers(b) && b.covers(a); }

  friend Tres operator+(const Tres& a, const Tres& b) {
    return combined(a, b, [](std::uint64_t x, std::uint64_t y) { return plus(x, y); });
  }
  /// Stops at zero.
  friend Tres operator-(const Tres& a, const Tres& b) {
    return combined(a, b, [](std::uint64_t x, std::uint64_t y) { return minus(x, y); });
  }
  friend Tres operator*(const Tres& a, std::uint64_t factor) {
    return combined(a, a, [=](std::uint64_t x, std::uint64_t) { return times(x, factor); });
  }
  Tres& operator+=(const Tres& other) { return *this = *this + other; }
  Tres& operator-=(const Tres& other) { return *this = *this - other; }
  friend Tres least(const Tres& a, const Tres& b) {
    return combined(a, b, [](std::uint64_t x, std::uint64_t y) { return x < y ? x : y; });
  }
  friend Tres most(const Tres& a, const Tres& b) {
    return combined(a, b, [](std::uint64_t x, std::uint64_t y) { return x < y ? y : x; });
  }

  /// Only the resources that `other` has any of.
  [[nodiscard]] Tres in_kinds_of(const Tres& other) const {
    return combined(*this, other, [](std::uint64_t x, std::uint64_t y) { return y == 0 ? 0 : x; });
  }
  /// How many times `unit` fits into this. The unit must not be empty.
  [[nodiscard]] std::uint64_t count_of(const Tres& unit) const;

 private:
  static constexpr std::size_t kSlots = 4;
  struct IgnoringCase {
    using is_transparent = void;  // NOLINT(readability-identifier-naming): the standard's name
    bool operator()(std::string_view a, std::string_view b) const;
  };
  using Others = std::map<std::string, std::uint64_t, IgnoringCase>;

  template <typename Combine>
  static Tres combined(const Tres& a, const Tres& b, Combine combine) {
    Tres result;
    for (std::size_t slot = 0; slot < kSlots; ++slot)
      result.common_.of[slot] = combine(a.common_.of[slot], b.common_.of[slot]);
    if (a.others_ != nullptr || b.others_ != nullptr) result.combine_others(a, b, combine);
    return result;
  }
  void combine_others(const Tres& a, const Tres& b,
                      const std::function<std::uint64_t(std::uint64_t, std::uint64_t)>& combine);
  [[nodiscard]] bool covers_others(const Others& others) const;
  void copy_others(const Others& others);
  void free_others();
  [[nodiscard]] std::uint64_t other(std::string_view name) const;
  std::uint64_t& add_other(std::string_view name);

  struct {
    std::uint64_t of[kSlots];
  } common_{};
  Others* others_ = nullptr;
};

/// Only its GPUs that have a type, under the names of those.
Tres gpu_types_in(const Tres& amount);
/// Its GPUs, also if it names them only by type.
std::uint64_t gpus_in(const Tres& amount);

/// `cpu=4,gpu:a100=2`, and the way back.
std::string to_words(const Tres& amount);
Tres from_words(std::string_view words);

/// "4 nodes", "12 CPUs and 2 GPUs", "64G of memory", "2 of gpu:a100".
std::string describe(const Tres& amount);
/// "64G", or "1500M" if that is no whole number.
std::string format_memory(std::uint64_t mebibytes);

inline std::uint64_t divide_up(std::uint64_t total, std::uint64_t each) {
  return each == 0 ? 0 : total / each + (total % each == 0 ? 0 : 1);
}

}  // namespace steward
