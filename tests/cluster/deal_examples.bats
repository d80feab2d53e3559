#!/usr/bin/env bats
# Each example in etc/deals keeps what it promises, on virtual time.
# From 24.05 Slurm requeues a job that had a grace time once more, so such a story may go on.

setup() {
  load helpers
  load plays
}

BY_PARTITION=(PreemptType=preempt/partition_prio PreemptMode=REQUEUE)
BY_QOS=(PreemptType=preempt/qos PreemptMode=REQUEUE)

# Its expectations hold, and nothing is wrong with it.
example() {
  cp "$EXAMPLES/deals/$1.yaml" "$CLUSTER/steward.yaml"
  steward check --offline --at 2027-03-01 2>&1 | grep -v 'side effect'
  return "${PIPESTATUS[0]}"
}

@test "named nodes: each purchase comes and goes by itself, and scavengers give way" {
  deal_site 'gen[1-2]' "${BY_PARTITION[@]}"
  example named-nodes
  play <<'JOBS'
scavenger 2027-03-01T08:00 stu 60 {"partition": "scavenger", "nodelist": "a1", "exclusive": true}
owner     2027-03-01T08:10 geo 10 {"nodes": 2, "exclusive": true, "time": 9000}
spare     2027-03-01T12:00 stu 10 {"nodelist": "b1"}
early     2027-05-31T23:00 geo 10 {"nodes": 4, "time": 9000}
both      2027-06-01T00:01 geo 10 {"nodes": 4, "time": 9000}
closed    2027-06-02T08:00 stu 10 {"nodelist": "b1"}
last      2029-02-28T23:50 geo 30 {"nodelist": "a1", "time": 9000}
later     2029-03-01T08:00 geo 10 {"nodes": 2, "time": 9000}
returned  2029-03-01T09:00 stu 10 {"nodelist": "a1"}
ended     2034-06-01T08:00 geo 10 {"time": 9000}
JOBS
  fares scavenger '2027-03-01T08:00 scavenger a1, 08:10 preempted, 08:2? scavenger a1'
  fares owner '2027-03-01T08:10 geology a1,a2'
  fares spare '2027-03-01T12:00 steward-pool b1'
  fares early refusal
  fares both '2027-06-01T00:01 geology a1,a2,b1,b2'
  fares closed refusal
  fares last '2029-02-28T23:50 geology a1'
  fares later '2029-03-01T08:00 geology b1,b2'
  fares returned '2029-03-01T09:00 steward-pool a1'
  fares ended refusal
}

@test "a term of support: guests get no notice, and a job that waits at the end moves to the pool" {
  deal_site 'gen[1-2]' "${BY_PARTITION[@]}"
  example support-term
  play <<'JOBS'
guest   2029-09-30T08:00 stu 60 {"partition": "scavenge", "nodelist": "a1", "exclusive": true}
month   2029-09-30T08:10 geo 10 {"nodes": 2, "exclusive": true, "time": 40320}
pool    2029-09-30T23:00 stu 200 {"nodes": 2, "exclusive": true}
across  2029-09-30T23:00 geo 90 {"nodes": 2, "exclusive": true}
waiting 2029-09-30T23:10 geo 10 {"nodes": 2, "exclusive": true}
after   2029-10-01T08:00 geo 10 {"time": 40320}
JOBS
  fares guest '2029-09-30T08:00 scavenge a1, 08:10 preempted'
  fares month '2029-09-30T08:10 geology a1,a2'
  fares across '2029-09-30T23:00 geology a1,a2'
  fares waiting '2029-10-01T00:3? steward-pool a1,a2'
  fares after refusal
}

@test "only owners borrow, and a renewal leaves no gap" {
  deal_site 'gen[1-2]' "${BY_PARTITION[@]}" EnforcePartLimits=ANY \
    'PartitionName=owners Nodes=a[1-2],b[1-2] AllowGroups=geology,biology MaxTime=2-0 PriorityTier=1'
  example owners-only
  play <<'JOBS'
partner  2027-12-31T08:00 bio 60 {"partition": "owners", "nodelist": "a1", "exclusive": true}
stranger 2027-12-31T08:00 stu 60 {"partition": "owners", "nodelist": "a2"}
owner    2027-12-31T08:10 geo 10 {"nodes": 2, "exclusive": true, "time": 9000}
renewed  2028-01-01T00:00 geo 10 {"nodes": 2, "time": 9000}
ended    2029-01-01T00:01 geo 10 {"time": 9000}
JOBS
  fares partner '2027-12-31T08:00 owners a1, 08:10 preempted, 08:2? owners a1'
  fares stranger refusal
  fares owner '2027-12-31T08:10 geology a1,a2'
  fares renewed '2028-01-01T00:00 geology a1,a2'
  fares ended refusal
}

