#!/usr/bin/env bats
# A rule holds for what a job gets, and a job that a rule has changed still works.
# shellcheck disable=SC2030,SC2031,SC2154 # `gets` sets $id and $told

setup() {
  load helpers
  load rules
  new_cluster
  add_user ada
  conf "$EAGER_SCHEDULER" GresTypes=gpu,scratch
  echo 'NodeName=g[1-3] Name=gpu File=/dev/null,/dev/zero,/dev/full,/dev/urandom' >"$CLUSTER/gres.conf"
  add_nodes 'g[1-3]' Sockets=2 CoresPerSocket=8 ThreadsPerCore=1 RealMemory=64000 Gres=gpu:4
  conf 'PartitionName=main Nodes=g[1-3] Default=YES'
}

@test "a bound on a size holds for the allocation, and a job within it runs" {
  add_nodes h1 Sockets=1 CoresPerSocket=8 ThreadsPerCore=2 RealMemory=64000
  conf AllowSpecResourcesUsage=YES 'PartitionName=threads Nodes=h1' 'PartitionName=gpu Nodes=g3' \
    'PartitionName=whole Nodes=g[1-3] OverSubscribe=EXCLUSIVE' 'PartitionName=capped Nodes=g[1-3] MaxMemPerCPU=2000' \
    'PartitionName=wide Nodes=g[1-3] MinNodes=2' 'PartitionName=old Nodes=h1 State=INACTIVE Alternate=gpu'
  policy <<'YAML'
version: 1
rules:
  - {name: arrays, when: array_size > 500, refuse: too many}
  - {name: needs-gpu, when: partition == "gpu" and gpus == 0, refuse: ask for a GPU}
  - {name: gpus, when: gpus > 4, refuse: too many}
  - {name: cpus, when: cpus > 12, refuse: too many}
  - {name: memory, when: name == "even" and memory > 8G, refuse: too much}
YAML
  use_steward
  cluster_start
  refused_by arrays --array=0%1000,1-999
  refused_by needs-gpu -p old
  for options in '-n3 --mem-per-cpu=40G' '-n6 --ntasks-per-socket=1' '-p wide' '-N2'; do
    # shellcheck disable=SC2086 # several options
    refused_by gpus $options --gres=gpu:4
  done
  for options in '-p whole' '-p capped --mem=30000' '-p capped --mem=0' '-p threads -n8 --ntasks-per-core=1' \
    '-p threads -n8 --hint=nomultithread' --core-spec=1; do
    # shellcheck disable=SC2086 # several options
    refused_by cpus $options
  done

  id=$(job ada -n3 --spread-job --gres=gpu:4)
  runs "$id"
  same "$(field "$id" %D)" 1
  end "$id"
  id=$(job ada -J even -N2 -n8 --mem-per-cpu=2G)
  runs "$id"
  same "$(scontrol -d show job "$id" | grep -o ' Mem=[0-9]*' | sort -u)" ' Mem=8192'
  end "$id"

  # With four CPUs free on each node, Slurm would give this job three nodes, and so six GPUs.
  fillers=()
  for node in g1 g2 g3; do fillers+=("$(job ada -w $node -n12)") && runs "${fillers[-1]}"; done
  id=$(job ada -n12 --gres=gpu:2)
  waits "$id"
  end "${fillers[0]}"
  same "$(nodes_of "$id")" g1
}

@test "a change leaves steps that work, or the job is refused with the option to give" {
  policy <<'YAML'
version: 1
rules:
  - {name: one-node, when: name == "default", default: {nodes: 1}}
  - {name: pinned, when: name == "pinned", set: {nodes: 1}}
  - {name: cpus, when: cpus_per_task > 2, set: {cpus_per_task: 2}}
  - {name: gpus, when: gpus > 1, set: {gpus_per_node: 1}}
  - {name: memory, when: memory > 1G and name == "memory", set: {memory: 1G}}
  - {name: grow, when: name == "grow", set: {cpus_per_task: 2, tasks: 2}}
YAML
  use_steward
  cluster_start
  works() { same "$(in_foreground ada srun "$@" echo ok | sort -u)" ok; }
  works -J default -n20
  refused 'give --gpus-per-node=1 (rule gpus)' as ada srun --gres=gpu:2 true
  same "$(in_foreground ada salloc -Q --gres=gpu:2 srun echo ok)" ok
  works -J memory --mem=4G
  works -J grow
  works -J pinned -N2
  refused 'give --cpus-per-task=2 (rule cpus)' as ada srun -c4 true
  works -c2
  refused 'drop --gpus and give --gpus-per-node=1 (rule gpus)' as ada srun --gpus=2 true
  refused 'give --gpus-per-node=1 (rule gpus)' as ada salloc --gpus-per-node=2 true
  refused 'give --cpus-per-task=2 (rule cpus)' as ada sbatch -n1 : -c4 --wrap true
  refused 'with the nodes that the site gives it' as ada sbatch -J pinned -n20 --wrap true
  id=$(as ada sbatch --parsable -o out -c4 --gpus=2 --wrap 'srun echo ok')
  wait_until has_ended "$id"
  same "$(<out)" ok
}

@test "a job is measured as Slurm measures it" {
  add_nodes lab1 Sockets=1 CoresPerSocket=4 ThreadsPerCore=1 RealMemory=8000 MemSpecLimit=1024 CoreSpecCount=1 Gres=scratch:100GB
  echo 'NodeName=lab1 Name=scratch Count=100GB Flags=CountOnly' >>"$CLUSTER/gres.conf"
  add_user lea lab
  conf 'PartitionName=lab Nodes=lab1 AllowGroups=lab PriorityTier=5'
  policy <<<'{version: 1, owners: {lab: {partition: lab}}}'
  use_steward
  start_controller
  for options in --mem=6900 -c3; do same "$(listed lea "$options")" lab,main; done
  for options in --mem=7500 -c4; do same "$(listed lea "$options")" main; done
  for size in 10G 10GB 10GiB; do same "$(listed lea "--gres=scratch:$size")" lab; done
}
