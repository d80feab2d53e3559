# shellcheck shell=bash
# For the tests of rules. Most only look at what the controller has recorded, so they hold their
# jobs and need no slurmd.

# queue NAME NODES_SETTINGS [PARTITION_SETTINGS]: a partition of four nodes of its own.
queue() {
  conf "NodeName=$1-[1-4] NodeAddr=127.0.0.1 State=CLOUD $2" "PartitionName=$1 Nodes=$1-[1-4] ${3-}"
}

# accounts ACCOUNT[,...] QOS[,...]: ada may use them all. The first account is her default.
accounts() {
  sacctmgr -i add qos "$2" >/dev/null
  sacctmgr -i add account "$1" >/dev/null
  sacctmgr -i add user ada "account=$1" "defaultaccount=${1%%,*}" "qos=normal,$2" defaultqos=normal >/dev/null
}

# shows JOB 'Key=Value ...'
shows() {
  local record pair pairs
  record=" $(scontrol -o show job "$1") "
  read -ra pairs <<<"$2"
  for pair in "${pairs[@]}"; do contains "$record" " $pair " || return; done
}

# The pairs by which scontrol shows that a job does, or does not, take whole nodes.
whole_nodes() { ((SLURM_RELEASE < 2605)) && echo OverSubscribe=NO || echo Exclusive=NODE; }
shared_nodes() { ((SLURM_RELEASE < 2605)) && echo OverSubscribe=OK || echo Exclusive=NO; }

has_a_job() { [[ -n $(squeue -ah -n "$1" -o %A) ]]; }

# gets 'Key=Value ...' [sbatch | salloc | srun] OPTION...: ada's job is recorded so. What she was
# told is left in $told, and the job's id in $id.
gets() {
  if [[ ${2-} == salloc || ${2-} == srun ]]; then
    local name=waiting$RANDOM
    as ada "$2" --hold -J "$name" "${@:3}" true >told 2>&1 3>&- &
    wait_until has_a_job "$name" || { cat told && return 1; }
    id=$(squeue -ah -n "$name" -o %A)
    wait_until grep -q 'queued and waiting' told
  else
    id=$(as ada sbatch --parsable --hold "${@:2}" --wrap true 2>told) || { cat told && return 1; }
  fi
  # shellcheck disable=SC2034 # for the tests
  told=$(<told)
  shows "$id" "$1"
}

# refused_by RULE OPTION...
refused_by() { refused "(rule $1)" as ada sbatch --hold "${@:2}" --wrap true; }

update() { as ada scontrol update job="$1" "${@:2}"; }

record_of() { scontrol -o show job "$1" | sed -E 's/ (LastSchedEval|Reason)=[^ ]*//g'; }

# update_refused_by RULE JOB Key=Value...: and nothing of the job has changed.
update_refused_by() {
  local before times
  before=$(record_of "$2")
  times=$(times_logged "(rule $1)")
  run ! update "${@:2}"
  # shellcheck disable=SC2154 # bats sets it
  ((SLURM_RELEASE < 2311)) || contains "$output" "(rule $1)"
  same "$(times_logged "(rule $1)")" $((times + 1))
  same "$(record_of "$2")" "$before"
}
