#!/usr/bin/env bats
# Routing takes nothing away. The policy is the draft of `steward import`, unless a test adds to it.

setup() {
  load helpers
  new_cluster
  add_user ada lab
  add_user gus
}

draft() { steward import --offline >"$CLUSTER/steward.yaml"; }
with_guests() { echo 'classes: {short: {max_time: 4h, runs_on: any}, long: {max_time: 7d, runs_on: affiliated}}' >>"$CLUSTER/steward.yaml"; }
start() { use_steward && cluster_start; }
db() { sacctmgr -iQ "$@" >/dev/null; }

# got ID: the partition in which the job runs, and what it has there.
got() { runs "$1" && squeue -hj "$1" -O 'partition: ,tres-alloc:' | sed 's/,node=1//; s/,gres.*//'; }
# gets USER OPTION...: likewise for a new job, which is then cancelled.
gets() {
  local id
  id=$(job "$@") && got "$id" && end "$id"
}
closed() { steward explain --json --user "$@" | jq -r '.closed[] | select(.gate != "size") | .reason'; }

@test "a job finds a public GPU, keeps its memory, and pays as in the pool" {
  add_nodes c1 RealMemory=16000
  add_nodes 'g1,l1' RealMemory=16000 Gres=gpu:1
  echo 'NodeName=g1,l1 Name=gpu File=/dev/null' >"$CLUSTER/gres.conf"
  conf GresTypes=gpu 'PartitionName=general Nodes=c1 Default=YES DefaultTime=60 DefMemPerCPU=4000 TRESBillingWeights=CPU=2' \
    'PartitionName=gpu Nodes=g1 DefMemPerGPU=6000' \
    'PartitionName=lab Nodes=l1 AllowGroups=lab PriorityTier=2 DefMemPerCPU=1000 TRESBillingWeights=CPU=0 LLN=YES CpuBind=core OverTimeLimit=10'
  draft
  with_guests
  start
  steward check --strict
  contains "$(<"$CLUSTER/steward.conf")" 'TRESBillingWeights=CPU=2 CpuBind=core LLN=YES OverTimeLimit=10'
  prints 'gpu cpu=1,mem=6000M,billing=1' gets gus --gres=gpu:1
  prints gpu listed ada --gres=gpu:1
  contains "$(closed ada --gres=gpu:1)" 'partition lab could give the job 1000M of memory, and gpu gives it 6000M'
  prints gpu,lab,steward-any listed ada --gres=gpu:1 --mem=500
  prints 'lab cpu=1,mem=4000M' gets ada
  runs "$(job gus -p general -c4)"
  prints 'steward-any cpu=2,mem=8000M,billing=4' gets gus -c2

  # The memory was routing's, so it goes when the job is no longer routed.
  id=$(job ada --hold)
  as ada scontrol update job="$id" Partition=lab
  as ada scontrol update job="$id" TimeLimit=5
  as ada scontrol release "$id"
  prints 'lab cpu=1,mem=1000M' got "$id"
}

@test "a lab that would enlarge a job does not do so in the pool" {
  add_nodes 'c1,l[1-2]' CPUs=8 RealMemory=16000
  add_user bob thrifty
  conf 'PartitionName=general Nodes=c1 Default=YES DefaultTime=60' \
    'PartitionName=lab Nodes=l1 AllowGroups=lab PriorityTier=2 OverSubscribe=EXCLUSIVE' \
    'PartitionName=thrifty Nodes=l2 AllowGroups=thrifty PriorityTier=2 MaxMemPerCPU=1000'
  draft
  start
  prints 'lab cpu=8,mem=800M,billing=8' got "$(job ada --exclusive)"
  prints 'general cpu=1,mem=100M,billing=1' gets ada
  prints 'partition lab could give the job 8 CPUs, and general gives it 1' closed ada
  prints 'thrifty cpu=8,mem=800M,billing=8' got "$(job bob -c8)"
  # shellcheck disable=SC2016 # the job expands it
  prints 'general 2' in_foreground bob salloc -Q -c2 --mem-per-cpu=3000 srun -c2 sh -c 'squeue -hj $SLURM_JOB_ID -o "%P %C"'
}

@test "a job with --time-min runs where stock Slurm runs it, and is no short guest" {
  add_nodes c1,l1
  conf 'PartitionName=general Nodes=c1 Default=YES MaxTime=2-0' 'PartitionName=lab Nodes=l1 AllowGroups=lab MaxTime=7-0'
  draft
  with_guests
  start
  prints general listed gus -t 3-0 --time-min=120
  prints c1 lands gus -t 3-0 --time-min=120
  prints general,lab listed ada -t 10-0 --time-min=120
  refused 'guests may run 48:00:00, not 96:00:00' job gus -t 4-0 --time-min=3-0
}

