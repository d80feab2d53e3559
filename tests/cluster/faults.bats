#!/usr/bin/env bats
# The controller under strain, plugins that come and go, and failures inside the plugins.

setup() {
  load helpers
  load guarantees
  new_cluster
  guarantees_cluster
}

# A running holder, a full shared part, a held job with a filter, and a filtered reservation.
fill_cluster() {
  prints n01 reserve r NodeCnt=1 'Features=weight>=1'
  holder=$(submit A4)
  runs "$holder" "$(submit O4)"
  held=$(submit O1 -C 'cpus>=4')
  wait_until is_held "$held"
}

nothing_is_lost() {
  wait_until nodes_have_registered
  state_is "$holder" RUNNING
  wait_until is_held "$held"
  prints n01 reserved r
  runs "$(submit B4)"
  scancel -u olga -t RUNNING
  runs "$held"
}

is_saved() { grep -qa "$1" "$CLUSTER/state/job_state" && grep -qa 'weight>=1' "$CLUSTER/state/resv_state"; }

@test "kill -9 under load loses no job, reservation or guarantee" {
  start
  fill_cluster
  wait_until is_saved 'cpus>=4'
  for round in 1 2 3; do
    for i in {1..40}; do timeout 5 sbatch --hold -o /dev/null -C "weight<$round$i" --wrap true || break; done >/dev/null 2>&1 3>&- &
    load=$!
    wait_until sh -c "squeue -h -o %f | grep -x 'weight<${round}5'"
    restart_controller KILL
    wait $load
  done
  nothing_is_lost
}

@test "50 reconfigures in a row" {
  ((SLURM_RELEASE != 2505)) || skip 'this Slurm crashes by itself if a node registers during a reconfigure'
  start
  fill_cluster
  for _ in {1..50}; do
    scontrol reconfigure
    wait_until controller_is_up
  done
  nothing_is_lost
}

@test "a backup controller takes over" {
  conf 'SlurmctldHost=backup(127.0.0.2)' SlurmctldTimeout=5 CommunicationParameters=NoCtldInAddrAny
  start
  start_backup
  fill_cluster
  wait_until is_saved 'cpus>=4'
  stop_daemon slurmctld
  conf MessageTimeout=2
  WAIT=90 wait_until sinfo
  nothing_is_lost
}

@test "each plugin can be added and removed alone, with jobs running and pending" {
  policy <<<'version: 1'
  cluster_start
  running=$(submit A9)
  runs "$running"
  pending=$(submit O5)
  use_steward
  all=$(grep -v ^# "$CLUSTER/steward.conf")
  without_wrapper=$(sed -n '/^PluginDir/s|=[^:]*/select:|=|p' <<<"$all")
  for lines in "$(grep ^PluginDir <<<"$all")" "$without_wrapper"$'\nJobSubmitPlugins=steward' \
    "$without_wrapper"$'\nNodeFeaturesPlugins=steward' "$all" ''; do
    echo "$lines" >"$CLUSTER/steward.conf"
    restart_controller
    state_is "$running" RUNNING
    waits "$pending"
    if [[ $lines == *NodeFeatures* ]]; then picks NodeCnt=1 'Features=cpus>1'; else refused 'Error creating the reservation' reserve probe NodeCnt=1 'Features=cpus>1'; fi
  done
  end "$running"
  runs "$pending"
}

@test "jobs and reservations with filter terms can be listed, and outlive the plugins' removal" {
  start
  fill_cluster
  prints "pending|$held|cpus>=4"$'\nreservation|r|weight>=1' steward check --terms -nP
  stop_daemon slurmctld
  : >"$CLUSTER/steward.conf"
  start_controller
  wait_until nodes_have_registered
  prints n01 reserved r
  scontrol update reservation=r Features=
  scontrol update reservation=r NodeCnt=2
  contains "$(scontrol show reservation r)" NodeCnt=2
  state_is "$holder" RUNNING
  wait_until prints 'PENDING BadConstraints' field "$held" '%T %r'
  scontrol update job="$held" Features=
  scontrol release "$held"
  runs "$held"
}

@test "a failed allocation in any entry point never crashes, or opens someone else's nodes" {
  export FAULTS_EXPECTED=yes
  new_cluster
  owners_cluster
  printf '%s\n' 'guarantees: {bio: {users: bio, count: 1}}' 'flavors: {any: {match: "cpus>0"}}' >>"$CLUSTER/steward.yaml"
  preload shim
  start
  job chem -t 10:00:00 --exclusive --array=1-4
  wait_until prints 3 running_nodes chem
  echo 1 >"$CLUSTER/fail"
  scancel -t RUNNING -u chem
  for entry in select_p_job_test 'the guarantee scheduler'; do wait_until logged "internal failure in $entry"; done
  for every in 1 2 5 11 23 47 97 199 401 809; do
    echo $every >"$CLUSTER/fail"
    for options in '' '-C any' --node-spec=1:any+1; do
      # shellcheck disable=SC2086 # several options
      job chem -t 10:00:00 --exclusive $options || true
    done
    id=$(squeue -h -t PD -o %i | tail -n 1)
    [[ -z $id ]] || as chem scontrol update job="$id" TimeLimit=11:00:00 || true
    picks NodeCnt=1 "Features=weight<$every|cpus>0" start=now+3days || true
    scontrol update partition=science Hidden=NO
    scontrol show config >/dev/null
    nodes=$(squeue -h -o %N)
    lacks "$nodes" p
    (($(running_nodes chem) <= 3))
    squeue -h -t R -o %i | head -n 1 | xargs -r scancel
  done
  for entry in job_submit changeable_feature; do logged "internal failure in $entry"; done
  rm "$CLUSTER/fail"
  # Slurm would keep a node idle for a job that waits for two.
  squeue -h -t PD -o '%i %D' | awk '$2 > 1 { print $1 }' | xargs -r scancel
  job chem -t 10:00:00 --exclusive --array=1-4
  wait_until prints 3 running_nodes chem
  [[ $(lands bio -t 10:00:00 --exclusive) == s? ]]
}

@test "a huge filter, spec or hostlist is refused by the controller" {
  start
  printf '#!/bin/sh\n#SBATCH -C %s\n' "$(seq -s'&' -f 'weight>=%g' 90000)" >job.sh
  refused 'at most 4096 characters' sbatch job.sh
  refused 'at most 1000 characters' sbatch --node-spec="$(seq -s+ 10000)" --wrap true
  refused 'at most 1000 characters' sbatch -C "nodespec=$(printf '1+%.0s' {1..1500})1" --wrap true
  queue_is_empty
}
