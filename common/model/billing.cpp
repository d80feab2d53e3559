#include "model/billing.hpp"

#include <cmath>

namespace steward {
namespace {

constexpr std::string_view kGres = "gres/";

/// `0.25G` is a price for each GiB, or for each 2^30 of a GRES.
double unit_price(std::string_view name, std::string_view weight) {
  const std::size_t suffix =
      weight.empty() ? std::string_view::npos : std::string_view("kmgtp").find(weight.back());
  if (suffix == std::string_view::npos) return parse_decimal(weight).value_or(0);
  const bool is_size = name == "mem" || name.starts_with("bb/");
  weight.remove_suffix(1);
  return parse_decimal(weight).value_or(0) /
         std::pow(1024.0, static_cast<double>(suffix) + (is_size ? -1 : 1));
}

std::optional<Resource> resource_named(std::string_view name) {
  if (name.starts_with(kGres)) return Resource(name.substr(kGres.size()));
  for (const Resource resource : {kNode, kCpu, kMem}) {
    if (resource.name() == name) return resource;
  }
  return std::nullopt;
}

}  // namespace

Weights weights_of(const Partition& partition) {
  if (partition.billing_weights().empty()) return {{"cpu", 1, "CPU=1"}};
  Weights weights;
  for (const std::string& item : split_list(partition.billing_weights())) {
    const std::string plain = lower(item);
    const auto parts = split(plain, '=');
    const std::string_view name = trim(parts.front());
    weights.push_back({std::string(name), unit_price(name, trim(parts.back())), item});
  }
  return weights;
}

const Weight* weight_for(const Weights& weights, std::string_view name) {
  const auto found = std::ranges::find(weights, name, &Weight::name);
  return found == weights.end() ? nullptr : &*found;
}

double price_of(const Weights& weights, std::string_view name) {
  const Weight* weight = weight_for(weights, name);
  return weight == nullptr ? 0 : weight->price;
}

bool has_resource(const Partition& partition, std::string_view name) {
  return !name.starts_with(kGres) ||
         std::ranges::any_of(partition.kinds, [&](const KindCount& each) {
           return each.kind->capacity[Resource(name.substr(kGres.size()))] != 0;
         });
}

std::uint64_t billing_of(const Tres& amount, const Weights& weights,
                         const ClusterSettings& settings) {
  double total = 0;
  for (const Weight& weight : weights) {
    const std::optional<Resource> resource = resource_named(weight.name);
    const double cost = resource ? weight.price * static_cast<double>(amount[*resource]) : 0;
    total = settings.bills_largest ? std::max(total, cost) : total + cost;
  }
  return static_cast<std::uint64_t>(std::clamp(total, 0.0, 1e18));
}

}  // namespace steward
