# shellcheck shell=bash
# The schedulers' cycles on a full cluster, as sdiag reports them.

BACKFILL_DEPTH=10

# sdiag_field N TEXT: the number on the Nth line that has this text.
sdiag_field() { sdiag | awk -F: -v n="$1" -v text="$2" 'index($1, text) && ++seen == n { print $2 + 0 }'; }

# has_passed 1|2 COUNT: whether the main or the backfill scheduler has run so many cycles.
has_passed() { (($(sdiag_field "$1" 'Total cycles') >= $2)); }
wait_for_cycle() { wait_until has_passed "$1" $(($(sdiag_field "$1" 'Total cycles') + 1)); }

# Every holder fills its guarantee, and has more jobs waiting; the rest is full too.
fill_cluster() {
  submit 100000 200 users=200 nodes=10 allocate=1 minutes=90 >/dev/null
  submit 100200 200 users=200 nodes=40 allocate=1 minutes=60 >/dev/null
  scontrol update partition=main state=down
  submit 100000 5000 users=400 nodes=10 >/dev/null
  squeue -h -o %t | sort | uniq -c | xargs | diff - <(echo '5000 PD 400 R')
}

# Each holder uses 40 of its 44 CPUs or GPUs. Others leave one CPU of each of their nodes, so the
# rest of every share is held on four nodes, and no pending job can start on either cluster.
fill_cluster_for_shares() {
  submit 100000 200 users=200 nodes=10 allocate=1 minutes=90 >/dev/null
  submit 100200 200 users=200 nodes=40 cpus=3 allocate=1 minutes=60 >/dev/null
  scontrol update partition=main state=down
  submit 100000 5000 users=400 nodes=10 >/dev/null
  guarantees_policy 200 | sed '2,101s/count: 10/cpus: 44/; s/count: 10/gpus: 44/' >"$CLUSTER/steward.yaml"
  squeue -h -o %t | sort | uniq -c | xargs | diff - <(echo '5000 PD 400 R')
}

scheduler_ns() {
  local thread
  thread=$(grep -lx steward-sched "/proc/$(<"$CLUSTER/run/slurmctld.id")"/task/*/comm)
  cut -d' ' -f1 "${thread%comm}schedstat"
}

# Every cycle does the same work: none is cut short by time, or by the depth of a quick pass.
cycle_parameters() {
  printf '%s' "SchedulerParameters=sched_interval=1,default_queue_depth=5000,bf_interval=1,bf_max_job_test=$BACKFILL_DEPTH" \
    ,bf_node_space_size=1000,bf_max_time=600,bf_yield_interval=10000000
}

# compare_cycles ROUNDS stock WAY...: the open cluster is the last.
# Each controller has its turn while the others' partitions are down, and so cost next to nothing.
compare_cycles() {
  local out way cycle round start=${EPOCHREALTIME/./} worked
  out=$(mktemp -d "$SANDBOX/cycles.XXXX")
  worked=$(scheduler_ns)
  for ((round = 0; round < $1; ++round)); do
    for way in "${@:2}"; do
      switch "$way"
      scontrol update partition=main state=up
      wait_for_cycle 2
      (($(sdiag_field 1 'Last depth cycle (try sched)') == BACKFILL_DEPTH))
      sdiag_field 3 'Last cycle' >>"$out/backfill.$way"
      wait_for_cycle 1
      sdiag_field 1 'Last cycle' >>"$out/main.$way"
      scontrol update partition=main state=down
    done
  done
  for cycle in main backfill; do
    for way in "${@:2}"; do report "$cycle cycle, 10,000 nodes, $way" us "$out/$cycle.$way"; done
    # A machine's speed drifts by more than the difference sought, so compare within each round.
    for way in "${@:3}"; do
      paste "$out/$cycle.$way" "$out/$cycle.stock" | awk '{ printf "%.2f\n", $1 / $2 }' >"$out/ratios"
      report "  => $way / stock, round by round" x "$out/ratios"
    done
  done
  echo "  => the guarantee scheduler, outside the cycles: $((($(scheduler_ns) - worked) / (${EPOCHREALTIME/./} - start))) ms each second"
}

bench_cycles() {
  local way ways=(stock wrapper guarantees) fillers=() filler
  make_users 400 1
  for way in "${ways[@]}"; do
    big_cluster "$way" 10000 "$(cycle_parameters)" \
      < <(guarantees_policy "$([[ $way == guarantees ]] && echo 200 || echo 0)")
    fill_cluster &
    fillers+=($!)
  done
  for filler in "${fillers[@]}"; do wait "$filler"; done
  compare_cycles "${ROUNDS:-51}" "${ways[@]}"
}

# 100 guarantees in CPUs and 100 in GPUs.
bench_share_cycles() {
  local way fillers=() filler
  make_users 400 1
  for way in stock shares; do
    big_cluster $way 10000 "$(cycle_parameters)" GresTypes=gpu 'NodeName=DEFAULT Gres=gpu:4' \
      < <(guarantees_policy 1 | sed 's/count: 10/cpus: 1/')
    fill_cluster_for_shares &
    fillers+=($!)
  done
  for filler in "${fillers[@]}"; do wait "$filler"; done
  wait_until cmp "$CLUSTER/steward.yaml" "$CLUSTER/state/steward.last-good.yaml"
  compare_cycles "${ROUNDS:-11}" stock shares
}
