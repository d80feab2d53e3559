#!/usr/bin/env bats
# Scripts that were written for Torque or PBS Pro, and their node file.
# shellcheck disable=SC2016 # jobs expand their own variables

setup() {
  load helpers
  load scripts
  new_cluster
  add_nodes 'f[1-2]' Weight=80 Features=ib CPUs=8 RealMemory=16000 Gres=gpu:2
  add_nodes 's[1-2]' Weight=20 RealMemory=16000
  echo 'NodeName=f[1-2] Name=gpu File=/dev/null,/dev/zero' >"$CLUSTER/gres.conf"
  conf GresTypes=gpu 'PartitionName=main Nodes=ALL Default=YES'
  add_user ada
  echo '{version: 1, flavors: {fast: {match: weight>=50}, slow: {match: weight<=20}}}' | policy
}

start() { use_steward && cluster_start; }

# output_of RESOURCES COMMANDS [SBATCH OPTION...]: runs a PBS script. Prints its output on one line.
output_of() {
  printf '%s\n' '#!/bin/bash' "#PBS -l $1" "$2" >job.sh
  as ada sbatch -Q -o out -e errors "${@:3}" job.sh && wait_until queue_is_empty && xargs <out
}
HOSTS='cat "$PBS_NODEFILE"'

# share_of RESOURCES [SBATCH OPTION...]: the nodes, CPUs, GPUs and memory that a PBS script gets.
share_of() {
  local id said
  script "#PBS -l $1"
  id=$(as ada sbatch --parsable -o /dev/null "${@:2}" job.sh) && runs "$id" || return
  said=$(scontrol -d show job "$id")
  echo "$(field "$id" '%N cpus=%C')" "$(grep -oP 'GRES=\Kgpu:\d+|Mem=\d+' <<<"${said#*JOB_GRES}" | sort -u | xargs)"
  end "$id"
}

refuses() { script "#PBS -l $1" && refused "$2" as ada sbatch "${@:3}" job.sh; }

@test "an unchanged Torque script gets its nodes, and may name a GPU mode" {
  start
  prints 'f1,s1 cpus=2 Mem=100' share_of walltime=1:00:00,nodes=1:fast+1:slow
  prints 's1 cpus=1 Mem=100' share_of nodes=1:slow
  prints 'f[1-2] cpus=16 Mem=800' share_of nodes=2:fast:ppn=8
  prints 'f[1-2] cpus=8 Mem=400 gpu:2' share_of nodes=2:ppn=4:gpus=2:shared
  prints 'f1 cpus=1 Mem=100 gpu:1' share_of nodes=1:gpus=1:exclusive_process
  wordy=1:ppn=2:gpus=1:default:reseterr:ib
  if ((SLURM_RELEASE < 2311)); then
    refuses nodes=$wordy "write: #SBATCH --node-spec=$wordy"
  else
    prints 'f1 cpus=2 Mem=200 gpu:1' share_of nodes=$wordy
  fi
  prints 'f1 cpus=2 Mem=200 gpu:1' share_of walltime=10 --node-spec=$wordy
  refuses nodes=2:ppn=4+1:ppn=1 'for the same 9 tasks, submit a heterogeneous job'
  refuses nodes=1:shared "'shared' is neither a node feature nor a flavor"
}

@test "Slurm's qsub takes the same scripts, and the specs that its command line lets through" {
  need_qsub
  start
  script '#PBS -N test' '#PBS -l walltime=1:00:00,nodes=1:fast+1:slow'
  prints f1,s1 script_lands as ada "$QSUB" job.sh
  script '#PBS -l select=1:ncpus=4:ngpus=1'
  prints f1 script_lands as ada "$QSUB" job.sh
  script
  prints f1,s1 script_lands as ada "$QSUB" -l nodes=1:fast+1:slow job.sh
  prints 'f[1-2]' script_lands as ada "$QSUB" -l nodes=2:ppn=4:gpus=2:shared job.sh
  refused 'do not tell which belongs to which node' as ada "$QSUB" -l nodes=1:fast+2:slow job.sh
}

@test "select chunks get their CPUs, GPUs, memory and properties" {
  start
  prints 'f1 cpus=4 Mem=400 gpu:1' share_of select=1:ncpus=4:ngpus=1
  prints 'f[1-2] cpus=12 Mem=2048 gpu:2' share_of select=2:ncpus=6:mpiprocs=3:ngpus=2:mem=2gb
  prints 'f1,s1 cpus=4 Mem=200' share_of select=1:ncpus=2:fast=true+1:ncpus=2:speed=slow
  prints 's2 cpus=3 Mem=1024' share_of select=1:host=s2:ncpus=3:mem=1gb
  prints 'f1 cpus=6 Mem=3072' share_of select=3:ncpus=2:mem=1gb,place=pack
  prints 's1 cpus=4 Mem=400' share_of 'select=1:ncpus=1 -l place=excl'
  # The user's own options stand.
  prints 'f1 cpus=4 Mem=500 gpu:2' share_of select=2:ncpus=4:ngpus=1:mem=2gb -N1 --mem=500 --gpus-per-node=2
  prints 's1 cpus=1 Mem=100' share_of select=1:ngpus=1 --ignore-pbs -N1
}

@test "chunks that one job cannot have are refused, with a way out that works" {
  start
  refuses select=1:ncpus=2:model=x9 "this cluster has no resource 'model'"
  refuses select=1:fast=true+1:slow=true 'clashes with -N' -N3
  refuses select=3:ncpus=1:fast=true "needs 3 nodes, but 2 fit (f[1-2])"
  # sbatch itself stops at these, and the SPANK plugin adds what to write.
  refuses select=1:ncpus=2+1:ncpus=4 'sbatch --ignore-pbs -N1 --ntasks-per-node=1 -c2 : -N1 --ntasks-per-node=1 -c4'
  refuses select=1:ncpus=4:mem=2gb:ngpus=1 'write it as: #PBS -l select=1:ncpus=4:MEM=2gb:ngpus=1'
  queue_is_empty
  prints 'f1 cpus=4 Mem=2048 gpu:1' share_of select=1:ncpus=4:MEM=2gb:ngpus=1
  mixed=select=1:ncpus=2:mpiprocs=2:fast=true+1:ncpus=1:slow=true
  refuses $mixed "sbatch --ignore-pbs -N1 --ntasks-per-node=2 -c1 -C 'fast' : -N1 --ntasks-per-node=1 -c1 -C 'slow'"
  prints 'f1 f1 s1' output_of $mixed "$HOSTS" --ignore-pbs -N1 --ntasks-per-node=2 -c1 -C fast : -N1 --ntasks-per-node=1 -c1 -C slow
}

@test "every PBS script has a node file, with a line for each task" {
  start
  prints 's1 s1 s2 s2' output_of nodes=2:ppn=2 "$HOSTS" --export=NONE
  prints 's1 s2' output_of nodes=2 "$HOSTS" --exclusive
  prints 's1 s2' output_of select=2:ncpus=4 "$HOSTS"
  prints 's1 s1 s2' output_of nodes=2 "$HOSTS" -n3 -w 's[1-2]' -c2
  # Steps agree with the file, and have one of their own.
  steps='srun printenv SLURMD_NODENAME | sort; srun -N1 -n1 -w s2 bash -c "cat \$PBS_NODEFILE" | wc -l'
  prints 's1 s1 s2 s2 4' output_of nodes=2:ppn=2 "$steps"
  prints 'f1 f1 s2 s2 4' output_of nodes=1:fast:ppn=2+1:s2:ppn=2 "$steps"
  prints 's2 s2 f1 f1 2 f1 f1 s2 s2 4' output_of \
    select=1:ncpus=4:mpiprocs=2:ompthreads=2:vnode=s2+1:ncpus=4:mpiprocs=2:fast=true "$HOSTS; echo \$OMP_NUM_THREADS; $steps"
  # The file goes with its job, and a job that is submitted from inside does not inherit it.
  file=$(output_of nodes=1 'echo $PBS_NODEFILE; sbatch -Q -o inner --wrap "echo \${PBS_NODEFILE-none}"')
  [[ $file == /tmp/steward-nodes.* && ! -e $file ]]
  same "$(<inner)" none
}

@test "the node file is in a job's private /tmp" {
  # To join a mount namespace is to leave a chroot, so there no job would find its own script.
  nsenter --mount=/proc/self/ns/mnt test -d "$CLUSTER" || skip "Slurm cannot make a private /tmp in a chroot"
  conf PrologFlags=Contain
  if ((SLURM_RELEASE < 2511)); then conf JobContainerType=job_container/tmpfs; else conf NamespaceType=namespace/tmpfs; fi
  for node in f1 f2 s1 s2; do
    mkdir -m 755 "$CLUSTER/tmp-$node"
    echo "NodeName=$node AutoBasePath=true BasePath=$CLUSTER/tmp-$node"
  done >"$CLUSTER/job_container.conf"
  start
  both="grep -c ' /tmp ' /proc/self/mountinfo | sed 's/^[1-9].*/private/'; $HOSTS; srun bash -c '$HOSTS' | wc -l"
  prints 'private s1 s1 s2 s2 16' output_of nodes=2:ppn=2 "$both"
  prints 'private f1 s1 4' output_of nodes=1:fast+1:slow "$both"
}
