#include "slurm/controller/shared_update.hpp"

#include <random>

#include "slurm/controller/job_edits.hpp"

namespace steward {
namespace {

#define STEWARD_TEXT(id, name, traits, member, slurm) &job_desc_msg_t::slurm,
constexpr std::array kEditedTexts {
  STEWARD_JOB_FIELDS(STEWARD_TEXT, STEWARD_SKIP, STEWARD_SKIP, STEWARD_SKIP)
  &job_desc_msg_t::partition, &job_desc_msg_t::tres_per_job, &job_desc_msg_t::tres_per_node,
      &job_desc_msg_t::tres_per_socket, &job_desc_msg_t::tres_per_task,
      &job_desc_msg_t::mem_per_tres,
#if STEWARD_SLURM_SINCE(23, 11)
      &job_desc_msg_t::job_size_str,
#endif
      &job_desc_msg_t::cpus_per_tres
};
#undef STEWARD_TEXT
constexpr std::string_view kSavedVariable = "STEWARD_SAVED";

/// A later request can have the same address. So a saved one is known by a random mark in its SPANK
/// environment, which Slurm ignores in an update.
struct SavedRequest {
  std::string mark;
  job_desc_msg_t numbers{};
  std::array<std::optional<std::string>, kEditedTexts.size()> texts;
  std::optional<Refused> refusal;
};
thread_local SavedRequest saved;

}  // namespace

void save_request(job_desc_msg_t& request, std::optional<Refused> refusal) {
  std::random_device random;
  const std::string mark = text("{:x}{:x}", random(), random());
  set_variable(request.spank_job_env, request.spank_job_env_size, kSavedVariable, mark);
  saved.mark = text("{}={}", kSavedVariable, mark);
  saved.numbers = request;
  saved.refusal = std::move(refusal);
  for (std::size_t i = 0; i < kEditedTexts.size(); ++i) {
    const char* value = request.*kEditedTexts[i];
    saved.texts[i] = value == nullptr ? std::nullopt : std::optional<std::string>(value);
  }
}

std::optional<Refused> restore_request(job_desc_msg_t& request) {
  if (request.spank_job_env_size == 0 || saved.mark.empty() ||
      view(request.spank_job_env[request.spank_job_env_size - 1]) != saved.mark)
    return std::nullopt;
  for (std::size_t i = 0; i < kEditedTexts.size(); ++i) {
    xfree(request.*kEditedTexts[i]);
    if (saved.texts[i]) assign(request.*kEditedTexts[i], *saved.texts[i]);
  }
  const auto restore = [&](auto... members) { ((request.*members = saved.numbers.*members), ...); };
  using Message = job_desc_msg_t;
#define STEWARD_SHAPE(member, slurm) restore(&Message::slurm);
#define STEWARD_COUNT(id, name, traits, member, slurm) STEWARD_SHAPE(member, slurm)
  STEWARD_JOB_FIELDS(STEWARD_SKIP, STEWARD_COUNT, STEWARD_SKIP, STEWARD_SHAPE)
#undef STEWARD_COUNT
#undef STEWARD_SHAPE
  restore(&Message::time_limit, &Message::time_min, &Message::shared, &Message::core_spec,
          &Message::requeue, &Message::pn_min_memory, &Message::bitflags);
  return saved.refusal;
}

}  // namespace steward
