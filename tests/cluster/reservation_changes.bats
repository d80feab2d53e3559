#!/usr/bin/env bats
# Reservations after their creation: a new filter, nodes that stop matching, and a narrowed list.

setup() {
  load helpers
  new_cluster
  weights_cluster
}

start() { use_steward && cluster_start; }
update() { steward reserve --update "ReservationName=$1" "${@:2}"; }
shown() { scontrol -o show reservation "$@"; }
# All that an update must leave alone.
settings() { shown "$1" | tr ' ' '\n' | grep -Ev '^(Nodes|Features)='; }

# The watch has been through all reservations since this was called: it has narrowed a new one.
watch_has_looked() {
  reserve probe Nodes=n1,n8 Features=weight=80 Flags=OVERLAP,IGNORE_JOBS start=now+300days
  wait_until prints n1 reserved probe
  scontrol delete reservation=probe
}

@test "--update gives a new filter and new nodes, and leaves all else alone" {
  start
  prints 'n[4-5]' reserve a NodeCnt=2 Features=MinWeight=40 start=now+1hour Flags=DAILY,REPLACE_DOWN
  id=$(job root --reservation=a -t 5)
  bound=$(job root --reservation=a -t 5 -w n5)
  before=$(settings a)
  run -0 update a MinWeight=70 --dry-run
  contains "$output" 'a would get Nodes=n[1-2]'
  prints 'n[4-5]' reserved a
  run -0 update a MinWeight=70
  contains "$output" $'Reservation updated: a\nNodes=n[1-2]\nPartitionName=main'
  contains "$output" "pending job $bound cannot run on the new nodes"
  same "$(settings a)" "$before"
  same "$(shown | wc -l)" 1

  before=$(shown)
  refused 'asked 2; 1 match (partition main)' update a MinWeight=80
  refused 'did you mean weight?' update a 'wieght>4'
  refused 'change the rest with scontrol' update a MinWeight=10 Duration=5
  refused 'change the rest with scontrol' update a Features=
  refused 'there is no reservation b' update b MinWeight=10
  refused 'cannot ask for the update' as ada steward reserve --update ReservationName=a MinWeight=10
  same "$(shown)" "$before"

  restart_controller
  contains "$(shown a)" 'Nodes=n[1-2] NodeCnt=2 CoreCnt=8 Features=MinWeight=70'
  prints 'PENDING a' field "$id" '%T %v'
  # Tomorrow's occurrence counts too.
  reserve other Nodes=n8 start=now+25hours
  same "$(update a --json 'Features=[MinWeight=80*1&MaxWeight=30*2]' | jq -r .nodes)" 'n[1,6-7]'
  same "$(update a --json ib highest=weight NodeCnt=2 | jq -r .nodes)" 'n[1,3]'
  scontrol update reservation=a NodeCnt=3
  prints 'n[1,3,5]' reserved a
}

@test "--update never takes a node from a running job" {
  start
  prints 'n[4-5]' reserve a NodeCnt=2 Features=MinWeight=40
  id=$(job root --reservation=a -t 5 -w n4)
  runs "$id" "$(job ada -w n1 -t 5)"
  before=$(shown)
  refused "job $id is running on n4, which the reservation would lose" update a MinWeight=60
  same "$(shown)" "$before"
  update a MinWeight=50 highest=weight
  prints 'n[2,4]' reserved a
  prints n2 lands root --reservation=a -t 5 --exclusive
  state_is "$id" RUNNING

  # The controller checks for itself, and clears away a request that nobody fetches.
  reserve steward-update.a Nodes=n3 Features=MinWeight=60 start=now+1week
  wait_until logged "is refused: job $id is running on n4"
  prints 'n[2,4]' reserved a
  refused 'another update of a is under way' update a MinWeight=10
  restart_controller
  wait_until update a MinWeight=10

  steward reserve reservation=all users=root start=now+2hours duration=5 NodeCnt=all MaxWeight=30
  update all MaxWeight=20
  prints 'n[7-8]' reserved all
  reserve cores CoreCnt=2 Features=weight=60
  update cores MinWeight=50
  refused 'reservation of cores' update cores MinWeight=70
}

