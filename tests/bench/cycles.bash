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

keeper_ns() {
  local thread
  thread=$(grep -lx steward-keeper "/proc/$(<"$CLUSTER/run/slurmctld.id")"/task/*/comm)
  cut -d' ' -f1 "${thread%comm}schedstat"
}

# Each controller has its turn while the others' partitions are down, and so cost next to nothing.
bench_cycles() {
  local out=$SANDBOX/cycles way ways=(stock wrapper guarantees) fillers=() filler cycle start keeper
  # Every cycle does the same work: none is cut short by time, or by the depth of a quick pass.
  local parameters=sched_interval=1,default_queue_depth=5000,bf_interval=1,bf_max_job_test=$BACKFILL_DEPTH
  parameters+=,bf_node_space_size=1000,bf_max_time=600,bf_yield_interval=10000000
  make_users 400 1
  for way in "${ways[@]}"; do
    big_cluster "$way" 10000 "SchedulerParameters=$parameters" \
      < <(guarantees_policy "$([[ $way == guarantees ]] && echo 200 || echo 0)")
    fill_cluster &
    fillers+=($!)
  done
  for filler in "${fillers[@]}"; do wait "$filler"; done
  start=${EPOCHREALTIME/./} keeper=$(keeper_ns)
  for _ in {1..51}; do
    for way in "${ways[@]}"; do
      switch "$way"
      scontrol update partition=main state=up
      wait_for_cycle 2
      (($(sdiag_field 1 'Last depth cycle (try sched)') == BACKFILL_DEPTH))
      sdiag_field 3 'Last cycle' >>"$out.backfill.$way"
      wait_for_cycle 1
      sdiag_field 1 'Last cycle' >>"$out.main.$way"
      scontrol update partition=main state=down
    done
  done
  for cycle in main backfill; do
    for way in "${ways[@]}"; do report "$cycle cycle, 10,000 nodes, $way" us "$out.$cycle.$way"; done
    # A machine's speed drifts by more than the difference sought, so compare within each round.
    for way in wrapper guarantees; do
      paste "$out.$cycle.$way" "$out.$cycle.stock" | awk '{ printf "%.2f\n", $1 / $2 }' >"$out.ratios"
      report "  => $way / stock, round by round" x "$out.ratios"
    done
  done
  echo "  => the keeper, outside the cycles: $((($(keeper_ns) - keeper) / (${EPOCHREALTIME/./} - start))) ms each second"
}
