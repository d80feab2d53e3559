#!/usr/bin/env bats
# Flavors that are only for jobs that need them.

setup() {
  load helpers
  new_cluster
  flavors_cluster
}

start() { use_steward && cluster_start; }

with_gpus() {
  add_nodes gpu Gres=gpu:a100:2 Weight=1 RealMemory=524288
  echo 'NodeName=gpu Name=gpu Type=a100 File=/dev/null,/dev/zero' >"$CLUSTER/gres.conf"
  conf GresTypes=gpu
}

@test "small jobs stay off, however they ask" {
  conf 'PartitionName=bigonly Nodes=big'
  start
  runs "$(job ada -N5 --exclusive)"
  id=$(job ada)
  waits "$id"
  for options in '-p bigonly' '-w big' '-C himem' --flavor=himem -N6; do
    # shellcheck disable=SC2086 # an option and its value
    refused 'flavor himem (big) is only for jobs with memory>=64G' job ada $options
  done
  for update in Partition=bigonly ReqNodeList=big Features=himem; do
    refused_in_log 'flavor himem (big) is only for jobs with' as ada scontrol update job="$id" $update
  done
  waits "$id"
  contains "$(steward explain --mem 1G -nP)" 'only_for|1|5|big'
  as ada scontrol update job="$id" MinMemoryNode=70000
  prints big nodes_of "$id"
}

@test "the real need per node counts, defaults too" {
  conf 'PartitionName=rich Nodes=ALL DefMemPerCPU=16384'
  start
  prints big lands ada --mem=64G
  prints big lands ada --mem=0
  prints big lands ada -c 8 --mem-per-cpu=8G
  prints big lands ada -N1 -n 8 --mem-per-cpu=8G
  prints big lands ada -p rich -c 4
  refused 'this one needs memory=57344M' job ada -c 7 --mem-per-cpu=8G
  refused 'only for jobs with' job ada --mem=63G
}

@test "every way of asking for a GPU counts alike" {
  with_gpus
  echo 'version: 1
flavors: {accel: {nodes: gpu, only_for: "gpus>=1"}}' | policy
  start
  for option in --gpus=1 --gpus-per-node=a100:1 '-n1 --gpus-per-task=1' --gres=gpu --gres=gpu:a100:2 --node-spec=1:gpus=2; do
    # shellcheck disable=SC2086 # several options
    prints gpu lands ada $option
  done
  prints s1 lands ada
  refused 'only for jobs with gpus>=1' job ada -w gpu
}

@test "--mem-per-gpu counts" {
  with_gpus
  start
  prints gpu lands ada --gpus=2 -N1 --mem-per-gpu=32G
  refused 'only for jobs with' job ada --gpus=1 --mem-per-gpu=32G
}

@test "the right flavor of cloud node is woken, under owners and guarantees" {
  sed -i '/^NodeName/s/$/ State=CLOUD/; /^PartitionName/d' "$SLURM_CONF"
  with_power_saving
  add_user olga
  cat >>"$CLUSTER/steward.yaml" <<YAML
owners: {lab: {groups: ada, match: "weight>0"}}
classes: {short: {max_time: 1h, runs_on: any}}
guarantees: {ada: {users: ada, count: 1, from: fast}}
YAML
  start
  prints big allocated "$(job olga --mem=100G)"
  wait_until prints big cat "$CLUSTER/work/resumed"
  prints f1,s1 allocated "$(job olga --node-spec=1:fast+1:slow --exclusive)"
  waits "$(job olga --flavor=fast)"
  prints f2 allocated "$(job ada --flavor=fast)"
}
