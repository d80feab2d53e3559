#!/usr/bin/env bats
# The rule, on 13 nodes with 4 each for alpha and beta. A9 is a 9-node job of alpha's; O is olga's.

setup() {
  load helpers
  load guarantees
  new_cluster
  guarantees_cluster
}

@test "holders use more than their guarantee when there is room" {
  start
  for jobs in A9 'A6 A3' 'A6 B4' 'A3 A3 B4 O3' 'O3 B4 A3 A3' 'A3 O3 A3 B4'; do
    for name in $jobs; do runs "$(submit "$name")"; done
    end_all
  done
  runs "$(submit A6)" "$(submit B6)"
}

@test "others share what is not guaranteed, and are told why they wait" {
  start
  runs "$(submit O3)"
  ids=$(for _ in 1 2 3; do submit O3 || exit; done)
  for id in $ids; do wait_until is_held "$id"; done
  wait_until prints Priority field "$(job omar -N3 --exclusive -t 60)" %r
  prints 3 running_nodes olga
  end_all
  runs "$(submit A9)"
  other=$(submit O3)
  wait_until is_held "$other"
  runs "$(submit B4)"
  waits "$other"
}

@test "endless 3-node jobs: each holder always runs, and others get one" {
  start
  for name in O3 A3 B3; do submit $name --array=1-20; done
  for _ in 1 2 3 4 5 6; do
    wait_until prints 2 sh -c 'squeue -h -t R -u alpha,beta -o %u | sort -u | wc -l'
    (($(running_nodes olga) <= 3))
    for user in alpha beta; do (($(running_nodes $user) >= 3 && $(running_nodes $user) <= 9)); done
    # shellcheck disable=SC2046 # several ids
    end $(squeue -h -t R -S S,i -o %i | head -n 2)
  done
}

@test "no node is stranded" {
  start
  first=$(submit A4)
  runs "$first"
  runs "$(submit A3)"
  end "$first"
  runs "$(submit O3)"
}

@test "a job within its guarantee passes 5,000 jobs of a higher tier, with the default scheduler" {
  conf SchedulerParameters=bf_interval=-1 MaxArraySize=6000 'PartitionName=high Nodes=ALL PriorityTier=10'
  # Each job is two files, and a disk that other tests share can stall for longer than a client waits.
  mount -t tmpfs -o mode=755 tmpfs "$CLUSTER/state"
  conf MessageTimeout=60
  start
  runs "$(submit O5 -p high)"
  "$STEWARD_BUILD/tests/submit" "$(id -u olga)" 5000 partition=high nodes=3 minutes=60 >/dev/null
  id=$(submit A4 --nice=1000)
  runs "$id"
  logged "JobId=$id starts within its guarantee"
  as beta srun -N4 -t 60 --nice=1000 true
}

@test "beyond its guarantee a holder does not starve a job of higher priority" {
  conf PriorityType=priority/multifactor PriorityWeightPartition=10000
  start
  submit A3 --array=1-50 --nice=5000
  wait_until prints 9 running_nodes alpha
  other=$(submit O5)
  waits "$other"
  # shellcheck disable=SC2046 # several ids
  for id in $(squeue -h -t R -u alpha -S i -o %i | head -n 2); do end "$id"; done
  runs "$other"
}

@test "a job that can never fit is refused at submit, with or without job_submit" {
  start
  refused '8 of the 13 that suit it are guaranteed to others; ask for at most 5 nodes' submit O6
  refused 'ask for at most 9 nodes' submit A10
  refused 'guaranteed to others' job olga -n 21 -t 60
  sed -i /^JobSubmit/d "$CLUSTER/steward.conf"
  restart_controller
  lands olga -t 60
  refused 'not available' submit O6
  refused 'not available' submit A10
  refused 'not available' job olga -n 21 -t 60
  prints 5 field "$(id=$(job olga -N2-13 --exclusive -t 60) && runs "$id" && echo "$id")" %D
}

@test "drained, down and reserved nodes shrink the shared part first" {
  start
  scontrol update node=n13 state=drain reason=test
  scontrol update node=n12 state=down reason=test
  reserve r Nodes=n01
  other=$(submit O3)
  wait_until is_held "$other"
  runs "$(submit O2 -t 40)" # Too long to borrow, but over before the reservation ends and O3 can start.
  end_all
  scontrol update node='n[02-05]' state=drain reason=test
  id=$(submit B4)
  runs "$id"
  next=$(submit A4)
  end "$id"
  runs "$next"
}

@test "one-core jobs pack onto the holder's nodes" {
  conf 'PartitionName=spread Nodes=ALL LLN=YES'
  start
  for _ in {1..4}; do runs "$(job alpha -t 60)" "$(job alpha -p spread -t 60)"; done
  same "$(squeue -h -o %N | sort -u | wc -l)" 2
  runs "$(submit O5)"
  runs "$(submit A2)" "$(submit B4)"
}

@test "a job may have the very node that is held, if another can be held instead" {
  start
  prints n13 lands olga -w n13 -t 60
  runs "$(submit O5)"
  waits "$(job olga -w n13 -t 60)"
}

@test "short jobs borrow a lender's nodes, but not while it waits" {
  start
  runs "$(submit O5)"
  waits "$(submit O2 -t 31)"
  waits "$(submit O2 -t 30 --time-min=5)"
  first=$(submit O2 -t 30)
  second=$(submit O2 -t 20)
  runs "$first" "$second"
  prints 'beta|4|0|0|4|0|0|0:30:32||nodes|enforce' sh -c 'steward status -nP | tail -n 1'
  lender=$(submit B4)
  borrower=$(submit O1 -t 5)
  end "$second"
  waits "$borrower"
  runs "$(submit A4)"
  end "$first"
  runs "$lender"
  waits "$borrower"
}

@test "with owners, a guarantee is kept on nodes that its holder may use" {
  new_cluster
  owners_cluster
  add_user both chemistry physics
  echo 'guarantees: {chem: {groups: chemistry, count: 3}, phys: {groups: physics, count: 2}}' >>"$CLUSTER/steward.yaml"
  start
  run -0 steward check
  contains "$output" 'user both matches the guarantees chem and phys, and counts for chem'
  runs "$(job guest --exclusive -t 60)"
  waits "$(job bio --exclusive -t 60)"
  runs "$(job chem -N3 --exclusive -t 50:00:00)" "$(job phys -N2 --exclusive -t 50:00:00)"
  sed -i 's/count: 3/count: 5/' "$CLUSTER/steward.yaml"
  refused 'cannot be met: 5 nodes guaranteed to chem, but only 4 can serve (c[1-2],s[1-2])' steward check
}

@test "an audit holds nothing, and logs what it would hold" {
  echo 'mode: audit' >>"$CLUSTER/steward.yaml"
  start
  id=$(submit O6)
  runs "$id"
  logged "audit: JobId=$id: would keep it off"
}

@test "a missing wrapper is an error in the log and in steward check" {
  start
  steward check
  same "$(steward explain --json -u olga -t 60 | jq -c '[.most_nodes, .free_now]')" '[5,"n[01-05]"]'
  mv "$SANDBOX/steward/lib/slurm-steward/select/select_cons_tres.so" "$CLUSTER"
  restart_controller
  mv "$CLUSTER/select_cons_tres.so" "$SANDBOX/steward/lib/slurm-steward/select"
  wait_until logged 'error: steward: the policy has guarantees, but the select wrapper is not active'
  refused 'controller: the policy has guarantees, but the select wrapper is not active' steward check
}
