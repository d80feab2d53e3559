#!/usr/bin/env bats
# What `steward simulate` reads and prints.

setup() {
  load helpers
  load simulations
  small_site
}

# Ben fills the cluster for an hour, twice over. Ana comes ten minutes later.
crowd() {
  trace <<'JOBS'
1|ben|08:00:00|3600|2:00:00|cpu=4,node=1
2|ben|08:00:00|3600|2:00:00|cpu=4,node=1
3|ana|08:10:00|600|20:00|cpu=4,node=1
JOBS
  echo '{version: 1, guarantees: {lab: {groups: physics, count: 1}}}' >deal.yaml
}

@test "a guarantee's holder waits less, and the others more" {
  crowd
  simulate --policy deal.yaml --against none
  is_about .baseline.guarantees[0].waits.max 3000
  same "$(answer '.candidate.guarantees[0] | [.guarantee, .waits.jobs, .waits.max]')" '["lab",1,0]'
  is_about .baseline.others.waits.max 0
  is_about .candidate.others.waits.max 3600
  same "$(answer '[.baseline, .candidate] | map([.waits.jobs, .cpu_seconds, .refused, .preempted, .policy])')" \
    '[[3,31200,0,0,null],[3,31200,0,0,"deal.yaml"]]'
  # 31,200 CPU-seconds on 8 CPUs, over 4,200 and 7,200 seconds.
  same "$(answer '[.baseline, .candidate] | map(.utilisation * 100 | round)')" '[93,54]'
  prints "$ANSWER" steward simulate --jobs - --json --policy deal.yaml --against none <jobs.txt

  run -0 steward simulate --jobs jobs.txt --policy deal.yaml
  same "$(xargs <<<"${lines[0]}")" 'JOBS_OF SIDE STARTED MEAN_WAIT MEDIAN P95 MAX USE REFUSED UNSTARTED PREEMPTED LOST_CPU_HOURS'
  [[ ${lines[3]} =~ ^guarantee:lab\ +baseline\ +1\ +0:50:0 ]]
  [[ ${lines[4]} =~ ^guarantee:lab\ +candidate\ +1\ +0:00:00 ]]
  contains "$output" 'The baseline is stock Slurm, and the candidate is deal.yaml.'
}

@test "the baseline is the policy in force, or the last good one while the file is broken" {
  crowd
  cp deal.yaml "$CLUSTER/steward.yaml"
  use_steward
  echo 'version: 1' >empty.yaml
  simulate --policy empty.yaml
  same "$(answer .baseline.policy)" "$CLUSTER/steward.yaml"
  is_about .baseline.waits.max 3600
  is_about .candidate.waits.max 3000

  policy <<<'version: one'
  refused steward.yaml:1 steward simulate --jobs jobs.txt --policy empty.yaml
  cp deal.yaml "$CLUSTER/state/steward.last-good.yaml"
  simulate --policy empty.yaml
  is_about .baseline.waits.max 3600
  simulate --policy deal.yaml --against empty.yaml
  is_about .baseline.waits.max 3000
}

@test "jobs are routed, and both sides are grouped by the candidate's owners" {
  add_nodes p1
  sed -i 's/Nodes=ALL/Nodes=n[1-2]/' "$SLURM_CONF"
  crowd
  policy <<<'{version: 1, owners: {physics: {groups: physics, nodes: p1}}}'
  simulate --against none
  same "$(answer '[.baseline, .candidate] | map(.owners[] | [.owner, .waits.jobs])')" '[["physics",1],["physics",1]]'
  is_about .baseline.owners[0].waits.max 3000
  is_about .candidate.owners[0].waits.max 0
  is_about .candidate.others.waits.max 0
}

@test "no job is dropped in silence, and a user whom this host does not know still runs" {
  conf EnforcePartLimits=NO 'PartitionName=brief Nodes=ALL MaxTime=10'
  trace 'Partition|State' <<'JOBS'
1|gone|08:00:00|60|10|cpu=1,node=1|main|COMPLETED
2|ben|08:00:00|60|10|cpu=1,node=1|retired|COMPLETED
3|ben|08:00:00|60|600|cpu=1,node=1|brief|COMPLETED
4|ben|08:00:00|0|10||main|CANCELLED by 0
5|ben|08:00:00|30|10|cpu=8,node=2|main|RUNNING
5|ben|08:00:00|60|10|cpu=8,node=2|main|COMPLETED
JOBS
  policy <<<'{version: 1, rules: [{name: small, when: cpus > 4 and not exclusive, refuse: "at most 4 %s CPUs"}]}'
  simulate
  same "$(answer '[.baseline, .candidate] | map([.waits.jobs, .refused, .unstarted])')" '[[2,1,1],[1,2,1]]'
  contains "$(notes)" 'Neither side can take 1 job (2): '
  contains "$(notes)" 'Neither side can take 1 job (3): PartitionTimeLimit.'
  contains "$(notes)" 'since they never ran and so have no length: 1 job (4).'
  contains "$(notes)" 'The candidate refuses 1 job (5): at most 4 %s CPUs'
  contains "$(notes)" 'The rule small may act otherwise on real jobs, since the records do not tell exclusive.'
  same "$(answer .baseline.cpu_seconds)" 540
  contains "$(notes)" 'this host does not know them: 1 user (gone).'
}

