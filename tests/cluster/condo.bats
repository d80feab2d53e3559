#!/usr/bin/env bats
# Steward on a site that has its own partitions, preemption and accounts.

setup() {
  load helpers
  new_cluster
}

start() { use_steward && cluster_start; }
line_of() { grep "^PartitionName=$1 " "$CLUSTER/steward.conf"; }
# explained JQ OPTION...
explained() { steward explain --json "${@:2}" | jq -c "$1"; }
# A preempted job that is requeued has a restart on its record.
was_requeued() { contains "$(scontrol show job "$1")" Restarts=1; }

@test "the worked condo: defaults stay, guests are safe, and scavengers give way" {
  condo_cluster
  sed -i 's/grace: 5m/grace: 2s/' "$CLUSTER/steward.yaml"
  start
  run -0 steward check --strict
  contains "$output" 'side effect: anyone may run jobs of up to 72:00:00 on ast[1-2],bio1,gen[1-2],gpu1, in scavenge; only these become preemptible, and are requeued after 2 s'
  lacks "$output" 'names neither a time'
  prints 'STEWARD OK: 4 owners, 0 guarantees, 0 flavors, 3 expectations' steward check --nagios

  prints 14-00:00:00 field "$(job bea -H -p bio)" %l
  prints 1-00:00:00 field "$(job anna -H -p astro)" %l
  prints 1:00:00 field "$(job gus -H)" %l
  prints 3-00:00:00 field "$(job gus -H -p scavenge)" %l
  prints '["astro","general","steward-any"]' explained .partitions -u anna
  prints astro,general,steward-any listed anna
  prints steward-any listed gus --gres=gpu:a100:1
  refused 'name a partition that takes it: bigmem' job gus --mem=500G
  refused 'name a partition that takes it: scavenge (preemptible)' job gus -t 3-0
  if ((SLURM_RELEASE >= 2311)); then
    prints bio1 lands bea -A bio_grant -t 7-0
    prints bio1 lands bea -A bio_grant -p bio
  else
    refused 'belongs to no owner' job bea -A bio_grant -t 7-0
  fi
  end_all

  guest=$(job gus -w ast1 --exclusive --no-requeue)
  scavenger=$(job gus -w ast2 --exclusive -p scavenge)
  runs "$guest" "$scavenger"
  prints ast2 nodes_of "$(job anna --exclusive -t 7-0)"
  wait_until was_requeued "$scavenger"
  waits "$(job anna --exclusive -t 7-0)"
  state_is "$guest" RUNNING
}

@test "under preempt/qos, check holds the QOSs to the classes, and a scavenger gives way" {
  condo_cluster
  conf PreemptType=preempt/qos
  refused 'a class with preempt needs a qos' steward config
  sacctmgr -iQ add qos guest
  sacctmgr -iQ modify cluster sandbox set qos=normal,guest
  sed -i 's/grace: 5m/grace: 2s, qos: guest/' "$CLUSTER/steward.yaml"
  start
  run -1 steward check
  contains "$output" "run 'sacctmgr modify qos normal set Preempt+=guest'"
  contains "$output" "run 'sacctmgr modify qos guest set GraceTime=2'"
  sacctmgr -iQ modify qos normal set Preempt+=guest
  sacctmgr -iQ modify qos guest set GraceTime=2
  wait_until steward check --strict

  refused 'class scavenge runs under qos guest, not normal' job gus -p scavenge -q normal
  refused 'cannot share a list' job anna -p scavenge,astro
  scavenger=$(job gus -w bio1 --exclusive -p scavenge)
  runs "$scavenger"
  prints guest field "$scavenger" %q
  prints bio1 nodes_of "$(job bea -t 7-0)"
  wait_until was_requeued "$scavenger"

  sed '/scavenge:/d; s/4h, runs_on: any/&, qos: guest/' "$CLUSTER/steward.yaml" >draft.yaml
  refused "qos guest can be preempted by normal, so every job of this class could be" steward check --policy draft.yaml
}

@test "generated partitions preempt nobody, and an old steward.conf that does is an error" {
  owners_cluster
  conf PreemptType=preempt/partition_prio PreemptMode=CANCEL
  start
  first=$(job phys -N3 --exclusive -t 50:00:00)
  runs "$first"
  prints s2 nodes_of "$(job phys -N1 --exclusive -t 50:00:00)"
  state_is "$first" RUNNING
  sed -i 's/ PreemptMode=OFF//' "$CLUSTER/steward.conf"
  refused 'partition physics-span has PreemptMode=CANCEL, but the policy needs OFF' steward check
}

@test "a site's own scavenger is preempted by guests only once a class adopts it" {
  add_nodes g1
  add_nodes 'p[1-2]'
  add_user phys physics
  add_user gus
  conf PreemptType=preempt/partition_prio PreemptMode=CANCEL \
    'PartitionName=general Nodes=g1 Default=YES PriorityTier=5 PreemptMode=OFF' \
    'PartitionName=low Nodes=ALL MaxTime=3-0 PriorityTier=2'
  policy <<'YAML'
version: 1
ignore_partitions: low
owners: {physics: {groups: physics, nodes: "p[1-2]"}}
classes:
  short: {max_time: 4h, runs_on: any}
YAML
  start
  run -0 steward check --strict
  contains "$output" 'jobs in low can be preempted by jobs in physics'
  prints p1 lands phys -t 60
  one=$(job gus -p low -w p1 --exclusive) two=$(job gus -p low -w p2 --exclusive)
  runs "$one" "$two"
  guest=$(job gus -w p1 -t 60)
  waits "$guest"
  runs "$(job phys -w p2 -t 60)"
  wait_until has_ended "$two"
  state_is "$one" RUNNING

  echo '  spare: {max_time: 3d, runs_on: any, preempt: cancel, partition: low}' >>"$CLUSTER/steward.yaml"
  use_steward
  reconfigure
  runs "$guest"
  wait_until has_ended "$one"
  wait_until prints low listed gus -p spare
  wait_until steward check --strict
}

