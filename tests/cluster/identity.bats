#!/usr/bin/env bats
# Who a user is: groups from a directory that may hang, and accounts from a real slurmdbd.

setup() {
  load helpers
  new_cluster
  owners_cluster
}

start() { use_steward && cluster_start; }

@test "a hanging directory stalls neither known users nor sinfo" {
  preload shim
  start
  add_user newcomer physics
  prints chemistry,science listed chem -t 10:00:00
  touch "$CLUSTER/hang" /etc/group
  refused 'within 250 ms; try again' job newcomer -t 60
  # Every look-up now hangs until the file is gone, so an answer proves that none was waited for.
  for _ in 1 2 3; do
    prints chemistry,science listed chem -t 10:00:00
    refused 'try again' job newcomer -t 60
    sinfo
  done
  rm "$CLUSTER/hang"
  wait_until prints physics,science listed newcomer -t 10:00:00
}

@test "membership changes arrive without a restart" {
  add_user mover
  start
  refused 'belongs to no owner' job mover -t 10:00:00
  add_user mover physics
  wait_until prints physics listed mover -t 150:00:00
  prints p1 lands mover -t 150:00:00
  edit_in_place /etc/group '/^physics:/s/,mover//'
  wait_until refused 'belongs to no owner' job mover -t 10:00:00
}

@test "a uid without a passwd entry is harmless" {
  start
  stranger() { setpriv --reuid 54321 --regid 54321 --clear-groups sbatch --hold -o /dev/null "$@" --wrap true; }
  refused '54321 belongs to no owner' stranger -t 10:00:00
  stranger -t 10
  prints steward-any squeue -h -o %P
  prints chemistry,science listed chem -t 10:00:00
}

@test "concurrent submissions during reloads each get their own route" {
  start
  for user in bio chem phys guest; do
    for _ in {1..30}; do job $user --hold -t 60 >/dev/null; done &
    submitters+=($!)
  done
  echo '# edited' >>"$CLUSTER/steward.yaml"
  scontrol update node=s1 weight=7
  wait "${submitters[@]}"
  same "$(squeue -h -o '%u %P' | sort | uniq -c | xargs)" \
    '30 bio science,steward-any 30 chem chemistry,science,steward-any 30 guest steward-any 30 phys physics,science,steward-any'
}

@test "accounts route and hold guarantees, and classes give their qos" {
  start_accounting
  sacctmgr -i add account physacct,plain
  sacctmgr -i add qos quick
  sacctmgr -i add user guest account=physacct,plain defaultaccount=physacct qos=normal,quick defaultqos=normal
  sacctmgr -i add user chem,phys account=plain qos=normal,quick defaultqos=normal
  sed -i 's/groups: \[physics\], nodes/accounts: PhysAcct, &/; s/runs_on: any/&, qos: quick/' "$CLUSTER/steward.yaml"
  echo 'guarantees: {team: {accounts: physacct, count: 1, from: physics}}' >>"$CLUSTER/steward.yaml"
  start
  steward check
  prints physics-accounts listed guest -t 150:00:00
  prints physics-accounts listed guest -p physics -t 60
  same "$(steward explain --json -u guest -t 150h | jq -c '[.account, .partitions]')" '["physacct",["physics-accounts"]]'
  refused 'belongs to no owner' job guest -A plain -t 10:00:00
  prints physics listed phys -t 150:00:00
  refused 'guaranteed to others' job phys -t 150:00:00 --test-only -N2

  id=$(job chem --hold -t 60)
  prints quick field "$id" %q
  as chem scontrol update job="$id" TimeLimit=10:00:00
  prints normal field "$id" %q
  refused 'qos quick is for class short' job chem -q quick -t 10:00:00

  id=$(job guest -N2 -t 150:00:00)
  prints 'p[1-2]' nodes_of "$id"
  end "$id"
  wait_until prints 'CANCELLED by 0|' sacct -nPX -j "$id" -o state,reservation
}