@test "members by QOS: partners borrow, and get two minutes' notice" {
  deal_site 'gen[1-2]' "${BY_PARTITION[@]}"
  with_qos '{"name": "geology"}' '{"name": "biology"}'
  example members-by-qos
  play <<'JOBS'
partner  2027-03-01T08:00 bio 60 {"qos": "biology", "partition": "preemptable", "nodelist": "a1", "exclusive": true}
stranger 2027-03-01T08:00 stu 60 {"partition": "preemptable", "nodelist": "a2"}
member   2027-03-01T08:10 stu 10 {"qos": "geology", "nodes": 2, "exclusive": true, "time": 10080}
without  2027-03-01T08:10 geo 10 {"time": 10080}
JOBS
  fares partner '2027-03-01T08:00 preemptable a1, 08:12 preempted, 08:2? preemptable a1*'
  fares member '2027-03-01T08:12 geology a1,a2'
  [[ $(fate stranger) =~ ^(refusal|stuck)$ ]]
  fares without refusal
}

@test "automatic borrowing: one owner preempts, and the other waits for short guests only" {
  deal_site 'gen[1-2]' "${BY_PARTITION[@]}"
  example automatic-borrowing
  play <<'JOBS'
own      2027-03-01T08:00 bio 60 {"nodes": 2, "exclusive": true, "time": 9000}
borrows  2027-03-01T08:01 bio 60 {"nodes": 2, "exclusive": true, "time": 9000}
lender   2027-03-01T08:10 geo 90 {"nodes": 2, "exclusive": true, "time": 9000}
guest    2027-03-01T12:00 geo 30 {"nodelist": "b1", "exclusive": true}
too_long 2027-03-01T12:00 geo 30 {"nodelist": "b2", "time": 600}
waits    2027-03-01T12:10 bio 10 {"nodelist": "b1", "exclusive": true}
JOBS
  fares own '2027-03-01T08:00 biology b1,b2'
  fares borrows '2027-03-01T08:01 borrowed a1,a2, 08:10 preempted, 08:12 borrowed gen1,gen2'
  fares lender '2027-03-01T08:10 geology a1,a2'
  fares guest '2027-03-01T12:00 steward-any b1'
  fares too_long refusal
  fares waits '2027-03-01T12:30 biology b1'
}

@test "an opt-in queue: anyone has four hours anywhere, and a day only where the owner agrees" {
  deal_site 'gen[1-2]' "${BY_PARTITION[@]}"
  example opt-in-queue
  play <<'JOBS'
short    2027-03-01T08:00 stu 60 {"nodelist": "b1", "exclusive": true, "time": 240}
day      2027-03-01T08:00 stu 60 {"partition": "scavenger", "nodelist": "a1", "exclusive": true, "time": 1440}
not_here 2027-03-01T08:00 stu 60 {"partition": "scavenger", "nodelist": "b2", "time": 1440}
biology  2027-03-01T08:10 bio 10 {"nodelist": "b1", "exclusive": true}
geology  2027-03-01T08:10 geo 10 {"nodelist": "a1", "exclusive": true}
JOBS
  fares short '2027-03-01T08:00 steward-any b1'
  fares biology '2027-03-01T09:00 biology b1'
  fares day '2027-03-01T08:00 scavenger a1, 08:12 preempted, 08:2? scavenger a1*'
  fares geology '2027-03-01T08:12 geology a1'
  fares not_here refusal
}

