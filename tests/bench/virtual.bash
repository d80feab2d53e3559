# shellcheck shell=bash
# Guarantees beside stock Slurm, on virtual time. DAYS shortens the runs.

on_virtual_time() {
  local user group
  cp "$STEWARD_BUILD/tests/status_probe.so" "$SANDBOX/steward/lib"
  while read -r user group; do
    id "$user" &>/dev/null || add_user "$user" ${group:+"$group"}
  done < <(python3 -B "$BENCH/../judge/people.py")
  TZ=UTC TMPDIR=$CLUSTER/work python3 -B "$BENCH/virtual.py" "$1" ${DAYS:+"$DAYS"}
}

bench_use() { on_virtual_time use; }
bench_loss() { on_virtual_time loss; }
bench_work() { on_virtual_time work; }
