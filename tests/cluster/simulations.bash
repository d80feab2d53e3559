# shellcheck shell=bash
# For tests of `steward simulate`, which need a cluster's files and none of its daemons.

export TZ=UTC

# Two nodes of 4 CPUs, Slurm's default scheduler settings, and a policy that changes nothing.
small_site() {
  new_cluster
  sed -i /^SchedulerParameters/d "$SLURM_CONF"
  touch "$CLUSTER/log/slurmctld.out"
  add_nodes 'n[1-2]' "$@"
  conf 'PartitionName=main Nodes=ALL Default=YES PriorityTier=5'
  add_user ana physics
  add_user ben
  policy <<<'version: 1'
}

# trace [MORE_COLUMNS]: each line of input is ID|USER|HH:MM:SS|SECONDS|LIMIT|TRES, and those columns.
trace() {
  echo "JobID|User|Submit|ElapsedRaw|Timelimit|AllocTRES${1:+|$1}" >jobs.txt
  sed -E 's/^([^|]*\|[^|]*\|)/\12027-03-01T/' >>jobs.txt
}

simulate() { ANSWER=$(steward simulate --jobs jobs.txt --json "$@"); }
answer() { jq -cr "$1" <<<"$ANSWER"; }
notes() { answer '.notes[]'; }

# is_about FILTER NUMBER [MORE]: a start takes a few seconds, or waits for one of Slurm's timers.
is_about() {
  [[ $(answer "$1 | . >= $2 and . <= $2 + ${3:-10}") == true ]] || same "$(answer "$1")" "$2 to $(($2 + ${3:-10}))"
}
