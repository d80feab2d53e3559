#!/usr/bin/env bats
# The holds and the queue: whatever the rule allows is planned and starts, as on stock Slurm.

setup() {
  load helpers
  load guarantees
  new_cluster
  conf PriorityType=priority/basic
}

# stream USER MINUTES: one-node jobs of a low priority, more than will ever run.
stream() { job "$1" --exclusive -t "$2" --nice=10000 --array=1-30 >/dev/null; }

is_planned() { [[ $(field "$1" %Y) != '(null)' ]] || state_is "$1" RUNNING; }

is_later_than() { (($(date +%s) > $1)); }

# Ends the jobs that run now, one by one, with the time for others to take each node. The job must
# start without the end of any that starts meanwhile.
outlasts_streams() {
  local running id
  running=$(squeue -h -t R -S -i -o %i)
  # A job that starts in the same second as these ends with them, and may rightly be backfilled.
  wait_until is_later_than "$(date +%s)"
  wait_until is_planned "$1"
  for id in $running; do
    [[ $(field "$1" %T) != RUNNING ]] || break
    end "$id"
    after_backfill
  done
  runs "$1"
}

@test "a top job gets the nodes that are held, used by a holder, or lent" {
  small_cluster
  start
  stream omar 60
  wait_until prints 2 running_nodes omar
  outlasts_streams "$(submit O2 -C gpu)"
  end_all

  runs "$(submit A1 -w n5)" "$(submit A1 -w n6)"
  stream omar 60
  wait_until prints 2 running_nodes omar
  stream alpha 60
  outlasts_streams "$(submit O2 -C gpu)"
  wait_until prints 2 running_nodes alpha
  end_all

  stream omar 5
  wait_until prints 4 running_nodes omar
  outlasts_streams "$(submit O2)"
}

@test "a holder's small jobs do not starve its large one" {
  small_cluster
  start
  stream omar 60
  wait_until prints 2 running_nodes omar
  stream alpha 60
  wait_until prints 2 running_nodes alpha
  large=$(submit A2)
  outlasts_streams "$large"
  end "$large"
  # One of alpha's small jobs may have one of the two nodes that are open to all.
  wait_until prints 4 running_jobs alpha,omar
  outlasts_streams "$(submit A4)"
}

@test "het jobs, --test-only and --prefer meet the holds as any job does" {
  small_cluster
  add_nodes big Features=huge RealMemory=500000
  echo 'flavors: {bigmem: {match: huge, only_for: "memory>=64G"}}' >>"$CLUSTER/steward.yaml"
  start
  prints 'n[5-6]' status_of alpha held_nodes
  run -0 as olga sbatch --test-only -C gpu -t 60 --wrap true
  contains "$output" 'to start at'
  job olga -C gpu -t 60 : -N1 -t 60
  wait_until prints 2 running_jobs olga
  end_all
  prints n1 lands olga -t 60 --prefer=huge
  sed -i 's/lend_up_to: 30m/from: gpu/' "$CLUSTER/steward.yaml"
  wait_until policy_is_current
  prints n1 lands olga -t 60 --prefer=gpu
  refused "n5, but others' guarantees cannot do without it" job olga -t 60 -w n5
}

@test "a preemptor has one victim, and none while a node is idle" {
  small_cluster
  conf PreemptType=preempt/partition_prio PreemptMode=CANCEL 'PartitionName=high Nodes=ALL PriorityTier=10'
  start
  own=$(job alpha -N2 -n2 -t 60)
  runs "$own"
  runs "$(submit A1 -p high)"
  state_is "$own" RUNNING
  end_all
  runs "$(submit O1 -t 600)" "$(submit O1 -t 600)" "$(submit O1 -t 20)" "$(submit O1 -t 20)"
  runs "$(job omar --exclusive -t 60 -p high)"
  prints 3 running_nodes olga
  prints 1 times_logged 'to reclaim resources'
}

@test "a holder gets the node range and the weights that stock Slurm would give it" {
  add_nodes 'a[1-2]' Weight=1000
  add_nodes 'n[1-3]' Weight=1 Features=light
  conf 'PartitionName=main Nodes=ALL Default=YES' 'PartitionName=high Nodes=ALL PriorityTier=10'
  without_schedulers
  add_holders
  policy <<<'{version: 1, guarantees: {alpha: {users: alpha, count: 2}}}'
  start
  prints 'a[1-2]' status_of alpha held_nodes
  prints n1 lands alpha -t 60
  prints a1 lands alpha -t 60 --prefer='weight>1'
  prints 'a[1-2],n[1-3]' lands alpha -N1-5 --exclusive -t 60
  # Ahead of another job, it gets no more than its guarantee.
  submit O3 -p high
  prints 'n[1-2]' lands alpha -N1-5 --exclusive -t 60
}

