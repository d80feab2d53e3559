#!/usr/bin/env bats
# Who is preempted under guarantees, and het jobs as holders and as borrowers. The judge covers the
# rest of preemption, on virtual time.

setup() {
  load helpers
  load guarantees
  new_cluster
  add_holders
  conf PreemptType=preempt/partition_prio PreemptMode=CANCEL \
    'PartitionName=spare Nodes=ALL PriorityTier=1' 'PartitionName=urgent Nodes=ALL PriorityTier=9 PreemptMode=OFF'
}

@test "a holder's het job passes the queue, takes back what was lent, and is launched" {
  add_nodes 'n[1-3]'
  conf 'PartitionName=main Nodes=ALL Default=YES PriorityTier=5'
  without_schedulers
  policy <<<'{version: 1, guarantees: {alpha: {users: alpha, count: 2, lend_to: spare}}}'
  start
  job omar -p spare --exclusive -t 10-0 --array=1-3
  wait_until prints 2 running_nodes omar
  as alpha sbatch -Q -o het.out -t 5 --exclusive : -t 5 --exclusive --wrap 'srun printenv SLURMD_NODENAME : printenv SLURMD_NODENAME'
  wait_until prints 2 bash -c 'sort -u het.out | grep -c ^n'
  as alpha timeout 60 srun -t 5 --exclusive true : -t 5 --exclusive true
}

@test "a het job borrows only if all of it can be preempted" {
  add_nodes 'n[1-3]'
  conf 'PartitionName=main Nodes=ALL Default=YES PriorityTier=5 PreemptMode=OFF'
  policy <<<'{version: 1, guarantees: {alpha: {users: alpha, count: 1, lend_to: spare}}}'
  start
  mixed=$(job olga --exclusive -t 10-0 : -p spare -N2 --exclusive -t 10-0)
  after_backfill
  prints 0 running_nodes olga
  scancel "$mixed"
  job olga -p spare --exclusive -t 10-0 : -p spare -N2 --exclusive -t 10-0
  wait_until prints 3 running_nodes olga
  prints '1 0' status_of alpha lent short
  runs "$(submit A1)"
}

@test "a het job within a guarantee is spared whole, and so is a job whose licence is wanted" {
  add_nodes 'n[1-2]'
  conf 'PartitionName=main Nodes=n1 Default=YES PriorityTier=5' 'PartitionName=other Nodes=n2 PriorityTier=5' Licenses=solver:1
  ((SLURM_RELEASE < 2311)) || conf PreemptParameters=reclaim_licenses
  policy <<<'{version: 1, guarantees: {alpha: {users: alpha, cpus: 2}}}'
  start
  job alpha -p other --exclusive -t 600 : -p main -c2 -t 600
  wait_until prints 2 running_jobs alpha
  wait_until prints Resources field "$(job olga -p urgent -w n2 -t 10)" %r
  prints 2 running_jobs alpha
  end_all

  own=$(job alpha -L solver -t 600)
  runs "$own"
  id=$(job olga -p urgent -L solver -t 10)
  # A release that can preempt for licences goes on to look for nodes.
  wait_until prints "$( ((SLURM_RELEASE < 2311)) && echo Licenses || echo Resources)" field "$id" %r
  state_is "$own" RUNNING
  ((SLURM_RELEASE >= 2311)) || return 0
  end_all
  runs "$(job omar -L solver -t 600)"
  runs "$(job olga -p urgent -L solver -t 10)"
}

@test "MAX_WAIT counts each of Slurm's delays" {
  add_nodes 'n[1-2]'
  conf 'PartitionName=main Nodes=ALL Default=YES PriorityTier=5' PreemptExemptTime=10:00 OverTimeLimit=5
  policy <<YAML
version: 1
guarantees:
  alpha: {users: alpha, count: 1, lend_to: spare}
  beta: {users: beta, count: 1, lend_up_to: 30m}
YAML
  start
  scontrol update partition=spare GraceTime=60
  prints 0:11:02 status_of alpha max_wait
  prints 0:35:32 status_of beta max_wait
  scancel "$(job olga -t 10)"
  scontrol update partition=main OverTimeLimit=UNLIMITED
  contains "$(steward check 2>&1)" 'it lends nothing by lend_up_to'
  prints 0:00:00 status_of beta max_wait
  refused 'guaranteed to others' job olga -t 10
}
