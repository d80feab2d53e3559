#!/usr/bin/env bats
# Guarantees while the cluster and its jobs change.

setup() {
  load helpers
  load guarantees
  new_cluster
  guarantees_cluster
}

@test "guarantees hold across restart, kill -9, reconfigure and a partition update" {
  start
  runs "$(submit A6)" "$(submit O3)"
  other=$(submit O1)
  for change in restart_controller 'restart_controller KILL' reconfigure 'scontrol update partition=main MaxTime=1-0'; do
    $change
    next=$(submit O1)
    wait_until is_held "$next"
    id=$(submit B4)
    runs "$id"
    end "$id" "$next"
  done
  waits "$other"
}

@test "a policy edit adds and removes a guarantee under running jobs" {
  policy <<<'version: 1'
  start
  runs "$(submit A6)"
  edit_policy <"$EXAMPLES/guarantees.yaml"
  other=$(submit O4)
  wait_until is_held "$other"
  edit_policy <<<'version: 1'
  runs "$other"
}

@test "a job that shrinks gives its nodes back" {
  start
  id=$(submit A9)
  runs "$id"
  other=$(submit O5)
  waits "$other"
  scontrol update job="$id" NumNodes=2
  runs "$other"
  wait_until is_held "$(submit O1)"
  runs "$(submit A2)"
}

@test "a het job's parts count together" {
  start
  het=$(submit O3 : -N3 --exclusive -t 60)
  runs "$(submit B4)"
  submit A2 : -N2 --exclusive -t 60
  wait_until prints 4 running_nodes alpha
  same "$(field "$het" %T | sort -u)" PENDING
  scancel "$het"
  submit O2 : -N3 --exclusive -t 60
  wait_until prints 5 running_nodes olga
}

@test "preemption takes only what is beyond a guarantee" {
  conf PreemptType=preempt/partition_prio PreemptMode=CANCEL 'PartitionName=high Nodes=ALL PriorityTier=10'
  start
  own=$(submit A4 -t 120)
  runs "$own"
  extra=$(submit A5)
  runs "$extra"
  runs "$(submit O5 -p high)"
  wait_until has_ended "$extra"
  waits "$(submit O1 -p high)"
  state_is "$own" RUNNING
}

@test "powered-down nodes count, and are woken for a holder" {
  sed -i '/^NodeName/s/$/ State=CLOUD/' "$SLURM_CONF"
  with_power_saving
  start
  allocated "$(submit O5)"
  wait_until is_held "$(submit O1)"
  WAIT=90 runs "$(submit A4)"
}

@test "nothing is left in saved jobs once the plugins are removed" {
  start
  running=$(submit A4)
  runs "$running" "$(submit O5)"
  other=$(submit O3)
  wait_until is_held "$other"
  stop_daemon slurmctld
  : >"$CLUSTER/steward.conf"
  start_controller
  runs "$other"
  state_is "$running" RUNNING
  jobs=$(scontrol show job)
  contains "$jobs" "JobId=$other "
  lacks "${jobs,,}" 'steward[^.]|guarantee|reservation='
}

@test "a random workload never breaks the rule, and no job within its guarantee is left waiting" {
  sed -i 's/, lend_up_to: 30m//' "$CLUSTER/steward.yaml"
  start
  # What holders lack must be idle, once their fitting jobs have started. A job behind a larger one
  # of its holder's may have to wait for that.
  is_settled() {
    queue=$(squeue -h -t R,PD,CG -S -p,i -o '%u %t %D') && awk '
      $2 == "CG" { unsettled = 1 }
      $2 == "R" { used[$1] += $3 }
      $2 == "PD" && !($1 in first) { first[$1] = $3 }
      END { exit unsettled || ("alpha" in first && used["alpha"] + first["alpha"] <= 4) || ("beta" in first && used["beta"] + first["beta"] <= 4) }' <<<"$queue"
  }
  keeps_the_rule() {
    queue=$(squeue -h -t R -o '%u %D') && awk '
      { used[$1] += $2; idle -= $2 }
      END { exit 13 + idle < (used["alpha"] < 4 ? 4 - used["alpha"] : 0) + (used["beta"] < 4 ? 4 - used["beta"] : 0) }' <<<"$queue"
  }
  RANDOM=7
  letters=(A B O)
  for _ in {1..60}; do
    mapfile -t running < <(squeue -h -t R -o %i)
    if ((RANDOM % 5 < 2 && ${#running[@]} > 0)); then
      end "${running[RANDOM % ${#running[@]}]}"
    else
      name=${letters[RANDOM % 3]}$((RANDOM % 5 + 1))
      submit "$name"
    fi
    keeps_the_rule
    wait_until is_settled
    keeps_the_rule
  done
  (($(squeue -h -t CA | wc -l) >= 10))
}