@test "a bad line is named with its number, and a file from a spreadsheet reads like a clean one" {
  crowd
  simulate --policy deal.yaml
  { printf '\xef\xbb\xbf' && sed '1s/.*/\L&/; s/|/ ; /g; s/T08/ 08/; s/$/\r/' jobs.txt && echo; } >saved.csv
  prints "$ANSWER" steward simulate --jobs saved.csv --json --policy deal.yaml

  sed '3s/|3600|/|an hour|/' jobs.txt >bad.txt
  refused "bad.txt:3: ElapsedRaw: 'an hour' is not a number of seconds" steward simulate --jobs bad.txt
  refused 'bad.txt:1: the header lacks Timelimit' sh -c 'cut -d"|" -f1-4,6 jobs.txt >bad.txt; steward simulate --jobs bad.txt'
  echo '2027-03-01T08:05 explode n1' >events.txt
  refused "events.txt:1: 'explode' is no event" steward simulate --jobs jobs.txt --events events.txt
  policy <<<'{version: 1, guarantees: {lab: {users: ana, count: 3}}}'
  refused 'cannot be met' steward simulate --jobs jobs.txt
}

@test "progress shows on a terminal, and only there" {
  crowd
  contains "$(script -qec 'steward simulate --jobs jobs.txt' /dev/null)" 'Simulating: 0% of 3 jobs, at 2027-03-01T0'
  prints '' sh -c 'steward simulate --jobs jobs.txt 2>&1 >/dev/null'
}

@test "what sacct prints of a real cluster runs again, under that cluster's limits" {
  conf "$EAGER_SCHEDULER"
  start_accounting
  conf AccountingStorageEnforce=associations,limits,qos
  sacctmgr -iQ add account lab
  sacctmgr -iQ add user ana,ben account=lab
  sacctmgr -iQ add qos single MaxJobsPerUser=1
  sacctmgr -iQ modify user ana set qos+=single
  cluster_start
  as ana sbatch -Q -o /dev/null -t 1 --qos=single --array=1-3 --wrap 'srun sleep 3'
  as ben sbatch -Q -o /dev/null -t 1 -J 'a|b' -n1 : -n2 --wrap 'sleep 1'
  WAIT=90 wait_until prints 5 sh -c 'sacct -naX -S now-1hour -E now -s CD | wc -l'
  sacct -aP -S now-1hour -o JobID,ElapsedRaw,JobName,User,Account,QOS,Partition,Submit,Timelimit,AllocTRES,ReqTRES,State >jobs.txt
  sacctmgr -P show qos >qos.txt
  sacctmgr -P show associations >associations.txt
  stop_daemon slurmctld

  for options in '' '--qos qos.txt --associations associations.txt'; do
    # shellcheck disable=SC2086 # several words
    simulate $options
    same "$(answer '[.baseline.waits.jobs, .baseline.refused, .notes]')" '[4,0,[]]'
    # A het job's components all end with the first.
    same "$(answer .baseline.cpu_seconds)" "$(awk -F'|' '$1 ~ /^[0-9]+_[0-9]$/ { sum += $2 } $1 ~ /\+0$/ { sum += 3 * $2 } END { print sum }' jobs.txt)"
    # The third task waits for the other two.
    same "$(answer '.baseline.waits.max >= 6')" true
  done
}

@test "a job that got one node may spread if its namesake did" {
  trace 'ReqTRES|JobName' <<'JOBS'
1|ben|07:00:00|60|10|cpu=8,node=2|cpu=8,node=1|model
2|ben|08:00:00|600|20|cpu=3,node=1|cpu=3,node=1|other
3|ben|08:00:00|600|20|cpu=3,node=1|cpu=3,node=1|other
4|ben|08:01:00|60|10|cpu=2,node=1|cpu=2,node=1|model
JOBS
  simulate
  is_about .baseline.waits.max 0
  sed -i '$s/model/third/' jobs.txt
  simulate
  is_about .baseline.waits.max 540
}
