#!/usr/bin/env bats
# Slurm's scheduler works on virtual time, with each of the site's settings.

setup() {
  load helpers
  load simulations
  small_site Gres=gpu:a100:2
  conf GresTypes=gpu
}

with_database() { conf AccountingStorageType=accounting_storage/slurmdbd AccountingStorageEnforce=associations,limits,qos "$@"; }

# The second figure is for Ana's jobs alone.
group_ana() { policy <<<'{version: 1, mode: audit, guarantees: {ana: {users: ana, cpus: 1}}}'; }
anas_wait='.baseline.guarantees[0].waits.max'

@test "backfill starts a short job in the gap before a large one" {
  group_ana
  trace <<'JOBS'
1|ben|08:00:00|3600|60|cpu=4,node=1
2|ben|08:00:10|600|60|cpu=8,node=2
3|ana|08:01:00|600|20|cpu=4,node=1
JOBS
  simulate
  is_about "$anas_wait" 0 30
  conf SchedulerType=sched/builtin
  simulate
  is_about "$anas_wait" 4140 70
}

@test "GPUs, licences and memory are counted" {
  conf Licenses=solver:1
  for tres in gres/gpu=2,gres/gpu:a100=2 mem=3G; do
    printf '%s\n' {1,2,3}"|ben|08:00:00|600|20|cpu=1,node=1,$tres" | trace
    simulate
    is_about .baseline.waits.max 600
    is_about .baseline.waits.median 0
  done
  printf '%s\n' {1,2,3}'|ben|08:00:00|600|20|cpu=1,node=1,license/solver=1,gres/gpu=1' | trace
  simulate
  is_about .baseline.waits.max 1200
  same "$(answer .baseline.gpu_seconds)" 1800
}

@test "GPUs of a type are free again after any job, and a GPU with shards in use is taken" {
  trace <<'JOBS'
1|ben|08:00:00|60|20|cpu=2,node=2,gres/gpu=3
2|ben|08:10:00|60|20|cpu=2,node=2,gres/gpu=4
JOBS
  simulate
  same "$(answer '.baseline | [.waits.jobs, .gpu_seconds]')" '[2,420]'

  add_nodes mixed Gres=gpu:a:2,gpu:b:2,shard:8
  conf GresTypes=gpu,shard
  trace ReqTRES <<'JOBS'
1|ben|08:00:00|600|20|cpu=1,node=1,gres/shard=1|
2|ben|08:00:10|60|20|cpu=1,node=1,gres/gpu=4|
3|ben|09:00:00|10|20|cpu=1,node=1,gres/gpu=3,gres/gpu:a=2,gres/gpu:b=1|gres/gpu:a=2,gres/gpu:b=1
JOBS
  simulate
  same "$(answer '.baseline | [.waits.jobs, .gpu_seconds]')" '[3,270]'
  is_about .baseline.waits.max 590
}

@test "a job gets its recorded size on unequal nodes with threads, under a topology in two files" {
  add_nodes small Sockets=1 CoresPerSocket=2 ThreadsPerCore=2 RealMemory=4000
  add_nodes large Sockets=1 CoresPerSocket=8 ThreadsPerCore=2 RealMemory=64000
  conf 'PartitionName=threads Nodes=small,large' SelectTypeParameters=CR_Core_Memory,CR_ONE_TASK_PER_CORE TopologyPlugin=topology/tree
  echo 'Include switches.conf' >"$CLUSTER/topology.conf"
  echo 'SwitchName=top Nodes=n[1-2],small,large' >"$CLUSTER/switches.conf"
  trace Partition <<'JOBS'
1|ben|08:00:00|10|20|cpu=20,mem=20000M,node=2|threads
2|ben|08:01:00|100|20|cpu=2,node=1|threads
JOBS
  simulate
  same "$(answer '[.baseline.cpu_seconds, .notes]')" '[400,[]]'
}

@test "an array's tasks have their own lengths, and a het job's components start together" {
  group_ana
  trace <<'JOBS'
1_0|ben|08:00:00|100|20|cpu=4,node=1
1_7|ben|08:00:00|900|20|cpu=4,node=1
3+0|ana|08:00:10|50|20|cpu=4,node=1
3+1|ana|08:00:10|50|20|cpu=4,node=1
JOBS
  simulate
  same "$(answer '.baseline | [.waits.jobs, .cpu_seconds]')" '[3,4400]'
  is_about "$anas_wait" 890 40
}

