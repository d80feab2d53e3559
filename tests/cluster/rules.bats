#!/usr/bin/env bats
# Rules on every path into the controller, on updates, and with hostile text.
# shellcheck disable=SC2030,SC2031,SC2154 # `gets` sets $id and $told

setup() {
  load helpers
  load rules
  new_cluster
  add_user ada
  conf GresTypes=gpu SlurmdTimeout=0
  queue main 'CPUs=8 RealMemory=16000 Features=ib,eth' 'Default=YES DefaultTime=10:00:00'
  queue gpu 'CPUs=8 RealMemory=16000 Gres=gpu:a100:4'
}

start() { policy && use_steward && start_controller; }

# post JSON_FIELDS: ada submits through slurmrestd.
post() {
  local version=v0.0.38 body='{"script": "#!/bin/sh\ntrue", "job": {"environment": {"A": "1"}, '
  if ((SLURM_RELEASE >= 2311)); then
    version=$(as ada slurmrestd -d list 2>&1 | grep -o 'v0\.0\.[0-9]*' | sort | tail -n 1)
    body='{"job": {"script": "#!/bin/sh\ntrue", "environment": ["A=1"], '
  fi
  as ada curl -sS -m 20 --unix-socket rest.sock -H 'Content-Type: application/json' \
    -d "$body"'"current_working_directory": "/tmp", "hold": true, '"$1}}" "http://localhost/slurm/$version/job/submit"
}

@test "a rule holds however the job is submitted" {
  start <<'YAML'
version: 1
rules:
  - {name: cut, when: time > 8h, set: {time: 8h}, warn: "now {time}"}
  - {name: name, when: name == "MAINT", refuse: this name is reserved}
  - {name: arrays, when: array_size > 3, refuse: "{array_size} tasks"}
YAML
  for command in salloc srun; do
    gets TimeLimit=08:00:00 $command -t 2-0
    contains "$told" "$command: now 8:00:00 (rule cut)"
    refused 'this name is reserved (rule name)' as ada $command -J MAINT true
  done
  for option in --comment=no-time --time=0 --time=UNLIMITED --array=1-9:3%1; do gets TimeLimit=08:00:00 $option; done
  gets 'TimeLimit=08:00:00 TimeMin=08:00:00' -t 2-0 --time-min=1-0
  refused '5 tasks (rule arrays)' job ada --array=1,3-9:2%2
  refused '(rule name)' as ada sbatch --test-only -J MAINT --wrap true

  id=$(as ada sbatch --parsable --hold -t 60 : -t 2-0 --wrap true)
  shows "$id+0" TimeLimit=01:00:00
  shows "$id+1" TimeLimit=08:00:00
  refused '(rule name)' as ada sbatch -n1 : -J MAINT --wrap true
}

@test "a rule holds for slurmrestd" {
  [[ $(slurmrestd -V) == "$(sinfo -V)" ]] || skip 'this Slurm is built without slurmrestd'
  start <<'YAML'
version: 1
rules:
  - {name: cut, when: time > 8h, set: {time: 8h}}
  - {name: name, when: name == "MAINT", refuse: this name is reserved}
YAML
  daemon slurmrestd setpriv --reuid ada --regid ada --init-groups env SLURMRESTD_SECURITY=disable_unshare_sysv,disable_unshare_files \
    slurmrestd -a rest_auth/local -s "$( ((SLURM_RELEASE < 2311)) && echo v0.0.38 || echo slurmctld)" "unix:$PWD/rest.sock"
  wait_until test -S rest.sock
  post '"name": "rest"'
  prints 8:00:00 squeue -h -n rest -o %l
  contains "$(post '"name": "MAINT"')" 'error'
  prints '' squeue -h -n MAINT
}

@test "a rule holds for scrontab" {
  command -v scrontab || skip 'this Slurm is packaged without scrontab'
  conf ScronParameters=enable
  start <<'YAML'
version: 1
rules:
  - {name: cut, when: time > 8h, set: {time: 8h, requeue: false}}
  - {name: name, when: name == "MAINT", refuse: this name is reserved}
YAML
  printf '%s\n' '#SCRON -J MAINT' '0 0 1 1 * true' >table
  # scrontab shows no plugin's words for a refusal.
  refused_in_log '(rule name)' as ada env HOME="$PWD" scrontab table </dev/null
  sed -i s/MAINT/yearly/ table
  as ada env HOME="$PWD" scrontab table
  shows "$(squeue -h -n yearly -o %A)" 'TimeLimit=08:00:00 Requeue=1'
}

