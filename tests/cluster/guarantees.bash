# shellcheck shell=bash

start() { use_steward && cluster_start; }

# submit A9 [OPTION...]: whole nodes for an hour, for alpha, beta or olga.
submit() {
  local -A users=([A]=alpha [B]=beta [O]=olga)
  job "${users[${1:0:1}]}" "-N${1:1}" --exclusive -t 60 "${@:2}"
}

# Six nodes, of which alpha and beta have 2 each. The last two have the feature gpu.
small_cluster() {
  add_nodes 'n[1-4]'
  add_nodes 'n[5-6]' Features=gpu
  conf 'PartitionName=main Nodes=ALL Default=YES'
  add_holders
  sed 's/count: 4/count: 2/' "$EXAMPLES/guarantees.yaml" | policy
}

add_holders() { for user in alpha beta olga omar; do add_user $user; done; }

# Slurm's own schedulers start nothing, so whatever starts is started by Steward.
without_schedulers() { conf SchedulerParameters=sched_interval=-1,bf_interval=-1; }

# add_gpu_node NAME [Key=Value...]: it has 4 GPUs.
add_gpu_node() {
  add_nodes "$1" Gres=gpu:4 "${@:2}"
  conf GresTypes=gpu
  echo "NodeName=$1 Name=gpu File=/dev/null,/dev/zero,/dev/full,/dev/random" >>"$CLUSTER/gres.conf"
}

backfill_cycles() { sdiag | awk -F: '/Total cycles/ && ++seen == 2 { print $2 + 0 }'; }
has_backfilled() { (($(backfill_cycles) > $1)); }
# Backfill runs only after a change, so this is for when there has been one, and some job is pending.
after_backfill() { wait_until has_backfilled "$(backfill_cycles)"; }

# status_of GUARANTEE FIELD...: from its first row.
status_of() {
  steward status --json | jq -r --arg name "$1" --args \
    '[.guarantees[] | select(.guarantee == $name)][0] as $row | [$row[$ARGS.positional[]] | tostring] | join(" ")' "${@:2}"
}

running_cpus() { squeue -ah -t RUNNING -u "$1" -o %C | awk '{ n += $1 } END { print n + 0 }'; }
running_jobs() { squeue -ah -t RUNNING -u "$1" -o %i | wc -l; }
