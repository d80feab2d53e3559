#!/usr/bin/env bats
# User directories as large sites have them: see directory.c. Slurm rebuilds its lists of members
# every GroupUpdateTime.

setup() {
  load helpers
  new_cluster
  mkdir -m 755 "$CLUSTER/lib"
  install -m 644 "$STEWARD_BUILD/tests/libnss_mock.so.2" "$CLUSTER/lib"
  export LD_LIBRARY_PATH=$CLUSTER/lib
  printf '%s\n' 'passwd: files mock' 'group: files mock' 'hosts: files' >/etc/nsswitch.conf
  add_nodes c1,p1
  policy <<'YAML'
version: 1
owners:
  physics: {groups: [ldap-physics], nodes: p1}
  chemistry: {groups: [ldap-chemistry], nodes: c1}
classes:
  short: {max_time: 4h, runs_on: any}
  long: {max_time: 100h, runs_on: affiliated}
YAML
}

start() { use_steward && cluster_start; }

rebuilds() { times_logged 'Updating partition uid access list'; }
has_rebuilt_since() { (($(rebuilds) > $1)); }
slurm_rebuilds_its_lists() { wait_until has_rebuilt_since "$(rebuilds)"; }

@test "a primary group counts in a directory that does not enumerate, and an outage forgets nobody" {
  start
  steward check --strict
  prints p1 lands lena -t 50:00:00
  prints c1 lands mia -t 50:00:00

  touch "$CLUSTER/down" /etc/group
  wait_until prints failing status_line StewardDirectory
  refused 'the user directory has lost users or groups' steward check --strict
  prints physics listed lena -t 50:00:00
  prints chemistry,steward-any listed mia -t 60
  refused 'try again shortly' job noor -t 60
  # This makes Slurm read the groups anew, and it finds no member.
  scontrol update partition=chemistry AllowGroups=ldap-chemistry
  wait_until prints chemistry listed mia -t 50:00:00

  rm "$CLUSTER/down"
  touch /etc/group
  wait_until prints chemistry listed noor -t 50:00:00
  wait_until prints ok status_line StewardDirectory
}

@test "members of a group that lists nobody run, also after a long wait and a restart" {
  touch "$CLUSTER/no-members"
  start
  first=$(job mia --exclusive -t 50:00:00)
  runs "$first"
  second=$(job mia --exclusive -t 50:00:00)
  refused 'group ldap-chemistry lists no members, though mia is one' steward check --strict
  conf GroupUpdateTime=5 SlurmctldDebug=debug
  restart_controller
  slurm_rebuilds_its_lists
  end "$first"
  prints c1 nodes_of "$second"
  refused 'c1 belongs to chemistry' job lena -p chemistry -t 50:00:00
}

@test "a group that is split over several lines counts under each name of its gid" {
  add_user ada
  add_user bob
  printf '%s\n' big_1:x:4500:ada big:x:4500:bob >>/etc/group
  sed -i 's/ldap-physics/big/' "$CLUSTER/steward.yaml"
  start
  steward check --strict
  for user in ada bob; do
    prints p1 lands $user -t 50:00:00
    same "$(steward explain --json -u $user -t 50h | jq -c .partitions)" '["physics"]'
  done
}

# The controller reads its users and groups again when /etc/group changes, as it does every 30 s.
refresh() { touch /etc/group; }
has_lost_access() { refused 'belongs to no owner' listed "$1" -t 50:00:00; }

@test "the members of a deleted group lose access, but a local user keeps it in an outage" {
  add_user lou
  start
  for user in lou mia; do prints chemistry listed $user -t 50:00:00; done
  prints physics listed lena -t 50:00:00

  touch "$CLUSTER/down"
  refresh
  wait_until prints failing status_line StewardDirectory
  for user in lou mia; do wait_until prints chemistry listed $user -t 50:00:00; done
  rm "$CLUSTER/down"

  touch "$CLUSTER/ldap-chemistry.gone"
  refresh
  for user in lou mia; do wait_until has_lost_access $user; done
  prints physics listed lena -t 50:00:00
  touch "$CLUSTER/ldap-physics.gone" # lena keeps its gid.
  refresh
  wait_until has_lost_access lena
  wait_until prints ok status_line StewardDirectory

  rm "$CLUSTER"/*.gone
  refresh
  wait_until prints physics listed lena -t 50:00:00
}

@test "the members of a group that is deleted from /etc/group lose access" {
  add_user ada lab
  sed -i 's/ldap-physics/lab/; /chemistry/d' "$CLUSTER/steward.yaml"
  start
  prints physics listed ada -t 50:00:00
  edit_in_place /etc/group /^lab:/d
  wait_until has_lost_access ada
  refused 'is not open to ada' job ada -p physics
}

@test "a job that was routed again during an outage gets its partitions back" {
  add_user lou
  start
  id=$(job lou -H -t 60)
  touch "$CLUSTER/down"
  echo 'default_time: 30' >>"$CLUSTER/steward.yaml"
  restart_controller
  wait_until prints steward-any partitions_of "$id"
  rm "$CLUSTER/down"
  refresh
  wait_until prints chemistry,steward-any partitions_of "$id"
}