@test "no other spelling gets round a limit" {
  conf 'PartitionName=rich Nodes=main-[1-4] DefMemPerCPU=3000'
  start <<'YAML'
version: 1
rules:
  - {name: gpus, when: gpus > 2, refuse: "{gpus} GPUs"}
  - {name: memory, when: memory > 8G, refuse: "{memory}"}
  - {name: cpus, when: cpus > 6, refuse: "{cpus} CPUs"}
  - {name: type, when: gpu_type == "a100", refuse: no}
  - {name: feature, when: '"eth" in constraint', refuse: no}
  - {name: node, when: '"main-2" in nodelist', refuse: no}
YAML
  while read -r want options; do
    # shellcheck disable=SC2086 # several options
    refused "error: ${want/_/ } (rule" job ada $options
  done <<'CASES'
3_GPUs -p gpu --gpus=3
3_GPUs -p gpu --gres=gpu:3
4_GPUs -p gpu -N2 --gpus-per-node=2
3_GPUs -p gpu -N3-4 --gres=gpu
3_GPUs -p gpu -n3 --gpus-per-task=1
3_GPUs -p gpu --sockets-per-node=1 --gpus-per-socket=3
9216M --mem=9G
9216M -c3 --mem-per-cpu=3G
9216M -N1 -n3 --mem-per-cpu=3G
10240M -p gpu --gpus=2 --mem-per-gpu=5G
16000M --mem=0
9000M -p rich -c3
9000M -p main,rich -c3
7_CPUs -n7
8_CPUs -N2 --ntasks-per-node=2 -c2
7_CPUs --mincpus=7
8_CPUs --exclusive
8_CPUs -p gpu --gpus=2 --cpus-per-gpu=4
8_CPUs -p gpu --gpus=2 --ntasks-per-gpu=4
no -p gpu --gpus=a100:1
no -p gpu -n1 --gpus-per-task=a100:1
no -C ib|eth
no --prefer=eth
no -w main-[1-2]
CASES
  gets Partition=gpu -p gpu --gpus=2 -n2 -c3 --mem=8G
  gets NumNodes=1-2 -p gpu -N1-3 --gres=gpu
}

@test "a change leaves a request that runs as it reads" {
  add_nodes real CPUs=8 RealMemory=16000
  conf 'PartitionName=real Nodes=real'
  start <<'YAML'
version: 1
rules:
  - {name: memory, when: name == "memory", set: {memory: 1G}}
  - {name: per-cpu, when: name == "per-cpu", set: {mem_per_cpu: "{memory / cpus / 2}"}}
  - {name: fewer, when: name == "fewer", set: {tasks: 2, cpus_per_task: 2}}
  - {name: nodes, when: name == "nodes", set: {nodes: 1}}
  - {name: gpu, when: name == "gpu", set: {gpus_per_node: 1, gpu_type: a100}}
  - {name: clear, when: name == "clear", unset: [exclusive, memory, gpus, nodelist, constraint]}
  - {name: lists, when: name == "lists", add: {constraint: ib, exclude: main-1, partition: gpu, admin_comment: seen}}
  - {name: defaults, when: name == "defaults", default: {nodes: 2, tasks_per_node: 1, memory: 1G, time: 1h}}
YAML
  gets MinMemoryNode=1G -J memory --mem-per-cpu=2G
  gets MinMemoryNode=1G -J memory -p gpu --gpus=1 --mem-per-gpu=2G
  run ! contains "$(record_of "$id")" MemPerTres
  gets MinMemoryCPU=1G -J per-cpu -c2 --mem=4G
  gets 'NumNodes=2-2 NumTasks=2 NumCPUs=4 CPUs/Task=2 MinCPUsNode=2' -J fewer -N4 -n8 -c4
  gets 'NumNodes=1-1 NumTasks=4' -J nodes -N2 -n4 --ntasks-per-node=2
  gets Partition=gpu -J gpu -p gpu --gpus=3
  contains "$(record_of "$id")" gpu:a100:1
  run ! contains "$(record_of "$id")" TresPerJob
  gets "$(shared_nodes) MinMemoryCPU=100M ReqNodeList=(null) Features=(null)" -J clear -p gpu --exclusive --mem=1G --gres=gpu -w gpu-1 -C eth
  run ! contains "$(record_of "$id")" TresPer
  gets 'Features=eth&ib ExcNodeList=main-[1-2] Partition=main,gpu AdminComment=seen' -J lists -C eth -x main-2 --prefer=eth
  contains "$(record_of "$id")" 'Prefer=eth&ib'
  gets 'Features=ib ExcNodeList=main-1' -J lists -C ib -x main-1
  gets 'NumTasks=1 MinMemoryCPU=200M TimeLimit=02:00:00' -J defaults -n1 --mem-per-cpu=200 --time-min=120 -t 120
  prints 1 field "$id" %D

  start_node real
  # shellcheck disable=SC2016 # the job's variables
  as ada sbatch --wait -o out -p real -J fewer -n1 -c8 --wrap 'echo $SLURM_NTASKS $SLURM_CPUS_PER_TASK $SLURM_CPUS_ON_NODE; srun echo task'
  prints $'2 2 4\ntask\ntask' cat out
}

