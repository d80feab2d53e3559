#include "events.hpp"

#include <dlfcn.h>

#include <filesystem>

#include "base/format.hpp"
#include "nodes.hpp"
#include "records.hpp"
#include "requests.hpp"
#include "work.hpp"

namespace steward::simulator {
namespace {

char* text_in(const Json& event, const char* key) {
  return event.contains(key) ? const_cast<char*>(event[key].get_ref<const std::string&>().c_str())
                             : nullptr;
}

bool set_nodes(const Json& event, std::uint32_t state) {
  update_node_msg_t update;
  slurm_init_update_node_msg(&update);
  update.node_names = text_in(event, "nodes");
  update.node_state = state;
  update.reason = state == NODE_RESUME ? nullptr : const_cast<char*>("simulated");
  const bool is_done = slurm_update_node(&update) == SLURM_SUCCESS;
  const int error = errno;
  answer_for_nodes();
  errno = error;
  return is_done;
}

bool reserve(const Json& event) {
  resv_desc_msg_t request;
  slurm_init_resv_desc_msg(&request);
  request.name = text_in(event, "name");
  // Slurm refuses a start in the past, as that of a reservation from before the first job.
  request.start_time = std::max(event.at("start").get<std::time_t>(), std::time(nullptr));
  request.end_time = event.at("end");
  if (request.end_time <= request.start_time) return true;
  request.node_list = text_in(event, "nodes");
  request.users = text_in(event, "users");
  request.groups = text_in(event, "groups");
  request.accounts = text_in(event, "accounts");
  request.partition = text_in(event, "partition");
  request.features = text_in(event, "features");
  request.licenses = text_in(event, "licenses");
  if (event.contains("flags")) {
    request.flags = parse_resv_flags(text_in(event, "flags"), "a reservation", &request);
    errno = EINVAL;
    if (request.flags == INFINITE64) return false;
  }
#if STEWARD_SLURM_SINCE(23, 11)
  request.node_cnt = event.value("node_count", NO_VAL);
  request.core_cnt = event.value("core_count", NO_VAL);
#else
  std::array<std::uint32_t, 2> nodes{event.value("node_count", 0U)};
  std::array<std::uint32_t, 2> cores{event.value("core_count", 0U)};
  request.node_cnt = nodes[0] == 0 ? nullptr : nodes.data();
  request.core_cnt = cores[0] == 0 ? nullptr : cores.data();
#endif
  char* name = slurm_create_reservation(&request);
  if (name == nullptr) return false;
#if STEWARD_SLURM_SINCE(26, 5)
  xfree(name);
#else
  std::free(name);
#endif
  return true;
}

bool cancel(const Json& event) {
  const std::string id = std::to_string(job_tagged(event.at("tag")));
  return slurm_kill_job2(id.c_str(), SIGKILL, 0, nullptr) == SLURM_SUCCESS;
}

bool replace_file(const Json& event) {
  const std::filesystem::path file = event.at("file").get<std::string>();
  std::filesystem::copy_file(event.at("with").get<std::string>(), "replacement");
  std::filesystem::rename("replacement", file);
  return true;
}

/// Asks a library that is preloaded beside this one. It answers in JSON.
bool ask(const Json& event) {
  auto* function =
      reinterpret_cast<const char* (*)()>(dlsym(RTLD_DEFAULT, text_in(event, "function")));
  if (function == nullptr) give_up("no library has the function of " + line_of(event));
  record("answer", {{"answer", Json::parse(function())}});
  return true;
}

bool carry_out(const Json& event) {
  const std::string verb = event.at("do");
  if (verb == "down") return set_nodes(event, NODE_STATE_DOWN);
  if (verb == "drain") return set_nodes(event, NODE_STATE_DRAIN);
  if (verb == "resume") return set_nodes(event, NODE_RESUME);
  if (verb == "reserve") return reserve(event);
  if (verb == "cancel") return cancel(event);
  if (verb == "replace") return replace_file(event);
  if (verb == "ask") return ask(event);
  give_up("an event has the unknown verb " + printable(verb));
}

}  // namespace

void apply(const Json& event) {
  record("event", {{"event", event}});
  if (!carry_out(event)) record("failed_event", {{"event", event}, {"text", last_refusal()}});
}

}  // namespace steward::simulator
