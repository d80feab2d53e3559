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
    # After one request each: the rounds below give the stock controller more work, and swell it.
    switch stock && reserve_100 NodeCnt=100 Features=heavy >/dev/null && scontrol delete reservation=r
    switch steward && reserve_100 NodeCnt=100 'Features=weight>=40' >/dev/null && scontrol delete reservation=r
    echo "resident MB at $size nodes: stock $(switch stock && resident_mb), Steward $(switch steward && resident_mb)"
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
