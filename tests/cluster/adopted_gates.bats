#!/usr/bin/env bats
# Whatever closes an adopted partition closes its owner, in routing and in the generated partitions.

setup() {
  load helpers
  new_cluster
}

# lab_site GATE...: the lab's partition has only these gates. ada is in the lab, and gus is not.
lab_site() {
  add_nodes fac1,lab1,pool1
  add_user ada
  add_user gus
  conf EnforcePartLimits=ALL 'PartitionName=general Nodes=pool1 Default=YES MaxTime=1-0' \
    'PartitionName=faculty Nodes=fac1 AllowGroups=faculty MaxTime=7-0' "PartitionName=lab Nodes=lab1 MaxTime=7-0 $*"
  policy <<'YAML'
version: 1
owners: {faculty: {partition: faculty}, lab: {partition: lab, parent: faculty}}
classes: {long: {max_time: 7d, runs_on: affiliated}}
YAML
}

with_accounts() {
  start_accounting
  sacctmgr -iQ add qos lab
  sacctmgr -iQ add account lab,public
  sacctmgr -iQ add user ada account=lab qos=lab defaultqos=lab
  sacctmgr -iQ add user gus account=public qos=normal
} >/dev/null

start() { use_steward && cluster_start; }
write_gate() { sed -i "/^PartitionName=lab /s/7-0.*/7-0 $1/" "$SLURM_CONF"; }
set_gate() { write_gate "$1" && set_mode enforce && use_steward && reconfigure; }
owners_of() { steward explain --json -u "$1" | jq -c .member_of; }
starts_now() { in_foreground "$1" salloc -Q --immediate -t 60 "${@:2}" true; }

set_mode() { sed -i "/^mode/d; 1a mode: $1" "$CLUSTER/steward.yaml" && wait_until policy_is_current; }

# In an audit, Slurm alone decides. It keeps gus out of each generated partition.
has_no_door() {
  local partition
  set_mode audit
  while read -r partition; do refused '' starts_now gus -p "$partition" -w fac1; done \
    < <(sed -En 's/^PartitionName=([^ ]+).*/\1/p' "$CLUSTER/steward.conf")
}

@test "a lab that only a QOS or a deny list closes has just its own members" {
  lab_site
  with_accounts
  start
  for gate in AllowQos=lab DenyQos=normal DenyAccounts=public; do
    set_gate $gate
    steward check --strict
    prints '["lab"]' owners_of ada
    prints '[]' owners_of gus
    prints 'fac1,lab1' lands ada -t 5-0 -N2
    prints fac1 lands ada -t 5-0 -w fac1
    refused 'gus belongs to no owner' job gus -t 5-0 -w fac1
    refused 'is not open to gus' job gus -t 60 -p lab-span
    prints general listed gus -t 60
    has_no_door
    starts_now ada -p lab-span -w fac1
  done
}

@test "the gates that name no user close the lab's other partitions too" {
  lab_site
  start
  for gate in RootOnly=YES ReqResv=YES AllocNodes=backup State=INACTIVE; do
    set_gate $gate
    steward check --strict
    refused 'sbatch: error: ' job gus -t 5-0 -w fac1
    prints general listed gus -t 60
    has_no_door
  done
}

@test "check fails on a steward.conf that lets strangers in, and routing sends none there" {
  lab_site
  with_accounts
  use_steward
  lacks "$(<"$CLUSTER/steward.conf")" Qos
  write_gate AllowQos=lab
  cluster_start
  refused 'partition lab-span has AllowQos=ALL, but the policy needs lab' steward check --offline
  refused 'controller: partition faculty-affiliates has AllowQos=ALL' steward check
  prints general listed gus -t 60
  prints faculty-affiliates,general,lab listed ada -t 60

  sed -i 's/, parent: faculty//' "$CLUSTER/steward.yaml"
  refused "partition lab-span is no longer the policy's, but still takes jobs for fac1,lab1" steward check
  conf AccountingStorageEnforce=associations
  sed -i 's/partition: lab/&, parent: faculty/' "$CLUSTER/steward.yaml"
  refused 'only AllowQos=lab closes owner lab, but without AccountingStorageEnforce=qos' steward check --offline
}

@test "a gate that is added while the controller runs refuses no member's job" {
  lab_site AllowGroups=lab
  add_nodes two1
  add_user ada lab
  conf 'PartitionName=two Nodes=two1 AllowGroups=two MaxTime=7-0'
  sed -i 's/owners: {/&two: {partition: two, parent: faculty}, /' "$CLUSTER/steward.yaml"
  start
  prints faculty-affiliates,lab listed ada -t 5-0
  scontrol update partition=lab AllocNodes=localhost,sandbox
  prints lab listed ada -t 5-0
  refused 'the cluster lacks partition faculty-affiliates-lab' steward check
}

@test "guests get no node that has no owner and that the site's partitions close" {
  add_nodes free1,lab1,secret1
  add_user gus
  conf 'PartitionName=secret Nodes=secret1 AllowGroups=root'
  echo '{version: 1, owners: {lab: {groups: root, nodes: lab1}}, classes: {short: {max_time: 4h, runs_on: any}}}' | policy
  start
  run -0 steward check --strict
  contains "$output" "steward-any leaves out secret1, where the site's own partitions do not admit everyone"
  prints free1,lab1 lands gus -N2
  refused '' job gus -w secret1
}
