#!/usr/bin/env bats
# A routed list holds no partition that Slurm would refuse, or strand the job in. tests/twin asks the
# same of random sites, beside a stock controller.

setup() {
  load helpers
  new_cluster
}

start() { use_steward && cluster_start; }

lab_and_pool() {
  add_nodes 'p[1-2]' Gres=gpu:a100:1 TmpDisk=1000
  add_nodes 'g[1-2]' Gres=gpu:v100:1
  printf '%s\n' 'NodeName=p[1-2] Name=gpu Type=a100 File=/dev/null' 'NodeName=g[1-2] Name=gpu Type=v100 File=/dev/null' >"$CLUSTER/gres.conf"
  add_user phys physics
  conf GresTypes=gpu EnforcePartLimits=ALL 'PartitionName=general Nodes=g[1-2] Default=YES'
  echo '{version: 1, owners: {physics: {groups: physics, nodes: "p[1-2]"}}}' | policy
}

@test "each of a partition's own gates keeps it out of the list" {
  lab_and_pool
  start
  # closes SETTING UNDO OPTION...
  closes() {
    prints general,physics listed phys "${@:3}"
    scontrol update partition=general "$1"
    prints physics listed phys "${@:3}"
    scontrol update partition=general "$2"
  }
  closes MaxNodes=1 MaxNodes=UNLIMITED -N2
  closes MaxNodes=1 MaxNodes=UNLIMITED -N1-2
  closes MaxNodes=1 MaxNodes=UNLIMITED -n8
  closes MaxNodes=1 MaxNodes=UNLIMITED -n2 --spread-job
  if ((SLURM_RELEASE >= 2605)); then # Its tasks are the upper end of a job's range of nodes.
    closes MaxNodes=1 MaxNodes=UNLIMITED -n2
    closes MaxNodes=1 MaxNodes=UNLIMITED --ntasks-per-node=2
  fi
  closes MinNodes=2 MinNodes=0 -N1
  closes MinNodes=2 MinNodes=0
  closes MaxCPUsPerNode=2 MaxCPUsPerNode=UNLIMITED -c3
  closes MaxMemPerNode=500 MaxMemPerNode=0 --mem=600
  closes MaxMemPerCPU=500 MaxMemPerCPU=0 --mem=3000
  closes RootOnly=YES RootOnly=NO
  closes ReqResv=YES ReqResv=NO
  closes AllocNodes=elsewhere AllocNodes=ALL
  closes AllowGroups=root AllowGroups=ALL
  closes State=DRAIN State=UP
  prints physics listed phys --gres=gpu:a100:1
  prints general listed phys --gpus=v100:2
  prints physics listed phys --tmp=500
  scontrol update partition=general MaxNodes=1
  prints '[["general","max_nodes"]]' eval "steward explain --json -u phys -N2 | jq -c '[.closed[] | [.partition, .gate]]'"
}

@test "associations, QOS lists and flags, and a partition's QOS are Slurm's" {
  lab_and_pool
  add_user solo physics
  add_user brief physics
  start_accounting
  conf AccountingStorageEnforce=associations,qos,limits
  sacctmgr -iQ add qos fast,other
  sacctmgr -iQ add qos small maxtres=cpu=2 maxwall=60
  sacctmgr -iQ add qos verylong flags=PartitionTimeLimit
  sacctmgr -iQ add account lab
  sacctmgr -iQ add user phys,solo account=lab qos=normal,fast,other,verylong
  sacctmgr -iQ add user solo account=lab partition=physics qos=normal,fast
  sacctmgr -iQ add user brief account=lab qos=normal,fast maxwall=20
  policy <<'YAML'
version: 1
owners: {physics: {groups: physics, nodes: "p[1-2]"}}
classes:
  short: {max_time: 4h, runs_on: affiliated, qos: fast}
  long: {max_time: 100h, runs_on: affiliated}
YAML
  start
  prints p1 lands solo -t 60
  prints 20:00 field "$(job brief -H)" %l
  prints p1 lands phys -p physics -t 20-0 -q verylong
  refused 'qos fast is for class short' job phys -t 50:00:00 -q fast,
  ((SLURM_RELEASE < 2411)) || refused 'qos fast is for class short' job phys -t 50:00:00 -q normal,fast
  scontrol update partition=general DenyQos=other
  prints physics listed phys -t 60 -q other
  scontrol update partition=general QOS=small
  prints general,physics listed phys -t 60 -n2
  prints physics listed phys -t 60 -n3
  prints physics listed phys -t 61
  scontrol update partition=general DenyAccounts=lab
  prints physics listed phys -t 60
}

