#!/usr/bin/env bats
# Routing by ownership, on the example in etc/owners.yaml. CTest runs this file under each value of
# EnforcePartLimits.

setup() {
  load helpers
  new_cluster
  owners_cluster
  conf "EnforcePartLimits=${ENFORCE:-NO}"
}

start() { use_steward && cluster_start; }

# fills USER COUNT OPTION...: the first letter of each successive job's node.
fills() {
  local i
  for ((i = 0; i < $2; ++i)); do nodes_of "$(job "$1" --exclusive "${@:3}")" | cut -c1; done | paste -sd ''
}

@test "short jobs fill their own nodes, then their parent's, then the rest" {
  start
  prints ccsspp fills chem 6 -t 60
  end_all
  prints ss fills bio 2 -t 60
}

@test "queued jobs start in the same order" {
  start
  blocker=$(job guest -N6 --exclusive -t 60)
  runs "$blocker"
  # The blocker's nodes come free one by one, so the jobs wait for all of them.
  ids=$(for _ in 1 2 3 4 5 6; do job chem --exclusive -t 60 --dependency="afterany:$blocker"; done)
  end "$blocker"
  same "$(for id in $ids; do nodes_of "$id" | cut -c1; done | paste -sd '')" ccsspp
}

@test "longer jobs stay on affiliated nodes, within the owner's limit" {
  start
  prints ccss fills chem 4 -t 24:00:00
  waits "$(job chem --exclusive -t 100:00:00)"
  waits "$(job bio -t 5:00:00)"
  prints pp fills phys 2 -t 150:00:00
  prints physics listed phys -t 150:00:00
  prints science listed bio -t 5:00:00
  refused 'members of chemistry may run 100:00:00 at most, not 150:00:00; lower --time' job chem -t 150:00:00
  refused 'may run 200:00:00 at most, not 201:00:00' job phys -t 201:00:00
  refused 'not UNLIMITED' job phys -t 0
}

@test "a large job spans the nodes that it may use, its own first" {
  start
  prints 'p[1-2],s1' lands phys -N3 -t 10:00:00
  prints 'c1,p[1-2],s[1-2]' lands phys -N5 -t 60
  prints 'c1,s[1-2]' lands bio -N3 -t 60
  prints 'p[1-2],s1' lands phys -n 12 -t 10:00:00
  refused 'the job needs 5 nodes' job chem -N5 -t 10:00:00
  refused 'the job needs 3 nodes' job phys -N3 -t 150:00:00
}

@test "two owners, a grandparent, a primary group, and no owner at all" {
  add_nodes o1
  add_user both physics chemistry
  add_user organic
  # shellcheck disable=SC2016 # for the inner program
  edit_in_place "$CLUSTER/steward.yaml" '/^expect/,$d; s/^classes/  organic: {groups: organic, nodes: o1, parent: chemistry}\n&/'
  start
  prints chemistry,physics,science listed both -t 10:00:00
  prints occss fills organic 5 -t 10:00:00
  prints chemistry,science listed chem -t 10:00:00
  prints steward-any listed guest -t 60
  refused 'guest belongs to no owner, and guests may run 4:00:00, not 5:00:00' job guest -t 5:00:00
}

@test "-p names a class or a partition" {
  conf 'PartitionName=medium Nodes=s1 MaxTime=10 DefaultTime=5'
  start
  prints chemistry,science listed chem -p long -t 10
  prints 4-04:00:00 field "$(job chem -p long)" %l
  prints 4:00:00 field "$(job chem)" %l
  prints 'medium 5:00' field "$(job chem -p medium)" '%P %l'
  prints science listed chem -p science -t 60
  prints chemistry,science listed chem -p science,chemistry -t 60
  refused 'class short allows 4:00:00, not 5:00:00' job chem -p short -t 5:00:00
  refused 'p[1-2] belong to physics, where guests may run 4:00:00, not 12:00:00' job chem -p physics -t 12:00:00
  # As in Slurm, one partition that suits is enough, unless all must.
  if [[ ${ENFORCE-} == ALL ]]; then
    refused 'p[1-2] belong to physics' job chem -p chemistry,physics -t 12:00:00
  else
    prints chemistry listed chem -p chemistry,physics -t 12:00:00
  fi
  refused 'partition science lets phys run 100:00:00, not 150:00:00' job phys -p science -t 150:00:00
  refused 'neither a partition nor a class' job chem -p lang
}

@test "an operator who names a partition overrides the policy, and one who names none does not" {
  start
  refused 'belong to physics' job guest -p physics -t 12:00:00
  prints p1 lands root -p physics -t 12:00:00
  refused 'root belongs to no owner' job root -t 12:00:00
  refused 'root belongs to no owner' job root -p long -t 12:00:00
}

@test "classes without owners give limits and defaults on the site's own partitions" {
  conf 'PartitionName=main Nodes=ALL Default=YES'
  policy <<<'{version: 1, classes: {short: {max_time: 4h, runs_on: any}, long: {max_time: 100h, runs_on: any}}}'
  start
  lacks "$(<"$CLUSTER/steward.conf")" ^Partition
  prints 'main 4-04:00:00' field "$(job guest -p long)" '%P %l'
  prints 'main 10:00:00' field "$(job guest -t 10:00:00)" '%P %l'
  refused 'class short allows 4:00:00, not 5:00:00' job guest -p short -t 5:00:00
  refused 'the longest class allows 100:00:00, not 101:00:00' job guest -t 101:00:00
}