@test "guests get the settings that the site's partitions agree on, and the policy decides the rest" {
  add_nodes 'l[1-2]'
  add_user ann a
  add_user bob b
  add_user gus
  conf 'PartitionName=a Nodes=l1 AllowGroups=a OverSubscribe=EXCLUSIVE DefMemPerNode=900 TRESBillingWeights=CPU=2' \
    'PartitionName=b Nodes=l2 AllowGroups=b OverSubscribe=EXCLUSIVE DefMemPerNode=900 TRESBillingWeights=CPU=3'
  policy <<'YAML'
version: 1
owners: {a: {partition: a}, b: {partition: b}}
classes: {short: {max_time: 4h, runs_on: any}}
YAML
  use_steward
  refused 'partition steward-any gets no TRESBillingWeights, since the site'"'"'s partitions over its nodes differ: a has TRESBillingWeights=CPU=2, and b has TRESBillingWeights=CPU=3' \
    steward check --offline --strict
  echo 'partition_options: {"steward-*": {tresbillingweights: CPU=5}}' >>"$CLUSTER/steward.yaml"
  sed -i '/^PartitionName/s/$/ MaxNodes=1/' "$CLUSTER/steward.conf"
  run -0 use_steward
  contains "$output" 'partition steward-any loses its MaxNodes; to keep a setting, put it in partition_options'
  cluster_start
  steward check --strict
  id=$(job gus -n1)
  runs "$id"
  contains "$(scontrol show job "$id")" 'TRES=cpu=4,mem=900M,node=1,billing=20'
}

@test "no job is refused for a time that it did not ask, and the starred partition routes" {
  add_nodes g1
  add_nodes p1
  add_user phys physics
  add_user gus
  conf 'PartitionName=general Nodes=g1 Default=YES DefaultTime=30 MaxTime=2-0' JobSubmitPlugins=steward,require_timelimit
  policy <<'YAML'
version: 1
owners: {physics: {groups: physics, nodes: p1, max_time: 7d}}
classes: {long: {max_time: 14d, runs_on: affiliated}}
YAML
  start
  prints 'general 30:00' field "$(job gus -H)" '%P %l'
  prints 'physics 7-00:00:00' field "$(job phys -H)" '%P %l'
  prints 7-00:00:00 field "$(job phys -H -p long)" %l
  run -0 steward check
  contains "$output" 'gets 336:00:00, where general gave it 0:30:00; set default_time to keep that'
  contains "$output" 'job_submit/require_timelimit runs after Steward, and now sees a list of partitions'
  cluster_stop

  new_cluster
  owners_cluster
  start
  prints chemistry,science listed chem -p steward-any -t 600
}

@test "the manual's way to drop the generated partitions loses no job" {
  add_nodes g1
  add_nodes p1
  add_user phys physics
  conf 'PartitionName=general Nodes=g1 Default=YES'
  echo '{version: 1, owners: {physics: {groups: physics, nodes: p1}}}' | policy
  start
  there=$(job phys --exclusive) hidden=$(job phys --exclusive)
  runs "$there" "$hidden"
  pending=$(job phys -H)
  obstacles() { steward check --json | jq -c '.generated_partitions | [.safe_to_drop, .jobs]'; }
  prints "[false,[$there,$pending]]" obstacles
  lacks "$(steward check 2>&1)" drop
  echo '{version: 1, mode: audit, owners: {physics: {groups: physics, nodes: p1}}}' | edit_policy
  scontrol update job="$pending" Partition=general
  end "$there"
  prints '[true,[]]' obstacles
  contains "$(steward check 2>&1)" 'it is safe to drop the generated partitions'
  sed -i /^PartitionName/d "$CLUSTER/steward.conf"
  restart_controller
  state_is "$hidden" RUNNING
  end "$hidden"
  scontrol release "$pending"
  runs "$pending"
}

@test "check works in a repository without steward.conf, and answers Nagios" {
  owners_cluster
  touch "$CLUSTER/log/slurmctld.out"
  run -0 steward check -f "$SLURM_CONF"
  contains "$output" 'it does not include steward.conf yet'
  mkdir repo
  cp "$CLUSTER/steward.yaml" repo
  grep ^NodeName "$SLURM_CONF" >repo/nodes.conf
  { grep -v ^NodeName "$SLURM_CONF" && printf '%s\n' 'Include /absent/nodes.conf' 'Include /absent/steward.conf'; } >repo/slurm.conf
  steward check -f repo/slurm.conf --strict
  contains "$(steward config -f repo/slurm.conf)" 'PartitionName=physics Nodes=p[1-2] '
  sed -i 's/p\[1-2\]/p[1-3]/' repo/steward.yaml
  refused 'unknown node p3' steward check -f repo/slurm.conf
  run -2 steward check -f repo/slurm.conf --nagios
  rm repo/nodes.conf
  run -3 steward check -f repo/slurm.conf --nagios
  same "$output" 'STEWARD UNKNOWN: repo/slurm.conf includes /absent/nodes.conf, which does not exist'
  echo Nonsense=1 >repo/slurm.conf
  run -3 steward check -f repo/slurm.conf --nagios

  conf MessageTimeout=1
  sed -i 's/groups: \[science\]/groups: [science, nonesuch]/' "$CLUSTER/steward.yaml"
  use_steward
  run -1 steward check --offline --nagios
  contains "$output" 'STEWARD WARNING: '
  run -2 steward check --nagios
  contains "$output" 'STEWARD CRITICAL: the controller does not answer'
}
