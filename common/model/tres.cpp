#include "model/tres.hpp"

#include <strings.h>

#include "base/format.hpp"
#include "base/strings.hpp"

namespace steward {

std::string_view Resource::type() const {
  const std::size_t colon = name_.find(':');
  return colon == std::string_view::npos ? std::string_view() : name_.substr(colon + 1);
}

bool Tres::IgnoringCase::operator()(std::string_view a, std::string_view b) const {
  const int order = strncasecmp(a.data(), b.data(), std::min(a.size(), b.size()));
  return order == 0 ? a.size() < b.size() : order < 0;
}

std::uint64_t Tres::other(std::string_view name) const {
  const std::uint64_t* count = others_ == nullptr ? nullptr : lookup(*others_, name);
  return count == nullptr ? 0 : *count;
}

std::uint64_t& Tres::add_other(std::string_view name) {
  if (others_ == nullptr) others_ = new Others;
  return (*others_)[std::string(name)];
}

void Tres::add_gres(std::string_view name, std::string_view type, std::uint64_t count) {
  const auto add = [&](std::uint64_t& sum) { sum = plus(sum, count); };
  add((*this)[Resource(name)]);
  if (!type.empty()) add(add_other(text("{}:{}", name, type)));
}

void Tres::combine_others(
    const Tres& a, const Tres& b,
    const std::function<std::uint64_t(std::uint64_t, std::uint64_t)>& combine) {
  for (const Others* others : {a.others_, b.others_}) {
    if (others == nullptr) continue;
    for (const auto& [name, unused] : *others) {
      if (const std::uint64_t count = combine(a.other(name), b.other(name)))
        add_other(name) = count;
    }
  }
}

bool Tres::covers_others(const Others& others) const {
  return std::ranges::all_of(others,
                             [&](const auto& entry) { return other(entry.first) >= entry.second; });
}

void Tres::copy_others(const Others& others) { others_ = new Others(others); }
void Tres::free_others() { delete others_; }

std::uint64_t Tres::count_of(const Tres& unit) const {
  std::uint64_t count = UINT64_MAX;
  unit.for_each([&](Resource resource, std::uint64_t each) {
    count = std::min(count, (*this)[resource] / each);
  });
  return count;
}

Tres gpu_types_in(const Tres& amount) {
  Tres types;
  amount.for_each([&](Resource resource, std::uint64_t count) {
    if (resource.is_gpu_type()) types[resource] = count;
  });
  return types;
}

std::uint64_t gpus_in(const Tres& amount) {
  std::uint64_t typed = 0;
  amount.for_each([&](Resource resource, std::uint64_t count) {
    if (resource.is_gpu_type()) typed = plus(typed, count);
  });
  return std::max(typed, amount[kGpu]);
}

std::string to_words(const Tres& amount) {
  Names words;
  amount.for_each([&](Resource resource, std::uint64_t count) {
    words.push_back(text("{}={}", resource.name(), count));
  });
  return join(words);
}

Tres from_words(std::string_view words) {
  Tres amount;
  for (const std::string& word : split_list(words)) {
    const std::string_view name = std::string_view(word).substr(0, word.rfind('='));
    Resource resource(name);
    for (const Resource& common : {kNode, kCpu, kMem}) {
      if (common.name() == name) resource = common;
    }
    amount[resource] = parse_whole(word.substr(word.rfind('=') + 1)).value_or(0);
  }
  return amount;
}

std::string format_memory(std::uint64_t mebibytes) {
  constexpr std::uint64_t kGibibyte = 1024;
  if (mebibytes == 0) return "0";
  return mebibytes % kGibibyte == 0 ? text("{}G", mebibytes / kGibibyte) : text("{}M", mebibytes);
}

std::string describe(const Tres& amount) {
  Names parts;
  amount.for_each([&](Resource resource, std::uint64_t count) {
    parts.push_back(resource == kNode  ? counted(count, "node")
                    : resource == kCpu ? counted(count, "CPU")
                    : resource == kGpu ? counted(count, "GPU")
                    : resource == kMem ? format_memory(count) + " of memory"
                                       : text("{} of {}", count, printable(resource.name())));
  });
  return parts.empty() ? "nothing" : join(parts, " and ");
}

}  // namespace steward
