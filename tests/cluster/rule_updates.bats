#!/usr/bin/env bats
# Het jobs, updates that Slurm applies by halves, and the names in rules.
# shellcheck disable=SC2030,SC2031,SC2154 # `gets` sets $id and $told

setup() {
  load helpers
  load rules
  new_cluster
  add_user ada
  conf GresTypes=gpu SlurmdTimeout=0 Licenses=scratch:9,matlab:100
  queue main 'CPUs=8 RealMemory=64000 Features=day,big' Default=YES
  queue night 'CPUs=8 RealMemory=64000 Features=night'
  queue gpu 'CPUs=8 RealMemory=64000 Gres=gpu:4'
}

start() { policy && use_steward && start_controller; }
of_components() { squeue -ah -j "$id" -S i -o "$1" | paste -sd' '; }

@test "a het job is one job, at its submission and in an update" {
  start <<'YAML'
version: 1
rules:
  - {name: interactive, when: interactive and time > 8h, set: {time: 8h}}
  - {name: scratch, when: work_dir ~ "/scratch/*", add: {licenses: scratch}}
  - {name: gpu-jobs, when: gpus > 0, default: {partition: gpu}}
  - {name: partitions, when: gpus == 0, choose: {partition: {main: memory <= 16G}}}
  - {name: note, when: given(het_component), set: {comment: "part{het_component}"}}
  - {name: gpus, when: gpus > 4, refuse: "{gpus} GPUs"}
  - {name: tasks, when: tasks > 4, refuse: too many}
  - {name: gpu-time, when: gpus > 0 and changed(time) and time > was(time), refuse: no longer}
YAML
  gets TimeLimit=2-00:00:00 -t 2-0 -D /scratch/ada -n1 : -t 2-0 -n1
  same "$(of_components %l/%k/%W)" '2-00:00:00/part0/scratch 2-00:00:00/part1/(null)'
  refused '5 GPUs (rule gpus)' as ada sbatch --hold --gpus=2 : --gpus=3 --wrap true

  gets Partition=main -n1 --mem=1G : -n3 --mem=1G
  update_refused_by tasks "$id" NumTasks=3

  gets Partition=main -t 60 -n1 --mem=1G : -t 60 --gpus=1
  update "$id" TimeLimit=30
  same "$(of_components %P/%l)" 'main/30:00 gpu/30:00'
  run ! update "$id" TimeLimit=50
  same "$(of_components %P/%l)" 'main/30:00 gpu/30:00'
  update "$id+0" TimeLimit=50
  update_refused_by gpus "$id+0" Gres=gpu:4
  same "$(of_components %P/%l)" 'main/50:00 gpu/30:00'
}

@test "a rule holds after any update, and what it added does not go stale" {
  start <<'YAML'
version: 1
rules:
  - {name: label, when: name == "label" and partition != "gpu", add: {constraint: '{partition == "main" ? "day" : "night"}'}}
  - {name: scratch, when: work_dir ~ "/scratch/*", add: {licenses: scratch}}
  - {name: folder, when: 'work_dir matches "^/groups/(?P<group>[^/]+)"', default: {account: "{group}"}}
  - {name: no-big, when: constraint matches "big", refuse: not the big nodes}
  - {name: needs-gpu, when: partition == "gpu" and gpus == 0, refuse: ask for a GPU}
  - {name: night-time, when: partition == "night" and time > 30m, refuse: too long}
  - {name: memory, when: memory > 8G, refuse: too much}
  - {name: matlab, when: 'licenses["matlab"] > 2', refuse: too many}
  - {name: long-is-serial, when: nodes > 1 and time > 1h, refuse: too long for several nodes}
YAML
  gets Partition=main -t 5
  update_refused_by needs-gpu "$id" Partition=gpu Gres=gpu:1 Features=typo
  update "$id" Partition=gpu Gres=gpu:1
  gets Partition=main -t 60
  update_refused_by night-time "$id" Partition=night TimeLimit=20 TimeMin=25
  update "$id" Partition=night TimeLimit=20 TimeMin=10
  gets Partition=gpu -t 5 -p gpu --gpus=1 --mem-per-gpu=1G
  update_refused_by memory "$id" MinMemoryNode=60000
  if ((SLURM_RELEASE >= 2311)); then
    refused_by matlab -t 5 -n4 --tres-per-task=license/matlab=1
    update_refused_by matlab "$id" TresPerTask=license/matlab=50
  fi

  gets NumNodes=1-1 -n4 -t 10:00:00
  update "$id" TimeLimit=5:00:00
  update "$id" TimeLimit=30
  shows "$id" NumNodes=1-4
  update "$id" TimeLimit=2:00:00
  shows "$id" NumNodes=1-1
  update_refused_by long-is-serial "$id" NumNodes=2

  gets Features=day -t 5 -J label
  restart_controller
  run ! update "$id" Partition=night Reservation=none
  update "$id" Partition=night
  shows "$id" Features=night
  gets Licenses=matlab,scratch -t 5 -D /scratch/ada -L matlab,scratch:0
  update "$id" WorkDir=/home
  lacks "$(field "$id" %W)" 'scratch(,|$)'
  refused_by no-big -t 5 --prefer=big
  gets Account=lasers -t 5 -D /groups/optics/../lasers
}

