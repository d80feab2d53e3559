#include "accounts.hpp"

#include <filesystem>
#include <set>

#include "base/format.hpp"
#include "records.hpp"
#include "scenario.hpp"

namespace steward::simulator {
namespace {

/// In the order of their fixed ids.
constexpr std::array kFixedTres{"cpu",     "mem",     "energy", "node",
                                "billing", "fs/disk", "vmem",   "pages"};
constexpr std::uint32_t kLastFixedTresId = 1000;

/// A file of the controller's state that holds lists. `list_for` reads what comes before each.
void read_saved_lists(const char* file,
                      const std::function<std::pair<std::uint16_t, SlurmList>(buf_t*)>& list_for) {
  buf_t* buffer = create_mmap_buf(const_cast<char*>(file));
  std::uint16_t version = 0;
  std::time_t saved_at = 0;
  bool is_sound = buffer != nullptr && unpack16(&version, buffer) == SLURM_SUCCESS &&
                  version >= SLURM_MIN_PROTOCOL_VERSION && version <= SLURM_PROTOCOL_VERSION &&
                  unpack_time(&saved_at, buffer) == SLURM_SUCCESS;
  while (is_sound && remaining_buf(buffer) > 0) {
    const auto [type, list] = list_for(buffer);
    dbd_list_msg_t* message = nullptr;
    is_sound = type != 0 &&
               slurmdbd_unpack_list_msg(&message, version, static_cast<slurmdbd_msg_type_t>(type),
                                        buffer) == SLURM_SUCCESS;
    if (is_sound && list != nullptr && message->my_list != nullptr)
      list_transfer(list, message->my_list);
  }
  if (!is_sound)
    give_up(text("this Slurm cannot read the controller's {}; give --qos and --associations",
                 std::filesystem::path(file).filename().string()));
}

void allow_qos(slurmdb_assoc_rec_t& association, std::uint32_t id) {
  if (association.qos_list == nullptr) association.qos_list = list_create(xfree_ptr);
  list_append(association.qos_list, slurm_copy(std::to_string(id)));
}

}  // namespace

Accounts::Accounts() {
  const Json& database = scenario().at("database");
  if (database.value("is_saved", false)) load_saved();
  for (const char* name : kFixedTres) need_tres(name);
  for (const std::string& name : split_list(view(slurm_conf.accounting_storage_tres)))
    need_tres(name);
  need_qos("normal");
  const Json no_rows = Json::array();
  for (const Json& row : database.value("qos", no_rows)) need_qos(row.at("name"));
  for (const Json& row : database.value("qos", no_rows)) read_qos_row(row, *this);
  for (const Json& row : database.value("associations", no_rows)) read_association_row(row, *this);
  add_what_jobs_need(!by_names_.empty());
  link_tree();
  add_users();
}

void Accounts::load_saved() {
  read_saved_lists("saved/last_tres", [&](buf_t*) { return std::pair(DBD_ADD_TRES, tres); });
  const std::map<std::uint16_t, SlurmList> lists{{DBD_ADD_QOS, qos},
                                                 {DBD_ADD_USERS, users},
                                                 {DBD_ADD_ASSOCS, associations},
                                                 {DBD_ADD_RES, resources},
                                                 {DBD_ADD_WCKEYS, nullptr}};
  read_saved_lists("saved/assoc_mgr_state", [&](buf_t* buffer) {
    std::uint16_t type = 0;
    unpack16(&type, buffer);
    return lists.contains(type) ? std::pair(type, lists.at(type))
                                : std::pair<std::uint16_t, SlurmList>();
  });
  for_each_in<slurmdb_qos_rec_t>(qos, [&](slurmdb_qos_rec_t& record) {
    qos_by_name_[record.name] = &record;
    last_qos_id_ = std::max(last_qos_id_, record.id);
  });
  for_each_in<slurmdb_assoc_rec_t>(associations, [&](slurmdb_assoc_rec_t& record) {
    record.uid = NO_VAL;
    by_names_[{lower(view(record.user)), lower(view(record.acct)), lower(view(record.partition))}] =
        &record;
    last_association_id_ = std::max(last_association_id_, record.id);
  });
}

void Accounts::need_tres(const std::string& name) {
  const std::size_t slash = name.find('/');
  const std::string type = lower(name.substr(0, slash));
  const std::string rest = slash == std::string::npos ? "" : name.substr(slash + 1);
  bool is_known = false;
  std::uint32_t last_id = 0;
  for_each_in<slurmdb_tres_rec_t>(tres, [&](const slurmdb_tres_rec_t& record) {
    is_known =
        is_known || (same_word(view(record.type), type) && same_word(view(record.name), rest));
    last_id = std::max(last_id, record.id);
  });
  if (is_known) return;
  auto& record = slurm_new<slurmdb_tres_rec_t>();
  record.id = 1 + (last_id < kFixedTres.size() ? last_id : std::max(last_id, kLastFixedTresId));
  record.type = slurm_copy(type);
  record.name = rest.empty() ? nullptr : slurm_copy(rest);
  list_append(tres, &record);
}

slurmdb_qos_rec_t& Accounts::need_qos(const std::string& name) {
  slurmdb_qos_rec_t*& record = qos_by_name_[lower(name)];
  if (record != nullptr) return *record;
  record = &slurm_new<slurmdb_qos_rec_t>();
  slurmdb_init_qos_rec(record, false, INFINITE);
  record->id = ++last_qos_id_;
  record->name = slurm_copy(lower(name));
  record->flags = {};
  record->priority = record->grace_time = record->preempt_mode = 0;
  record->usage_factor = 1;
  record->usage_thres = 0;
  list_append(qos, record);
  return *record;
}

slurmdb_assoc_rec_t& Accounts::need_association(const std::string& account, const std::string& user,
                                                const std::string& partition) {
  slurmdb_assoc_rec_t*& record = by_names_[{lower(user), lower(account), lower(partition)}];
  if (record != nullptr) return *record;
  record = &slurm_new<slurmdb_assoc_rec_t>();
  slurmdb_init_assoc_rec(record, false);
  for (std::uint32_t* limit :
       {&record->grp_jobs, &record->grp_jobs_accrue, &record->grp_submit_jobs, &record->grp_wall,
        &record->max_jobs, &record->max_jobs_accrue, &record->max_submit_jobs, &record->max_wall_pj,
        &record->min_prio_thresh})
    *limit = INFINITE;
  record->id = ++last_association_id_;
  record->cluster = slurm_copy(slurm_conf.cluster_name);
  record->acct = slurm_copy(lower(account));
  record->user = user.empty() ? nullptr : slurm_copy(user);
  record->partition = partition.empty() ? nullptr : slurm_copy(partition);
  record->uid = NO_VAL;
  record->shares_raw = 1;
  record->priority = record->def_qos_id = record->is_def = 0;
  list_append(associations, record);
  if (!user.empty() || lower(account) != "root")
    record->parent_id = need_association(user.empty() ? "root" : account).id;
  return *record;
}

std::uint32_t Accounts::qos_id(const std::string& name) const {
  const auto* const record = lookup(qos_by_name_, lower(name));
  return record == nullptr ? 0 : (*record)->id;
}

slurmdb_assoc_rec_t* Accounts::association_of(const std::string& user, const std::string& account,
                                              const std::string& partition) const {
  if (auto* const* exact =
          lookup(by_names_, std::array{lower(user), lower(account), lower(partition)}))
    return *exact;
  slurmdb_assoc_rec_t* found = nullptr;
  for (auto at = by_names_.lower_bound({lower(user), lower(account), ""});
       at != by_names_.end() && at->first[0] == lower(user); ++at) {
    if (!account.empty()) return at->first[1] == lower(account) ? at->second : nullptr;
    if (found == nullptr || (at->second->is_def == 1 && found->is_def != 1)) found = at->second;
  }
  return found;
}

void Accounts::add_what_jobs_need(bool knows_associations) {
  const Json& database = scenario().at("database");
  const bool knows_qos =
      qos_by_name_.size() > 1 || database.contains("qos") || database.value("is_saved", false);
  std::set<std::uint32_t> open_to_all;
  Names made_up;
  for (const Json& name : database.value("needed_qos", Json::array())) {
    if (qos_id(name) != 0) continue;
    open_to_all.insert(need_qos(name).id);
    made_up.push_back(printable(name.get<std::string>()));
  }
  if (knows_qos && !made_up.empty())
    note(text("The site has no QOS {}; each is simulated without limits.", join(made_up, ", ")));
  need_association("root", "root");
  std::size_t added = 0;
  for (const Json& needed : database.value("needed_associations", Json::array())) {
    const std::string account = needed.value("account", "");
    if (association_of(needed.at("user"), account) != nullptr) continue;
    need_association(account.empty() ? "root" : account, needed.at("user"));
    ++added;
  }
  if (knows_associations && added > 0)
    note(
        text("The jobs need {} that the site no longer has; each is simulated with one share and "
             "no limit of its own.",
             counted(added, "association")));
  for_each_in<slurmdb_assoc_rec_t>(associations, [&](slurmdb_assoc_rec_t& record) {
    if (record.qos_list == nullptr) {
      for (const auto& named : qos_by_name_) allow_qos(record, named.second->id);
    } else {
      for (const std::uint32_t id : open_to_all) allow_qos(record, id);
    }
  });
}

// slurmdbd numbers the tree up to 23.02, and gives each association its path after that.
void Accounts::link_tree() {
  std::multimap<std::uint32_t, slurmdb_assoc_rec_t*> children;
  for (const auto& named : by_names_) children.emplace(named.second->parent_id, named.second);
  [[maybe_unused]] std::uint32_t number = 0;
  // The controller needs each parent before its children.
  while (list_pop(associations) != nullptr) continue;
  const std::function<void(std::uint32_t, const std::string&)> link = [&](std::uint32_t parent,
                                                                          const std::string& path) {
    for (auto [at, end] = children.equal_range(parent); at != end; ++at) {
      slurmdb_assoc_rec_t& record = *at->second;
      list_append(associations, &record);
      std::string own = path + (record.user != nullptr ? text("0-{}/", record.user)
                                : parent == 0          ? "/"
                                                       : text("{}/", record.acct));
      if (!view(record.partition).empty()) own += text("{}/", record.partition);
#if STEWARD_SLURM_SINCE(23, 11)
      assign(record.lineage, own);
      link(record.id, own);
#else
      record.lft = ++number;
      link(record.id, own);
      record.rgt = ++number;
#endif
    }
  };
  link(0, "");
  if (std::cmp_not_equal(list_count(associations), by_names_.size()))
    give_up("the accounts' parents form a circle");
}

void Accounts::add_users() {
  std::set<std::string> known;
  for_each_in<slurmdb_user_rec_t>(
      users, [&](const slurmdb_user_rec_t& user) { known.insert(lower(user.name)); });
  for (const auto& [names, record] : by_names_) {
    if (record->user == nullptr || !known.insert(names[0]).second) continue;
    slurmdb_assoc_rec_t& usual = *association_of(record->user, "");
    usual.is_def = 1;
    auto& user = slurm_new<slurmdb_user_rec_t>();
    user.name = slurm_copy(record->user);
    user.default_acct = slurm_copy(usual.acct);
    user.admin_level = SLURMDB_ADMIN_NONE;
    list_append(users, &user);
  }
}

}  // namespace steward::simulator
