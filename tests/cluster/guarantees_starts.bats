#!/usr/bin/env bats
# Steward starts a fitting job at once, and only if Slurm's own schedulers would let it start.

setup() {
  load helpers
  load guarantees
  new_cluster
  add_nodes n1 CPUs=32 RealMemory=8000
  add_nodes n2 Features=special TmpDisk=100
  conf 'PartitionName=main Nodes=ALL Default=YES'
  add_holders
  policy <<<'{version: 1, guarantees: {alpha: {users: alpha, count: 1, from: "cpus>4"}}}'
}

small() { job alpha -t 60 "$@"; }

# A job that is submitted later starts, so Steward has passed over these.
stay_pending() {
  local id
  id=$(small)
  runs "$id"
  for other; do state_is "$other" PENDING; done
  end "$id"
}

@test "a job starts only when its hold, dependency, begin time, licence and partition allow" {
  conf Licenses=matlab:1 'PartitionName=old Nodes=ALL State=DOWN' 'PartitionName=brief Nodes=ALL MaxTime=10' \
    'PartitionName=club Nodes=ALL'
  without_schedulers
  start
  first=$(small -L matlab)
  runs "$first"
  held=$(small --hold)
  after=$(small --dependency="afterany:$first")
  later=$(small --begin=now+1hour)
  licensed=$(small -L matlab)
  down=$(small -p old)
  long=$(small -p brief)
  gate=$(small --hold)
  barred=$(small -p club --dependency="afterany:$gate")
  scontrol update partition=club AllowGroups=olga
  scancel "$gate"
  stay_pending "$held" "$after" "$later" "$licensed" "$down" "$long" "$barred"

  runs "$(small -p old,main)" "$(small --deadline=now+2hours)"
  scontrol release "$held"
  scontrol update job="$later" StartTime=now
  scontrol update partition=old state=up
  scontrol update partition=brief MaxTime=60
  scontrol update partition=club AllowGroups=ALL
  end "$first"
  runs "$held" "$after" "$later" "$licensed" "$down" "$long" "$barred"

  array=$(small --array=1-3%1)
  runs "${array}_1"
  stay_pending "${array}_2"
  end "${array}_1"
  runs "${array}_2"

  # A requeued job waits for its new begin time, also once its last run is cleaned up.
  scontrol requeue "$held"
  wait_until state_is "$held" PENDING
  stay_pending "$held"
}

@test "a job starts only within the limits of its account and QOS, whatever its stored reason" {
  without_schedulers
  start_accounting
  conf AccountingStorageEnforce=associations,qos,limits
  sacctmgr -i add qos gold
  sacctmgr -i add qos one MaxJobsPerUser=1
  sacctmgr -i add qos few GrpTRES=cpu=2
  sacctmgr -i add qos capped Priority=100 MaxJobsPerUser=0
  sacctmgr -i add account lab,gone
  sacctmgr -i add user alpha account=lab,gone defaultaccount=lab qos=normal,gold,one,few,capped defaultqos=normal
  start
  one=$(small --qos=one)
  few=$(small --qos=few -c2)
  runs "$one" "$few"
  second=$(small --qos=one)
  more=$(small --qos=few)
  revoked=$(small --qos=gold --hold)
  homeless=$(small -A gone --begin=now+1hour)
  sacctmgr -i modify user alpha set qos-=gold
  wait_until refused 'Invalid qos' small --qos=gold --test-only
  as alpha scontrol release "$revoked"
  scontrol update partition=main DenyAccounts=gone
  scontrol update job="$homeless" StartTime=now
  stay_pending "$second" "$more" "$revoked" "$homeless"
  end "$one" "$few"
  runs "$second" "$more"
  ((SLURM_RELEASE >= 2411)) || return 0
  listed=$(small --qos=capped,normal)
  runs "$listed"
  prints normal field "$listed" %q
}

@test "a fitting job starts behind 1,000 blocked jobs of its own holder, and heeds a magnetic reservation" {
  conf SchedulerParameters=bf_interval=-1
  policy <<<'{version: 1, guarantees: {alpha: {users: alpha, count: 1}}}'
  start
  scontrol update node=n2 state=drain reason=test
  # Steward can tell that the first kind has no node, and learns it of the second only by trying.
  for need in features=special tmp=50; do "$STEWARD_BUILD/tests/submit" "$(id -u alpha)" 500 $need >/dev/null; done
  id=$(small)
  runs "$id"
  logged "JobId=$id starts within its guarantee"
  scancel --user=alpha
  scontrol update node=n2 state=resume
  wait_until nodes_have_registered
  scontrol create reservation=own users=alpha start=now duration=120 Nodes=n2 Flags=MAGNETIC
  prints n2 lands alpha -t 60
}

@test "a job of a NoReserve QOS borrows by its real time limit" {
  conf PreemptType=preempt/qos PreemptMode=REQUEUE
  policy <<<'{version: 1, guarantees: {alpha: {users: alpha, count: 1, lend_up_to: 30m}}}'
  start_accounting
  sacctmgr -i add qos spare Flags=NoReserve
  sacctmgr -i add account lab
  sacctmgr -i add user olga account=lab qos=normal,spare defaultqos=normal
  start
  runs "$(submit O1)"
  long=$(submit O1 -t 10-0 --qos=spare)
  after_backfill
  state_is "$long" PENDING
  runs "$(submit O1 -t 30)"
}

@test "a holder's job passes the queue in a federation, and is cut to its deadline" {
  start_accounting
  sacctmgr -i add account lab
  sacctmgr -i add user alpha account=lab
  without_schedulers
  start
  id=$(submit A1 --time-min=5 --deadline=now+10minutes)
  runs "$id"
  [[ $(field "$id" %l) =~ ^(9|10):00$ ]]
  end_all
  sacctmgr -i add federation all clusters=sandbox
  wait_until bash -c 'scontrol show federation | grep -q "^Federation: all"'
  id=$(submit A1)
  runs "$id"
  contains "$(scontrol show job "$id")" FedOrigin=sandbox
}