@test "one holder has two guarantees, and lends on while a job of its own waits for a busy node" {
  small_cluster
  policy <<YAML
version: 1
guarantees:
  plain: {users: alpha, count: 2, lend_up_to: 30m}
  fast: {users: alpha, count: 1, from: gpu}
YAML
  start
  run -0 steward check
  lacks "$output" matches
  runs "$(submit O1 -w n1)" "$(submit O2)"
  wait_until is_held "$(submit O1)"
  waits "$(submit A1 -w n1)"
  runs "$(submit O1 -t 5)"
  scancel -t RUNNING --user=olga --nodelist='n[4-6]'
  runs "$(submit A1 -C gpu)" "$(submit A2)"
}

@test "a job may name a node in one of its partitions, under EnforcePartLimits=ALL" {
  owners_cluster
  conf EnforcePartLimits=ALL
  echo 'guarantees: {chem: {groups: chemistry, count: 1}}' >>"$CLUSTER/steward.yaml"
  start
  prints s1 lands phys -w s1 -t 10:00:00
}

@test "a hold does not move to a node that is idle only because it is about to be reserved" {
  small_cluster
  policy <<<'{version: 1, guarantees: {alpha: {users: alpha, count: 1}}}'
  start
  reserve soon 'Nodes=n[1-2]' start=now+30minutes
  runs "$(submit O3)"
  long=$(submit O1)
  after_backfill
  state_is "$long" PENDING
  prints n6 lands alpha --exclusive -t 60
  # This one is over before the reservation begins.
  prints n6 lands olga --exclusive -t 10 -C gpu
}

@test "a hold does not move to a node that is still in its epilog" {
  add_nodes 'n[1-2]'
  printf '%s\n' '#!/bin/sh' "until [ -e $CLUSTER/work/go ]; do /bin/sleep 0.2; done" >"$CLUSTER/epilog"
  chmod +x "$CLUSTER/epilog"
  conf 'PartitionName=main Nodes=ALL Default=YES' "Epilog=$CLUSTER/epilog" \
    PreemptType=preempt/partition_prio PreemptMode=CANCEL
  add_holders
  policy <<<'{version: 1, guarantees: {alpha: {users: alpha, count: 1}}}'
  start
  first=$(submit O1)
  runs "$first"
  next=$(submit O1)
  scancel "$first"
  wait_until state_is "$first" COMPLETING
  waits "$(submit O1)"
  after_backfill
  state_is "$next" PENDING
  runs "$(submit A1)"
  touch "$CLUSTER/work/go"
  runs "$next"
}

@test "a queued job with several partitions can be asked about while backfill plans it" {
  small_cluster
  conf 'PartitionName=other Nodes=ALL'
  start
  runs "$(submit O2)"
  id=$(submit O2 -p main,other)
  # Each new priority makes a new plan, which the next question is the first to meet.
  cycles=$(backfill_cycles)
  for ((nice = 1; $(backfill_cycles) < cycles + 5; ++nice)); do
    scontrol update job="$id" nice=$nice
    for _ in {1..20}; do srun --test-only --jobid="$id" true; done
  done
  state_is "$id" PENDING
}

@test "nodes that the holder cannot reach are short, not held" {
  small_cluster
  conf 'PartitionName=other Nodes=ALL AllowGroups=olga'
  start
  scontrol update partition=main state=down
  prints '0 2 null' status_of alpha held short max_wait
  scontrol update partition=main state=up
  prints '2 0 0:00:00' status_of alpha held short max_wait
}

@test "under topology/block a guarantee is kept within a block, or shown as short" {
  ((SLURM_RELEASE >= 2405)) || skip 'this Slurm has no --exclusive=topo'
  add_nodes 'n[1-4]'
  conf 'PartitionName=main Nodes=ALL Default=YES' TopologyPlugin=topology/block
  printf '%s\n' 'BlockName=b1 Nodes=n[1-2]' 'BlockName=b2 Nodes=n[3-4]' BlockSizes=2,4 >"$CLUSTER/topology.conf"
  add_holders
  policy <<<'{version: 1, guarantees: {alpha: {users: alpha, count: 2}}}'
  start
  runs "$(submit O1 -w n1)"
  waits "$(submit O1 -w n3)"
  runs "$(submit A2)"
  end_all
  runs "$(job olga --exclusive=topo -t 60)"
  waits "$(job olga --exclusive=topo -t 60)"
  prints 'n[3-4] 0' status_of alpha held_nodes short
  end_all
  scontrol update node=n2,n4 state=drain reason=test
  prints '1 1' status_of alpha held short
}