@test "several reservations, a CPU count and a named class survive routing and updates" {
  owners_cluster
  start
  scontrol create reservation=r1 users=chem start=now duration=5-0 Nodes=c1 PartitionName=steward-any
  scontrol create reservation=r2 users=chem start=now duration=5-0 Nodes=p1 PartitionName=steward-any
  prints c1 lands chem -t 50:00:00 --reservation=r1,r2
  scontrol delete reservation=r1
  scontrol delete reservation=r2

  id=$(job chem -H -t 50:00:00)
  as chem scontrol update job="$id" NumCPUs=12
  prints chemistry-span partitions_of "$id"
  as chem scontrol release "$id"
  runs "$id"

  id=$(job chem -H -p long -t 60)
  restart_controller
  as chem scontrol update job="$id" MinMemoryNode=200
  prints chemistry,science partitions_of "$id"
}

@test "memory that is not counted, and GPUs that follow from the tasks, are as on stock" {
  add_nodes s1
  add_nodes gpu Gres=gpu:a100:2 Weight=10
  echo 'NodeName=gpu Name=gpu Type=a100 File=/dev/null,/dev/zero' >"$CLUSTER/gres.conf"
  add_user ada lab
  conf GresTypes=gpu SelectTypeParameters=CR_Core
  echo '{version: 1, owners: {lab: {groups: lab, nodes: "s1,gpu"}}, flavors: {accel: {nodes: gpu, only_for: "gpus>=1"}}}' | policy
  start
  prints s1 lands ada -c2 --mem-per-cpu=3000
  prints gpu lands ada -n2 --ntasks-per-gpu=2
}

@test "a job that takes whole nodes needs --mem-per-gpu for each of their GPUs" {
  add_nodes small Gres=gpu:2 RealMemory=16000
  add_nodes large Gres=gpu:2 RealMemory=20000
  echo 'NodeName=small,large Name=gpu File=/dev/null,/dev/zero' >"$CLUSTER/gres.conf"
  add_user ada lab
  conf GresTypes=gpu 'PartitionName=general Nodes=large Default=YES'
  echo '{version: 1, owners: {lab: {groups: lab, nodes: small}}}' | policy
  start
  prints general,lab listed ada --gpus=1 --mem-per-gpu=9000
  prints general listed ada --gpus=1 --mem-per-gpu=9000 --exclusive
  prints large lands ada --gpus=1 --mem-per-gpu=9000 --exclusive
}

# The pool has a small node, and then a large one with GPUs. A job that names it gets Slurm's answer.
uneven_pool() {
  add_nodes a1
  add_nodes a2 CPUs=8 RealMemory=16000 Gres=gpu:2
  add_nodes 'p[1-2]' CPUs=8 RealMemory=16000 Gres=gpu:2
  echo 'NodeName=a2,p[1-2] Name=gpu File=/dev/null,/dev/zero' >"$CLUSTER/gres.conf"
  add_user phys physics
  add_user gus
  conf GresTypes=gpu EnforcePartLimits=ALL "PartitionName=general Nodes=a[1-2] Default=YES $*"
  echo '{version: 1, owners: {physics: {groups: physics, nodes: "p[1-2]"}}}' | policy
}

