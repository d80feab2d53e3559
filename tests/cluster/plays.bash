# shellcheck shell=bash
# Plays a few jobs on virtual time, and tells what became of each.

export TZ=UTC

# deal_site POOL [SETTING...]: gen1-2, a1-2 and b1-2, of 4 CPUs each. The partition general has POOL.
deal_site() {
  new_cluster
  sed -i /^SchedulerParameters/d "$SLURM_CONF"
  touch "$CLUSTER/log/slurmctld.out"
  add_nodes 'gen[1-2]' ${GRES:+"Gres=$GRES"}
  add_nodes 'a[1-2]'
  add_nodes 'b[1-2]'
  conf GresTypes=gpu "PartitionName=general Nodes=$1 Default=YES MaxTime=2-0 PriorityTier=5 PreemptMode=OFF" "${@:2}"
  conf PriorityCalcPeriod=120 # Fair share saves a file for each period, also of those that are skipped.
  add_user geo geology
  add_user bio biology
  add_user cleo
  add_user stu students
  DATABASE=null
  EVENTS=[]
}

# with_qos ROW...: each is a row of `sacctmgr show qos`, in JSON. Every user has them all.
with_qos() {
  conf AccountingStorageType=accounting_storage/slurmdbd AccountingStorageEnforce=associations,limits,qos \
    AccountingStorageTRES=gres/gpu
  DATABASE=$(jq -nc '{qos: $ARGS.positional, associations: ["geo", "bio", "cleo", "stu"] | map({user: ., account: "all"})}' \
    --jsonargs "$@")
}

# play: each line of input is NAME TIME USER MINUTES OPTIONS. The job runs for so many minutes, which
# is one less than its limit unless the options, in JSON, give a `time`.
play() {
  local folder=$CLUSTER/play users
  mkdir -p "$folder"
  jq -Rc 'capture("(?<tag>\\S+) +(?<at>\\S+) +(?<user>\\S+) +(?<runs>\\S+) *(?<options>.*)") | (.runs | tonumber) as $runs |
    {tag, user, at: (.at + ":00Z" | fromdate), runs: ($runs * 60),
     parts: [{time: ($runs + 1)} + (if .options == "" then {} else .options | fromjson end)]}' >"$folder/jobs.jsonl"
  users=$(for user in geo bio cleo stu; do id -Gn $user; done | jq -Rc 'split(" ") | {name: .[0], groups: .}' | jq -sc .)
  jq -sc --argjson users "$users" --argjson database "$DATABASE" --argjson events "$EVENTS" \
    '{start: .[0].at, look_every: 1000000000, users: $users, events: $events} + if $database then {$database} else {} end' \
    "$folder/jobs.jsonl" >"$folder/scenario.json"
  cp "$SLURM_CONF" "$CLUSTER/steward.yaml" "$folder"
  steward config >"$folder/more.conf"
  "$STEWARD_BUILD/tests/drive" "$folder" "$SANDBOX/steward/lib/slurm-steward/simulator/virtual_time.so" >records.jsonl
  lacks "$(tail -n 1 records.jsonl | jq -r '.errors[]')" '^steward:'
}

# fate NAME: its story, to the minute, such as `2027-03-01T08:00 lab a1, 08:30 preempted, 09:00 pool n1`.
fate() {
  jq -sr --arg tag "$1" '[.[] | select(.tag == $tag) | (.at | todate[:16]) as $at |
    if .is == "start" then "\($at) \(.partition) \(.nodes | keys | join(","))"
    elif .is == "end" and .state != "COMPLETED" then "\($at) \(.state | ascii_downcase)"
    elif .is == "refusal" or .is == "stuck" then .is else empty end] |
    .[0][:11] as $day | [.[0]] + (.[1:] | map(ltrimstr($day))) | join(", ")' records.jsonl
}

# fares NAME PATTERN: its story matches the glob.
fares() {
  local story
  story=$(fate "$1")
  # shellcheck disable=SC2053 # a glob
  [[ $story == $2 ]] || same "$1: $story" "$2"
}