@test "nodes that no longer match are swapped before the start, and only then" {
  policy <<<$'version: 1\nflavors:\n  light: {nodes: "n[7-8]"}'
  start
  prints 'n[4-5]' reserve soon NodeCnt=2 Features=MinWeight=40 start=now+2hours
  prints 'n[4-5]' reserve active NodeCnt=2 Features=MinWeight=40
  prints 'n[4-5]' reserve static NodeCnt=2 Features=MinWeight=40 start=now+4hours Flags=STATIC_ALLOC
  prints 'n[4-5]' reserve listed 'Nodes=n[4-5]' Features=MinWeight=40 start=now+6hours
  prints n5,n8 scontrol_names "$(reserve parts NodeCnt=2 'Features=[weight=40*1&light*1]' start=now+8hours)"
  prints 'n[7-8]' reserve flavored NodeCnt=2 Features=light start=now+10hours
  reserve taken Nodes=n3 start=now+2hours
  before=$(settings soon)
  watch_has_looked

  scontrol update node=n5 Weight=1
  wait_until prints 'n[2,4]' reserved soon
  logged 'reservation soon with Features=MinWeight=40: swapped n5, which no longer served, for n2'
  same "$(settings soon)" "$before"
  wait_until logged 'reservation parts with Features=[weight=40*1&light*1]: keeps n[5,8]'
  run ! steward check
  contains "$output" 'reservation parts has Features=[weight=40*1&light*1], but 0 nodes for a count of 1'
  contains "$output" 'reservation active has Features=MinWeight=40, which n5 do not match'

  restart_controller
  scontrol update node=n5 Weight=1
  scontrol update node=n6 Weight=40
  edit_policy <<<$'version: 1\nflavors:\n  light: {nodes: "n[1,8]"}'
  wait_until prints 'n[1,8]' reserved flavored
  wait_until prints 'n[6,8]' reserved parts
  watch_has_looked
  for name in active static listed; do prints 'n[4-5]' reserved $name; done
}

scontrol_names() { scontrol show hostnames "$1" | paste -sd,; }

@test "a list beside a filter is narrowed once, when the reservation is new" {
  start
  reserve a Nodes=ALL Features=MinWeight=60 Flags=MAINT
  wait_until prints 'n[1-3]' reserved a
  logged 'reservation a with Features=MinWeight=60: narrowed from 8 nodes to the 3 that match, n[1-3]'
  prints 'n[1-3]' sinfo -h -t maint -o %N
  prints n8 lands ada -t 5
  reserve part Nodes=ALL PartitionName=main Flags=PART_NODES Features=MaxWeight=20 start=now+2hours
  reserve real Nodes=ALL Features=ib start=now+4hours

  scontrol update reservation=a 'Nodes=n[1-4]'
  for again in reconfigure restart_controller; do
    $again
    watch_has_looked
    prints 'n[1-4]' reserved a
    prints 'n[7-8]' reserved part
    prints 'n[1-8]' reserved real
  done
}

