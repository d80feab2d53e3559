# shellcheck shell=bash
# How fast `steward simulate` is, and how true.

# simulated_site NODES: of 8 CPUs, with Slurm's default scheduler settings. One CPU in eight is guaranteed.
simulated_site() {
  open simulated
  make_users 4 1
  conf "NodeName=n[1-$1] CPUs=8 RealMemory=8000" 'PartitionName=main Nodes=ALL Default=YES' MaxJobCount=10000 \
    AccountingStorageType=accounting_storage/slurmdbd AccountingStorageEnforce=associations,limits,qos \
    PriorityType=priority/multifactor PriorityWeightFairshare=10000 PriorityWeightAge=1000
  echo "{version: 1, guarantees: {lab: {users: u0, cpus: $1}}}" >"$CLUSTER/steward.yaml"
}

# time_simulation NODES JOBS SECONDS LOAD
time_simulation() {
  local seconds kilobytes
  simulated_site "$1"
  python3 "$BENCH/workload.py" "$@" >jobs.txt
  /usr/bin/time -o cost -f '%e %M' steward simulate --jobs jobs.txt --against none --json >answer
  read -r seconds kilobytes <cost
  # The mean length of the queue is the sum of the waits, over the time.
  jq -r --argjson wall "$seconds" --arg what "$1 nodes, $2 jobs in $3 s, load $4" --argjson kb "$kilobytes" '.candidate |
    "\($what): \($wall) s, \(.seconds / $wall | round) times real time, mean queue \(.waits.mean * .waits.jobs / .seconds | round), \($kb / 1024 | round) MB"' answer
}

bench_simulate() {
  local round
  for ((round = 0; round < ${ROUNDS:-3}; ++round)); do
    time_simulation 16 1000 86400 0.9
    time_simulation 500 5000 21600 0.9
  done
  time_simulation 16 2000 14400 0.8
  time_simulation 16 20000 144000 0.8
}

bench_simulate_queue() {
  time_simulation 500 1300 1500 1.6
  time_simulation 500 2000 8640 1.5
}

bench_simulate_day() { time_simulation 500 10000 86400 1.03; }

# Submits each job of jobs.txt at its time, and prints the mean wait once all have started.
play_in_real_time() {
  local user submitted run minutes tres offset='' pause
  while IFS='|' read -r _ user submitted run minutes tres; do
    submitted=$(date -d "$submitted" +%s)
    : "${offset:=$((EPOCHSECONDS + 2 - submitted))}"
    pause=$(((submitted + offset) * 1000000 + 500000 - ${EPOCHREALTIME/./}))
    ((pause <= 0)) || sleep "${pause}e-6"
    as "$user" sbatch -Q -o /dev/null -t "$minutes" -n "${tres#cpu=}" --wrap "exec sleep $run"
  done < <(tail -n +2 jobs.txt)
  WAIT=1800 wait_until sh -c '! squeue -ah -t PD | grep -q .'
  SLURM_TIME_FORMAT=%s squeue -ah -t all -o '%V %S' | awk '{ sum += $2 - $1 } END { printf "%.1f\n", sum / NR }'
}

bench_truth() {
  local side player players=()
  make_users 4 1
  for side in baseline candidate; do
    open $side
    echo $((NEXT_PORT * 20 - 110000)) >"$CLUSTER/run/port"
    add_nodes 'n[1-8]' CPUs=8 RealMemory=8000
    conf 'PartitionName=main Nodes=ALL Default=YES' MinJobAge=3600
    echo '{version: 1, guarantees: {lab: {users: u0, cpus: 8}}}' >"$CLUSTER/steward.yaml"
    [[ $side == baseline ]] || use_steward
    cluster_start
    python3 "$BENCH/workload.py" 8 150 480 1.1 "${SEED:-1}" >jobs.txt
    play_in_real_time >mean &
    players+=($!)
  done
  for player in "${players[@]}"; do wait "$player"; done
  steward simulate --jobs jobs.txt --against none --json >"$SANDBOX/answer"
  for side in baseline candidate; do
    switch $side
    jq -r --argjson real "$(<mean)" --arg side $side '.[$side].waits.mean |
      "\($side): mean wait \($real) s in real time, \(.) s simulated, \((. / $real - 1) * 1000 | round / 10)% off"' "$SANDBOX/answer"
  done
}

# The whole run, and then its second half, which begins with running jobs and a queue.
bench_history_truth() {
  local start from
  make_users 4 1
  open history_truth
  add_nodes 'n[1-8]' CPUs=8 RealMemory=8000
  start_accounting >/dev/null
  conf 'PartitionName=main Nodes=ALL Default=YES' MinJobAge=3600 PriorityType=priority/multifactor \
    PriorityWeightFairshare=10000 PriorityWeightAge=1000 PriorityCalcPeriod=1
  sacctmgr -iQ add account all >/dev/null
  sacctmgr -iQ add user u0,u1,u2,u3 account=all >/dev/null
  echo '{version: 1, guarantees: {lab: {users: u0, cpus: 8}}}' >"$CLUSTER/steward.yaml"
  use_steward
  cluster_start
  python3 "$BENCH/workload.py" 8 200 900 1.1 "${SEED:-1}" >jobs.txt
  start=$EPOCHSECONDS
  play_in_real_time >/dev/null
  WAIT=600 wait_until sh -c '! sacct -aXnP -S now-1day -o State | grep -qv COMPLETED'
  for from in 0 450; do
    steward simulate --start "uts$((start + from))" --json | jq -r --arg from $from '[.actual, .baseline | .waits] as [$real, $ours] |
      "from second \($from): \($real.jobs) jobs waited \($real.mean) s in real time, and \($ours.jobs) waited \($ours.mean) s simulated, \(($ours.mean / $real.mean - 1) * 1000 | round / 10)% off"'
  done
}
