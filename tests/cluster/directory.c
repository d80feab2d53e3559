// A user directory for nsswitch.conf, called "mock", that behaves as sssd does at a large site: it
// enumerates nothing. lena's primary group is physics; mia and noor have chemistry as a further
// one, and so has lou, who is in /etc/passwd. In the folder $CLUSTER:
//   down         while this file exists, the directory is down for slurmctld
//   no-members   while this file exists, no group lists its members
//   GROUP.gone   while this file exists, the group is deleted

#define _GNU_SOURCE
#include <errno.h>
#include <grp.h>
#include <nss.h>
#include <pwd.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { kPhysics = 8001, kChemistry = 8002, kUsers = 8003, kCount = 3, kPathSize = 4096 };

static char* nobody[] = {NULL};
static char* chemists[] = {"mia", "noor", "lou", NULL};
static const struct passwd users[kCount] = {{"lena", "x", 7001, kPhysics, "", "/", "/bin/sh"},
                                            {"mia", "x", 7002, kUsers, "", "/", "/bin/sh"},
                                            {"noor", "x", 7003, kUsers, "", "/", "/bin/sh"}};
static const struct group groups[kCount] = {{"ldap-physics", "x", kPhysics, nobody},
                                            {"ldap-chemistry", "x", kChemistry, chemists},
                                            {"ldap-users", "x", kUsers, nobody}};

static bool is_set(const char* name) {
  char path[kPathSize];
  // NOLINTNEXTLINE(concurrency-mt-unsafe): nothing sets it
  const char* folder = getenv("CLUSTER");
  snprintf(path, sizeof path, "%s/%s", folder == NULL ? "" : folder, name);
  return access(path, F_OK) == 0;
}

static bool is_deleted(const struct group* group) {
  char name[kPathSize / 2];
  snprintf(name, sizeof name, "%s.gone", group->gr_name);
  return is_set(name);
}

static bool is_down(void) {
  return strcmp(program_invocation_short_name, "slurmctld") == 0 && is_set("down");
}

static enum nss_status find_user(const char* name, uid_t uid, struct passwd* found, int* error) {
  *error = ENOENT;
  if (is_down()) return NSS_STATUS_UNAVAIL;
  for (int i = 0; i < kCount; ++i) {
    if (name == NULL ? users[i].pw_uid != uid : strcmp(users[i].pw_name, name) != 0) continue;
    *found = users[i];
    return NSS_STATUS_SUCCESS;
  }
  return NSS_STATUS_NOTFOUND;
}

static enum nss_status find_group(const char* name, gid_t gid, struct group* found, int* error) {
  *error = ENOENT;
  if (is_down()) return NSS_STATUS_UNAVAIL;
  for (int i = 0; i < kCount; ++i) {
    if (name == NULL ? groups[i].gr_gid != gid : strcmp(groups[i].gr_name, name) != 0) continue;
    if (is_deleted(&groups[i])) break;
    *found = groups[i];
    if (is_set("no-members")) found->gr_mem = nobody;
    return NSS_STATUS_SUCCESS;
  }
  return NSS_STATUS_NOTFOUND;
}

// NOLINTBEGIN: the C library fixes these names and parameters
#pragma GCC visibility push(default)
#pragma GCC diagnostic ignored "-Wunused-parameter"

enum nss_status _nss_mock_getpwnam_r(const char* name, struct passwd* found, char* buffer,
                                     size_t size, int* error) {
  return find_user(name, 0, found, error);
}

enum nss_status _nss_mock_getpwuid_r(uid_t uid, struct passwd* found, char* buffer, size_t size,
                                     int* error) {
  return find_user(NULL, uid, found, error);
}

enum nss_status _nss_mock_getgrnam_r(const char* name, struct group* found, char* buffer,
                                     size_t size, int* error) {
  return find_group(name, 0, found, error);
}

enum nss_status _nss_mock_getgrgid_r(gid_t gid, struct group* found, char* buffer, size_t size,
                                     int* error) {
  return find_group(NULL, gid, found, error);
}

enum nss_status _nss_mock_initgroups_dyn(const char* user, gid_t primary, long* used, long* room,
                                         gid_t** gids, long limit, int* error) {
  *error = ENOENT;
  if (is_down()) return NSS_STATUS_UNAVAIL;
  char** member = chemists;
  while (*member != NULL && strcmp(user, *member) != 0) ++member;
  if (*member == NULL || is_deleted(&groups[1])) return NSS_STATUS_NOTFOUND;
  if (*used == *room) *gids = realloc(*gids, (size_t)++ * room * sizeof(gid_t));
  (*gids)[(*used)++] = kChemistry;
  return NSS_STATUS_SUCCESS;
}
// NOLINTEND
