#include "slurm/client/past_cluster.hpp"

#include "slurm/client/database.hpp"

extern "C" {
#include <src/common/slurm_protocol_defs.h>
#include <src/common/slurmdb_defs.h>
#include <src/common/slurmdbd_pack.h>
}

namespace steward {
namespace {

OwnedList this_cluster() {
  OwnedList clusters(list_create(nullptr));
  list_append(clusters.get(), slurm_conf.cluster_name);
  return clusters;
}

OwnedList events_of(const History& history, std::uint16_t type, const TimeSpan& period) {
  const OwnedList clusters = this_cluster();
  slurmdb_event_cond_t condition{};
  condition.cluster_list = clusters.get();
  condition.event_type = type;
  condition.period_start = period.start;
  condition.period_end = period.end;
  return OwnedList(slurmdb_events_get(history.database.get(), &condition));
}

/// slurmdbd also has an event for a node that is only powered down.
std::optional<NodeOutage::Kind> kind_of(std::uint32_t state) {
  if ((state & NODE_STATE_BASE) == NODE_STATE_FUTURE) return NodeOutage::Kind::kFuture;
  if ((state & NODE_STATE_BASE) == NODE_STATE_DOWN) return NodeOutage::Kind::kDown;
  if ((state & (NODE_STATE_DRAIN | NODE_STATE_FAIL)) != 0) return NodeOutage::Kind::kDrained;
  return std::nullopt;
}

OwnedList associations_of(const History& history, bool with_deleted) {
  const OwnedList clusters = this_cluster();
  slurmdb_assoc_cond_t condition{};
  condition.cluster_list = clusters.get();
#if STEWARD_SLURM_SINCE(24, 11)
  condition.flags = with_deleted ? ASSOC_COND_FLAG_WITH_DELETED : 0;
#else
  condition.with_deleted = with_deleted ? 1 : 0;
#endif
  return OwnedList(slurmdb_associations_get(history.database.get(), &condition));
}

std::string packed(std::initializer_list<std::pair<slurmdbd_msg_type_t, SlurmList>> lists) {
  const std::unique_ptr<buf_t, void (*)(buf_t*)> buffer(init_buf(1 << 16), free_buf);
  pack16(SLURM_PROTOCOL_VERSION, buffer.get());
  pack_time(0, buffer.get());
  for (const auto& [type, list] : lists) {
    if (type != DBD_ADD_TRES) pack16(type, buffer.get());
    dbd_list_msg_t message{};
    message.my_list = list;
    slurmdbd_pack_list_msg(&message, SLURM_PROTOCOL_VERSION, type, buffer.get());
  }
  return {get_buf_data(buffer), get_buf_offset(buffer)};
}

}  // namespace

std::optional<std::vector<PastReservation>> read_reservations(const History& history,
                                                              const TimeSpan& period) {
  const OwnedList clusters = this_cluster();
  slurmdb_reservation_cond_t condition{};
  condition.cluster_list = clusters.get();
  condition.time_start = period.start;
  condition.time_end = period.end;
  const OwnedList records(slurmdb_reservations_get(history.database.get(), &condition));
  if (!records) return std::nullopt;
  std::vector<PastReservation> all;
  for_each_in<slurmdb_reservation_rec_t>(records.get(), [&](const slurmdb_reservation_rec_t& one) {
    all.push_back({std::string(view(one.name)),
                   std::string(view(one.nodes)),
                   {one.time_start, one.time_end},
                   history.size_in(view(one.tres_str))[kCpu],
                   (one.flags & RESERVE_FLAG_MAINT) != 0,
                   (one.flags & RESERVE_FLAG_FLEX) != 0});
  });
  return all;
}

NodeEvents read_node_events(const History& history, const TimeSpan& period) {
  // If the period has no registration, the next one after it tells most.
  const OwnedList sizes =
      events_of(history, SLURMDB_EVENT_CLUSTER, {period.start, std::time(nullptr) + 1});
  const OwnedList outages = events_of(history, SLURMDB_EVENT_NODE, period);
  NodeEvents events{.are_known = sizes && outages};
  std::vector<Registration>& all = events.registrations;
  for_each_in<slurmdb_event_rec_t>(sizes.get(), [&](const slurmdb_event_rec_t& event) {
    if (event.state == 0 && !view(event.cluster_nodes).empty())
      all.push_back(
          {event.period_start, event.cluster_nodes, history.size_in(view(event.tres_str))});
  });
  std::ranges::sort(all, {}, &Registration::since);
  while (all.size() > 1 && all.back().since >= period.end) all.pop_back();
  for_each_in<slurmdb_event_rec_t>(outages.get(), [&](const slurmdb_event_rec_t& event) {
    if (const auto kind = kind_of(event.state))
      events.outages.push_back(
          {*kind,
           std::string(view(event.node_name)),
           {event.period_start, event.period_end != 0 ? event.period_end : kNever},
           history.size_in(view(event.tres_str))});
  });
  return events;
}

FairShare configured_fair_share() {
  using Reset = FairShare::Reset;
  const std::map<unsigned, Reset> resets{{PRIORITY_RESET_DAILY, Reset::kDaily},
                                         {PRIORITY_RESET_WEEKLY, Reset::kWeekly},
                                         {PRIORITY_RESET_MONTHLY, Reset::kMonthly},
                                         {PRIORITY_RESET_QUARTERLY, Reset::kQuarterly},
                                         {PRIORITY_RESET_YEARLY, Reset::kYearly}};
  const Reset* reset = lookup(resets, slurm_conf.priority_reset_period);
  return {slurm_conf.priority_decay_hl, reset != nullptr ? *reset : Reset::kNone};
}

std::unique_ptr<AccountTree> read_account_tree(const History& history) {
  auto tree = std::make_unique<AccountTree>();
  const OwnedList associations = associations_of(history, true);
  for_each_in<slurmdb_assoc_rec_t>(associations.get(), [&](const slurmdb_assoc_rec_t& record) {
    const std::string account(view(record.acct));
    if (view(record.user).empty())
      return tree->add_account(account, std::string(view(record.parent_acct)));
    Names qos;
    for_each_in<char>(record.qos_list, [&](const char& id) {
      if (const std::string* name = lookup(history.qos_names, parse_whole(&id).value_or(0)))
        qos.push_back(*name);
    });
    tree->add_user(record.user, account, qos, record.is_def == 1);
  });
  const OwnedList all_qos(slurmdb_qos_get(history.database.get(), nullptr));
  for_each_in<slurmdb_qos_rec_t>(all_qos.get(), [&](const slurmdb_qos_rec_t& record) {
    Qos qos{.name = lower(view(record.name)),
            .grace = std::chrono::seconds(given(record.grace_time))};
    if (record.preempt_exempt_time < NO_VAL)
      qos.preempt_exempt_time = std::chrono::seconds(record.preempt_exempt_time);
    tree->add_qos(std::move(qos));
  });
  return tree;
}

Result<std::map<std::string, std::string>> read_accounts_as_saved(const History& history) {
  void* const database = history.database.get();
  const OwnedList clusters = this_cluster();
  slurmdb_tres_cond_t all_tres{};
  all_tres.count = NO_VAL;
  slurmdb_user_cond_t all_users{};
  slurmdb_res_cond_t licences{};
  slurmdb_init_res_cond(&licences, false);
  licences.cluster_list = clusters.get();
  licences.with_clusters = 1;
  const OwnedList tres(slurmdb_tres_get(database, &all_tres));
  const OwnedList qos(slurmdb_qos_get(database, nullptr));
  const OwnedList users(slurmdb_users_get(database, &all_users));
  const OwnedList associations = associations_of(history, false);
  const OwnedList resources(slurmdb_res_get(database, &licences));
  if (!tres || !qos || !users || !associations || !resources)
    return fail("slurmdbd did not list the accounts: {}", slurm_strerror(errno));
  // The controller, too, takes a licence's share for this cluster out of the list.
  for_each_in<slurmdb_res_rec_t>(resources.get(), [](slurmdb_res_rec_t& record) {
    if (record.clus_res_list != nullptr && record.clus_res_rec == nullptr)
      record.clus_res_rec = static_cast<slurmdb_clus_res_rec_t*>(list_pop(record.clus_res_list));
  });
  return std::map<std::string, std::string>{
      {"last_tres", packed({{DBD_ADD_TRES, tres.get()}})},
      {"assoc_mgr_state", packed({{DBD_ADD_USERS, users.get()},
                                  {DBD_ADD_RES, resources.get()},
                                  {DBD_ADD_QOS, qos.get()},
                                  {DBD_ADD_ASSOCS, associations.get()}})}};
}

}  // namespace steward