@test "a lab's limits and associations refuse nobody, and a refusal names the account that would do" {
  add_nodes 'c1,l[1-3]'
  add_user bob
  start_accounting
  conf AccountingStorageEnforce=associations,qos,limits PreemptType=preempt/qos PreemptMode=CANCEL \
    'PartitionName=general Nodes=c1 Default=YES MaxTime=2-0 DefaultTime=60' \
    'PartitionName=lab Nodes=l1 AllowAccounts=lab QOS=cap PriorityTier=2' 'PartitionName=tied Nodes=l2' \
    'PartitionName=spare Nodes=l[1-3] AllowAccounts=visit'
  db add qos cap MaxSubmitJobsPerUser=2 Flags=DenyOnLimit
  db add qos low
  db modify qos normal set Preempt=low
  db add account lab,tied,public,visit
  db add user ada account=lab
  db add user bob account=tied partition=tied,general
  db add user gus account=public,lab defaultaccount=public
  db add user gus account=visit qos=low defaultqos=low
  cluster_start
  prints '[["lab","tied"],["spare"],["general"]]' eval "steward import --json | jq -c '[.owners, .classes, .pools]'"
  steward import >"$CLUSTER/draft.yaml"
  mv "$CLUSTER/draft.yaml" "$CLUSTER/steward.yaml"
  use_steward
  restart_controller
  steward check --strict
  steward check --strict -f "$SLURM_CONF" --policy "$CLUSTER/steward.yaml"

  prints general listed ada --array=1-3
  for list in general,lab general,lab general; do prints $list partitions_of "$(job ada --hold)"; done
  prints "partition lab takes 2 jobs of the user's; it has 2, and this would be 1 more" closed ada
  end_all
  # holds WORDS LIMIT...: with these limits on the lab's QOS, a job of 2 CPUs goes without the lab.
  holds() {
    db modify qos cap set "${@:2}"
    wait_until eval "closed ada -c2 | grep -F '$1'"
    prints general listed ada -c2
    prints '' closed ada -t 5
  }
  holds 'allow cpu=100 in minutes, not 120' GrpTRESMins=cpu=100
  holds 'allow billing=100 in minutes, not 120' GrpTRESMins=cpu=-1,billing=100
  # Others could spend this budget within the hour, and Slurm would then end the job.
  holds 'could run out while the job runs' GrpTRESMins=billing=200
  prints l1 lands ada -t 5
  wait_until prints general partitions_of "$(job ada -t 5 --hold)"
  end_all
  holds 'allow cpu=1 on a node, not 2' GrpTRESMins=billing=-1 MaxTRESPerNode=cpu=1

  refused 'not 120:00:00; add --account=lab or lower --time' job gus -t 5-0
  refused 'is not open to gus; add --account=lab' job gus -t 5-0 -p lab
  prints general listed gus

  # The limits of an association for the lab's partition cost nobody the pool.
  db modify user bob where partition=tied set MaxSubmitJobs=1
  wait_until eval "closed bob --array=1-2 | grep 'tied takes 1 job'"
  prints general listed bob --array=1-2
  db modify user bob where partition=tied set MaxSubmitJobs=-1 GrpTRESMins=cpu=100
  wait_until eval "closed bob | grep 'tied has a budget that could run out'"
  prints c1 lands bob
  db modify user bob where partition=tied set GrpTRESMins=cpu=-1
  wait_until eval '! closed bob | grep budget'

  # Slurm allows bob no list. His job tries his own node, and then the pool.
  prints l2 nodes_of "$(job bob --exclusive)"
  prints c1 nodes_of "$(job bob --exclusive)"
}

@test "generated partitions follow nodes that are added later" {
  conf MaxNodeCount=20 TreeWidth=65533 'NodeSet=poolset Feature=pool' 'NodeSet=labset Feature=lab' \
    'PartitionName=general Nodes=poolset Default=YES DefaultTime=60' 'PartitionName=lab Nodes=labset AllowGroups=lab PriorityTier=2'
  draft
  with_guests
  use_steward
  start_controller
  for node in pool lab; do
    scontrol create "NodeName=$node-0" NodeAddr=127.0.0.1 "Features=$node" CPUs=2 RealMemory=1000 State=CLOUD
  done
  wait_until prints lab-0 eval "scontrol show partition steward-any | sed -n 's/^ *Nodes=//p'"
  wait_until prints general,steward-any listed gus
  steward check --strict
}

@test "generated partitions follow hostlist functions" {
  ((SLURM_RELEASE >= 2411)) || skip 'they came with 24.11'
  add_nodes c1
  add_nodes 'l[1-2]' Features=ours
  add_nodes s1
  printf '%s\n' 'SwitchName=edge Nodes=s1' 'SwitchName=rest Nodes=c1,l[1-2]' >"$CLUSTER/topology.conf"
  conf TopologyPlugin=topology/tree 'PartitionName=general Nodes=c1 Default=YES' \
    'PartitionName=lab Nodes=feature{ours} AllowGroups=lab' 'PartitionName=far Nodes=switch{edge} AllowGroups=gus'
  draft
  with_guests
  start
  prints 'l[1-2],s1' sinfo -hp steward-any -o %N
  steward check
}
