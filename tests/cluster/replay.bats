#!/usr/bin/env bats
# `steward replay`, on jobs that a stock controller took, and beside a controller with the policy.

setup() {
  load helpers
  load labs
  new_cluster
}

counts() { jq -c "$1 | [.jobs, .refused, .changed, .rerouted, .shortened, .preemptible, .undecided]" <<<"$REPLAY"; }
row() { counts ".$1s[] | select(.$1 == \"$2\")"; }

@test "replay counts what a policy would have done, and the controller then does just that" {
  labs_site
  cluster_start
  scontrol create PartitionName=old Nodes=gen2
  requests=('anna' 'anna -p astro -t 600' 'anna -p general' 'bea -t 1-12' 'gus -t 10 -J miner' 'gus -t 300 -J filler'
    'gus -p debug -t 5 -N1 -n2')
  ids=()
  # shellcheck disable=SC2086 # several words
  for request in "${requests[@]}"; do ids+=("$(job $request)"); done
  job gus -p old
  runs "${ids[1]}"
  scontrol requeue "${ids[1]}"
  wait_until state_is "${ids[1]}" PENDING
  scontrol update job "${ids[1]}" StartTime=now
  wait_until jobs_in_database 9
  end_all
  scontrol delete PartitionName=old

  labs_policy <<'YAML'
rules:
  - {name: day, when: time > 1d, set: {time: 1d}}
  - {name: fill, when: name == "filler", set: {partition: scavenger}}
  - {name: no-coins, when: name == "miner", refuse: no mining}
  - {name: tasks, when: tasks_per_node > 64, refuse: too many tasks}
YAML
  REPLAY=$(steward replay --json --start now-1hour)
  prints '[7,1,3,3,1,1,1]' counts .
  same "$(jq -c '[.obsolete, .samples.refused, .samples.preemptible]' <<<"$REPLAY")" "[1,[${ids[4]}],[${ids[5]}]]"
  prints '[1,0,1,0,1,0,0]' row rule day
  prints '[1,0,1,1,0,1,0]' row rule fill
  prints '[2,0,2,2,0,0,0]' row rule routing
  prints '[3,0,1,1,0,0,0]' row owner astro
  prints '[3,1,1,1,0,1,1]' row user gus
  run -0 steward replay --start now-1hour
  contains "$output" "no-coins refuses job ${ids[4]}: "
  contains "$output" 'tasks is undecided for 1 job, since the database lacks tasks_per_node'
  contains "$output" '1 job left out'
  contains "$(steward replay -S 2020-01-01 -E 2020-01-02 2>&1)" 'no job was submitted from 2020-01-01'

  use_steward
  restart_controller
  prints astro,general,steward-any listed anna
  prints general listed anna -p general
  prints 1-00:00:00 field "$(job bea -H -t 1-12)" %l
  prints scavenger listed gus -t 300 -J filler
  refused 'no mining' job gus -t 10 -J miner
}

@test "without slurmdbd, replay says so" {
  add_nodes n1
  refused 'this needs slurmdbd' steward replay --offline --start now-1day
}