@test "an update is refused only for what a rule does" {
  start <<'YAML'
version: 1
rules:
  - {name: memory, when: given(cpus_per_task), set: {memory: "{cpus_per_task}G"}}
  - {name: mail, set: {mail_user: "{name}"}}
  - {name: tasks, when: tasks > 8, refuse: too many}
YAML
  gets 'MinMemoryNode=8G' -c8 --mail-type=END
  update "$id" CPUsPerTask=4 Name=other
  shows "$id" 'MinMemoryNode=4G MailUser=other'
  gets NumTasks=4 -N4 -n4 --ntasks-per-node=8
  update "$id" Comment=x
  shows "$id" NumTasks=4
  refused 'at most 4096 bytes' as ada sbatch --array="$(seq -s, 0 999),$(seq -s, 0 999)" --wrap true
}

@test "a running job keeps the licence that a rule gave it" {
  start <<<'{version: 1, rules: [{name: scratch, add: {licenses: scratch}}]}'
  gets Licenses=scratch
  as ada scontrol release "$id"
  wait_until has_nodes "$id"
  run ! update "$id" Licenses=
  shows "$id" Licenses=scratch
}

@test "names are the cluster's, and the account and the QOS are those that Slurm will use" {
  add_user bea
  start_accounting
  sacctmgr -iQ add qos expired
  sacctmgr -iQ add account closed,optics
  sacctmgr -iQ add user ada account=closed partition=main,night
  sacctmgr -iQ add user bea account=optics
  sacctmgr -iQ add user bea account=optics partition=night qos=expired defaultqos=expired
  start <<'YAML'
version: 1
rules:
  - {name: closed, when: account == "closed", refuse: closed}
  - {name: expired, when: qos == "expired", refuse: expired}
YAML
  refused_by closed
  refused '(rule expired)' as bea sbatch --hold -p night --wrap true
  as bea sbatch --hold --wrap true

  rule() { echo "{version: 1, values: {to: {a: main, b: mian}}, rules: [{name: a, $1}]}"; }
  for change in 'default: {partition: mian}' 'set: {partition: "{to[name]}"}' 'add: {licenses: scrach}' 'add: {exclude: x1}' \
    'add: {constraint: bi}' 'default: {qos: later}'; do
    rule "$change" >draft.yaml
    refused 'rule a would give jobs the' steward check --policy draft.yaml
  done
  for condition in 'partition == "mian"' 'qos == "later"' 'interactive and updating'; do
    rule "when: '$condition', refuse: no" >draft.yaml
    contains "$(steward check --policy draft.yaml 2>&1)" 'warning: draft.yaml'
  done

  rule 'default: {qos: later}' | policy
  wait_until logged 'there is no QOS later; the last good policy stays in force'
  refused_by closed
  # The controller learns its QOSs only after its plugins have started.
  restart_controller
  wait_until prints 2 times_logged 'there is no QOS later; the last good policy stays in force'
  refused_by closed
  sacctmgr -iQ add qos later
  wait_until policy_is_current
}

