#!/usr/bin/env bats
# Where `steward reserve` looks for nodes, and that it gives exactly as many as asked.

setup() {
  load helpers
  new_cluster
}

start() { use_steward && cluster_start; }
steward_reserve() { steward reserve users=root start=now duration=60 "$@"; }

@test "steward reserve finds the partition that has the nodes, and names it" {
  add_nodes 'n[1-2]' Weight=10
  add_nodes 'h[1-2]' Weight=80
  add_nodes x1 Weight=90
  conf 'PartitionName=main Nodes=n[1-2] Default=YES' 'PartitionName=closed Nodes=h[1-2] State=INACTIVE' \
    'PartitionName=heavy Nodes=h[1-2]' 'PartitionName=extra Nodes=x1'
  start
  run ! picks NodeCnt=1 Features=MinWeight=50
  logged 'filter term MinWeight=50: 3 match, as of now; the default partition main has 0 of them'
  refused 'asked 1; 0 match (partition main); PartitionName=heavy has enough' \
    steward_reserve PartitionName=main NodeCnt=1 MinWeight=50
  refused 'no other partition has enough; a new reservation with Nodes=ALL' steward_reserve NodeCnt=3 MinWeight=50
  contains "$(steward_reserve --dry-run CoreCnt=6 MinWeight=50)" 'PartitionName=heavy Features=MinWeight=50'

  run -0 steward_reserve reservation=a NodeCnt=1 MinWeight=50
  contains "$output" $'Nodes=h1\nPartitionName=heavy (partition main has too few: 0 match)'
  restart_controller
  scontrol update reservation=a NodeCnt=2
  prints 'h[1-2]' reserved a
  refused 'PartitionName=main has enough' steward reserve --update ReservationName=a MaxWeight=10

  same "$(steward_reserve --json reservation=b NodeCnt=1 MinWeight=5 | jq -r .partition)" main
  steward reserve --update ReservationName=b MinWeight=50
  contains "$(scontrol -o show reservation b)" 'Nodes=x1 NodeCnt=1 CoreCnt=4 Features=MinWeight=50 PartitionName=extra'
}

@test "steward reserve gives as many nodes as asked, or none" {
  weights_cluster
  start
  counted='Features=[MinWeight=80*1&MaxWeight=10*1]'
  if ((SLURM_RELEASE < 2311)); then
    refused 'NodeCnt is 5, but this Slurm gives only the 2 nodes' steward_reserve NodeCnt=5 "$counted"
  else
    steward_reserve reservation=five NodeCnt=5 "$counted"
    contains "$(scontrol show reservation five)" NodeCnt=5
    scontrol delete reservation=five
  fi
  refused "NodeCnt is 1, but the filter's counts add up to 2" steward_reserve NodeCnt=1 "$counted"
  refused 'for *3, 2 match' steward_reserve 'Features=[ib*1&MaxWeight=20*3]'
  refused 'asked 9; 8 match' steward_reserve NodeCnt=9
  refused 'asked 5; 4 match' steward_reserve NodeCnt=5 ib
  refused 'asked 5; 4 match' steward_reserve TRES=node=5 ib
  prints 'No reservations in the system' scontrol show reservation
  same "$(steward_reserve --json reservation=two "$counted" | jq -r .nodes)" 'n[1,8]'
  scontrol delete reservation=two

  reserve far 'Nodes=n[1-5]' start=now+10days
  run ! picks NodeCnt=6 Features=MinWeight=40
  logged 'filter term MinWeight=40: 5 match, as of now'
  same "$(steward_reserve --json NodeCnt=5 MinWeight=40 | jq -r .nodes)" 'n[1-5]'
}

@test "steward reserve deletes a reservation that Slurm has made otherwise than asked" {
  weights_cluster
  conf Licenses=cad:2
  start
  refused 'asked 2, but Slurm gave 0 nodes' steward_reserve NodeCnt=2 MinWeight=40 Flags=ANY_NODES Licenses=cad:1
  prints 'No reservations in the system' scontrol show reservation
}

@test "sleeping cloud nodes are found" {
  add_nodes n1 Weight=10
  add_nodes 'cloud[1-2]' Weight=80 State=CLOUD
  conf 'PartitionName=main Nodes=ALL Default=YES'
  with_power_saving
  start
  prints 'cloud[1-2]' steward nodes --hostlist MinWeight=50
  same "$(steward_reserve --json NodeCnt=2 MinWeight=50 | jq -r .nodes)" 'cloud[1-2]'
  steward check
}