@test "a job that takes whole nodes meets a partition's QOS with all that they have" {
  uneven_pool QOS=limited
  start_accounting
  conf AccountingStorageEnforce=associations,qos,limits AccountingStorageTRES=gres/gpu
  sacctmgr -iQ add qos limited
  sacctmgr -iQ add account lab
  sacctmgr -iQ add user phys account=lab
  start
  # strands LIMITS REASON OPTION...
  strands() {
    sacctmgr -iQ modify qos limited set "MaxTRESPerJob=$1"
    wait_until prints physics listed phys --exclusive "${@:3}"
    prints general,physics listed phys "${@:3}"
    id=$(job phys -p general --exclusive "${@:3}")
    wait_until prints "PENDING $2" field "$id" '%T %r'
    end "$id"
  }
  strands cpu=4 QOSMaxCpuPerJobLimit --mem=5000
  prints general,physics listed phys --exclusive
  strands cpu=-1,gres/gpu=1 QOSMaxGRESPerJob --gpus=1
  strands gres/gpu=-1,mem=3000 QOSMaxMemoryPerJob --mem-per-cpu=1000

  # meets LIMITS OPTION...
  meets() {
    sacctmgr -iQ modify qos limited set MaxTRESPerJob=mem=-1 "MinTRESPerJob=$1"
    wait_until prints physics listed phys "${@:2}"
    prints general,physics listed phys --exclusive "${@:2}"
    id=$(job phys -p general --exclusive "${@:2}")
    runs "$id"
    end "$id"
  }
  meets cpu=-1,gres/gpu=2 --gpus=1
  # A whole node's GPUs count even if the job asks for none.
  prints a2 lands phys --exclusive -w a2
  meets cpu=4,gres/gpu=-1
  sacctmgr -iQ modify qos limited set Flags=DenyOnLimit
  wait_until prints physics listed phys --exclusive
  refused QOSMinCpuNotSatisfied job phys -p general --exclusive
}

@test "a job that MinNodes would raise must fit at that size" {
  uneven_pool MinNodes=2
  start
  if ((SLURM_RELEASE >= 2311)); then
    refused 'Node count specification invalid' job gus -p general
    refused 'is for jobs of 2 nodes or more, not 1' job gus
    conf EnforcePartLimits=NO
    restart_controller
  fi
  prints 'a[1-2]' lands gus
  refused 'not available' job gus -p general --mem=5000
  refused 'partition general would raise the job to 2 nodes, and then the job needs 2 nodes' job gus --mem=5000
  contains "$(steward explain --json -u gus -p general --mem=5000 | jq -r .refused)" 'the job needs 2 nodes'
  scontrol update partition=general 'Nodes=a2,p1'
  refused 'Invalid generic resource' job gus -p general --gpus=1
  contains "$(steward explain --json -u gus -p general --gpus=1 | jq -r .refused)" 'which cannot share gpu:1'
}

@test "MaxMemPerNode is held against Slurm's estimate for a whole node" {
  uneven_pool MaxMemPerNode=6000
  start
  prints general,physics listed phys --mem=0
  prints a1 lands phys -p general --mem=0
  if ((SLURM_RELEASE < 2411)); then
    prints general,physics listed phys --exclusive --mem-per-cpu=1000
    prints a1 lands phys -p general --exclusive --mem-per-cpu=1000
  else
    prints physics listed phys --exclusive --mem-per-cpu=1000
    refused 'Memory required by task is not available' job phys -p general --exclusive --mem-per-cpu=1000
  fi
}

@test "the CPUs that MaxMemPerCPU adds meet MaxCPUsPerNode as on stock" {
  uneven_pool MaxMemPerCPU=1000 MaxCPUsPerNode=2
  start
  prints general,physics listed phys --mem=2000
  for memory in 4000 0; do
    if ((SLURM_RELEASE < 2411)); then
      prints general,physics listed phys --mem=$memory
      prints a1 lands phys -p general --mem=$memory
    else
      prints physics listed phys --mem=$memory
      refused 'not available' job phys -p general --mem=$memory
    fi
  done
}

@test "explain knows each partition of the default account, and the size that a node list gives" {
  lab_and_pool
  start_accounting
  sacctmgr -iQ add account lab
  sacctmgr -iQ add user phys account=lab partition=general,physics
  start
  explained() { steward explain --json --user phys "$@" | jq -r '.partitions | join(",")'; }
  for partition in general physics; do
    prints $partition listed phys -p $partition
    prints $partition explained --partition $partition
  done
  prints general explained --nodelist g1
  scontrol update partition=general MinNodes=2
  refused 'is for jobs of 2 nodes or more, not 1' job phys -w g1
  prints '' explained --nodelist g1
}
