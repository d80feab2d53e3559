#include "site/prices.hpp"

#include "model/billing.hpp"

namespace steward {
namespace {

using Partitions = std::vector<const Partition*>;

Partitions price_setters(const Site& site) {
  return site.pools.empty() && site.site_default != nullptr ? Partitions{site.site_default}
                                                            : site.pools;
}

/// The first pool that has the resource or, if none has, that names a price for it.
const Partition* setter_of(const Partitions& pools, std::string_view name) {
  auto found =
      std::ranges::find_if(pools, [&](const Partition* p) { return has_resource(*p, name); });
  if (found == pools.end())
    found = std::ranges::find_if(
        pools, [&](const Partition* p) { return price_of(weights_of(*p), name) != 0; });
  return found == pools.end() ? nullptr : *found;
}

/// Whether every job pays something, and nothing is given away.
bool charges_all(const Weights& weights) {
  return std::ranges::none_of(weights, [](const Weight& weight) { return weight.price == 0; }) &&
         price_of(weights, "cpu") + price_of(weights, "mem") + price_of(weights, "node") > 0;
}

/// Those that every lab sets alike.
Weights agreed_by(const Partitions& labs) {
  if (labs.empty() || std::ranges::any_of(labs, &std::string::empty, &Partition::billing_weights))
    return {};
  Weights agreed = weights_of(*labs.front());
  for (const Partition* lab : labs) {
    const Weights weights = weights_of(*lab);
    std::erase_if(agreed, [&](const Weight& weight) {
      return price_of(weights, weight.name) != weight.price;
    });
  }
  return agreed;
}

}  // namespace

std::optional<std::string> guest_weights(const Site& site,
                                         const std::vector<const Partition*>& hosts) {
  const Partitions pools = price_setters(site);
  Partitions labs = hosts;
  std::erase_if(labs, [&](const Partition* host) { return has(pools, host); });
  const auto is_unweighted = [](const Partition* p) { return p->billing_weights().empty(); };
  if (std::ranges::all_of(labs, is_unweighted) && std::ranges::all_of(pools, is_unweighted))
    return std::nullopt;
  const auto differs = [&](const Partition* lab) {
    return lab->billing_weights() != labs.front()->billing_weights();
  };
  if (pools.empty() && std::ranges::any_of(labs, differs)) return std::nullopt;

  Weights weights = agreed_by(labs);
  if (charges_all(weights) && std::ranges::all_of(labs, [&](const Partition* lab) {
        return weights_of(*lab).size() == weights.size();
      }))
    return labs.front()->billing_weights();
  std::erase_if(weights, [](const Weight& weight) { return weight.price == 0; });
  Names written;
  for (const Partition* pool : pools) {
    for (const Weight& weight : weights_of(*pool)) {
      if (weight_for(weights, weight.name) == nullptr && setter_of(pools, weight.name) == pool)
        written.push_back(weight.written);
    }
  }
  if (pools.empty() && weight_for(weights, "cpu") == nullptr) written.emplace_back("CPU=1");
  for (const Weight& weight : weights) written.push_back(weight.written);
  return written.empty() ? "CPU=1" : join(written);
}

Names dearer_than_pools(const Site& site, const Partition& partition) {
  Names lines;
  for (const Weight& weight : weights_of(partition)) {
    const auto pool = std::ranges::find_if(
        site.pools, [&](const Partition* p) { return has_resource(*p, weight.name); });
    if (pool == site.pools.end() || !has_resource(partition, weight.name)) continue;
    const Weights usual = weights_of(**pool);
    if (weight.price <= price_of(usual, weight.name)) continue;
    const Weight* there = weight_for(usual, weight.name);
    lines.push_back(text("{}, where {} has {}", printable(weight.written), (*pool)->name,
                         there == nullptr ? "no such weight" : printable(there->written)));
  }
  return lines;
}

}  // namespace steward
