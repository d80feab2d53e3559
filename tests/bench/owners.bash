# shellcheck shell=bash
# The largest condo: 50,000 nodes and 2,000 owners, beside a stock controller with the same partitions.

# The controller's processor time in milliseconds, with that of its threads that have ended.
controller_cpu() {
  awk -v tick="$(getconf CLK_TCK)" '{ print ($14 + $15) * 1000 / tick }' "/proc/$(<"$CLUSTER/run/slurmctld.pid")/stat"
}

# Twenty faculties, each the parent of the 99 labs after it.
many_owners() {
  echo 'version: 1'
  echo 'classes: {short: {max_time: 4h, runs_on: any}, long: {max_time: 100h, runs_on: affiliated}}'
  echo 'owners:'
  seq 0 1999 | awk '{ printf "  o%d: {groups: lab%d, nodes: \"n[%d-%d]\"%s}\n", $1, $1, $1 * 25 + 1, $1 * 25 + 25, $1 % 100 ? ", parent: o" ($1 - $1 % 100) : "" }'
}

reweigh_and_submit() {
  scontrol update "node=n$1" "weight=$((1000 + $1))"
  submit 100001 1 hold=1 >/dev/null
}

# measure_condo stock|steward FILE: appends to FILE.start, FILE.weight and FILE.reconfigure.
measure_condo() {
  local node before after
  open "$1"
  conf SlurmdTimeout=0 'NodeName=n[1-50000] NodeAddr=127.0.0.1 CPUs=4 RealMemory=4000 State=CLOUD'
  # Without power saving, a reconfigured controller calls every node, until it runs out of threads.
  conf SuspendTime=600 SuspendProgram=/bin/true ResumeProgram=/bin/true
  many_owners >"$CLUSTER/steward.yaml"
  use_steward
  [[ $1 == steward ]] || sed -i '/^PartitionName/!d' "$CLUSTER/steward.conf"
  # start_controller waits for sinfo, which needs minutes for so many partitions.
  daemon slurmctld "$(command -v slurmctld)" -D
  WAIT=300 wait_until submit 100001 1 hold=1
  sleep 3 # Steward's threads bind and review the policy after the start.
  before=$(controller_cpu)
  echo "$before" >>"$2.start"

  for node in {1..10}; do reweigh_and_submit "$node" && sleep 0.25; done
  after=$(controller_cpu)
  echo $(((after - before) / 10)) >>"$2.weight"

  before=$after
  scontrol reconfigure
  WAIT=300 wait_until submit 100001 1 hold=1
  sleep 3
  after=$(controller_cpu)
  echo $((after - before)) >>"$2.reconfigure"
  cluster_stop
}

bench_owners() {
  local out=$SANDBOX/owners way work
  make_users 2000 2000
  for _ in $(seq "${ROUNDS:-3}"); do
    for way in stock steward; do measure_condo $way "$out.$way"; done
  done
  for work in start weight reconfigure; do
    for way in stock steward; do report "$work, processor time, $way" ms "$out.$way.$work"; done
    ratio 'Steward / stock' "$out.steward.$work" "$out.stock.$work"
  done
}
