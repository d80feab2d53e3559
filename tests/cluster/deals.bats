#!/usr/bin/env bats
# Included files, the history, members by name, and amounts that follow the database.

setup() {
  load helpers
  new_cluster
  add_user ana physics
  add_user kim
  add_user gus
}

digest() { status_line StewardPolicy; }
has_new_policy() { [[ $(digest) != "$1" ]]; }
history_has() { steward history | grep -F -- "$1"; }
amounts() { steward status --json | jq -r '[.guarantees[] | "\(.guarantee) \(.count) \(.unit) \(.mode)"] | join(", ")'; }

@test "included files are taken as a whole or not at all, and the history and the last good copy hold them" {
  add_nodes 'n[1-4]'
  conf 'PartitionName=main Nodes=ALL Default=YES'
  labs=$CLUSTER/labs.d
  mkdir "$labs"
  policy <<<'{version: 1, include: labs.d/*.yaml}'
  echo 'guarantees: {physics: {groups: physics, count: 1}}' >"$labs/physics.yaml"
  use_steward
  start_controller
  wait_until history_has 'the history begins; guarantee physics has 1 node'
  first=$(digest)
  wait_until sh -c "test \$(date +%s) -gt $(date +%s)"
  then=$(date +%FT%T)

  printf 'guarantees:\r\n  kim: {users: kim, count: many}\r\n' >"$labs/kim.yaml"
  sed -i s/1/2/ "$labs/physics.yaml"
  wait_until logged "$labs/kim.yaml:2:21: guarantees.kim.count"
  prints "$first" digest
  restart_controller KILL
  prints 'physics 1 nodes enforce' amounts

  sed -i s/many/1/ "$labs/kim.yaml"
  wait_until has_new_policy "$first"
  prints 'kim 1 nodes enforce, physics 2 nodes enforce' amounts
  wait_until history_has 'guarantees.kim added; guarantees.physics changed'
  cp "$labs/kim.yaml" "$labs/twice.yaml"
  refused "$labs/twice.yaml:2:3" steward check
  : >"$labs/twice.yaml"
  refused "$labs/twice.yaml: it is empty" steward check
  rm "$labs"/{kim,twice}.yaml
  wait_until history_has 'guarantees.kim removed; guarantee kim ends'
  same "$(steward history --json | jq -c '[.history[].guarantees.physics]')" '["1 node","2 nodes","2 nodes"]'

  steward history --at "$then" >old.yaml
  same "$(steward status --policy old.yaml --json | jq -c '[.guarantees[].count]')" '[1]'
  refused 'does not go back' steward history --at 2020-01-01
}

@test "an owner's users enter its partition, until the policy drops them, and not without the plugins" {
  add_nodes 'gen1,p1'
  # From 23.11 Slurm otherwise queues a stranger's job, and never starts it.
  conf 'PartitionName=general Nodes=gen1 Default=YES' EnforcePartLimits=ALL
  policy <<<'{version: 1, owners: {physics: {groups: physics, users: [kim, gus], nodes: p1}}}'
  use_steward
  cluster_start
  steward check --strict
  prints p1 lands kim
  prints p1 lands gus -p physics
  prints p1 lands ana
  reconfigure
  wait_until prints p1 lands kim -p physics

  edit_policy <<<'{version: 1, mode: audit, owners: {physics: {groups: physics, users: [kim], nodes: p1}}}'
  wait_until refused '' as gus sbatch --test-only -p physics --wrap true
  prints p1 lands kim -p physics

  sed -i '/^\(PluginDir\|NodeFeaturesPlugins\|JobSubmitPlugins\)=/d' "$CLUSTER/steward.conf"
  restart_controller
  as ana sbatch --test-only -p physics --wrap true
  for user in kim gus; do refused '' as $user sbatch --test-only -p physics --wrap true; done
}

