#!/usr/bin/env bats
# A site's first policy and its edits: the order of plugins, the check of a draft, and a simulated day.

setup() {
  load helpers
  load simulations
  new_cluster
  touch "$CLUSTER/log/slurmctld.out"
  add_user ada lab
  add_user gus
}

lab_site() {
  add_nodes c1,l1
  conf 'PartitionName=general Nodes=c1 Default=YES' 'PartitionName=lab Nodes=l1 AllowGroups=lab'
  echo '{version: 1, owners: {lab: {partition: lab}}}' | policy
}

order() { use_steward 2>/dev/null && sed -n 's/^JobSubmitPlugins=//p' "$CLUSTER/steward.conf"; }
site_has() { sed -i -e "1i $1" -e /^JobSubmitPlugins/Id "$SLURM_CONF"; }

@test "Steward goes last among the job_submit plugins, unless the site or its steward.conf has an order" {
  lab_site
  site_has JobSubmitPlugins=require_timelimit,lua
  contains "$(steward check --offline 2>&1)" 'job_submit/require_timelimit and lua runs before Steward'
  prints require_timelimit,lua,steward order
  contains "$(steward explain --offline --user ada 2>/dev/null)" 'did not run job_submit/require_timelimit and job_submit/lua'
  sed -i 's/^JobSubmitPlugins=.*/JobSubmitPlugins=steward,require_timelimit,lua/' "$CLUSTER/steward.conf"
  prints steward,require_timelimit,lua order
  sed -i /^Include/d "$SLURM_CONF"
  prints steward,require_timelimit,lua order
  site_has JobSubmitPlugins=require_timelimit,throttle,lua
  prints steward,require_timelimit,throttle,lua order
  site_has 'jobsubmitplugins = job_submit/lua,steward\r'
  prints lua,steward order
}

@test "a valid edit passes with its steps, and so does a repository on a host without the users" {
  lab_site
  use_steward
  cluster_start
  echo '{version: 1, owners: {lab: {partition: lab}}, classes: {short: {max_time: 4h, runs_on: any}}}' >new.yaml
  for edit in '' s/4h/2h/; do
    sed -i "$edit" new.yaml
    cp new.yaml next.yaml
    run -0 --separate-stderr steward check --strict --policy next.yaml --json
    mapfile -t steps < <(jq -r '.steps[]' <<<"$output")
    same "${steps[*]}" "mv next.yaml $CLUSTER/steward.yaml steward config -o $CLUSTER/steward.conf give steward.conf to every host scontrol reconfigure steward check"
    eval "${steps[0]}; ${steps[1]}"
    reconfigure
    wait_until steward check --strict
  done
  prints 'ok: 1 owner, 0 guarantees, 0 flavors, 0 expectations' steward check --policy "$CLUSTER/steward.yaml"
  sed -i 's/partition: lab/&, max_time: 1h/' new.yaml
  refused 'partition lab has MaxTime=UNLIMITED' steward check --policy new.yaml

  mkdir repository
  cd repository
  grep ^NodeName "$SLURM_CONF" >nodes.conf
  { grep -v '^NodeName\|^Include' "$SLURM_CONF" && echo 'Include nodes.conf'; } >slurm.conf
  echo '{version: 1, owners: {far: {groups: elsewhere, nodes: l1}}, ignore_partitions: lab}' >steward.yaml
  cluster_stop
  run -0 steward check --strict -f slurm.conf --policy steward.yaml
  contains "$output" "add 'Include steward.conf' at the end of slurm.conf"
  contains "$output" "note: this host knows none of the policy's users and groups (elsewhere)"
}

@test "accounts that Slurm does not enforce fail the check only where the policy relies on them" {
  add_nodes c1,l1,m1
  conf 'PartitionName=general Nodes=c1 Default=YES' 'PartitionName=lab Nodes=l1 AllowAccounts=lab'
  steward import --offline >draft.yaml
  contains "$(steward check --strict --offline --policy draft.yaml 2>&1)" 'note: an adopted partition names accounts'
  for owners in 'lab: {partition: lab, accounts: lab}' 'lab: {partition: lab, parent: top}, top: {groups: lab, nodes: m1}'; do
    echo "{version: 1, owners: {$owners}}" >draft.yaml
    refused 'the policy names accounts, but without' steward check --offline --policy draft.yaml
  done
}