@test "a list beside a term that is misspelt or matches nothing holds no node, except for maintenance" {
  echo '{version: 1, flavors: {heavy: {match: "weight>=60"}}}' | policy
  start
  reserve typo Nodes=ALL Features=MinWieght=5
  wait_until prints '(null)' reserved typo
  logged 'error: steward: reservation typo with Features=MinWieght=5 HOLDS NO NODE, so delete it and make it again: unknown attribute'
  prints n8 lands ada -t 5
  reserve none 'Nodes=n[7-8]' Features=MinWeight=60
  reserve flavor 'Nodes=n[5-6]' Features=haevy
  refused '' reserve cores Nodes=n4 CoreCnt=2 Features=MinWieght=5 # For cores, Slurm reads the features itself.
  reserve outage 'Nodes=n[1-2]' Features=MinWieght=5 Flags=MAINT
  reserve missed Nodes=n3 Features=MaxWeight=5 Flags=MAINT
  wait_until logged 'reservation missed with Features=MaxWeight=5 KEEPS ALL of n3'
  logged 'reservation none with Features=MinWeight=60 HOLDS NO NODE, so delete it and make it again: no node of its list matches'
  refused '' salloc --immediate -t 5 --reservation=typo true
  for again in true restart_controller; do
    $again
    for name in typo none flavor; do prints '(null)' reserved $name; done
    prints 'n[1-2]' reserved outage
    prints 'n[4-8]' lands ada -t 5 -N5 --exclusive
    prints '' squeue -h -t R
  done
  run -1 steward check
  for name in typo none flavor outage missed; do contains "$output" "reservation $name has Features="; done
  contains "$output" 'reservation none has Features=MinWeight=60, which no node of its list matched; it holds no node'
}

@test "a reservation from before Steward was loaded is not narrowed" {
  cluster_start
  reserve a Nodes=ALL Features=MinWeight=60
  use_steward
  restart_controller
  watch_has_looked
  prints 'n[1-8]' reserved a
}

# The periods that slurmdbd has for a reservation: the nodes and the CPUs of each.
recorded() {
  sacctmgr -nP show reservation "name=$1" start=now-1day end=now+200weeks format=timestart,nodenames,tres |
    sort | cut -d'|' -f2- | paste -sd' '
}
start_of() { date -d "$(shown "$1" | sed -E 's/.*StartTime=([^ ]+).*/\1/')" +%s; }
has_begun() { (($(date +%s) > $(start_of "$1"))); }

# Slurm moves a repeating reservation on whenever it picks nodes for another.
has_rolled_over() { picks NodeCnt=1 start=now+2hours && (($(start_of "$1") > $(date +%s))); }

@test "slurmdbd's record follows each change, and a rollover swaps what an occurrence kept" {
  start_accounting
  start
  reserve a NodeCnt=2 Features=MaxWeight=20
  wait_until has_begun a
  update a MaxWeight=30 highest=weight NodeCnt=1
  wait_until prints 'n[7-8]|cpu=8 n6|cpu=4' recorded a
  prints '' recorded steward-update.a
  # Nor is there a row while the request stands, which a crash of the controller would leave behind.
  mkdir bin
  printf '%s\n' '#!/bin/sh' "[ \"\$1\" = delete ] || exec $(command -v scontrol) \"\$@\"" >bin/scontrol
  chmod +x bin/scontrol
  reserve b NodeCnt=1 Features=MinWeight=80
  PATH=$PWD/bin:$PATH update b MinWeight=70
  shown steward-update.b
  reserve c NodeCnt=1 Features=weight=80
  wait_until prints 'n1|cpu=4' recorded c
  prints '' recorded steward-update.b
  scontrol delete reservation=b
  scontrol delete reservation=c

  reserve narrowed Nodes=ALL Features=MinWeight=70 start=now+3hours
  wait_until prints 'n[1-2]|cpu=8' recorded narrowed

  scontrol create reservation=daily users=root start=now end=now+6seconds Flags=DAILY NodeCnt=1 Features=MinWeight=40
  scontrol update node=n5 Weight=1
  watch_has_looked
  wait_until has_rolled_over daily
  wait_until prints n4 reserved daily
  wait_until prints 'n5|cpu=4 n4|cpu=4' recorded daily

  restart_controller
  update a MinWeight=80
  wait_until prints 'n[7-8]|cpu=8 n6|cpu=4 n1|cpu=4' recorded a
  prints 'n5|cpu=4 n4|cpu=4' recorded daily
}
