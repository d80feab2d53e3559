# shellcheck shell=bash
# Each test has a new cluster. The scheduler runs often, unless a test says otherwise.

bats_require_minimum_version 1.5.0
CHECKOUT=$(realpath "$BATS_TEST_DIRNAME/../..")
# shellcheck source=tools/sandbox/cluster.bash
source "$CHECKOUT/tools/sandbox/cluster.bash"
# shellcheck source=tools/sandbox/examples.bash
source "$CHECKOUT/tools/sandbox/examples.bash"

new_cluster() {
  cluster_init
  conf "$EAGER_SCHEDULER"
  CONTROLLER_ENV=${STEWARD_CONTROLLER_ENV-}
  ((SLURM_RELEASE >= 2505)) || preload mends
}

teardown() {
  if [[ -z ${BATS_TEST_COMPLETED-} && -e $CLUSTER/log/slurmctld.log ]]; then
    timeout 3 squeue -a -o '%i %u %P %T %N %r' | head -n 20
    grep -Eiv 'slurm_rpc|_job_complete|state file|save file|mpi|preparing for' "$CLUSTER/log/slurmctld.out" | tail -n 20
  fi
  cluster_stop
  if grep -A25 'Sanitizer\|runtime error:' "$CLUSTER/log/slurmctld.out"; then return 1; fi
  if [[ -z ${FAULTS_EXPECTED-} ]] && grep 'internal failure' "$CLUSTER/log/slurmctld.out"; then return 1; fi
}

policy() { cat >"$CLUSTER/steward.yaml"; }

# same ACTUAL EXPECTED
same() {
  [[ $1 == "$2" ]] || {
    echo "expected '$2', got '$1'" >&2
    return 1
  }
}

# contains TEXT PART
contains() {
  [[ $1 == *"$2"* ]] || {
    echo "expected '$2' in: $1" >&2
    return 1
  }
}

# refused PART COMMAND...: the command fails, and says PART.
refused() {
  local said
  if said=$("${@:2}" 2>&1); then
    echo "should have failed: ${*:2}: $said" >&2
    return 1
  fi
  contains "$said" "$1"
}

# lacks TEXT PATTERN: no line matches the extended regular expression.
lacks() {
  if grep -E -- "$2" <<<"$1" >&2; then
    echo "expected no '$2'" >&2
    return 1
  fi
}

# prints TEXT COMMAND...: the command succeeds, and prints just that.
prints() {
  local said
  said=$("${@:2}") || {
    echo "failed with status $?: ${*:2}: $said" >&2
    return 1
  }
  same "$said" "$1"
}

logged() { grep -qF -- "$1" "$CLUSTER/log/slurmctld.log"; }
times_logged() { grep -cF -- "$1" "$CLUSTER/log/slurmctld.log" || true; }

# refused_in_log PART COMMAND...: the command fails, and the controller logs PART for it. Slurm
# gives the client no text for a refused reservation, nor on 22.05 for a refused update.
refused_in_log() {
  local before
  before=$(wc -c <"$CLUSTER/log/slurmctld.log")
  refused '' "${@:2}" && contains "$(tail -c "+$((before + 1))" "$CLUSTER/log/slurmctld.log")" "$1"
}

# The controller has taken the policy file as it is now: it keeps a copy of what it puts in force.
policy_is_current() { cmp "$CLUSTER/steward.yaml" "$CLUSTER/state/steward.last-good.yaml"; }
# status_line KEY: its value in `scontrol show config`.
status_line() {
  local lines
  lines=$(scontrol show config) && sed -n "s/^$1 *= //p" <<<"$lines"
}
edit_policy() { policy && wait_until policy_is_current; }

reconfigure() { scontrol reconfigure && wait_until controller_is_up && await_nodes; }

# reserve NAME Key=Value...: with stock scontrol. Prints the nodes.
reserve() {
  scontrol create "reservation=$1" users=root start=now duration=60 "${@:2}" >&2 && reserved "$1"
}
reserved() {
  local said
  said=$(scontrol -o show reservation "$1") && [[ $said =~ \ Nodes=([^ ]+)\ NodeCnt ]] && echo "${BASH_REMATCH[1]}"
}
# The nodes that a reservation gets, which is then deleted.
picks() { reserve probe "$@" 2>/dev/null && scontrol delete reservation=probe; }

# job USER OPTION...: submits a job that runs until it is cancelled. Prints its id.
job() { as "$1" sbatch --parsable -o /dev/null "${@:2}" --wrap 'exec sleep 1000'; }
# The id is empty after a failed submission, and squeue would then show every job.
field() { [[ -n $1 ]] && squeue -ah -t all -j "$1" -o "$2"; }
state_is() { prints "$2" field "$1" %T; }
partitions_of() {
  local list
  list=$(field "$1" %P) && sort <<<"${list//,/$'\n'}" | paste -sd,
}