@test "updates" {
  start <<<'{version: 1, rules: [{name: none, when: false, warn: never}]}'
  old=$(job ada --hold -t 5-0 --mem=12G -J MAINT)
  edit_policy <<'YAML'
version: 1
rules:
  - {name: gpu-jobs, when: gpus > 0, default: {partition: gpu}}
  - {name: cut, when: time > 8h, set: {time: 8h}, warn: "now {time}"}
  - {name: whole, when: comment == "whole", set: {exclusive: true}}
  - {name: name, when: name == "MAINT", refuse: this name is reserved}
  - {name: size, when: cpus > 4 or memory > 8G, refuse: too large}
  - {name: needs-gpu, when: partition == "gpu" and gpus == 0, refuse: ask for a GPU}
  - {name: account, when: changed(account), refuse: keep the account}
YAML
  as ada scontrol release "$old"
  as ada scontrol hold "$old"
  update "$old" Comment=fine
  shows "$old" 'TimeLimit=5-00:00:00 Comment=fine'
  as ada scancel "$old"

  gets Partition=main -t 60
  for change in NumCPUs=5 NumTasks=5 CPUsPerTask=5 MinCPUsNode=5 NumNodes=5-6 MinMemoryNode=9000 MinMemoryCPU=9000; do
    update_refused_by size "$id" Comment=lost $change
  done
  update_refused_by name "$id" TimeLimit=30 Name=MAINT
  update_refused_by needs-gpu "$id" Partition=gpu
  update_refused_by account "$id" Account=other
  update_refused_by whole "$id" Comment=whole
  update "$id" TimeLimit=2-0
  shows "$id" TimeLimit=08:00:00
  logged "JobId=$id: now 8:00:00 (rule cut)"
  update "$id" Gres=gpu:1
  shows "$id" Partition=gpu
  scontrol update job="$id" TimeLimit=2-0
  shows "$id" TimeLimit=2-00:00:00

  gets Partition=main -t 60 --array=1-3
  update "${id}_2" Comment=split
  update "$id" TimeLimit=2-0
  prints $'8:00:00\n8:00:00\n8:00:00' squeue -hr -j "$id" -o %l
}

