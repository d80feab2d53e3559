#include "requests.hpp"

#include <fcntl.h>

#include "base/strings.hpp"
#include "records.hpp"
#include "slurm.hpp"
#include "stand_in.hpp"

namespace steward::simulator {
namespace {

passwd sender{};
slurm_msg_t* awaited_reply = nullptr;
std::string refusal;

void send_through_wire(slurm_msg_t message, slurm_msg_t& received) {
  slurm_msg_t_init(&received);
  received.msg_type = message.msg_type;
  received.protocol_version = message.protocol_version = SLURM_PROTOCOL_VERSION;
  buf_t* wire = init_buf(BUF_SIZE);
  const bool is_packed = pack_msg(&message, wire) == SLURM_SUCCESS;
  set_buf_offset(wire, 0);
  if (!is_packed || unpack_msg(&received, wire) != SLURM_SUCCESS)
    give_up(std::string("Slurm cannot read a ") + rpc_num2string(message.msg_type));
  free_buf(wire);
}

void handle(const slurm_msg_t& sent) {
  slurm_msg_t request;
  send_through_wire(sent, request);
  request.auth_uid = sender.pw_uid;
#if STEWARD_SLURM_SINCE(23, 11)
  request.auth_gid = sender.pw_gid;
  request.auth_ids_set = true;
#else
  request.auth_uid_set = true;
#endif
#if !STEWARD_SLURM_SINCE(25, 5)
  static const int connection = open("/dev/zero", O_RDWR | O_CLOEXEC);
  request.conn_fd = connection;  // Slurm sends no reply without one.
#endif
#if STEWARD_SLURM_SINCE(24, 11)
  slurmctld_req(&request, find_rpc(request.msg_type));
#else
  slurmctld_req(&request);
#endif
  slurm_free_msg_data(static_cast<slurm_msg_type_t>(request.msg_type), request.data);
}

}  // namespace

AsUser::AsUser(const passwd& user) { sender = user; }

AsUser::~AsUser() { sender = {}; }

std::string last_refusal() {
  if (!refusal.empty()) return refusal;
  return errno == EAGAIN ? "the queue is at MaxJobCount" : slurm_strerror(errno);
}

void tell_controller(std::uint16_t type, void* message) {
  slurm_msg_t request;
  slurm_msg_t_init(&request);
  request.msg_type = type;
  request.data = message;
  handle(request);
}

STAND_IN(int, slurm_send_recv_controller_msg, (slurm_msg_t * request, slurm_msg_t* reply)) {
  refusal.clear();
  awaited_reply = reply;
  handle(*request);
  if (std::exchange(awaited_reply, nullptr) == nullptr) return SLURM_SUCCESS;
  errno = SLURM_COMMUNICATIONS_RECEIVE_ERROR;
  return SLURM_ERROR;
}

STAND_IN(int, slurm_send_node_msg, (void* /*connection*/, slurm_msg_t* sent)) {
  if (awaited_reply == nullptr) return 0;
  slurm_msg_t reply = *sent;
  return_code_msg_t code{};
  if (reply.msg_type == RESPONSE_SLURM_RC_MSG) {  // Unpacking would print the text.
    const auto* explained = static_cast<return_code2_msg_t*>(reply.data);
    refusal = trim(view(explained->err_msg));
    code.return_code = explained->return_code;
    reply.msg_type = RESPONSE_SLURM_RC;
    reply.data = &code;
  }
  send_through_wire(reply, *std::exchange(awaited_reply, nullptr));
  return 0;
}

STAND_IN(gid_t, auth_g_get_gid, ()) { return sender.pw_gid; }
STAND_IN(char*, auth_g_get_host, ()) { return slurm_copy("localhost"); }

}  // namespace steward::simulator
