#include "confine.hpp"

#include <fcntl.h>
#include <grp.h>
#include <linux/landlock.h>
#include <pwd.h>
#include <sched.h>
#include <seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <memory>
#include <vector>

namespace steward::simulator {
namespace {

constexpr uid_t kUsualNobody = 65534;

Failure cannot(const char* what, int error = errno) {
  return fail("cannot {}: {}", what, std::generic_category().message(error));
}

struct Ban {
  const char* call;
  std::vector<scmp_arg_cmp> when = {};
  int error = EPERM;
};

/// A call that this architecture lacks is left out, and another architecture's calls are fatal.
Result<void> ban(const std::vector<Ban>& bans) {
  const std::unique_ptr<void, decltype(&seccomp_release)> filter(seccomp_init(SCMP_ACT_ALLOW),
                                                                 seccomp_release);
  int error = filter == nullptr ? -ENOMEM : 0;
  for (const Ban& entry : bans) {
    const int call = seccomp_syscall_resolve_name(entry.call);
    if (error == 0 && call != __NR_SCMP_ERROR)
      error = seccomp_rule_add_array(filter.get(), SCMP_ACT_ERRNO(entry.error), call,
                                     entry.when.size(), entry.when.data());
  }
  if (error == 0) error = seccomp_load(filter.get());
  if (error != 0) return cannot("confine the simulation with seccomp", -error);
  return {};
}

Result<void> confine_writes(const std::filesystem::path& folder) {
  constexpr std::uint64_t kWrites =
      (LANDLOCK_ACCESS_FS_MAKE_SYM * 2 - 1) &
      ~(LANDLOCK_ACCESS_FS_EXECUTE | LANDLOCK_ACCESS_FS_READ_FILE | LANDLOCK_ACCESS_FS_READ_DIR);
  const landlock_ruleset_attr handled{kWrites};
  const long rules =
      syscall(SYS_landlock_create_ruleset, &handled, sizeof handled.handled_access_fs, 0);
  const auto allow = [&](const char* path, std::uint64_t access) {
    const landlock_path_beneath_attr place{access, open(path, O_PATH | O_CLOEXEC)};
    return syscall(SYS_landlock_add_rule, rules, LANDLOCK_RULE_PATH_BENEATH, &place, 0) == 0;
  };
  if (rules < 0 || !allow(folder.c_str(), kWrites) ||
      !allow("/dev/null", LANDLOCK_ACCESS_FS_WRITE_FILE) ||
      !allow("/dev/zero", LANDLOCK_ACCESS_FS_WRITE_FILE) ||
      syscall(SYS_landlock_restrict_self, rules, 0) != 0)
    return cannot("confine the simulation with Landlock");
  return {};
}

}  // namespace

Result<void> give_up_root() {
  if (getuid() != 0 && geteuid() != 0) return {};
  const passwd* nobody = getpwnam("nobody");  // NOLINT(concurrency-mt-unsafe): there is one thread
  const uid_t uid = nobody != nullptr && nobody->pw_uid != 0 ? nobody->pw_uid : kUsualNobody;
  const gid_t gid = nobody != nullptr && nobody->pw_gid != 0 ? nobody->pw_gid : kUsualNobody;
  if (setgroups(0, nullptr) != 0 || setresgid(gid, gid, gid) != 0 || setresuid(uid, uid, uid) != 0)
    return cannot("give up root");
  return {};
}

bool can_confine_writes() {
  return syscall(SYS_landlock_create_ruleset, nullptr, 0, LANDLOCK_CREATE_RULESET_VERSION) > 0;
}

Result<void> confine_to(const std::filesystem::path& folder) {
  if (geteuid() == 0) return fail("a simulation does not run as root");
  if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0) return cannot("confine the simulation");
  if (can_confine_writes()) {
    if (auto confined = confine_writes(folder); !confined) return confined;
  }
  const scmp_arg_cmp of_another{0, SCMP_CMP_NE, static_cast<scmp_datum_t>(getpid()), 0};
  std::vector<Ban> bans{{"tgkill", {of_another}}};
  // Landlock does not guard a file's owner, mode and times, nor at first its length.
  for (const char* call : {"socket",
                           "connect",
                           "io_uring_setup",
                           "kill",
                           "tkill",
                           "rt_sigqueueinfo",
                           "rt_tgsigqueueinfo",
                           "pidfd_open",
                           "pidfd_send_signal",
                           "ptrace",
                           "process_vm_writev",
                           "truncate",
                           "chmod",
                           "fchmodat",
                           "chown",
                           "lchown",
                           "fchownat",
                           "utimensat",
                           "setxattr",
                           "lsetxattr"})
    bans.push_back({call});
  return ban(bans);
}

Result<void> forbid_programs() {
  // A filter cannot read clone3's flags. The C library then makes its threads with clone.
  return ban({{"execve"},
              {"execveat"},
              {"fork"},
              {"vfork"},
              {"clone", {{0, SCMP_CMP_MASKED_EQ, CLONE_THREAD, 0}}},
              {"clone3", {}, ENOSYS}});
}

}  // namespace steward::simulator
