# shellcheck shell=bash
# One job_submit call, timed inside the controller by a plugin on each side of it.

# routing_cluster NAME OWNERS PLUGIN: lab0 is everyone's parent, and each owner has two nodes.
routing_cluster() {
  open "$1"
  conf "NodeName=n[0-$(($2 * 2 - 1))] NodeAddr=127.0.0.1 CPUs=4 RealMemory=4000 State=CLOUD"
  {
    sed -n '/^version/p; /^classes/,/long:/p' "$EXAMPLES/owners.yaml"
    echo owners:
    seq 0 $(($2 - 1)) | awk '{ printf "  lab%d: {groups: lab%d, nodes: \"n[%d-%d]\"%s}\n", $1, $1, 2 * $1, 2 * $1 + 1, $1 ? ", parent: lab0" : "" }'
  } >"$CLUSTER/steward.yaml"
  steward config >"$CLUSTER/generated"
  sed "s|^PluginDir=|&$STEWARD_BUILD/tests/bench:|; s/^JobSubmitPlugins=.*/JobSubmitPlugins=before,$3,after/; s/,nothing,/,/" \
    "$CLUSTER/generated" >>"$SLURM_CONF"
  if [[ $3 != steward ]]; then
    sed -i '/^NodeFeaturesPlugins/d; s|:[^:]*/slurm-steward/select||' "$SLURM_CONF"
    cp "$BENCH/job_submit.lua" "$CLUSTER"
  fi
  WAIT=600 start_controller
}

# clocked NAME FILE COUNT [ROUND]: appends the microseconds of each call. The users are those of its
# owners. Each round has another time limit and, with 2,000 owners, other users.
clocked() {
  local owners=${1#*-} round=${4:-0}
  switch "$1"
  : >"$CLUSTER/clock"
  submit "$((owners * 100000 + (owners > 400 ? round % 5 * 400 : 0)))" "$3" "users=$((owners > 400 ? owners : 400))" \
    "minutes=$((60 + round))" hold=1 >/dev/null
  cat "$CLUSTER/clock" >>"$2"
}

bench_submit() {
  local out=$SANDBOX/submit kind round name names=(nothing-3 lua-3 steward-3 lua-200 steward-200 steward-2000)
  make_users 1 2000
  add_users 300000 400 3
  add_users 20000000 400 200
  for name in "${names[@]}"; do
    [[ $name != *-2000 ]] || add_users 200000000 50000 2000 # Last, or Lua would have to keep them all.
    routing_cluster "$name" "${name#*-}" "${name%-*}"
    clocked "$name" /dev/null "$([[ $name == *-2000 ]] && echo 2000 || echo 400)"
  done
  # Both must give the same answer, or the race means nothing.
  for name in 3 200; do
    diff <(switch lua-$name && squeue -ah -o '%U %P' | sort) <(switch steward-$name && squeue -ah -o '%U %P' | sort)
  done
  for round in {1..5}; do
    for kind in new repeated; do
      for name in "${names[@]}"; do clocked "$name" "$out.$name.$kind" 400 "$round"; done
    done
  done
  for name in lua steward; do clocked "$name-3" /dev/null 600; done
  for round in {1..20}; do
    for name in lua steward; do clocked "$name-3" "$out.$name-bursts" 25 "$round"; done
    sleep 1
  done

  for kind in new repeated; do
    for name in "${names[@]}"; do report "$kind job, ${name%-*}, ${name#*-} owners" us "$out.$name.$kind"; done
    for name in 3 200; do ratio "$name owners, Lua / Steward" "$out.lua-$name.$kind" "$out.steward-$name.$kind"; done
    ratio '2,000 owners / 3 owners' "$out.steward-2000.$kind" "$out.steward-3.$kind"
  done
  for name in lua steward; do report "new jobs in bursts with 5,000 queued, $name" us "$out.$name-bursts"; done
  ratio 'p99 in bursts, Lua / Steward' "$out.lua-bursts" "$out.steward-bursts" 0.99
  make_users 1 1
}