@test "an imported audit adopts a GrpTRES, and once enforced follows it as far as it can be kept" {
  add_nodes 'n[1-3]'
  conf 'PartitionName=main Nodes=ALL Default=YES' PreemptType=preempt/qos PreemptMode=REQUEUE
  start_accounting
  conf AccountingStorageEnforce=associations,qos,limits
  sacctmgr -iQ add qos lowprio
  sacctmgr -iQ add qos alpha GrpTRES=cpu=4 Priority=100 Preempt=lowprio
  sacctmgr -iQ add qos alpha-b GrpTRES=cpu=12 Priority=1
  sacctmgr -iQ add account alpha,campus
  sacctmgr -iQ add account beta GrpTRES=cpu=2
  sacctmgr -iQ add user ana account=alpha qos=alpha,alpha-b defaultqos=alpha
  sacctmgr -iQ add user kim account=beta
  sacctmgr -iQ add user gus account=campus qos=normal,lowprio
  use_steward
  cluster_start
  steward import >draft.yaml
  contains "$(<draft.yaml)" 'alpha: {qos: alpha, lend_to: [lowprio], mode: audit}'
  edit_policy <draft.yaml
  steward check --strict
  prints 'alpha 4 cpus audit, beta 2 cpus audit' amounts
  all=$(job gus -n12)
  runs "$all"
  logged "audit: JobId=$all: would keep it off"
  end_all

  edit_policy < <(sed 's/, mode: audit//' draft.yaml)
  refused 'at most 6 CPUs' job gus -n12
  sacctmgr -iQ modify qos alpha set GrpTRES=cpu=8
  wait_until prints 'alpha 8 cpus enforce, beta 2 cpus enforce' amounts
  refused 'at most 2 CPUs' job ana -q alpha-b -n4

  sacctmgr -iQ modify qos alpha set GrpTRES=cpu=11
  wait_until prints 1 status_line StewardRefusedAmounts
  refused 'qos alpha has a GrpTRES of 11 CPUs, which cannot be kept' steward check
  contains "$(steward status --prometheus)" 'steward_policy_refused_amounts 1'
  wait_until history_has 'guarantee alpha has 8 CPUs'
  restart_controller
  wait_until prints 1 status_line StewardRefusedAmounts
  prints 'alpha 8 cpus enforce, beta 2 cpus enforce' amounts
  sacctmgr -iQ modify account beta set GrpTRES=cpu=1
  wait_until prints 'alpha 11 cpus enforce, beta 1 cpus enforce' amounts
  steward check
}

@test "a guarantee keeps its type of GPU, its ceiling says so, and routing sends its holder there" {
  add_nodes c1
  add_nodes g1 Gres=gpu:a100:2,gpu:t4:1
  printf '%s\n' 'NodeName=g1 Name=gpu Type=a100 File=/dev/null,/dev/zero' 'NodeName=g1 Name=gpu Type=t4 File=/dev/full' >"$CLUSTER/gres.conf"
  conf GresTypes=gpu 'PartitionName=main Nodes=c1 Default=YES' 'PartitionName=gpu Nodes=g1'
  policy <<<'{version: 1, guarantees: {physics: {groups: physics, gpus: {a100: 1}, ceiling: true, from: gpu}}}'
  use_steward
  cluster_start
  prints 'physics 1 gpus:a100 enforce' amounts
  refused 'the ceiling of guarantee physics allows 1 of gpu:a100' job ana -G a100:2
  refused 'guarantee' job gus -p gpu -G a100:2
  # These name no type, and get what is not kept.
  others=$(job gus -p gpu -G 2)
  runs "$others"
  waits "$(job gus -p gpu -G 1)"
  own=$(job ana -G a100:1)
  prints g1 nodes_of "$own"
  same "$(steward status --json | jq -c '.guarantees[0] | [.in_use, .held]')" '[1,0]'
  more=$(job ana -G a100:1)
  end "$others"
  wait_until prints "Its guarantee's ceiling is reached" field "$more" %r
  contains "$(steward explain "$more")" 'have all that its ceiling allows'
  prints main listed ana
}