@test "steward status counts each owner's nodes in use, guests, idle nodes and waiting jobs" {
  start
  runs "$(job chem -N2 --exclusive -t 10:00:00)" "$(job chem -w s1 -t 10:00:00)" "$(job guest -w p1 -t 60)"
  waits "$(job chem -p chemistry -t 10:00:00)"
  job phys --hold -t 60
  scontrol update node=s2 state=drain reason=test
  prints $'science|2|1|0|0|0|s[1-2]\nphysics|2|0|1|1|0|p[1-2]\nchemistry|2|2|0|0|1|c[1-2]' \
    sh -c 'steward status -nP | cut -d"|" -f1-7'
}

@test "jobs in reservations run there" {
  start
  scontrol create reservation=r users=chem start=now duration=2-0 Nodes=s2
  scontrol create reservation=g users=chem start=now duration=60 NodeCnt=1 Features=lowest=weight
  prints s2 lands chem --reservation=r -t 10:00:00
  prints "$(reserved g)" lands chem --reservation=g -t 10
}

@test "an update reroutes a pending job, and a refusal leaves it untouched" {
  start
  id=$(job phys --hold -t 60)
  as phys scontrol update job="$id" TimeLimit=150:00:00
  prints 'physics 6-06:00:00' field "$id" '%P %l'
  as phys scontrol update job="$id" TimeLimit=10:00:00
  prints physics,science partitions_of "$id"
  refused_in_log 'may run 200:00:00 at most' as phys scontrol update job="$id" TimeLimit=201:00:00
  refused_in_log 'c[1-2] belong to chemistry' as phys scontrol update job="$id" Partition=chemistry
  refused_in_log 'lets phys run 4:00:00' as phys scontrol update job="$id" Partition=steward-any,steward-any
  logged "the update of JobId=$id is refused"
  prints physics,science partitions_of "$id"
  prints 10:00:00 field "$id" %l
  as phys scontrol update job="$id" Partition=science
  as phys scontrol update job="$id" TimeLimit=60
  prints science partitions_of "$id"
  as phys scontrol update job="$id" Partition=short
  prints physics,science,steward-any partitions_of "$id"
  scontrol update job="$id" TimeLimit=300:00:00
  prints 12-12:00:00 field "$id" %l
}

@test "arrays, het jobs, requeue, --time-min, -w, srun and salloc obey the same rules" {
  start
  array=$(job chem --exclusive --array=1-5 -t 10:00:00)
  wait_until prints 4 running_nodes chem
  same "$(squeue -h -t R -o %N | sort | paste -sd,)" c1,c2,s1,s2
  scontrol requeuehold "${array}_1" "${array}_2"
  scontrol hold "$array" || true
  wait_until prints '' squeue -h -t CG
  as chem scontrol update job="${array}_[1-2]" TimeLimit=60
  prints chemistry,science,steward-any partitions_of "${array}_2"
  end_all

  prints chemistry,science listed chem -t 10:00:00 --time-min=10
  refused 'lets phys run 100:00:00' job phys -p science -t 150:00:00 --time-min=10
  prints p2 lands chem -w p2 -t 60
  refused 'p2 is not among the nodes that this job may use' job chem -w p2 -t 10:00:00
  prints c1 in_foreground chem srun -t 10:00:00 printenv SLURMD_NODENAME
  prints p1 in_foreground phys salloc -Q -t 150:00:00 printenv SLURM_JOB_NODELIST
  refused 'at most, not 150:00:00' as chem srun -t 150:00:00 true
  refused 'may use' job chem -t 10:00:00 : -t 10:00:00 -w p1
  het=$(job chem -t 10:00:00 --exclusive : -t 10:00:00 --exclusive)
  wait_until prints 2 running_nodes chem
  [[ $(field "$het" %N | paste -sd,) =~ ^[cs][12],[cs][12]$ ]]
}

@test "steward explain agrees with the controller" {
  start
  for user in bio chem phys guest; do
    for options in '-t 60' '-t 10:00:00' '-t 150:00:00' '-N3 -t 60' '-N3 -t 10:00:00' '-p long' '-w p1 -t 9:00:00' '--mem 5G'; do
      # shellcheck disable=SC2086 # several options
      said=$(steward explain --json --user $user $options | jq -r '.refused // (.partitions | sort | join(","))')
      # shellcheck disable=SC2086
      if real=$(listed $user $options 2>&1); then same "$said" "$real"; else contains "$real" "error: $said"; fi
    done
  done
  id=$(job chem --hold -t 10:00:00 -x s2)
  same "$(steward explain --json "$id" | jq -c '[.nodes, (.rules[] | select(.lost > 0) | [.rule, .lost])]')" \
    '["c[1-2],s1",["time",2],["nodelist",1]]'
}
