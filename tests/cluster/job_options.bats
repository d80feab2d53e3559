#!/usr/bin/env bats
# Steward's options are applied or refused, wherever Slurm lets a user give them.

setup() {
  load helpers
  new_cluster
  add_nodes f1 Weight=80
  add_nodes s1 Weight=20
  conf 'PartitionName=main Nodes=ALL Default=YES'
  add_user ada
  echo '{version: 1, flavors: {fast: {match: weight>=50}, slow: {match: weight<=20}}}' | policy
}

named() { squeue -h -n "$1" -o "$2"; }

@test "scrontab refuses the options, and takes the constraint that it suggests" {
  [[ -x $(dirname "$(command -v sbatch)")/scrontab ]] || skip "this Slurm was packaged without scrontab"
  conf ScronParameters=enable
  use_steward
  cluster_start
  entry() { printf '%s\n' "#SCRON -J cron -D $PWD $1" '0 0 1 1 * true' >table && as ada scrontab table </dev/null; }
  refused "write -C fast instead" entry --flavor=fast
  refused "write -C MinWeight=50 instead" entry --min-weight=50
  refused "write -C nodespec=1:fast+1:slow instead" entry --node-spec=1:fast+1:slow
  queue_is_empty
  entry "-C nodespec=1:fast+1:slow"
  prints 'nodespec=1:fast+1:slow 2' named cron '%f %D'
}

@test "a step refuses the options, and a job from inside another has only its own" {
  use_steward
  cluster_start
  id=$(job ada -N2)
  runs "$id"
  refused 'in an allocation use -w or -C' as ada srun --jobid="$id" -N1 --overlap --flavor=slow true
  prints s1 as ada srun --jobid="$id" -N1 --overlap -w s1 printenv SLURMD_NODENAME
  for flavor in fast slow; do printf '%s\n' '#!/bin/sh' "#SBATCH --flavor=$flavor" true >$flavor.sh; done
  printf '%s\n' '#!/bin/sh' '#SBATCH --flavor=fast' '#SBATCH hetjob' '#SBATCH --flavor=slow' '#SBATCH hetjob' '#SBATCH -N1' true >het.sh
  as ada salloc -Q --flavor=fast bash -ec 'sbatch -H -J same fast.sh; sbatch -H -J other slow.sh
    sbatch -H -J typed --flavor=slow --wrap true; sbatch -H -J none --wrap true'
  prints 'none=(null) other=slow same=fast typed=slow' xargs < <(named same,other,typed,none %j=%f | sort)
  het=$(as ada sbatch --parsable -H het.sh)
  prints 'fast slow (null)' xargs < <(squeue -h -j "$het" -S i -o %f)
}

@test "with -M, the cluster that gets the job must have Steward" {
  start_accounting
  mkdir -p "$CLUSTER"/plain/{state,log,run}
  sed -E "s/^ClusterName=.*/ClusterName=plain/; s,$CLUSTER/(state|log|run),$CLUSTER/plain/\1," "$SLURM_CONF" >"$CLUSTER/plain/slurm.conf"
  echo SlurmctldPort=7817 >>"$CLUSTER/plain/slurm.conf"
  sacctmgr -i add cluster plain
  sacctmgr -i add account lab
  sacctmgr -i add user ada account=lab
  use_steward
  cp "$CLUSTER/plugstack.conf" "$CLUSTER/plain"
  start_controller
  daemon plain slurmctld -D -f "$CLUSTER/plain/slurm.conf"
  wait_until as ada sbatch -M plain -H --wrap true
  for clusters in plain sandbox,plain all; do
    refused 'not active on the cluster plain' job ada -M $clusters --min-weight=50
  done
  refused 'not active on the cluster plain' as ada SLURM_CLUSTERS=plain srun --flavor=fast true
  queue_is_empty
  as ada SLURM_CONF="$CLUSTER/plain/slurm.conf" sbatch -M sandbox -H -J across --flavor=fast --wrap true
  prints fast named across %f
}

@test "a SPANK plugin for another Slurm stops submissions, unless it is optional" {
  use_steward
  cluster_start
  sed -i s/^required/optional/ "$CLUSTER/plugstack.conf"
  refused 'takes a whole number' job ada --min-weight=heavy
  queue_is_empty
  cc -shared -fPIC -xc -o "$CLUSTER/old.so" - <<<'const char plugin_name[] = "steward", plugin_type[] = "spank";
    const unsigned plugin_version = 0x150800;
    int slurm_spank_init(void) { return 0; }'
  echo "required $CLUSTER/old.so" >"$CLUSTER/plugstack.conf"
  refused 'Incompatible' job ada
  echo "optional $CLUSTER/old.so" >"$CLUSTER/plugstack.conf"
  prints f1 lands ada -C fast
  refused 'unrecognized option' job ada --flavor=fast
}