runs() {
  local id
  (($# > 0)) || return
  for id; do [[ -n $id ]] && wait_until state_is "$id" RUNNING || return; done
}
nodes_of() { runs "$1" && field "$1" %N; }

# A job on powered-down nodes has them long before Slurm calls it running.
has_nodes() { [[ $(field "$1" %T) =~ ^(RUNNING|CONFIGURING)$ ]]; }
allocated() { wait_until has_nodes "$1" && field "$1" %N; }

# The scheduler has looked at the job, and left it pending.
is_passed_over() { [[ $(field "$1" '%T %r') =~ ^PENDING\ (Resources|Priority|Nodes|ReqNodeNotAvail) ]]; }
waits() { wait_until is_passed_over "$1"; }
is_held() { prints 'PENDING Nodes are held for guarantees' field "$1" '%T %r'; }

has_ended() { [[ $(field "$1" %T) =~ ^(COMPLETED|CANCELLED|FAILED|PREEMPTED)$ ]]; }
end() {
  local id
  scancel "$@"
  for id; do wait_until has_ended "$id" || return; done
}
queue_is_empty() { prints '' squeue -ah; }
end_all() {
  local ids
  for state in PENDING RUNNING,SUSPENDED,CONFIGURING; do
    ids=$(squeue -ah -t $state -o %A)
    # shellcheck disable=SC2086 # several ids
    [[ -z $ids ]] || scancel $ids
  done
  wait_until queue_is_empty
}

# lands USER OPTION...: the nodes that a job runs on, which is then cancelled.
lands() {
  local id
  id=$(job "$@") && nodes_of "$id" && end "$id"
}

# in_foreground USER srun|salloc OPTION... COMMAND...: prints the command's output. The client returns
# before the controller has freed the nodes, so this waits for that too.
in_foreground() {
  local status=0
  as "$1" "$2" -J foreground "${@:3}" || status=$?
  wait_until prints '' squeue -ah -n foreground && return "$status"
}

# listed USER OPTION...: the partitions that a job gets, which is then cancelled.
listed() {
  local id
  id=$(job "$@" --hold) && partitions_of "$id" && scancel "$id"
}

running_nodes() {
  local counts
  counts=$(squeue -ah -t RUNNING -u "$1" -o %D) && echo $((${counts//$'\n'/+} + 0))
}

# Call it after use_steward, as the next.
without_wrapper() { sed -i '/^PluginDir/s/=[^:]*:/=/' "$CLUSTER/steward.conf"; }

need_lua() {
  [[ -e $(sed -n 's/^PluginDir=.*://p' "$CLUSTER/steward.conf")/job_submit_lua.so ]] || skip 'this Slurm is built without Lua'
}

# For a slurm.conf with SlurmctldHost=backup(127.0.0.2).
start_backup() {
  # shellcheck disable=SC2016 # the inner shell expands it
  daemon backup unshare --uts --mount sh -c 'hostname backup && mount -t tmpfs tmpfs "$CLUSTER/run" && exec env $0 slurmctld -D' "$CONTROLLER_ENV"
  wait_until sh -c 'scontrol ping | grep "backup.* UP"'
}

# preload mends|shim: into the controller, beside what is preloaded already.
preload() {
  cp "$STEWARD_BUILD/tests/$1.so" "$CLUSTER"
  if [[ $CONTROLLER_ENV == *LD_PRELOAD=* ]]; then CONTROLLER_ENV+=:; else CONTROLLER_ENV+=' LD_PRELOAD='; fi
  CONTROLLER_ENV+=$CLUSTER/$1.so
}

# Cloud nodes get their slurmd when the controller resumes them.
with_power_saving() {
  cat >"$CLUSTER/resume" <<SCRIPT
#!/bin/sh
unset LD_PRELOAD # A sanitizer, and the mount of its plugins, are for the controller alone.
export SLURM_CONF=$SLURM_CONF PATH=$PATH
umask 022
sleep 1 # Slurm ignores a node that seems to have booted before its request, in whole seconds.
for node in \$(scontrol show hostnames "\$1"); do
  echo "\$node" >>"$CLUSTER/work/resumed"
  # Slurm kills this script's process group when it ends, so slurmd must have left it by then.
  nsenter --target 1 --mount --root --wd setsid --fork --wait sh -c '"\$@" &' - \\
    $(command -v slurmd) -D -b -N "\$node" >>"$CLUSTER/log/\$node.out" 2>&1 </dev/null
done
SCRIPT
  chmod +x "$CLUSTER/resume"
  conf "ResumeProgram=$CLUSTER/resume" SuspendProgram=/bin/true SuspendTime=3600 ResumeTimeout=120 \
    SlurmctldParameters=power_save_interval=1
}
