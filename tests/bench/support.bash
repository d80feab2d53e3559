# shellcheck shell=bash
# Several controllers side by side, and the arithmetic.

declare -gA CLUSTERS
NEXT_PORT=7000

# open NAME: a new cluster, which `switch NAME` returns to.
open() {
  cluster_init
  CLUSTERS[$1]=$CLUSTER
  NEXT_PORT=$((NEXT_PORT + 1))
  conf "SlurmctldPort=$NEXT_PORT" MaxJobCount=200000 SlurmctldDebug=error MessageTimeout=60
}

switch() {
  CLUSTER=${CLUSTERS[$1]}
  export SLURM_CONF=$CLUSTER/slurm.conf
  cd "$CLUSTER/work" || return
}

# big_cluster NAME COUNT: idle nodes without slurmd, in ten weights. The heavier 70% have a feature.
# A name that starts with "stock" gets no Steward. Standard input is the policy.
# POOL gives the partition fewer nodes than all.
big_cluster() {
  local tenth=$(($2 / 10)) i
  open "$1"
  conf SlurmdTimeout=0 "PartitionName=main Nodes=${POOL:-ALL} Default=YES" "${@:3}"
  for i in {1..10}; do
    conf "NodeName=n[$((tenth * (i - 1) + 1))-$((tenth * i))] NodeAddr=127.0.0.1 CPUs=4 RealMemory=4000 Weight=${i}0 State=FUTURE Features=$( ((i >= 4)) && echo heavy || echo light)"
  done
  cat >"$CLUSTER/steward.yaml"
  [[ $1 == stock* ]] || use_steward
  WAIT=300 start_controller
  # The controller asks all nodes to register in its first seconds, and must not see them yet.
  sleep 5
  scontrol update "node=n[1-$2]" state=down reason=benchmark
  scontrol update "node=n[1-$2]" state=idle
}

guarantees_policy() {
  echo '{version: 1, guarantees: {'
  seq 0 $(($1 - 1)) | sed 's/.*/g&: {users: u&, count: 10},/'
  echo '}}'
}

submit() { "$STEWARD_BUILD/tests/submit" "$@"; }

# timed FILE COMMAND...: appends its milliseconds.
timed() {
  local start=${EPOCHREALTIME/./}
  "${@:2}" >/dev/null
  echo "$((${EPOCHREALTIME/./} - start))e-3" >>"$1"
}

# quantile FRACTION FILE
quantile() { sort -g "$2" | awk -v q="$1" '{ v[NR] = $1 } END { i = int(q * NR + 0.999); printf "%.8g\n", v[i < 1 ? 1 : i] }'; }

# report LABEL UNIT FILE
report() {
  printf '%-52s median %8s %s  quartiles %s to %s  p99 %s  n=%d\n' "$1" "$(quantile 0.5 "$3")" "$2" \
    "$(quantile 0.25 "$3")" "$(quantile 0.75 "$3")" "$(quantile 0.99 "$3")" "$(wc -l <"$3")"
}

# ratio LABEL FILE FILE [FRACTION]
ratio() {
  awk -v label="$1" -v a="$(quantile "${4:-0.5}" "$2")" -v b="$(quantile "${4:-0.5}" "$3")" \
    'BEGIN { printf "  => %s: %.2f\n", label, a / b }'
}

# make_users COUNT GROUPS: uids from 100000, spread over the primary groups lab0...
make_users() {
  edit_in_place /etc/passwd '/^u[0-9]/d'
  edit_in_place /etc/group '/^lab[0-9]/d'
  seq 0 $(($2 - 1)) | awk '{ print "lab" $1 ":x:" 100000 + $1 ":" }' >>/etc/group
  add_users 100000 "$1" "$2"
}

# add_users FIRST_UID COUNT GROUPS: the first user of make_users is u0.
add_users() {
  seq 0 $(($2 - 1)) | awk -v first="$1" -v groups="$3" \
    '{ printf "u%d:x:%d:%d::/:/bin/sh\n", first - 100000 + $1, first + $1, 100000 + $1 % groups }' >>/etc/passwd
}