@test "floating nodes: the lab has its GrpTRES at once, for five years" {
  deal_site ALL "${BY_QOS[@]}"
  sed -i 's/ PreemptMode=OFF//' "$SLURM_CONF"
  with_qos '{"name": "lowprio"}' '{"name": "geology", "grptres": "node=2", "preempt": "lowprio"}'
  example floating-nodes
  play <<'JOBS'
campus  2027-03-01T08:01 stu 120 {"nodes": 4, "exclusive": true}
more    2027-03-01T08:02 stu 10 {"exclusive": true}
lowprio 2027-03-01T08:03 bio 20 {"qos": "lowprio", "nodes": 2, "exclusive": true}
lab     2027-03-01T08:10 geo 30 {"qos": "geology", "nodes": 2, "exclusive": true}
beyond  2027-03-01T08:11 geo 10 {"qos": "geology", "exclusive": true}
all     2030-04-01T08:00 stu 10 {"nodes": 6, "exclusive": true}
JOBS
  fares more '2027-03-01T10:01 *'
  fares lowprio '2027-03-01T08:03 general *, 08:10 preempted, *'
  fares lab '2027-03-01T08:10 *'
  fares beyond '2027-03-01T08:40 *'
  fares all '2030-04-01T08:00 general a1,a2,b1,b2,gen1,gen2'
}

@test "dated amounts: the QOS starts within the hour and stops at their sum, and a burst job waits its turn" {
  GRES=gpu:1 deal_site ALL
  with_qos '{"name": "geology"}' '{"name": "geology-b"}'
  example dated-amounts
  play <<'JOBS'
campus   2027-03-01T08:00 stu 180 {"ntasks": 20}
borrower 2027-03-01T08:01 stu 50 {"ntasks": 4}
burst    2027-03-01T08:02 geo 60 {"qos": "geology-b", "ntasks": 4}
first    2027-03-01T08:05 geo 30 {"qos": "geology", "ntasks": 4}
one      2027-03-02T08:00 geo 30 {"qos": "geology", "ntasks": 4}
two      2027-03-02T08:01 geo 30 {"qos": "geology", "ntasks": 4}
behind   2027-03-02T08:02 stu 30 {"ntasks": 4}
three    2027-09-01T08:00 geo 30 {"qos": "geology", "ntasks": 4}
four     2027-09-01T08:01 geo 30 {"qos": "geology", "ntasks": 4, "gpus": "1"}
large    2029-07-01T08:00 geo 30 {"qos": "geology", "ntasks": 8}
JOBS
  fares borrower '2027-03-01T08:01 *'
  fares first '2027-03-01T08:51 *'
  fares burst '2027-03-01T11:00 *'
  fares two '2027-03-02T08:30 *'
  fares behind '2027-03-02T08:02 *'
  fares four '2027-09-01T08:01 *'
  fares large refusal
}

@test "floating GPUs: each QOS takes back its own type and no more, and private nodes stay private" {
  GRES=gpu:a100:2,gpu:1g.10gb:1 deal_site 'gen[1-2]' "${BY_QOS[@]}"
  sed -i 's/ PreemptMode=OFF//' "$SLURM_CONF"
  with_qos '{"name": "lowprio"}' '{"name": "geology", "preempt": "lowprio"}' '{"name": "biology", "preempt": "lowprio"}'
  example floating-gpus
  play <<'JOBS'
campus  2027-03-01T08:00 stu 60 {"gpus": "a100:2"}
slice   2027-03-01T08:01 stu 60 {"gpus": "1g.10gb:1"}
more    2027-03-01T08:01 stu 10 {"gpus": "a100:1"}
lowprio 2027-03-01T08:02 stu 30 {"qos": "lowprio", "gpus": "a100:2"}
lab     2027-03-01T08:10 geo 90 {"qos": "geology", "gpus": "a100:2"}
mig     2027-03-01T08:10 bio 10 {"qos": "biology", "gpus": "1g.10gb:1"}
beyond  2027-03-01T08:11 geo 10 {"qos": "geology", "gpus": "a100:1"}
guest   2027-03-01T08:12 stu 10 {"nodelist": "b1"}
clinic  2027-03-01T08:12 cleo 10 {"nodes": 2, "time": 9000}
JOBS
  fares slice '2027-03-01T08:01 *'
  fares more '2027-03-01T09:0? *'
  fares lowprio '2027-03-01T08:02 general gen?, 08:10 preempted, *'
  fares lab '2027-03-01T08:10 *'
  fares mig '2027-03-01T08:10 *'
  fares beyond '2027-03-01T09:40 *'
  fares guest refusal
  fares clinic '2027-03-01T08:12 clinic b1,b2'
}
