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
  sed "s|^PluginDir=|&$STEWARD_BUILD/tests/bench:|; s/^JobSubmitPlugins=.*/JobSubmitPlugins=before,$3,after/" "$CLUSTER/generated" >>"$SLURM_CONF"
  if [[ $3 == lua ]]; then
    sed -i '/^NodeFeaturesPlugins/d; s|:[^:]*/slurm-steward/select||' "$SLURM_CONF"
    cp "$BENCH/job_submit.lua" "$CLUSTER"
  fi
  WAIT=600 start_controller
}

# clocked FILE COUNT USERS: appends the microseconds of each call.
clocked() {
  : >"$CLUSTER/clock"
  submit 100000 "$2" "users=$3" hold=1 >/dev/null
  cat "$CLUSTER/clock" >>"$1"
}

bench_submit() {
  local out=$SANDBOX/submit name owners
  make_users 400 3
  for name in lua steward; do routing_cluster "$name-3" 3 $name && clocked /dev/null 400 400; done
  # Both must give the same answer, or the race means nothing.
  diff <(switch lua-3 && squeue -h -o '%U %P' | sort) <(switch steward-3 && squeue -h -o '%U %P' | sort)
  for _ in {1..5}; do
    for name in lua steward; do switch "$name-3" && clocked "$out.$name-3" 200 400; done
  done
  for name in lua steward; do switch "$name-3" && clocked /dev/null 3600 400; done
  for _ in {1..20}; do
    for name in lua steward; do switch "$name-3" && clocked "$out.$name-bursts" 25 400; done
    sleep 1
  done
  for name in lua steward; do switch "$name-3" && stop_daemon slurmctld KILL; done

  make_users 400 200
  for name in lua steward; do routing_cluster "$name-200" 200 $name && clocked /dev/null 400 400; done
  for _ in {1..5}; do
    for name in lua steward; do switch "$name-200" && clocked "$out.$name-200" 200 400; done
  done
  cluster_stop
  make_users 50000 2000
  routing_cluster steward-2000 2000 steward
  clocked /dev/null 400 400
  clocked "$out.steward-2000" 1000 400

  for owners in 3 200 bursts; do
    for name in lua steward; do report "job_submit, $name, ${owners/%[0-9]/& owners}" us "$out.$name-$owners"; done
    [[ $owners == bursts ]] || ratio 'Lua / Steward' "$out.lua-$owners" "$out.steward-$owners"
  done
  ratio 'p99 with 5,000 queued, Lua / Steward' "$out.lua-bursts" "$out.steward-bursts" 0.99
  report 'job_submit, steward, 2,000 owners and 50,000 users' us "$out.steward-2000"
  ratio '2,000 owners / 3 owners' "$out.steward-2000" "$out.steward-3"
  make_users 1 1
}
