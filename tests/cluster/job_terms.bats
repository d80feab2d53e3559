#!/usr/bin/env bats
# Owner terms, and the terms of a job that the select wrapper enforces.

setup() {
  load helpers
  new_cluster
}

start() { use_steward && cluster_start; }

@test "an order term takes the best node on offer, and does not wait for a better one" {
  add_nodes 'n[1-4]' Features=a
  add_nodes m1 Features=b Weight=5
  conf 'PartitionName=main Nodes=ALL Default=YES'
  add_user ada
  policy <<<$'version: 1\nattributes:\n  linpack: {n1: 20, n2: 40, n3: 30, n4: 10}'
  start
  prints n2 lands ada -C highest=linpack
  prints n4 lands ada -C lowest=linpack
  prints m1 lands ada -C highest=weight
  prints n3 lands ada -C 'linpack<35&highest=linpack'
  prints 'n[2-3]' lands ada -N2 --prefer highest=linpack
  prints m1,n2 lands ada -N2 -C 'highest=linpack&[a*1&b*1]'
  refused 'cannot stand under |' job ada -C 'a|highest=linpack'
  runs "$(job ada -w n2 --exclusive)"
  id=$(job ada --hold -C highest=linpack)
  restart_controller
  scontrol release "$id"
  prints n3 nodes_of "$id"
  prints n1 lands ada --exclusive -C highest=linpack

  # n1 to n4 are one line of slurm.conf, which is all that Slurm tells apart in brackets.
  end_all
  prints n4 lands ada -C '[linpack<15|linpack>50]'
  prints 'n[2-3]' lands ada -N2 -C '[linpack<15|linpack>25]'
  # Slurm would ignore a feature beside counts.
  prints m1,n1 lands ada -N2 -C 'weight>=1&[a*1&b*1]'
  prints 'n[2-3]' lands ada -N2 -C 'linpack>=30&[linpack>35*1&a*1]'
  run ! job ada -N2 -C 'weight>=5&[a*1&b*1]'
}

@test "an order term preempts nobody while a worse node is idle" {
  add_nodes best Weight=9
  add_nodes good Weight=5
  add_nodes poor Weight=1
  conf PreemptType=preempt/partition_prio PreemptMode=CANCEL 'PartitionName=low Nodes=ALL' \
    'PartitionName=high Nodes=ALL Default=YES PriorityTier=2'
  add_user ada
  start
  id=$(job ada -p low -w best --exclusive)
  runs "$id"
  prints good as ada srun --exclusive -C highest=weight printenv SLURMD_NODENAME
  state_is "$id" RUNNING
}

@test "ownership, guarantees and only_for come before a job's order" {
  add_nodes 'c[1-2]'
  add_nodes 'p[1-2]'
  add_nodes big RealMemory=500000
  conf 'PartitionName=main Nodes=big'
  add_user chem chemistry
  add_user phys physics
  policy <<'YAML'
version: 1
attributes:
  linpack: {c1: 10, c2: 20, p1: 40, p2: 30, big: 90}
flavors:
  himem: {nodes: big, only_for: "memory>=100G"}
owners:
  chemistry: {groups: [chemistry], nodes: "c[1-2],big"}
  physics: {groups: [physics], nodes: "p[1-2]"}
classes:
  short: {max_time: 4h, runs_on: any}
guarantees:
  physics: {groups: [physics], count: 1, from: physics}
YAML
  start
  prints c2 nodes_of "$(job chem -t 5 --exclusive -C highest=linpack)"
  prints c1 nodes_of "$(job chem -t 5 --exclusive -C highest=linpack)"
  contains "$(nodes_of "$(job chem -t 5 --exclusive -C highest=linpack)")" p
  waits "$(job chem -t 5 --exclusive -C highest=linpack)"
}

@test "a routed job follows its reservation to another owner's nodes" {
  owners_cluster
  start
  prints c1 reserve a NodeCnt=1 'Features=owner!=physics' start=now+1day
  scontrol update reservation=a users=chem duration=10-0
  id=$(job chem --reservation=a -t 20:00:00)
  run -0 steward reserve --update ReservationName=a owner=science
  lacks "$output" 'cannot run'
  scontrol update reservation=a start=now
  prints s1 nodes_of "$id"
}

@test "owner terms work in jobs, reservations, flavors and steward nodes" {
  add_nodes 'c[1-2]'
  add_nodes 'p[1-2]'
  add_nodes g1 Weight=9
  add_nodes s1
  conf 'PartitionName=main Nodes=ALL Default=YES' 'PartitionName=chem Nodes=c[1-2] AllowGroups=chemistry'
  add_user chem chemistry
  add_user phys physics
  policy <<'YAML'
version: 1
flavors:
  bought: {match: "owner!=none"}
  heavy: {match: "weight>5"}
owners:
  chemistry: {partition: chem}
  physics: {groups: [physics], nodes: "p[1-2]"}
  vision: {groups: [physics], match: heavy}
classes:
  short: {max_time: 4h, runs_on: any}
YAML
  start
  prints 'c[1-2],g1,p[1-2]' steward nodes --hostlist bought
  prints s1 steward nodes --hostlist --offline owner=none
  prints 'c[1-2],s1' steward nodes --hostlist 'owner!=physics&Owner!=vision'
  refused 'did you mean physics?' steward nodes owner=physcs
  refused 'did you mean physics?' job phys -C owner=physcs
  prints 'c[1-2]' lands phys -t 5 -N2 -C owner=chemistry
  prints g1 picks NodeCnt=1 Features=owner=vision
  prints 'c[1-2]' reserve a NodeCnt=2 Features=owner=chemistry start=now+1day
  id=$(job phys --hold -t 5 -C owner=chemistry)

  restart_controller
  scontrol update node=s1 Weight=2
  scontrol update partition=chem Nodes=c2,s1
  wait_until prints c2,s1 reserved a
  scontrol release "$id"
  prints c2 nodes_of "$id"
  run -0 steward reserve users=root start=now duration=5 NodeCnt=1 owner=physics
  contains "$output" 'warning: p1 belongs to physics'
}
