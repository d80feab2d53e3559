#!/usr/bin/env bats
# `steward report` on weeks that are long past, whatever has happened to the site since.

setup() {
  load helpers
  load pasts
  new_cluster
  add_nodes 'bio1,chem1,pool1'
  conf PreemptType=preempt/partition_prio PreemptMode=REQUEUE \
    'PartitionName=general Nodes=pool1 Default=YES PriorityTier=5' \
    'PartitionName=bio Nodes=bio1 AllowAccounts=bio PriorityTier=5' \
    'PartitionName=guest Nodes=bio1,chem1 AllowAccounts=visitors'
  add_user bo
  add_user cy chem
  start_accounting
  sacctmgr -iQ add account bio,public,visitors
  sacctmgr -iQ add account grant parent=bio
  sacctmgr -iQ add user bo account=bio,grant,visitors
  sacctmgr -iQ add user cy account=public
  policy <<'YAML'
version: 1
owners:
  bio: {partition: bio}
  chem: {groups: chem, nodes: chem1, until: 2099-06-30}
  -1e5: {users: root}
classes: {spare: {max_time: 1d, runs_on: any, preempt: requeue, partition: guest}}
guarantees: {share: {owner: chem, cpus: 2, from: general}}
YAML
  past_jobs <<'JOBS'
1 bo grant bio bio1 4 0 1 11
2 bo visitors guest chem1 2 20 23 28
3 cy public general pool1 2 30 32 36
4 cy public general pool1 4 40 40 41
JOBS
}

# shellcheck disable=SC2046 # two options
report() { steward report $(period 0 100) "$@"; }
hours_of() { jq -c "$1 | map_values(. / 3600)" <<<"$REPORT"; }

@test "a period's figures stay when a lab buys, is resized, and leaves with its nodes and people" {
  use_steward
  start_controller
  backdate_controller
  past_outage bio1 50 60
  past_outage chem1 50 60 4098 # Only powered down.
  past_reservation 1 bio1 55 65 1
  REPORT=$(report --json)
  same "$(hours_of .owners[0].cpu_seconds)" '{"own":40,"lent":0,"borrowed":10,"idle":300,"pool":0,"capacity":400,"down":60}'
  same "$(hours_of .owners[1].cpu_seconds)" '{"own":0,"lent":10,"borrowed":0,"idle":390,"pool":12,"capacity":400,"down":0}'
  same "$(hours_of .pools[0].cpu_seconds)" '{"used":12,"idle":388,"down":0,"capacity":400}'
  same "$(jq -c '.owners[0].waits | map_values(floor)' <<<"$REPORT")" '{"jobs":2,"mean":7200,"median":3600,"p95":10800,"max":10800}'
  same "$(jq -c '.guarantees[] | [.owner, .kept, .fitting_jobs, .longest_wait, .longest_wait_job, .within_seconds / 3600]' <<<"$REPORT")" \
    '["chem",false,1,7200,3,10]'
  same "$(jq -c '[.sure_since, .notes]' <<<"$REPORT")" "[$ORIGIN,[]]"
  contains "$(steward report --start "$(at -24)" --end "$(at 100)" 2>&1)" "figures are sure only from $(at 0 | sed 's/T/ /; s/:00$//')"

  contains "$(report --owner chem)" 'chem owns 1 node with 4 CPUs, until 2099-06-30, and a guarantee of 2 CPUs, until 2099-06-30.'
  report --owner chem --html page.html
  lacks "$(cat page.html && report --owner chem --json && report --owner chem --csv)" '\bbio|1e5'
  run -0 report --csv
  contains "${lines[0]}" owner,parent,unit,own,lent,borrowed,idle,pool,down,started,mean_wait
  contains "$output" $'\nbio,,cpu-hours,40.0,0.0,10.0,300.0,0.0,60.0,2,7200,'
  contains "$output" $'\n\'-1e5,,cpu-hours,'

  add_nodes bio2
  sed -i 's/bio Nodes=bio1 AllowAccounts=bio/bio Nodes=bio[1-2] AllowAccounts=public/; s/CPUs=4/CPUs=8/' "$SLURM_CONF"
  restart_controller
  wait_until test -e "$CLUSTER/state/steward.history/00000002.record"
  diff <(echo "$REPORT") <(report --json)

  stop_daemon slurmctld
  sed -i '/^PartitionName=\(bio\|guest\)/d; s/^NodeName=bio1,chem1,pool1 \(.*\)Port=[^ ]*/NodeName=pool1 \1/' "$SLURM_CONF"
  policy <<<'version: 1'
  use_steward
  start_controller
  sacctmgr -iQ delete user bo
  sacctmgr -iQ delete account grant
  edit_in_place /etc/passwd /^bo:/d
  diff <(jq 'del(.notes)' <<<"$REPORT") <(report --json | jq 'del(.notes)')
  contains "$(report --owner bio)" 'In this period it used 40 CPU-hours on its nodes, lent nothing and borrowed 10 CPU-hours'
  refused 'there was no owner or guarantee boi' report --owner boi
}

@test "without a history, and under slurmdbd's own limits, the report says what it knows" {
  restart_database_with MaxQueryTimeRange=6:00:00
  REPORT=$(as cy steward report --start "$(at 0)" --end "$(at 100)" --json)
  same "$(jq '.total.cpu_seconds.used / 3600' <<<"$REPORT")" 62
  contains "$REPORT" 'ownership is taken from the policy and the partitions as they are today'

  sed -i '/^PartitionName=bio/d' "$SLURM_CONF"
  REPORT=$(report --json)
  same "$(hours_of '.owners[0].cpu_seconds | {own, idle}')" '{"own":40,"idle":360}'
  contains "$REPORT" 'partition bio is gone'

  # Until a purge has run, the jobs count.
  restart_database_with PurgeJobAfter=18days PrivateData=events
  same "$(report --json | jq .start)" "$ORIGIN"
  sql 'delete from sandbox_job_table'
  REPORT=$(as cy steward report --start "$(at 0)" --end "$(at 96)" --json)
  same "$(jq -c '[.start, .total.cpu_seconds.down]' <<<"$REPORT")" "[$((ORIGIN + 2 * 86400)),null]"
  contains "$REPORT" 'so the first 2 of the 4 days are left out'
  refused 'slurmdbd has purged the jobs of this period' steward report --start "$(at 0)" --end "$(at 24)"
}
