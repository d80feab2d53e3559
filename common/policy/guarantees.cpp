// `guarantees`: what is kept free for whom.

#include "policy/section.hpp"

namespace steward {
namespace {

constexpr std::size_t kMostGuarantees = 1000;
constexpr std::size_t kMostBorrowers = 64;

Tres read_amount(const Field& entry) {
  Tres amount;
  if (const auto cpus = entry.find("cpus")) amount[kCpu] = cpus->count();
  if (const auto gpus = entry.find("gpus")) amount[kGpu] = gpus->count();
  if (const auto memory = entry.find("memory")) {
    amount[kMem] = memory->take(parse_size(memory->word()));
    if (amount[kMem] == 0) memory->refuse("expected a size above 0, such as 256G");
  }
  const auto count = entry.find("count");
  if (count && !amount.empty())
    count->refuse("count is for whole nodes, and does not go with cpus, gpus or memory");
  if (count) return {{kNode, count->count()}};
  if (amount.empty()) entry.refuse("give a count of nodes, or any of cpus, gpus and memory");
  return amount;
}

Borrower borrower_named(const std::string& name, const Policy& policy) {
  const JobClass* job_class = policy.class_named(name);
  if (job_class == nullptr) return {name, name, lower(name)};
  return {name, job_class->partition.empty() ? name : job_class->partition, lower(job_class->qos)};
}

BorrowerKinds read_borrowers(const Field& field, Policy& policy) {
  std::vector<Borrower>& known = policy.holders.borrowers;
  BorrowerKinds kinds = 0;
  for (const std::string& name : field.names()) {
    const auto is_it = [&](const Borrower& borrower) { return same_word(borrower.name, name); };
    const auto bit =
        static_cast<std::size_t>(std::find_if(known.begin(), known.end(), is_it) - known.begin());
    if (bit == kMostBorrowers) {
      field.refuse(text("all guarantees together lend to at most {} names", kMostBorrowers));
      break;
    }
    if (bit == known.size()) known.push_back(borrower_named(name, policy));
    kinds |= BorrowerKinds{1} << bit;
  }
  return kinds;
}

void add_guarantee(const Field& entry, Policy& policy) {
  GuaranteeEntry next{name_of(entry), entry.place(), read_members(entry), read_amount(entry)};
  if (next.members.empty() || next.members.everyone)
    entry.refuse("name its users, groups or accounts");
  if (const auto from = entry.find("from")) next.from = {from->place(), "", from->word()};
  if (const auto lend = entry.find("lend_up_to")) {
    next.lend_up_to = lend->time();
    if (next.lend_up_to == kUnlimited) lend->refuse("lending without a limit is no guarantee");
  }
  if (const auto lend = entry.find("lend_to")) next.lend_to = read_borrowers(*lend, policy);
  policy.holders.members.add(policy.guarantees.size(), next.members);
  policy.guarantees.push_back(std::move(next));
}

void read_guarantees(const Field& field, const Section& section, Policy& policy) {
  for (const Field& entry : section.entries(field, kMostGuarantees)) add_guarantee(entry, policy);
  if (policy.guarantees.empty()) return;
  policy.plugins.require(&Plugins::select, "guarantees");
  policy.plugins.employ(&Plugins::job_submit);  // It words the refusals.
}

}  // namespace

std::vector<GuaranteeIndex> Holders::all_of(const Principal& principal) const {
  std::vector<GuaranteeIndex> found;
  const auto add = [&](GuaranteeIndex index) { add_once(found, index); };
  members.for_each(principal, kByUser, add);
  members.for_each(principal, kByAccount, add);
  const auto before_groups = static_cast<std::ptrdiff_t>(found.size());
  members.for_each(principal, kByGroup, add);
  std::sort(found.begin() + before_groups, found.end());
  return found;
}

BorrowerKinds Holders::kinds_of(std::string_view partition, std::string_view qos) const {
  BorrowerKinds kinds = 0;
  for (std::size_t bit = 0; bit < borrowers.size(); ++bit) {
    if (same_word(borrowers[bit].partition, partition) ||
        (!qos.empty() && same_word(borrowers[bit].qos, qos))) {
      kinds |= BorrowerKinds{1} << bit;
    }
  }
  return kinds;
}

Section guarantees_section() {
  return {"guarantees",
          {"users", "groups", "accounts", "count", "cpus", "gpus", "memory", "from", "lend_up_to",
           "lend_to"},
          read_guarantees};
}

}  // namespace steward
