#!/usr/bin/env bats
# The policy file's life in a running controller, and `steward config` and `steward check`.

setup() {
  load helpers
  new_cluster
  owners_cluster
}

start() { use_steward && cluster_start; }
amend() { sed -E -i "$1" "$CLUSTER/steward.yaml"; }

@test "an edit takes effect without a restart" {
  start
  amend 's/short: \{max_time: 4h/short: {max_time: 2h/'
  wait_until prints chemistry,science listed chem -t 3:00:00
  refused 'partition steward-any has MaxTime=4:00:00, but the policy needs 2:00:00' steward check
  rm "$CLUSTER/steward.yaml"
  wait_until prints steward-any listed chem -t 60
}

@test "a bad edit leaves the last good policy in force, also across a restart" {
  start
  good=$(<"$CLUSTER/steward.yaml")
  rejected() {
    policy
    wait_until logged "$1"
    prints 1 times_logged "$1"
    prints physics listed phys -t 150:00:00
  }
  rejected 'steward.yaml:10:66: owners.physics.max_tme: unknown key; did you mean max_time?' <<<"${good/max_time: 200h/max_tme: 200h}"
  rejected 'the job is refused: members of physics may run 120:00:00' <<<"${good/200h/120h}"
  rejected 'the cluster lacks partitions chem2, chem2-span' <<<"${good/  chemistry:/  chem2:}"
  rejected 'did not find expected' <<<"${good%%parent: science*}x: [y"
  restart_controller KILL
  prints physics listed phys -t 150:00:00
  reconfigure
  prints physics listed phys -t 150:00:00
}

@test "a policy that waits for its partitions is taken once they exist" {
  add_nodes o1
  start
  # shellcheck disable=SC2016 # for the inner program
  amend '/^expect/,$d; s/^classes/  other: {groups: guest, nodes: o1}\n&/'
  wait_until logged 'the cluster lacks partition other'
  use_steward
  reconfigure
  wait_until prints other listed guest -t 10:00:00
}

@test "with no good policy the controller refuses to start, with any one plugin" {
  use_steward
  amend 's/"p\[1-2\]"/"p[1-3]"/'
  all=$(<"$CLUSTER/steward.conf")
  for others in 'NodeFeat|JobSubmit' 'NodeFeat|^$' 'JobSubmit|^$'; do
    grep -Ev "$others" <<<"$all" >"$CLUSTER/steward.conf"
    [[ $others == NodeFeat\|Job* ]] || sed -i 's|=[^:]*/select:|=|' "$CLUSTER/steward.conf"
    run -1 timeout 30 slurmctld -D
    contains "$output" 'steward.yaml:10:32: owners.physics.nodes: unknown node p3'
  done
}

@test "an audit logs what would happen, and changes nothing" {
  conf 'PartitionName=old Nodes=ALL Default=YES'
  amend 's/^mode: enforce/mode: audit/'
  use_steward
  sed -i /^Partition/d "$CLUSTER/steward.conf"
  cluster_start
  prints 'old UNLIMITED' field "$(job chem --hold -J 'a %s job')" '%P %l'
  logged "audit: job 'a %s job' of chem (no options): would route it to chemistry,science,steward-any for 4:00:00"
  prints old listed chem -t 150:00:00
  logged 'would refuse it: members of chemistry'
}

@test "steward config gives the same lines once they are included, and keeps the site's plugins" {
  conf JobSubmitPlugins=require_timelimit
  before=$(steward config)
  contains "$before" JobSubmitPlugins=require_timelimit,steward
  contains "$before" 'PartitionName=physics Nodes=p[1-2] AllowGroups=physics MaxTime=200:00:00'
  start
  prints "$before" steward config
  prints chemistry,science,steward-any listed chem -t 60
  refused 'Time limit specification required' job chem
  run -0 --separate-stderr steward check --strict
  contains "$output" 'ok: 3 owners'
}

@test "a Lua script behind Steward sees each job as routed" {
  conf JobSubmitPlugins=steward,lua
  cat >"$CLUSTER/job_submit.lua" <<'LUA'
function slurm_job_submit(job) job.comment = job.partition; return slurm.SUCCESS end
function slurm_job_modify() return slurm.SUCCESS end
LUA
  use_steward
  need_lua
  cluster_start
  prints chemistry,science field "$(job chem -H -t 10:00:00)" %k
}

@test "a site adopts its partitions, and the others are left alone" {
  add_nodes 'g[1-2]'
  conf 'PartitionName=general Nodes=g[1-2] Default=YES MaxTime=30-0' \
    'PartitionName=lab1 Nodes=p[1-2] AllowGroups=physics PriorityTier=2 MaxTime=30-0 DefaultTime=7-0'
  policy <<<'{version: 1, owners: {physics: {partition: lab1}}, classes: {short: {max_time: 2h, runs_on: any}}}'
  start
  same "$(grep ^Partition "$CLUSTER/steward.conf")" 'PartitionName=steward-any Nodes=p[1-2] MaxTime=2:00:00 DefaultTime=2:00:00 PriorityTier=1 PreemptMode=OFF'
  steward check
  prints general,lab1 listed phys -t 20-0
  prints general listed guest -t 20-0
  prints general,steward-any listed guest -t 60
  prints 7-00:00:00 field "$(job phys -p lab1)" %l
  prints 'general 30-00:00:00' field "$(job guest -p general)" '%P %l'
}

@test "steward check finds drift in the controller, and a plugin that is not active" {
  start
  scontrol update partition=physics Nodes=p1 AllowGroups=chemistry MaxTime=60 PriorityTier=9
  run -1 steward check
  for key in Nodes=p1 AllowGroups=chemistry MaxTime=1:00:00 PriorityTier=9; do
    contains "$output" "controller: partition physics has $key, but the policy needs"
  done
  wait_until logged 'partition physics has Nodes=p1'
  sed -i /^JobSubmit/d "$CLUSTER/steward.conf"
  restart_controller
  refused 'controller: the policy has owners or classes, but job_submit/steward is not active' steward check
  wait_until logged 'job_submit/steward is not active'
  # Slurm itself keeps others out: 22.05 refuses the job, and later releases never start it.
  if id=$(job chem -p physics -t 10); then
    wait_until prints 'PENDING uid' field "$id" '%T %3r'
  else
    refused 'not permitted' job chem -p physics -t 10
  fi
}

@test "a job's list stays short with 2,000 owners" {
  conf 'NodeName=x[1-2000] NodeAddr=127.0.0.1 RealMemory=4000 State=CLOUD'
  {
    echo 'version: 1'
    echo 'classes: {short: {max_time: 4h, runs_on: any}, long: {max_time: 100h, runs_on: affiliated}}'
    echo 'owners:'
    echo '  science: {groups: science, nodes: "s[1-2]"}'
    seq 2000 | sed 's/.*/  lab&: {groups: lab&, nodes: x&, parent: science}/'
  } | policy
  seq 2000 | awk '{ print "lab" $1 ":x:" 10000 + $1 ":" ($1 == 7 ? "chem" : $1 > 1900 ? "phys" : "") }' >>/etc/group
  use_steward
  start_controller
  prints lab7,science,steward-any listed chem -t 60
  same "$(listed phys -t 60 | tr , '\n' | wc -l)" 8
  edit_in_place /etc/group '/^lab/d'
}