@test "a preempted job uses its grace time, is requeued, and its work counts as lost" {
  conf PreemptType=preempt/partition_prio PreemptMode=REQUEUE 'PartitionName=spare Nodes=ALL PriorityTier=1 GraceTime=120'
  group_ana
  trace Partition <<'JOBS'
1|ben|08:00:00|3000|60|cpu=8,node=2|spare
2|ana|08:10:00|100|20|cpu=4,node=1|main
JOBS
  simulate
  is_about "$anas_wait" 120 40
  # From 24.05, Slurm also takes the end of the next run for a preemption.
  again=$((SLURM_RELEASE >= 2405))
  same "$(answer '.baseline | [.waits.jobs, .preempted, .cpu_seconds - .lost_cpu_seconds]')" "[2,$((1 + again)),24400]"
  is_about '.baseline.lost_cpu_seconds / 8' $((715 + 3000 * again)) 40
}

@test "a suspended job goes on afterwards, and loses nothing" {
  conf PreemptType=preempt/partition_prio PreemptMode=SUSPEND,GANG 'PartitionName=spare Nodes=ALL PriorityTier=1'
  trace Partition <<'JOBS'
1|ben|08:00:00|3000|60|cpu=8,node=2|spare
2|ana|08:10:00|500|20|cpu=8,node=2|main
JOBS
  simulate
  same "$(answer '.baseline | [.cpu_seconds, .lost_cpu_seconds]')" '[28000,0]'
  is_about .baseline.waits.max 0
  is_about .baseline.seconds 3500
}

@test "QOSs preempt, and their limits and the associations' hold" {
  with_database PreemptType=preempt/qos PreemptMode=CANCEL
  group_ana
  printf '%s\n' 'Name|Preempt|MaxTRESPU' 'normal|low|' 'low||' 'capped||cpu=2' >qos.txt
  printf '%s\n' 'Account|User|GrpJobs' 'lab||1' 'lab|ana|' 'other|ben|' 'other|ana|' >associations.txt
  trace 'Account|QOS' <<'JOBS'
1|ben|08:00:00|3000|60|cpu=8,node=2|other|low
2|ana|08:10:00|100|20|cpu=1,node=1|other|normal
JOBS
  simulate --qos qos.txt --associations associations.txt
  is_about "$anas_wait" 0
  same "$(answer .baseline.preempted)" 1
  for terms in 'other|capped' 'lab|normal'; do
    printf '%s\n' {1,2}"|ana|08:00:00|600|20|cpu=2,node=1|$terms" | trace 'Account|QOS'
    simulate --qos qos.txt --associations associations.txt
    is_about "$anas_wait" 600
  done
}

@test "fair share lets a user who has used less pass" {
  with_database PriorityType=priority/multifactor PriorityWeightAge=100
  group_ana
  trace <<'JOBS'
1|ben|08:00:00|3600|70|cpu=8,node=2
2|ben|08:00:10|3600|70|cpu=8,node=2
3|ana|08:30:00|3600|70|cpu=8,node=2
JOBS
  simulate
  is_about "$anas_wait" 5400
  contains "$(notes)" 'Every account and user has one share'
  conf PriorityWeightFairshare=10000
  simulate
  is_about "$anas_wait" 1800
}

@test "a node goes down and comes back, and a reservation keeps others out" {
  trace <<<'1|ben|08:00:00|1000|60|cpu=8,node=2'
  printf '%s\n' '# A power cut' '2027-03-01T08:05 down n2' '2027-03-01T09:00 resume n2' '2027-03-01T09:01 down n9' >events.txt
  simulate --events events.txt
  is_about .baseline.seconds 4600 70
  is_about '.baseline.lost_cpu_seconds / 8' 295
  contains "$(notes)" 'Slurm refused the event of events.txt:4'

  group_ana
  trace Reservation <<'JOBS'
1|ben|08:10:00|100|10|cpu=8,node=2|
2|ana|08:10:00|100|10|cpu=4,node=1|course
JOBS
  echo '2027-03-01T06:00 reserve ReservationName=course Users=ana Nodes=n1 Duration=180' >events.txt
  simulate --events events.txt
  is_about "$anas_wait" 0
  is_about .baseline.waits.max 3000 70
}

@test "the candidate takes a new policy at its time" {
  policy <<<'{version: 1, guarantees: {lab: {users: ana, count: 1}}}'
  echo '{version: 1, guarantees: {lab: {users: ana, count: 1, lend_up_to: 1h}}}' >later.yaml
  trace <<'JOBS'
1|ben|08:00:00|3000|60|cpu=4,node=1
2|ben|08:00:00|3000|60|cpu=4,node=1
JOBS
  echo '2027-03-01T08:20 policy later.yaml' >events.txt
  simulate --against "$CLUSTER/steward.yaml" --events events.txt
  is_about .baseline.waits.max 3000
  is_about .candidate.waits.max 1200 60
}