@test "a sub-account is a member for routing, rules and guarantees alike" {
  ((SLURM_RELEASE >= 2311)) || skip "this Slurm's AllowAccounts covers no sub-account"
  conf 'PartitionName=lab Nodes=night-1 AllowAccounts=lab PriorityTier=5'
  start_accounting
  sacctmgr -iQ add account lab
  sacctmgr -iQ add account grant parent=lab
  sacctmgr -iQ add user ada account=grant
  start <<'YAML'
version: 1
owners: {lab: {partition: lab}}
guarantees: {lab: {accounts: [lab], count: 1, from: main}}
rules: [{name: members, when: '"lab" not in owners', refuse: only for members}]
YAML
  same "$(steward explain --json --user ada | jq -c '[.member_of, .guarantee]')" '[["lab"],"lab"]'
  id=$(job ada -p main -N4)
  wait_until has_nodes "$id"
  same "$(steward status --json | jq '.guarantees[0].in_use')" 4
}

@test "explain takes sbatch's options and scripts, and agrees with the controller" {
  start <<'YAML'
version: 1
rules:
  - {name: typed, when: name == "typed" and gpus == 0, refuse: no GPU}
  - {name: arrays, when: name == "array" and array_size == 0, refuse: no array}
  - {name: gpus, when: gpus > 4, refuse: "{gpus} GPUs"}
  - {name: show, warn: "{name} {nodes} {tasks} {cpus} {memory} {time} {gres} {array_size} {argument_count} {wants_mail} {output}"}
YAML
  printf '%s\n' '#!/bin/sh' '#SBATCH -N2 --ntasks-per-node 3 # a comment' '#SBATCH -J "my job" --mem=1G' '' true '#SBATCH -N4' >job.sh
  for options in '-t 90 job.sh a b' '-N1 -c2 -o out --mail-type=END -a 1-9:2%2 job.sh' '-p gpu -n 4 --gpus-per-task=1 --nice --wrap true' \
    '-B 1:2 --mincpus 3 --signal=USR1@60 --export=NONE -d singleton --wrap true' '-w main-[1-2] --exclusive --mem-per-cpu 500 --wrap true'; do
    read -ra words <<<"$options"
    said=$(as ada sbatch --hold "${words[@]}" 2>&1 | sed -n 's/^sbatch: \(.*rule show)\)/\1/p')
    same "$(steward explain --json -u ada "${words[@]}" | jq -r '.warnings[0]')" "$said"
  done
  contains "$(steward explain job.sh 2>&1)" 'sbatch passes over line 6'
  { printf '\xef\xbb\xbf' && sed 's/$/\r/' job.sh; } >dos.sh
  same "$(steward explain --json dos.sh)" "$(steward explain --json job.sh)"
  printf '%s\n' '#!/bin/sh' '#SBATCH -p gpu --gpus=2' '#SBATCH hetjob' '#SBATCH -p gpu --gpus=3' >het.sh
  same "$(steward explain --json het.sh | jq -c '[.refused, (.components | length)]')" '["5 GPUs (rule gpus)",2]'
  contains "$(steward explain -p gpu -G2 : -p gpu -G3)" '5 GPUs'
  for options in --no-such-option --time=soon --nodes=x '--mem=1 --mem-per-cpu=1' '-t 5 missing.sh'; do
    # shellcheck disable=SC2086 # several options
    run -1 steward explain $options
  done

  for options in '-J typed -p gpu --gres=gpu:1' '-J array --array=1-4' '-p gpu -n4 --gres=gpu:4'; do
    # shellcheck disable=SC2086 # several options
    gets JobState=PENDING $options
    same "$(steward explain --json "$id" | jq .accepted)" true
  done
}