@test "a reservation that leaves a guarantee short is warned of, and a shard counts as a GPU" {
  add_nodes 'c[1-2]'
  add_nodes g1 Gres=gpu:1,shard:4
  printf '%s\n' 'NodeName=g1 Name=gpu File=/dev/null' 'NodeName=g1 Name=shard Count=4' >"$CLUSTER/gres.conf"
  conf GresTypes=gpu,shard 'PartitionName=main Nodes=ALL Default=YES'
  echo '{version: 1, guarantees: {lab: {groups: lab, count: 1}}, flavors: {accel: {nodes: g1, only_for: "gpus>=1"}}}' | policy
  use_steward
  cluster_start
  prints g1 lands gus --gres=shard:1
  reserving() { steward reserve users=root start=now+1day duration=60 "$@" 2>&1; }
  lacks "$(reserving ReservationName=a Nodes=c1)" warning
  steward check --strict
  short='warning: guarantee lab cannot be kept during reservations a and b: it is short of 1 node'
  contains "$(reserving ReservationName=b Nodes=c2 --dry-run)" "$short"
  contains "$(reserving ReservationName=b Nodes=c2)" "$short"
  refused "${short#* }" steward check --strict
}

# A job every 8 minutes, of sizes that a seeded generator picks. Nobody names a partition.
day_of_jobs() {
  awk 'BEGIN {
    srand(7); split("ada bob eve gus", users); split("1 2 4 8", cpus)
    print "JobID|User|Submit|ElapsedRaw|Timelimit|AllocTRES"
    for (id = 1; id <= 168; ++id) {
      size = cpus[int(rand() * 4) + 1]; seconds = int(100 + rand() * 2700)
      memory = rand() < 0.5 ? ",mem=" size * int(500 + rand() * 3000) "M" : ""
      printf "%d|%s|2027-03-01T%02d:%02d:00|%d|%d|cpu=%d,node=1%s\n", id, users[int(rand() * 4) + 1], id * 8 / 60,
        id * 8 % 60, seconds, seconds / 60 + 5, size, memory
    }
  }' >jobs.txt
}

@test "in a simulated day, the draft refuses and resizes nobody's jobs, and members wait less" {
  sed -i /^SchedulerParameters/d "$SLURM_CONF"
  add_user bob whole
  add_user eve thrifty
  add_nodes 'c[1-2],l[1-3]' CPUs=8 RealMemory=32000
  conf SchedulerParameters=sched_interval=600,bf_interval=600 \
    'PartitionName=general Nodes=c[1-2] Default=YES MaxTime=2-0 DefMemPerCPU=4000 TRESBillingWeights=CPU=1' \
    'PartitionName=lab Nodes=l1 AllowGroups=lab DefMemPerCPU=1000 TRESBillingWeights=CPU=0 PriorityTier=2' \
    'PartitionName=whole Nodes=l2 AllowGroups=whole OverSubscribe=EXCLUSIVE PriorityTier=2' \
    'PartitionName=thrifty Nodes=l3 AllowGroups=thrifty MaxMemPerCPU=1000 MaxTime=30 PriorityTier=2'
  steward import --offline >draft.yaml
  day_of_jobs
  simulate --policy draft.yaml --against none
  same "$(answer '[.baseline, .candidate] | map([.waits.jobs, .refused, .unstarted, .lost_cpu_seconds]) | unique')" '[[168,0,0,0]]'
  same "$(answer '[.candidate.owners[].cpu_seconds]')" "$(answer '[.baseline.owners[].cpu_seconds]')"
  same "$(answer '.candidate.owners[0].waits.mean < .baseline.owners[0].waits.mean')" true
}
