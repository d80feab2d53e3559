#!/usr/bin/env bats
# A seeded workload with every kind of change, and a checker that shares no code with Steward.
# For a long run, set SOAK_STEPS, and SOAK_SEED for another workload.

setup() {
  load helpers
  load guarantees
  new_cluster
  add_nodes 'n[1-4]'
  add_nodes n5 State=CLOUD
  add_nodes 's[1-2]'
  conf 'PartitionName=main Nodes=n[1-5] Default=YES' 'PartitionName=shared Nodes=s[1-2]'
  with_power_saving
  conf SuspendExcNodes='n[1-4],s[1-2]'
  add_holders
  set_count 2
}

set_count() {
  COUNT=$1
  echo "{version: 1, guarantees: {alpha: {users: alpha, count: $1}, beta: {users: beta, cpus: 5, from: shared}}}" | policy
}

# Prints by how much alpha's nodes and beta's CPUs fall short, whether a job can end and free
# nothing (it is on a drained node, or shares CPUs with a suspended one), and the number of jobs that
# fit and yet wait.
# A node that is taken out is in OUT. Only the first in a holder's queue is sure to start.
audit_cluster() {
  squeue -ah -t PD,R,S,CF -S -p,i -o '%u %t %P %D %C %i %N' | awk -v count="$COUNT" -v out="$OUT" '
    function each_node(list, found,   parts, ends, i, n) {
      delete found
      prefix = substr(list, 1, 1)
      gsub(/[][a-z]/, "", list)
      for (i = split(list, parts, ","); i > 0; --i)
        for (n = ends[split(parts[i], ends, "-")]; n >= ends[1]; --n) found[prefix n]
    }
    $2 == "PD" && !(($1, $3) in first) { first[$1, $3] = $6 ~ /\+/ ? 99 : $3 == "main" ? $4 : $5 }
    $2 != "PD" {
      each_node($7, on)
      for (node in on) {
        cpus[node] += $5 / $4
        if ($1 == "beta" && $3 == "shared") used += $5 / $4
        if ($1 == "alpha") is_own[node] = 1
      }
    }
    END {
      for (i = 1; i <= 5; ++i) if (!index(out, "n" i)) idle += !cpus["n" i]
      for (i = 1; i <= 5; ++i) if (is_own["n" i] && !index(out, "reserved:n" i)) ++own
      for (i = 1; i <= 2; ++i) if (cpus["s" i] < 4) free += 4 - cpus["s" i]
      for (node in cpus) if (cpus[node] > 4 || (is_own[node] && out == "drained:" node)) frees_nothing = 1
      nodes = count - own - idle; share = 5 - used - free
      waiting = (("alpha", "main") in first && first["alpha", "main"] <= count - own && first["alpha", "main"] <= idle)
      waiting += (("beta", "shared") in first && first["beta", "shared"] == 1 && used < 5 && free > 0)
      print (nodes > 0 ? nodes : 0), (share > 0 ? share : 0), frees_nothing + 0, waiting
    }'
}

is_settled() { [[ -z $(squeue -ah -t CG) && $(audit_cluster) == *' 0' ]]; }

# on_any_job STATES COMMAND...: the die is cast here, since a subshell's is not seeded.
on_any_job() {
  local pick=$RANDOM
  squeue -ah -t "$1" -S i -o %i | grep -v '[+[]' |
    awk -v pick="$pick" '{ id[NR] = $1 } END { if (NR) print id[pick % NR + 1] }' | xargs -r "${@:2}"
}

arrive() {
  local users=(alpha beta olga omar) user
  user=${users[RANDOM % 4]}
  case $((RANDOM % 8)) in
    0 | 1 | 2) job "$user" --exclusive -t 60 -N$((RANDOM % 2 + 1)) ;;
    3) job "$user" --exclusive -t 60 --array=1-2 ;;
    4) job "$user" --exclusive -t 60 : --exclusive -t 60 ;;
    5) job "$user" -p shared -t 60 --array=1-3 ;;
    *) job "$user" -p shared -t 60 -N1 -c$((RANDOM % 3 + 1)) ;;
  esac
}

# Takes a node out or puts it back, or changes the guarantee. Each may leave a guarantee short.
disturb() {
  local node=n$((RANDOM % 4 + 1))
  if [[ $OUT == drained:* ]]; then
    scontrol update node="${OUT#*:}" state=resume && OUT=
  elif [[ $OUT == reserved:* ]]; then
    scontrol delete reservation=soak && OUT=
  elif ((RANDOM % 3 == 0)); then
    set_count $((3 - COUNT)) && wait_until policy_is_current
  elif ((RANDOM % 2 == 0)); then
    scontrol update node=$node state=drain reason=soak && OUT=drained:$node
  else
    reserve soak Nodes=$node Flags=IGNORE_JOBS duration=600 && OUT=reserved:$node
  fi
}

@test "no start ever costs a guarantee anything, no fitting job waits, and the queue drains" {
  start
  RANDOM=${SOAK_SEED:-1} OUT='' allowed=0 allowed_cpus=0 is_excused=0
  for ((step = 0; step < ${SOAK_STEPS:-40}; ++step)); do
    case $((RANDOM % 10)) in
      0 | 1 | 2 | 3) arrive ;;
      4 | 5 | 6) on_any_job R,S scancel ;;
      7) on_any_job R scontrol suspend ;;
      *)
        disturb
        # What a change takes away it takes at once: a node at the most.
        allowed=$((allowed + 1))
        ;;
    esac
    wait_until is_settled
    read -r nodes cpus frees_nothing _ < <(audit_cluster)
    echo "step $step: short by $nodes nodes, at most $allowed, and $cpus CPUs, at most $allowed_cpus"
    ((is_excused || (nodes <= allowed && cpus <= allowed_cpus)))
    allowed=$nodes allowed_cpus=$cpus is_excused=$frees_nothing
  done
  [[ -z $OUT ]] || disturb
  # Every job that was accepted starts, once those before it end.
  until queue_is_empty; do
    wait_until sh -c 'squeue -ah -t R,S,CF | grep -q . || ! squeue -ah | grep -q .'
    squeue -ah -t R,S,CF -o %i | xargs -r scancel
  done
}
