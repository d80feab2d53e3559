# shellcheck shell=bash
# The 13-node example with real slurmd, under each way to keep nodes for alpha and beta.

# The slurmd of clusters that run side by side need ports of their own.
own_ports() {
  sed -i -E "s/Port=\[20000-20012\]/Port=[$((NEXT_PORT * 20 - 120000))-$((NEXT_PORT * 20 - 119988))]/" "$SLURM_CONF"
}

# example_under stock|flex|caps|steward|lending [CONF...]
example_under() {
  open "$1"
  guarantees_cluster
  conf "${@:2}"
  [[ $1 == lending ]] || sed -i 's/, lend_up_to: 30m//' "$CLUSTER/steward.yaml"
  # In the replay a second stands for a minute, but no time limit can be under a minute.
  [[ $1 != lending ]] || sed -i 's/count: 4.*}/count: 4, lend_up_to: 10m}/' "$CLUSTER/steward.yaml"
  [[ $1 != steward && $1 != lending ]] || use_steward
  if [[ $1 == caps ]]; then
    start_accounting
    sacctmgr -i add account all >/dev/null
    sacctmgr -i add user alpha,beta account=all grptres=node=9 >/dev/null
    sacctmgr -i add user olga,omar account=all grptres=node=5 >/dev/null
    conf AccountingStorageEnforce=associations,limits
  fi
  own_ports
  cluster_start
  [[ $1 == flex ]] || return 0
  for user in alpha beta; do
    scontrol create reservation=$user users=$user start=now duration=infinite NodeCnt=4 Flags=FLEX,MAGNETIC >/dev/null
  done
}

is_running() { [[ $(squeue -h -j "$1" -o %t) == R ]]; }
is_over() { [[ -z $(squeue -h -u "$1") ]]; }

start_guaranteed_job() {
  local id
  id=$(as alpha sbatch --parsable -o /dev/null -N4 --exclusive -t 60 --nice=1000 --wrap 'exec sleep 1000')
  until is_running "$id"; do sleep 0.02; done
}

bench_start() {
  local out=$SANDBOX/start way
  for way in flex steward; do
    example_under $way
    as olga sbatch -Q -o /dev/null -N5 --exclusive -t 600 --wrap 'exec sleep 10000'
    submit "$(id -u olga)" 5000 nodes=3 >/dev/null
    for _ in {1..9}; do
      timed "$out.$way" start_guaranteed_job
      scancel -u alpha
      wait_until is_over alpha
    done
    report "start behind 5,000 jobs, $way" ms "$out.$way"
    cluster_stop
  done
}

# Lines of: arrival in seconds, user, nodes, seconds. Others submit throughout; holders now and then.
workload() {
  awk 'function draw(n) { seed = seed * 16807 % 2147483647; return seed % n }
    BEGIN {
      seed = 7
      for (t = 0; t < 100; t += 1 + draw(4)) print t, draw(2) ? "olga" : "omar", 1 + draw(4), draw(3) ? 3 + draw(8) : 12 + draw(10)
      for (t = 10; t < 100; t += 18 + draw(12)) for (n = 1 + draw(3); n > 0; --n) print t, "alpha", 2 + draw(3), 6 + draw(10)
      for (t = 15; t < 100; t += 20 + draw(12)) print t, "beta", 2 + draw(3), 6 + draw(10)
    }' | sort -sn
}

# submit_workload PACE: with so many seconds for each of its minutes.
submit_workload() {
  local start=$SECONDS at user nodes length
  while read -r at user nodes length; do
    at=$((at * $1))
    ((SECONDS - start >= at)) || sleep $((at - SECONDS + start))
    as "$user" sbatch -Q -o /dev/null "-N$nodes" --exclusive -t "$length" --wrap "sleep $((length * $1))"
  done < <(workload)
}

replay_one() {
  submit_workload 1
  WAIT=400 wait_until is_over alpha,beta,olga,omar
  SLURM_TIME_FORMAT=%s squeue -h -t all -o '%u %D %V %S %e' | sort -k3n
}

# A holder's wait counts from when its job fits its guarantee, given what else it is running.
summarise() {
  awk -v name="$1" -v plot="$2" '
    NR == 1 { zero = $3 }
    { who[NR] = $1; size[NR] = $2; sent[NR] = $3 - zero; from[NR] = $4 - zero; to[NR] = $5 - zero; if (to[NR] > last) last = to[NR] }
    END {
      for (j = 1; j <= NR; ++j) for (t = from[j]; t < to[j]; ++t) used[who[j] ~ /^o/ ? "others" : who[j], t] += size[j]
      for (t = 0; t <= last; ++t) {
        print t, used["alpha", t] + 0, used["beta", t] + 0, used["others", t] + 0 > plot
        if (t < 100) busy += used["alpha", t] + used["beta", t] + used["others", t]
      }
      for (j = 1; j <= NR; ++j) {
        if (who[j] ~ /^o/) { waited += from[j] - sent[j]; ++others; continue }
        wait = 0
        for (t = sent[j]; t < from[j]; ++t) wait += used[who[j], t] + size[j] <= 4
        if (wait > worst) worst = wait
      }
      printf "%-8s utilisation %2.0f%%  holders worst wait %2d s  others mean wait %3.0f s  all done after %d s\n", name, busy / 13, worst, waited / others, last
    }'
}

# The four clusters run at once: they spend their time asleep.
bench_replay() {
  local way ways=(caps flex steward lending) replays=()
  for way in "${ways[@]}"; do example_under "$way" "$EAGER_SCHEDULER" MinJobAge=1000; done
  for way in "${ways[@]}"; do
    (switch "$way" && replay_one | summarise "$way" "$SANDBOX/$way.nodes" >"$SANDBOX/$way.summary") &
    replays+=($!)
  done
  wait "${replays[@]}"
  for way in "${ways[@]}"; do cat "$SANDBOX/$way.summary"; done
  (cd "$SANDBOX" && gnuplot "$BENCH/replay.gnuplot") >"$STEWARD_BUILD/replay.png"
}