@test "lists of partitions, and choices that Slurm would deny" {
  add_group buyers
  conf 'PartitionName=short Nodes=main-[1-4] MaxTime=60' 'PartitionName=bought Nodes=main-[1-4] AllowGroups=buyers'
  start_accounting
  accounts lab debug,long
  sacctmgr -i add qos vip
  sacctmgr -i add account other
  start <<'YAML'
version: 1
rules:
  - {name: folder, when: 'work_dir matches "^/groups/(?P<group>[^/]+)"', set: {account: "{group}"}}
  - {name: where, choose: {partition: {gpu: gpus > 0 or name == "any", "*": true}}}
  - {name: qos, choose: {qos: {vip: true, debug: time <= 30m, long: time <= 2d}}}
  - {name: serial, when: partition == "short" and cpus > 1, refuse: short is for one CPU}
  - {name: nowhere, when: partition ~ "*" and name == "nowhere", refuse: "not in {partition}"}
YAML
  gets 'Partition=main,short QOS=debug' -t 20
  update "$id" TimeLimit=120
  shows "$id" 'Partition=main QOS=long'
  update_refused_by qos "$id" QOS=debug
  gets Partition=main -t 20 -c2
  gets Partition=gpu -t 20 --gpus=1
  refused_by serial -t 20 -c2 -p main,short
  refused_by nowhere -t 20 -J nowhere
  refused_by where -t 20 -p main,gpu
  refused_by qos -t 3-0
  refused_by qos -t 60 -q DEBUG
  ((SLURM_RELEASE < 2411)) || refused_by qos -t 60 -q long,debug
  refused 'Invalid qos' job ada -t 20 -q vip
  refused 'Invalid account' job ada -t 20 -D /groups/other
}

@test "a user's text stays text" {
  start <<'YAML'
version: 1
rules:
  - {name: folder, when: 'work_dir matches "^/to/(?P<to>[^/]+)"', set: {partition: "{to}"}}
  - {name: feature, when: 'work_dir matches "^/with/(?P<with>[^/]+)"', add: {constraint: "{with}"}}
  - {name: files, default: {output: "/tmp/{name}-%j.out", comment: "{name}"}, warn: "hello {name}"}
  - {name: trial, mode: audit, when: name ~ "*forged*", refuse: "no {name}"}
YAML
  gets Partition=gpu -D /to/gpu
  refused_by folder -D /to/main,gpu
  for text in 'ib&eth' 'ib|eth' 'weight>1'; do refused_by feature -D "/with/$text"; done
  gets 'Comment={uid}%n%s%u' -J '{uid}%n%s%u'
  same "$told" 'sbatch: hello {uid}%n%s%u (rule files)'
  gets Partition=main -J $'a\nforged line'
  same "$told" 'sbatch: hello a?forged line (rule files)'
  logged 'no a?forged line'
  run ! grep -q '^forged line' "$CLUSTER/log/slurmctld.log"
  refused 'at most 1024' job ada -J "$(printf %1020s .)" -o '' --comment=x -D /to/"$(printf %01100d 0)"
}

@test "mistakes, audits and the counters" {
  start <<'YAML'
version: 1
rules:
  - {name: cut, when: time > 8h, set: {time: 8h}}
  - {name: trial, mode: audit, when: cpus > 2, set: {partition: gpu}}
  - {name: name, when: name == "MAINT", refuse: reserved}
YAML
  gets 'Partition=main TimeLimit=01:00:00' -t 60
  run ! logged audit:
  gets 'Partition=main TimeLimit=08:00:00' -c4 -J big
  logged "audit: job 'big' of ada (cpus_per_task=4): rule trial would change partition from main to gpu"
  refused_by name -J MAINT
  same "$(scontrol show config | sed -nE 's/^StewardJobs(\w+) *= /\1:/p' | sort | xargs)" \
    'Accepted:2 Changed:cut=1 Refused:rule:name=1 Routed:0'

  cp "$CLUSTER/steward.yaml" good.yaml
  sed 's/time > 8h/time > 4G/' good.yaml | policy
  wait_until logged 'steward.yaml:3:28: rules[0].when: cannot compare a time with a size'
  refused_by name -J MAINT

  { echo 'mode: audit' && cat good.yaml; } | edit_policy
  gets TimeLimit=01:00:00 -t 60 -J quiet
  run ! logged quiet
  gets TimeLimit=2-00:00:00 -t 2-0 -J long
  logged "audit: job 'long' of ada (time=48:00:00): would change time from 48:00:00 to 8:00:00 (rule cut)"
  gets JobName=MAINT -J MAINT -t 60
  logged "audit: job 'MAINT' of ada (time=1:00:00): would refuse it: reserved (rule name)"
}
