#!/usr/bin/env bats
# `steward import` on untidy sites. tutorial.bats has it on a running one.

setup() {
  load helpers
  new_cluster
  touch "$CLUSTER/log/slurmctld.out"
  add_nodes 'a[1-4],b[1-2],c1,d1,g[1-4]'
  for group in astro bio chem staff; do add_group $group; done
}

drafted() { steward import --offline --json | jq -c "$1"; }

# The draft passes the check, and needs no partition that the site lacks.
draft_is_sound() {
  steward import --offline >"$CLUSTER/steward.yaml"
  use_steward
  lacks "$(<"$CLUSTER/steward.conf")" ^PartitionName
  steward check --offline --strict
}

@test "overlapping, hidden and oddly named partitions" {
  conf PreemptType=preempt/partition_prio PreemptMode=REQUEUE \
    'PartitionName=DEFAULT PriorityTier=5 PreemptMode=OFF MaxTime=7-0' \
    'PartitionName=general Nodes=g[1-4] Default=YES DefaultTime=90' \
    'PartitionName=astro-debug Nodes=a1 AllowGroups=astro MaxTime=30' \
    'PartitionName=astro Nodes=a[1-4] AllowGroups=astro' \
    'PartitionName=bio+ Nodes=b[1-2] AllowGroups=bio' \
    'PartitionName=no Nodes=c1 AllowGroups=chem' \
    'PartitionName=both Nodes=d1 AllowGroups=chem AllowAccounts=chem' \
    'PartitionName=staff Nodes=ALL AllowGroups=staff Hidden=YES' \
    'PartitionName=short Nodes=a[1-4],g[1-4] MaxTime=120' \
    'PartitionName=spare Nodes=ALL MaxTime=1-0 PriorityTier=1 PreemptMode=CANCEL GraceTime=90'
  draft_is_sound
  prints '[["astro","bio-","no"],"general",["spare"]]' drafted '[.owners, .pool, .classes]'
  draft=$(<"$CLUSTER/steward.yaml")
  contains "$draft" 'default_time: 90m'
  contains "$draft" 'max_time: 1d, runs_on: any, preempt: cancel, grace: 90s'
  contains "$draft" $'ignore_partitions:\n  - short'
  contains "$draft" 'Partition astro-debug is no owner: it shares a1 with astro'
  contains "$draft" 'Partition staff is no owner'
  contains "$draft" 'Partition both is no owner: it asks for both a group and an account'
  # The lines that the draft offers work too.
  sed -i -E 's/^#(classes:|  [a-z]+: +\{max_time)/\1/' "$CLUSTER/steward.yaml"
  contains "$(steward config)" 'PartitionName=steward-any Nodes=a[1-4],b[1-2],c1 MaxTime=4:00:00'
}

@test "a default partition over owners' nodes keeps its jobs" {
  add_user anna astro
  add_user gus
  conf 'PartitionName=all Nodes=ALL Default=YES MaxTime=240' 'PartitionName=astro Nodes=a[1-4] AllowGroups=astro PriorityTier=2'
  draft_is_sound
  prints '[["astro"],["all"]]' drafted '[.owners, .pools]'
  start_controller
  prints all listed gus
  prints all,astro listed anna
  prints astro listed anna -p astro
}

@test "a site without owners gets a draft that changes nothing" {
  conf 'PartitionName=one Nodes=a[1-4]' 'PartitionName=two Nodes=ALL AllowQos=normal'
  draft_is_sound
  prints 'version: 1' grep '^[^#]' "$CLUSTER/steward.yaml"
}
