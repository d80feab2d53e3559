# shellcheck shell=bash
# How long a client waits for the job lock, while 20,000 jobs are queued on 2,000 busy nodes.

# probe_backlog stock|steward plain|singleton
probe_backlog() {
  # A backfill pass holds the lock for seconds on both sides, which would hide all else.
  guarantees_policy 20 >"$SANDBOX/policy"
  big_cluster "$1" 2000 SchedulerParameters=bf_interval=-1,defer <"$SANDBOX/policy"
  submit 100020 "$([[ $1 == stock ]] && echo 200 || echo 180)" users=80 nodes=10 minutes=90 allocate=1 >/dev/null
  if [[ $2 == plain ]]; then
    submit 100020 20000 users=80 cpus=4 >/dev/null
  else
    submit 100000 1000 cpus=4 dependency=afterok:1 >/dev/null
    submit 100000 19000 cpus=4 dependency=singleton >/dev/null
  fi
  submit 0 1500 probe=1 >"$SANDBOX/$1.$2"
  report "$2, $1" us "$SANDBOX/$1.$2"
  cluster_stop
}

bench_backlog() {
  local queue side
  make_users 100 1
  for queue in plain singleton; do
    for side in stock steward; do probe_backlog $side $queue; done
    ratio "p99 with Steward over stock's" "$SANDBOX"/{steward,stock}.$queue 0.99
  done
}
