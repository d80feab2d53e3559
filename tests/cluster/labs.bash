# shellcheck shell=bash
# A small condo site with accounts, as it is before Steward.

labs_site() {
  add_nodes 'ast[1-2],bio1,gen[1-2]'
  add_user anna astro
  add_user bea
  add_user gus
  start_accounting
  conf AccountingStorageEnforce=associations,qos,limits PreemptType=preempt/partition_prio PreemptMode=REQUEUE \
    'PartitionName=DEFAULT PriorityTier=10 PreemptMode=OFF' \
    'PartitionName=general Nodes=gen[1-2] Default=YES DefaultTime=60 MaxTime=2-0' \
    'PartitionName=debug Nodes=gen1 MaxTime=30' \
    'PartitionName=astro Nodes=ast[1-2] AllowGroups=astro MaxTime=14-0' \
    'PartitionName=bio Nodes=bio1 AllowAccounts=bio MaxTime=14-0' \
    'PartitionName=scavenger Nodes=ALL MaxTime=3-0 PriorityTier=1 PreemptMode=REQUEUE'
  {
    sacctmgr -i add qos few MaxJobsPerUser=1
    sacctmgr -i add account astro,bio,public
    sacctmgr -i add user anna account=astro qos=normal,few defaultqos=normal
    sacctmgr -i add user bea account=bio
    sacctmgr -i add user gus account=public
  } >/dev/null
}

# Standard input is added to the policy.
labs_policy() {
  cat - >"$CLUSTER/more.yaml"
  cat - "$CLUSTER/more.yaml" <<'YAML' | policy
version: 1
owners: {astro: {partition: astro}, bio: {partition: bio}}
classes:
  short:    {max_time: 4h, runs_on: any}
  long:     {max_time: 14d, runs_on: affiliated}
  scavenge: {max_time: 3d, runs_on: any, preempt: requeue, partition: scavenger}
YAML
}

jobs_in_database() { prints "$1" bash -c 'sacct -aXDn -S now-1hour | wc -l'; }
