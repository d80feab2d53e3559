# shellcheck shell=bash
# One job_submit call, timed inside the controller by a plugin on each side of it.

# rules_policy COUNT: copies of the twenty rules, under names of their own.
rules_policy() {
  local copy
  sed '/^  - /d' "$BENCH/rules.yaml"
  for ((copy = 0; copy < $1 / 20; ++copy)); do sed -n "s/^  - {name: /&$copy-/p" "$BENCH/rules.yaml"; done
}

# routing_cluster PLUGIN-OWNERS-RULES: lab0 is everyone's parent, and each owner has two nodes.
routing_cluster() {
  local plugin owners rules
  IFS=- read -r plugin owners rules <<<"$1"
  open "$1"
  conf "NodeName=n[0-$((owners * 2 - 1))] NodeAddr=127.0.0.1 CPUs=4 RealMemory=4000 State=CLOUD"
  ((rules == 0)) || conf 'NodeName=g NodeAddr=127.0.0.1 State=CLOUD' 'PartitionName=gpu Nodes=g' Licenses=scratch:9
  {
    sed -n '/^version/p; /^classes/,/long:/p' "$EXAMPLES/owners.yaml"
    echo owners:
    seq 0 $((owners - 1)) | awk '{ printf "  lab%d: {groups: lab%d, nodes: \"n[%d-%d]\"%s}\n", $1, $1, 2 * $1, 2 * $1 + 1, $1 ? ", parent: lab0" : "" }'
    ((rules == 0)) || rules_policy "$rules"
  } >"$CLUSTER/steward.yaml"
  steward config >"$CLUSTER/generated"
  sed "s|^PluginDir=|&$STEWARD_BUILD/tests/bench:|; s/^JobSubmitPlugins=.*/JobSubmitPlugins=before,$plugin,after/; s/,nothing,/,/" \
    "$CLUSTER/generated" >>"$SLURM_CONF"
  if [[ $plugin != steward ]]; then
    sed -i '/^NodeFeaturesPlugins/d; s|:[^:]*/slurm-steward/select||' "$SLURM_CONF"
    cp "$BENCH/job_submit.lua" "$CLUSTER"
    ((rules == 0)) || cat "$BENCH/rules.lua" >>"$CLUSTER/job_submit.lua"
  fi
  WAIT=600 start_controller
}

# clocked NAME FILE COUNT [ROUND]: appends the microseconds of each call. The users are those of its
# owners. Each round has another time limit and, with 2,000 owners, other users.
clocked() {
  local owners round=${4:-0}
  IFS=- read -r _ owners _ <<<"$1"
  switch "$1"
  : >"$CLUSTER/clock"
  submit "$((owners * 100000 + (owners > 400 ? round % 5 * 400 : 0)))" "$3" "users=$((owners > 400 ? owners : 400))" \
    "minutes=$((60 + round))" hold=1 >/dev/null
  cat "$CLUSTER/clock" >>"$2"
}

queue_of() { switch "$1" && squeue -ah -O UserID,Partition:60,TimeLimit,MinMemory,Requeue,Comment:40 | sort; }

bench_submit() {
  local out=$SANDBOX/submit round name plugin owners rules
  local names=(nothing-3-0 minimal-3-0 {lua,steward}-{3-0,3-20,200-0} steward-3-1000 steward-2000-0)
  make_users 1 2000
  add_users 300000 400 3
  add_users 20000000 400 200
  for name in "${names[@]}"; do
    [[ $name != *-2000-0 ]] || add_users 200000000 50000 2000 # Last, or Lua would have to keep them all.
    routing_cluster "$name"
    clocked "$name" /dev/null "$([[ $name == *-2000-0 ]] && echo 2000 || echo 400)"
  done
  # Both must give the same answer, or the race means nothing.
  for name in 3-0 3-20 200-0; do diff <(queue_of "lua-$name") <(queue_of "steward-$name"); done
  for round in {1..5}; do
    for name in "${names[@]}"; do clocked "$name" "$out.$name" 400 "$round"; done
  done
  for name in {lua,steward}-3-20; do clocked "$name" /dev/null 2600; done
  for round in {1..20}; do
    for name in {lua,steward}-3-20; do clocked "$name" "$out.$name-bursts" 25 "$round"; done
    sleep 1
  done

  for name in "${names[@]}"; do
    IFS=- read -r plugin owners rules <<<"$name"
    report "$plugin, $owners owners, $rules rules" us "$out.$name"
  done
  for name in 3 200; do ratio "$name owners, Lua / Steward" "$out.lua-$name-0" "$out.steward-$name-0"; done
  ratio '2,000 owners / 3 owners' "$out.steward-2000-0" "$out.steward-3-0"
  ratio '20 rules, Lua / Steward' "$out.lua-3-20" "$out.steward-3-20"
  ratio '1,000 rules / 20 rules' "$out.steward-3-1000" "$out.steward-3-20"
  for name in lua steward; do report "20 rules, in bursts with 5,000 queued, $name" us "$out.$name-3-20-bursts"; done
  ratio 'p99 in bursts, Lua / Steward' "$out.lua-3-20-bursts" "$out.steward-3-20-bursts" 0.99
  make_users 1 1
}
