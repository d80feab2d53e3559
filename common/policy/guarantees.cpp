// `guarantees`: what is kept free for whom.

#include "policy/section.hpp"

namespace steward {
namespace {

constexpr std::size_t kMostBorrowers = 64;
constexpr std::size_t kMostGpuTypes = 16;

/// A count, or one for each type: `{h100: 4}` or `h100:4`.
Tres read_gpus(const Field& gpus) {
  Tres amount;
  const auto add = [&](const Field& field, std::string_view type, std::uint64_t count) {
    if (count == 0 || type.empty() || type.find_first_of(",;=: ") != std::string_view::npos)
      field.refuse("expected a number of GPUs, or one for each type, such as {h100: 4}");
    amount[Resource(text("gpu:{}", printable(type)))] += count;
  };
  if (!gpus.yaml().items.empty() && gpus.yaml().kind == Yaml::Kind::kMap) {
    for (const Field& type : gpus.entries(kMostGpuTypes, Field::Keys::kExact))
      add(type, type.key(), type.count());
  } else if (has(gpus.yaml().scalar, ':')) {
    for (const std::string& item : gpus.names())
      add(gpus, trim(split(item, ':').front()),
          parse_whole(trim(item.substr(item.find(':') + 1))).value_or(0));
  } else {
    amount[kGpu] = gpus.count();
  }
  return amount;
}

Tres read_amount(const Field& entry) {
  Tres amount;
  if (const auto gpus = entry.find("gpus")) amount = read_gpus(*gpus);
  if (const auto cpus = entry.find("cpus")) amount[kCpu] = cpus->count();
  if (const auto memory = entry.find("memory")) {
    amount[kMem] = memory->take(parse_size(memory->word()));
    if (amount[kMem] == 0) memory->refuse("expected a size above 0, such as 256G");
  }
  const auto count = entry.find("count");
  if (count && !amount.empty())
    count->refuse("count is for whole nodes, and does not go with cpus, gpus or memory");
  return count ? Tres{{kNode, count->count()}} : amount;
}

void read_amounts(const Field& entry, GuaranteeEntry& next, Policy& policy) {
  constexpr std::string_view kNoAmount = "give a count of nodes, or any of cpus, gpus and memory";
  static const auto* const keys = new Names{"count", "cpus", "gpus", "memory", "since", "until"};
  const Members& members = next.members;
  const Tres amount = read_amount(entry);
  if (const auto purchases = entry.find("purchases")) {
    if (!amount.empty()) purchases->refuse("give purchases or an amount, not both");
    Tres all;
    for (const Field& item : read_purchases(*purchases, *keys)) {
      next.purchases.push_back({read_amount(item), read_dates(item, policy) & next.dates});
      all += next.purchases.back().amount;
      if (next.purchases.back().amount.empty()) item.refuse(std::string(kNoAmount));
      if ((all[kNode] != 0 && all != Tres{{kNode, all[kNode]}}) ||
          (all[kGpu] != 0 && !gpu_types_in(all).empty()))
        item.refuse(
            "the purchases of one guarantee cannot mix whole nodes with parts of nodes, or "
            "GPUs by type with others");
    }
  } else if (!amount.empty()) {
    next.purchases.push_back({amount, next.dates});
  } else if (members.qos.size() == 1) {
    next.adopts = limit_key(kWithQos, members.qos.front());
  } else if (members.accounts.size() == 1 && members.qos.empty() && members.users.empty() &&
             members.groups.empty()) {
    next.adopts = limit_key(kByAccount, members.accounts.front());
  } else {
    entry.refuse(text("{}; or name one qos or one account, whose GrpTRES it adopts", kNoAmount));
  }
}

void read_holder(const Field& entry, GuaranteeEntry& next, const Policy& policy) {
  const auto owner = entry.find("owner");
  if (!owner) {
    if (next.members.empty() || next.members.everyone)
      entry.refuse("name its users, groups or accounts, its qos, or its owner");
    return;
  }
  if (!next.members.lists_nobody() || next.members.everyone)
    owner->refuse("give an owner, or else users, groups or accounts");
  const std::string name = owner->word();
  const auto found = std::ranges::find_if(
      policy.owners, [&](const OwnerEntry& known) { return same_word(known.name, name); });
  if (found == policy.owners.end()) {
    Names names;
    for (const OwnerEntry& known : policy.owners) names.push_back(known.name);
    return owner->refuse(
        text("no owner is named '{}'{}", printable(name), suggestion(name, names)));
  }
  next.owner = found - policy.owners.begin();
  next.dates = next.dates & found->dates;
}

Borrower borrower_named(const std::string& name, const Policy& policy) {
  const JobClass* job_class = policy.class_named(name);
  if (job_class == nullptr) return {name, {name}, lower(name)};
  Borrower borrower{name, {job_class->partition_name()}, lower(job_class->qos)};
  for (const OwnerEntry& owner : policy.owners) {
    if (job_class->preempt && owner.lends_to(*job_class))
      add_once(borrower.partitions, owner.partition_for(*job_class));
  }
  return borrower;
}

BorrowerKinds read_borrowers(const Field& field, Policy& policy) {
  std::vector<Borrower>& known = policy.borrowers;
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
  GuaranteeEntry next{name_of(entry), entry.place(), read_members(entry)};
  next.dates = read_dates(entry, policy);
  read_holder(entry, next, policy);
  read_amounts(entry, next, policy);
  if (const auto ceiling = entry.find("ceiling")) next.has_ceiling = ceiling->flag();
  if (const auto mode = entry.find("mode"))
    next.is_audit = mode->one_of({"enforce", "audit"}) == "audit";
  if (const auto from = entry.find("from")) next.from = {from->place(), "", from->word()};
  if (const auto lend = entry.find("lend_up_to")) {
    next.lend_up_to = lend->time();
    if (next.lend_up_to == kUnlimited) lend->refuse("lending without a limit is no guarantee");
  }
  if (const auto lend = entry.find("lend_to")) next.lend_to = read_borrowers(*lend, policy);
  policy.guarantees.push_back(std::move(next));
}

void read_guarantees(const Field& field, const Section& section, Policy& policy) {
  for (const Field& entry : section.entries(field, kMostGuarantees)) add_guarantee(entry, policy);
  if (policy.guarantees.empty()) return;
  policy.plugins.require(&Plugins::select, "guarantees");
  policy.plugins.employ(&Plugins::job_submit);  // It words the refusals.
}

}  // namespace

Tres GuaranteeEntry::amount_at(UnixTime time, const AdoptedAmounts& adopted) const {
  if (!adopts.empty()) return dates.contain(time) ? all_bought(adopted) : Tres();
  Tres sum;
  for (const BoughtAmount& bought : purchases) {
    if (bought.dates.contain(time)) sum += bought.amount;
  }
  return sum;
}

Tres GuaranteeEntry::all_bought(const AdoptedAmounts& adopted) const {
  if (const Tres* amount = lookup(adopted, adopts)) return *amount;
  Tres sum;
  for (const BoughtAmount& bought : purchases) sum += bought.amount;
  return sum;
}

std::vector<UnixTime> GuaranteeEntry::starts_after(UnixTime time) const {
  std::vector<UnixTime> starts;
  const auto add = [&](const Dates& some) {
    if (some.since > time && !some.empty()) starts.push_back(some.since);
  };
  if (!adopts.empty()) add(dates);
  for (const BoughtAmount& bought : purchases) add(bought.dates);
  return starts;
}

std::string limit_key(MemberKind kind, std::string_view name) {
  return text("{} {}", kind == kWithQos ? "qos" : "account", name);
}

Section guarantees_section() {
  return {"guarantees",
          {"users", "groups", "accounts", "count", "cpus", "gpus", "memory", "from", "lend_up_to",
           "lend_to", "owner", "qos", "ceiling", "purchases", "since", "until", "mode"},
          read_guarantees};
}

}  // namespace steward
