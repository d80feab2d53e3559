# shellcheck shell=bash
# Whether the controller's heap grows with submissions and policy reloads.

heap_mb() { { sbatch --test-only --comment=heap --wrap true 2>&1 || true; } | sed -n 's/.*heap //p'; }

is_purged() { [[ -z $(squeue -h -t all) ]]; }

# churn NAME COUNT: submits so many jobs and cancels them, 1,000 at a time.
churn() {
  local sent
  switch "$1"
  for ((sent = 0; sent < $2; sent += 1000)); do
    submit 100000 1000 users=400 hold=1 "$([[ $1 == stock ]] && echo features=heavy || echo terms=200)" >/dev/null
    scancel -p main -t pending 2> >(sed '/adding delay/d' >&2)
  done
}

reload() {
  local i
  switch steward
  for ((i = 0; i < $1; ++i)); do
    # Each text is new, and as long as the last.
    sed -i "\$s/.*/# $EPOCHREALTIME/" "$CLUSTER/steward.yaml"
    wait_until cmp "$CLUSTER/steward.yaml" "$CLUSTER/state/steward.last-good.yaml"
  done
}

# A reload takes over a second, so RELOADS=1000 takes half an hour.
bench_memory() {
  local round way worker workers jobs=$((${SUBMISSIONS:-100000} / 5)) reloads=$((${RELOADS:-50} / 5)) plugins
  plugins=$STEWARD_BUILD/tests/bench:$(sed -n 's|^SLURM_FULL_LIBRARY:FILEPATH=\(.*\)/.*|\1|p' "$STEWARD_BUILD/CMakeCache.txt")
  make_users 400 1
  for way in stock steward; do
    big_cluster $way 1000 MinJobAge=2 SchedulerParameters=defer "PluginDir=$plugins" JobSubmitPlugins=heap \
      < <(guarantees_policy 20 && echo '#')
  done
  for round in {0..5}; do
    workers=()
    for way in stock steward; do
      churn $way $((round == 0 ? 2000 : jobs)) &
      workers+=($!)
    done
    reload $((round == 0 ? 5 : reloads))
    for worker in "${workers[@]}"; do wait "$worker"; done
    printf '%6d submissions and %4d reloads after a warm-up: heap MB:' $((round * jobs)) $((round * reloads))
    for way in stock steward; do
      switch $way
      WAIT=300 wait_until is_purged
      printf ' %s %s' $way "$(heap_mb)"
    done
    echo
  done
}
