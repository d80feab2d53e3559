#!/usr/bin/env bats
# A job outlives a partition that it never named: lists are cut, routed again, and waited for.

setup() {
  load helpers
  new_cluster
}

start() { use_steward && cluster_start; }

# chem_site [SETTING...]: a pool, and a lab's partition that the policy adopts.
chem_site() {
  add_nodes 'g[1-2],lab1'
  add_user cora chem
  conf 'PartitionName=general Nodes=g[1-2] Default=YES MaxTime=2-0' "PartitionName=chem Nodes=lab1 AllowGroups=chem $*"
  echo '{version: 1, owners: {chem: {partition: chem}}}' | policy
}

delete_chem() { sed -i '/^PartitionName=chem /d' "$SLURM_CONF"; }
later() { job "$@" --begin=now+1hour; }
has_line() { grep -q "^PartitionName=$1 " "$CLUSTER/steward.conf"; }

# The controller has begun and ended a round through the jobs' lists.
has_gone_round() { (($(status_line StewardListRounds) >= $1)); }
lists_are_current() { wait_until has_gone_round $(($(status_line StewardListRounds) + 2)); }

@test "a retired lab ends only the jobs that run in its partition or named it, and check names them" {
  chem_site
  start
  home=$(job cora -t 60 --exclusive)
  runs "$home"
  away=$(job cora -t 60) typed=$(job cora -t 60 -p chem,general)
  runs "$away" "$typed"
  waiting=$(later cora -t 60) named=$(later cora -p chem) long=$(later cora -t 5-0)
  lacks "$(steward check 2>&1)" 'drop|ends|note'

  doomed="$home, $named"
  ((SLURM_RELEASE >= 2511)) || doomed="$home, $typed, $named"
  echo 'version: 1' >draft.yaml
  run -0 steward check --strict --policy draft.yaml
  contains "$output" "no longer adopts partition chem; without it, Slurm ends jobs $doomed"
  edit_policy <draft.yaml
  wait_until prints general partitions_of "$waiting"
  wait_until logged "JobId=$long no longer routes, and keeps its partitions chem: partition general allows 48:00:00"
  delete_chem
  refused "slurm.conf no longer has partition chem; without it, Slurm ends jobs $doomed" steward check --strict
  contains "$(use_steward 2>&1)" "Slurm ends jobs $doomed"
  reconfigure
  state_is "$away" RUNNING
  state_is "$waiting" PENDING
  prints 'PENDING general' field "$long" '%T %P'
  for id in ${doomed//,/}; do lacks "$(field "$id" %T)" 'RUNNING|PENDING'; done
  ((SLURM_RELEASE < 2511)) || state_is "$typed" RUNNING
}

@test "job_submit/steward alone cuts a started job's list" {
  chem_site
  use_steward
  without_wrapper
  cluster_start
  prints inactive status_line StewardSelect
  scontrol update node=lab1 state=drain reason=warranty
  array=$(job cora -t 60 --array=1-2) het=$(job cora -t 60 -n1 : -t 60 -n1)
  tasks=("${array}_1" "${array}_2" "$((het + 1))")
  runs "${tasks[@]}"
  lists_are_current
  delete_chem
  reconfigure
  for id in "${tasks[@]}"; do state_is "$id" RUNNING; done
}

@test "a partition that is deleted without warning takes no routed job with it" {
  chem_site
  start
  waiting=$(later cora -t 60) only=$(later cora -t 60 -w lab1) long=$(later cora -t 5-0)
  delete_chem
  reconfigure
  for id in "$waiting" "$only" "$long"; do prints 'PENDING general' field "$id" '%T %P'; done
  scontrol update job="$waiting" StartTime=now
  runs "$waiting"
  wait_until prints "2:$only $long" status_line StewardUnroutedJobs
}

@test "a job that has lost every partition is held if there is no default partition" {
  chem_site
  sed -i 's/ Default=YES//' "$SLURM_CONF"
  start
  id=$(later cora -t 60)
  delete_chem
  reconfigure
  wait_until prints 'PENDING JobHeldAdmin' field "$id" '%T %r'
  logged "JobId=$id has lost all its partitions, and is held in general"
}

@test "config -o keeps a retired partition, closed, until no job lists it" {
  owners_cluster
  start
  inside=$(job chem -t 600 -N3) elsewhere=$(job chem -t 600 -n2 -w c1)
  runs "$inside" "$elsewhere"
  moved=$(later chem -t 600 -n2) stuck=$(later chem -t 600 -N3)
  prints chemistry,chemistry-span,science partitions_of "$moved"
  sed '/chemistry:/s/, parent: science//; /^expect/,$d' "$CLUSTER/steward.yaml" >new.yaml
  mv new.yaml "$CLUSTER/steward.yaml"
  run -0 use_steward
  contains "$output" "partition chemistry-span is retired; 'steward config -o' keeps it, closed to new jobs, for jobs $inside, $stuck"
  reconfigure
  prints chemistry partitions_of "$moved"
  prints chemistry-span partitions_of "$stuck"
  state_is "$inside" RUNNING
  state_is "$elsewhere" RUNNING
  refused '' job chem -t 600 -p chemistry-span
  lists_are_current
  run -0 steward check
  contains "$output" "for jobs $inside, $stuck"
  contains "$output" "the policy no longer routes 1 pending job (job $stuck)"
  logged "JobId=$stuck no longer routes, and keeps its partitions chemistry-span: "

  end "$inside"
  scontrol update job="$stuck" StartTime=now
  runs "$stuck"
  end "$stuck"
  stop_daemon slurmctld
  contains "$(use_steward 2>&1)" 'which only the controller can tell'
  has_line chemistry-span
  start_controller
  prints '' eval 'use_steward 2>&1'
  run ! has_line chemistry-span
  reconfigure
  steward check --strict
  state_is "$elsewhere" RUNNING
  state_is "$moved" PENDING
}

@test "a retired partition loses the nodes that are gone, and its place as the default" {
  add_nodes a1
  add_nodes b1
  add_user ann a b
  echo '{version: 1, owners: {a: {groups: a, nodes: a1}, b: {groups: b, nodes: b1}}}' | policy
  start
  id=$(later ann -p a)
  echo '{version: 1, owners: {b: {groups: b, nodes: b1}}}' | edit_policy
  sed -i /^NodeName=a1/d "$SLURM_CONF"
  use_steward
  restart_controller
  prints 'PENDING a' field "$id" '%T %P'
  prints b1 lands ann
  steward check --strict

  echo '{version: 1, owners: {a: {groups: a, nodes: b1}}}' >draft.yaml
  contains "$(steward check --policy draft.yaml)" "steward config -o $CLUSTER/steward.conf"
}

# submitted QOS: how many jobs count against its MaxSubmitJobs and GrpSubmitJobs.
submitted() { scontrol show assoc_mgr "qos=$1" flags=qos | sed -En 's/.*GrpSubmitJobs=N\(([0-9]+)\).*/\1/p'; }
counts() { echo "$(submitted lab) $(submitted pool) $(submitted normal)"; }
accrues_since() { scontrol show job "$1" | grep -o 'AccrueTime=2.*'; }

@test "a requeued job is routed again, and submit counts and age stay right" {
  chem_site QOS=lab PriorityTier=5
  sed -i '/^PartitionName=general/s/$/ QOS=pool/' "$SLURM_CONF"
  start_accounting
  conf AccountingStorageEnforce=associations,qos,limits PriorityType=priority/multifactor PriorityWeightAge=1000
  sacctmgr -iQ add qos lab,pool
  sacctmgr -iQ add account all
  sacctmgr -iQ add user cora account=all
  start
  id=$(job cora -t 60)
  prints lab1 nodes_of "$id"
  lists_are_current
  prints '1 0 1' counts
  scontrol requeue "$id"
  wait_until prints chem,general partitions_of "$id"
  prints '1 1 1' counts
  scontrol update node=lab1 state=drain reason=test
  scontrol update job="$id" StartTime=now
  contains "$(nodes_of "$id")" g
  prints '0 1 1' counts
  end "$id"

  runs "$(job cora -t 60 -p general -N2 --exclusive)"
  array=$(job cora -t 60 --array=1-3)
  since=$(wait_until accrues_since "$array" && accrues_since "$array")
  prints '3 4 4' counts
  echo 'version: 1' | edit_policy
  wait_until prints general partitions_of "$array"
  prints '0 4 4' counts
  prints "$since" accrues_since "$array"
  echo '{version: 1, owners: {chem: {partition: chem}}}' | edit_policy
  wait_until prints chem,general partitions_of "$array"
  prints '3 4 4' counts
  end_all
  prints '0 0 0' counts
}

@test "a job that is routed again gets the association of its new partition" {
  chem_site PriorityTier=5
  start_accounting
  sacctmgr -iQ add account all
  sacctmgr -iQ add user cora account=all partition=chem,general
  start
  id=$(job cora -t 60 -H)
  prints chem partitions_of "$id"
  echo 'version: 1' | edit_policy
  wait_until prints general partitions_of "$id"
  wanted=$(sacctmgr -nP show assoc user=cora partition=general format=id)
  prints "$wanted" eval "squeue -hj $id -O AssocId | xargs"
  scontrol release "$id"
  runs "$id"
}

@test "a new policy keeps what the user, an operator, a rule, a drain and an audit have decided" {
  owners_cluster
  cat >>"$CLUSTER/steward.yaml" <<'YAML'
rules:
  - {name: sent, when: 'name == "sent" and not given(time)', set: {partition: science}}
YAML
  start
  plain=$(later phys -t 60) class=$(later phys -t 60 -p long) mixed=$(later phys -t 60 -p long,science)
  named=$(later phys -t 60 -p science) moved=$(later phys -t 60) sent=$(later phys -J sent)
  scontrol update job="$moved" Partition=physics
  scontrol update partition=steward-any State=DRAIN
  sed -i '/^expect/,/^rules/{/^rules/!d}' "$CLUSTER/steward.yaml"
  echo '  - {name: no-physics, when: partition == "physics", refuse: not there}' >>"$CLUSTER/steward.yaml"
  wait_until prints science,steward-any partitions_of "$plain"
  lists_are_current
  for id in "$class" "$mixed" "$named" "$sent"; do prints science partitions_of "$id"; done
  prints physics partitions_of "$moved"

  scontrol update job="$plain" StartTime=now
  runs "$plain"
  lists_are_current
  sed -i '$d; s/^mode: .*/mode: audit/' "$CLUSTER/steward.yaml"
  wait_until policy_is_current
  scontrol requeue "$plain"
  wait_until prints science,steward-any partitions_of "$plain"
  prints science partitions_of "$class"
}

@test "a list that a Lua script has edited only loses partitions" {
  chem_site
  conf JobSubmitPlugins=steward,lua 'PartitionName=extra Nodes=g1'
  cat >"$CLUSTER/job_submit.lua" <<'LUA'
function slurm_job_submit(job)
  if job.name == "more" then job.partition = job.partition .. ",extra" end
  if job.name == "less" then job.partition = "general" end
  return slurm.SUCCESS
end
function slurm_job_modify() return slurm.SUCCESS end
LUA
  use_steward
  need_lua
  cluster_start
  more=$(later cora -t 60 -J more) less=$(job cora -t 60 -J less) plain=$(later cora -t 60)
  runs "$less"
  scontrol requeue "$less"
  wait_until prints 0 eval "squeue -hj $less -t CG | wc -l"
  lists_are_current
  prints general partitions_of "$less"
  echo 'version: 1' | edit_policy
  wait_until prints extra,general partitions_of "$more"
  prints general partitions_of "$plain"
}
