# shellcheck shell=bash
# Large clusters without slurmd.

reserve_100() { scontrol create reservation=r users=root start=now duration=60 "$@"; }

reserve_with_awk() {
  local nodes
  nodes=$(sinfo -e -h -o '%w %N' | awk '$1 >= 40' | sort -n | cut -d' ' -f2 | paste -sd,)
  reserve_100 "Nodes=$(scontrol show hostnames "$nodes" | sed -n 1,100p | paste -sd,)"
}

resident_mb() { awk '/^VmRSS/ { printf "%.1f\n", $2 / 1024 }' "/proc/$(<"$CLUSTER/run/slurmctld.id")/status"; }

bench_reserve() {
  local out=$SANDBOX/reserve size way
  for size in 5000 50000; do
    for way in stock steward; do big_cluster $way $size <<<'version: 1'; done
    for _ in {1..31}; do
      switch stock
      timed "$out.feature.$size" reserve_100 NodeCnt=100 Features=heavy && scontrol delete reservation=r
      timed "$out.awk.$size" reserve_with_awk && scontrol delete reservation=r
      switch steward
      timed "$out.steward.$size" reserve_100 NodeCnt=100 'Features=weight>=40' && scontrol delete reservation=r
    done
    for way in feature awk steward; do report "100 of $size nodes, $way" ms "$out.$way.$size"; done
    ratio 'Steward / static feature' "$out.steward.$size" "$out.feature.$size"
    ratio 'awk / Steward' "$out.awk.$size" "$out.steward.$size"
    echo "  => resident MB: stock $(switch stock && resident_mb), Steward $(switch steward && resident_mb)"
    cluster_stop
  done
  ratio 'Steward at 50,000 / at 5,000 nodes' "$out.steward.50000" "$out.steward.5000"
}

bench_terms() {
  local out=$SANDBOX/terms way
  for way in stock steward; do big_cluster $way 5000 <<<'version: 1'; done
  switch stock && submit 0 1000 hold=1 features=heavy >/dev/null
  switch steward && submit 0 1000 hold=1 terms=1000 >/dev/null
  for _ in {1..20}; do
    for way in stock steward; do switch $way && submit 0 25 hold=1 >>"$out.$way"; done
  done
  for way in stock steward; do report "plain submission, 5,000 nodes, $way" us "$out.$way"; done
  ratio 'Steward with 1,000 terms / stock' "$out.steward" "$out.stock"
}

guarantees_policy() {
  echo '{version: 1, guarantees: {'
  seq 0 $(($1 - 1)) | sed 's/.*/g&: {users: u&, count: 10},/'
  echo '}}'
}

# sdiag_field N TEXT: the number on the Nth line that has this text.
sdiag_field() { sdiag | awk -F: -v n="$1" -v text="$2" 'index($1, text) && ++seen == n { print $2 + 0 }'; }
backfill_has_passed() { (($(sdiag_field 2 'Total cycles') >= $1)); }

# Each controller has its turn while the others' partitions are down, and so cost nothing.
bench_cycles() {
  local out=$SANDBOX/cycles way ways=(stock wrapper guarantees) cycles
  make_users 400 1
  for way in "${ways[@]}"; do
    guarantees_policy "$([[ $way == guarantees ]] && echo 200 || echo 0)" >"$out.yaml"
    big_cluster "$way" 10000 SchedulerParameters=sched_interval=1,bf_interval=1,bf_max_job_test=30,bf_continue <"$out.yaml"
    # Every holder fills its guarantee, and has more jobs waiting; the rest is full too.
    submit 100000 200 users=200 nodes=10 allocate=1 minutes=90 >/dev/null
    submit 100200 200 users=200 nodes=40 allocate=1 minutes=60 >/dev/null
    scontrol update partition=main state=down
    submit 100000 5000 users=400 nodes=10 >/dev/null
    [[ $(squeue -h -o %t | sort | uniq -c | xargs) == '5000 PD 400 R' ]]
  done
  for _ in {1..4}; do
    for way in "${ways[@]}"; do
      switch "$way"
      scontrol update partition=main state=up
      cycles=$(sdiag_field 2 'Total cycles')
      for _ in {1..4}; do
        submit 0 1 hold=1 >/dev/null # Backfill runs only after a change.
        wait_until backfill_has_passed $((++cycles))
        sdiag_field 1 'Last cycle' >>"$out.main.$way"
        sdiag_field 3 'Last cycle' >>"$out.backfill.$way"
      done
      scontrol update partition=main state=down
    done
  done
  for cycle in main backfill; do
    for way in "${ways[@]}"; do report "$cycle cycle, 10,000 nodes, $way" us "$out.$cycle.$way"; done
    ratio 'no guarantees / stock' "$out.$cycle.wrapper" "$out.$cycle.stock"
    ratio '200 guarantees / stock' "$out.$cycle.guarantees" "$out.$cycle.stock"
  done
}

# A reload takes over a second, so RELOADS=1000 takes 25 minutes.
bench_memory() {
  local round i reloads=${RELOADS:-40} way
  make_users 400 1
  for way in stock steward; do
    big_cluster $way 1000 MinJobAge=2 SchedulerParameters=defer < <(guarantees_policy 20)
  done
  for round in {0..10}; do
    for way in stock steward; do
      switch $way
      submit 100000 $((${SUBMISSIONS:-100000} / 10)) users=400 hold=1 "$([[ $way == stock ]] && echo features=heavy || echo terms=200)" >/dev/null
      scancel -p main
    done
    for ((i = 0; i < reloads / 10; ++i)); do
      echo "# $round $i" >>"$CLUSTER/steward.yaml"
      wait_until cmp "$CLUSTER/steward.yaml" "$CLUSTER/state/steward.last-good.yaml"
    done
    echo "after round $round of 10 (0 warms up): resident MB: stock $(switch stock && resident_mb), Steward $(resident_mb)"
  done
}
