#!/usr/bin/env bats
# `steward explain` and `steward access`, as ordinary users and beside the controller.

setup() {
  load helpers
  load labs
  new_cluster
  labs_site
  labs_policy <<'YAML'
guarantees: {bea: {users: [bea], count: 1, from: general}}
rules:
  - {name: cap, when: interactive and time > 8h, set: {time: 8h}, warn: "the limit is now {time}"}
  - {name: no-coins, when: name ~ "*miner*", refuse: no mining}
  - {name: staff, when: partition == "debug" and user == "gus", refuse: debug is not for guests}
YAML
  use_steward
}

# tells USER JOB PART: sooner or later, explain says this to the user.
says() { contains "$(as "$1" steward explain "$2" 2>&1)" "$3"; }
tells() { wait_until says "$@"; }

# agrees USER OPTION...: explain accepts just what sbatch does. Slurm would test a held job less.
agrees() {
  local id accepted=false
  if id=$(job "$@" 2>/dev/null); then accepted=true && scancel "$id"; fi
  same "$(as "$1" steward explain --json "${@:2}" | jq .accepted) for $*" "$accepted for $*"
}

@test "explain tells what a job waits for, and access what a user has" {
  sacctmgr -iQ modify account astro set GrpTRES=cpu=10 >/dev/null
  cluster_start
  first=$(job anna -p astro -w ast1 --exclusive -t 50 -q few)
  second=$(job anna -p astro -w ast2 --exclusive -t 20)
  runs "$first" "$second"
  tells anna "$first" 'it has run since'
  tells anna "$(job anna -H)" "hold: 'scontrol release"
  tells anna "$(job anna -d "afterok:$first")" "dependency: afterok:$first"
  tells anna "$(job anna -q few)" 'limit: QOS few has MaxJobsPerUser=1, with 1 in use'
  tells anna "$(job anna -c4)" 'limit: account astro has GrpTRES=cpu=10, with 8 in use'

  busy=$(job anna -p astro -t 10)
  tells anna "$busy" "2 of the 2 nodes for it are in use (ast[1-2]); ast2 will be free by $(field "$second" %e)"
  tells anna "$busy" 'expected start:  20'
  has_slurms_start() { same "$(steward explain --json "$busy" | jq -r .expected_start)" "$(field "$busy" %S)"; }
  wait_until has_slurms_start
  contains "$(steward explain "$busy" | head -n 1)" 'state:           PENDING ('

  runs "$(job gus -p general --exclusive)"
  tells gus "$(job gus -p general --exclusive)" 'guarantee: idle, but held for others: gen'
  scontrol create reservation=repairs users=root nodes=bio1 start=now+30minutes duration=60
  tells bea "$(job bea -p bio -t 60)" 'reservation: repairs has bio1 from '
  array=$(job bea -p scavenge -w bio1 -t 5 -a 1-3%1)
  tells bea "${array}_3" 'the array may run 1 task at once'
  tells bea "${array}_1" 'preemptible in:  scavenger'
  refused 'the controller has no job 999' steward explain 999
  refused "'last' is not a job's id" steward explain last

  open() { as "$1" steward access --json | jq -r '[.partitions[].partition] | sort | join(",")'; }
  prints astro,debug,general,scavenger,steward-any open anna
  prints bio,debug,general,scavenger,steward-any open bea
  prints general,scavenger,steward-any open gus
  run -0 as anna steward access -P
  contains "$output" 'astro|astro|336:00:00|||yes|no|astro|'
  contains "$output" 'short|4:00:00|||astro,general,steward-any'
  contains "$output" 'scavenge|72:00:00|requeue||scavenger'
  contains "$output" 'account astro|GrpTRES=cpu=10|8'
  contains "$(steward access -P --user bea)" 'bea|1 node|gen[1-2]'
  run -0 as gus steward access -P --closed
  contains "$output" 'long|48:00:00|||general'
  contains "$output" 'astro|partition astro is only for members of astro'
  contains "$output" 'debug is not for guests'

  conf PrivateData=jobs,usage,users,reservations
  restart_controller
  tells anna "$busy" 'are in use (ast[1-2]); PrivateData hides until when'
  refused 'that you may see' as gus steward explain "$busy"
  refused 'operators only' as gus steward access --user anna
  lacks "$(as anna steward access)" GrpTRES
  conf PrivateData=nodes,partitions
  restart_controller
  tells anna "$busy" "PrivateData hides the nodes' states"
  prints general,scavenger,steward-any open gus
}

@test "explain gives the controller's answer, and the rules behind it" {
  for enforce in NO ALL; do
    conf "EnforcePartLimits=$enforce"
    if [[ $enforce == NO ]]; then start_controller; else restart_controller; fi
    for options in '' '-p debug -t 60' '-p debug -t 10' '--qos nonesuch' '--qos few' '-A bio' '-t 0' '-p general -t 0' \
      '-p bio' '-p nonesuch' '-p general -N3' '-p debug --mem 1T' '-J coinminer' '-p scavenge -t 4-0' \
      '-p general --ntasks 100' '-p general,bigmem -N3' '-p debug -t 60 --mem 1T'; do
      # shellcheck disable=SC2086 # several words
      for user in anna gus; do agrees $user $options; done
    done
    [[ $enforce == ALL ]] || contains "$(as anna steward explain -p debug -t 60)" 'but cannot start it: partition debug allows'
  done
  run -0 as anna steward explain --interactive -t 12h
  contains "$output" 'the limit is now 8:00:00'
  contains "$output" 'rule:            cap changes time from 12:00:00 to 8:00:00'
  contains "$output" 'closed:          partition steward-any allows 4:00:00, not 8:00:00'
  same "$(steward explain --json -u anna --set name=miner | jq -r .refused_by)" rule:no-coins
  refused 'did you mean name?' steward explain --set nam=x
}

@test "explain foresees that a QOS denies a job below its minimum" {
  sacctmgr -iQ modify qos few set MinTRESPerJob=cpu=2 Flags=DenyOnLimit
  start_controller
  refused QOSMinCpu job anna -p general --qos few
  agrees anna -p general --qos few
  agrees anna -p general --qos few -n2
}

@test "explain foresees which jobs Slurm refuses for the nodes of the partitions that they name" {
  add_nodes 'x[1-3]' CPUs=8
  conf 'PartitionName=one Nodes=x[1-2] MaxNodes=1' 'PartitionName=short Nodes=x[1-2] MaxTime=10' \
    'PartitionName=wide Nodes=x[1-2] MinNodes=2' 'PartitionName=down Nodes=x[1-2] State=DOWN'
  start_controller
  for partition in one short wide down one,short short,one; do
    for options in -n1 -n9 -n20 -N3 -wx3 '-N2 -xx1' --mem=1T; do
      # shellcheck disable=SC2086 # several words
      agrees anna -t 30 -p $partition $options
    done
  done
  conf EnforcePartLimits=ALL
  restart_controller
  for partition in one,wide one,down; do
    agrees anna -p $partition
    agrees anna -p $partition -wx3
  done
}
