# shellcheck shell=bash
# The clusters that the policies in etc/ are written for. Call one after cluster_init.

EXAMPLES=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../../etc")
# shellcheck disable=SC2034 # for those who source this
EAGER_SCHEDULER=SchedulerParameters=batch_sched_delay=0,sched_min_interval=0,sched_interval=1,bf_interval=1

# n1..n8, with weights 80 down to 10. Odd nodes have the feature ib.
weights_cluster() {
  local i features=(eth ib)
  for i in {1..8}; do add_nodes "n$i" "Weight=$((90 - 10 * i))" "Features=${features[i % 2]}"; done
  conf 'PartitionName=main Nodes=ALL Default=YES'
  add_user ada
}

owners_cluster() {
  add_nodes 'c[1-2]'
  add_nodes 'p[1-2]'
  add_nodes 's[1-2]'
  add_user bio science
  add_user chem chemistry
  add_user phys physics
  add_user guest
  cp "$EXAMPLES/owners.yaml" "$CLUSTER/steward.yaml"
}

guarantees_cluster() {
  add_nodes 'n[01-13]'
  conf 'PartitionName=main Nodes=ALL Default=YES'
  add_user alpha
  add_user beta
  add_user olga
  add_user omar
  cp "$EXAMPLES/guarantees.yaml" "$CLUSTER/steward.yaml"
}

flavors_cluster() {
  add_nodes 'f[1-2]' Weight=80 Features=ib CPUs=8 RealMemory=16000
  add_nodes 's[1-3]' Weight=20 RealMemory=16000
  add_nodes big Weight=30 CPUs=16 RealMemory=524288
  conf 'PartitionName=main Nodes=ALL Default=YES'
  add_user ada
  cp "$EXAMPLES/flavors.yaml" "$CLUSTER/steward.yaml"
}
