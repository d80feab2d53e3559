# shellcheck shell=bash disable=SC2034,SC2153,SC2154 # `run` sets and reads the variables
# Gives both clusters new partitions, and one of them the unedited draft of `steward import`.

# lab_partition NAME NODES: closed by group or by account.
lab_partition() {
  GATES=()
  local gate=AllowGroups=$1
  if ((HAS_ACCOUNTS)) && one_in 2; then gate=AllowAccounts=$1; fi
  site_partition "$1" "$2" "$gate"
}

# The pool's nodes are alike, so that a job has one size there.
make_drafted_site() {
  local pool laba
  SITE_PARTITIONS=()
  pick 'n[1,3]/n[2,4]' 'n[2,4]/n[1,3]' 'n[2,4]/n[1,3]' 'n[2,4-6]/n4'
  IFS=/ read -r pool laba <<<"$REPLY"
  GATES=()
  site_partition pool "$pool" Default=YES
  pick n6 'n[5-6]' ALL
  open_partition other "$REPLY"
  lab_partition laba "$laba"
  lab_partition labb n5
  conf 'PartitionName=repairs Nodes=ALL RootOnly=YES'
  # A job tries a higher tier first, and so shows what it gets there.
  sed -i -E '/^PartitionName=lab/s/PriorityTier=[0-9]+/PriorityTier=20/' "$SLURM_CONF"
}

open_drafted_site() {
  local side
  for side in ours stock; do
    on $side wait_until queue_is_empty
    sed -i '/^PartitionName\|^Include/d' "${FOLDER[$side]}/slurm.conf"
  done
  on ours make_drafted_site
  grep ^PartitionName "${FOLDER[ours]}/slurm.conf" >>"${FOLDER[stock]}/slurm.conf"
  on stock restart_controller
  on stock steward import >"${FOLDER[ours]}/steward.yaml"
  rm "${FOLDER[ours]}/steward.conf"
  on ours use_steward
  on ours restart_controller
  IS_IDLE=([ours]=1 [stock]=1) DESCRIBED='' JOB_USER='' JOB=()
  on ours steward check --strict >"$SANDBOX/said" 2>&1 || differs draft "check says: $(<"$SANDBOX/said")"
}

# fate_on SIDE OPTION...: sets FATE to the job's partition, time limit and QOS, CPUs, and MiB of memory.
fate_on() {
  local said
  on "$1" wait_until queue_is_empty || exit
  # shellcheck disable=SC2016 # the job expands it
  said=$(on "$1" as "$JOB_USER" salloc -Q --immediate "${JOB[@]}" "${@:2}" sh -c \
    'exec squeue -ah -j "$SLURM_JOB_ID" -O "partition: ,timelimit:/,qos: ,numcpus: ,tres-alloc:"' 2>&1 </dev/null) ||
    { FATE=("$said") && return 1; }
  read -ra FATE <<<"${said##*$'\n'}"
  FATE[3]=$(grep -oP 'mem=\K[0-9.]+[MG]' <<<"${FATE[3]}" | numfmt --from=iec --to-unit=1Mi) || FATE[3]=0
}

is_for_members() { grep -qE "^PartitionName=$1 .*Allow(Groups|Accounts)=" "${FOLDER[stock]}/slurm.conf"; }

# With a partition's name, or with nothing.
compare_fates() {
  local before
  fate_on stock "$@" || return 0
  before=("${FATE[@]}")
  if ! fate_on ours "$@"; then
    differs draft "$* starts on stock, as ${before[*]}; with Steward: ${FATE[*]}"
  elif [[ ${FATE[*]} == "${before[*]}" ]]; then
    count kept
  elif (($# == 0)) && is_for_members "${FATE[0]}" && [[ ${FATE[1]} == "${before[1]}" ]] &&
    ((FATE[2] <= before[2] && FATE[3] >= before[3])); then
    count gained
    explain
    [[ ,$OPEN, == *,pool,* || ${CLOSED[*]} == *'moves to pool'* ]] || differs draft "it loses the pool, for $OPEN"
  else
    differs draft "$* gets ${FATE[*]}, and on stock ${before[*]}"
  fi
}

try_draft() {
  local n
  open_drafted_site
  count drafts
  for ((n = 0; n < ${JOBS:-20}; ++n)); do
    make_job
    compare_fates
    pick "${SITE_PARTITIONS[@]}"
    ((n % 4 != 0)) || compare_fates -p "$REPLY"
  done
}
