# shellcheck shell=bash disable=SC2034 # `run` reads what these functions set
# Makes up a site, a policy and jobs from a seed. The generator is its own, and never runs in a
# subshell, so that a seed means the same under every bash.

seed_dice() { DICE=$((($1 * 2654435761 + 12345) % 2147483648)); }

# roll N: sets REPLY to a number below N.
roll() {
  DICE=$(((DICE * 1103515245 + 12345) % 2147483648))
  REPLY=$((DICE * $1 >> 31))
}
one_in() { roll "$1" && ((REPLY == 0)); }
# pick WORD...: sets REPLY to one of them.
pick() { roll $# && REPLY=${*:REPLY+1:1}; }

# Each row is one setting, so that a partition never gets a key twice.
ACCESS_GATES=(
  'AllowGroups=laba AllowGroups=laba,labb'
  'RootOnly=YES ReqResv=YES State=DRAIN State=INACTIVE AllocNodes=backup DisableRootJobs=YES'
)
ACCOUNT_GATES=('AllowAccounts=laba,public AllowAccounts=sci DenyAccounts=laba DenyAccounts=labb,public')
LIMIT_GATES=(
  'MaxNodes=1 MinNodes=2'
  'MaxCPUsPerNode=2 MaxCPUsPerNode=6'
  'MaxMemPerNode=6000 MaxMemPerCPU=1500'
  'DefMemPerCPU=1500 DefMemPerNode=5000'
  'OverSubscribe=EXCLUSIVE'
)
QOS_GATES=(
  'AllowQos=normal AllowQos=fast,lifted DenyQos=fast DenyQos=normal'
  'QOS=few_cpus QOS=short_wall QOS=few_gpus QOS=needs_gpu QOS=one_node'
)

# add_gates ODDS ROW...: adds to GATES one setting from each row that comes up.
add_gates() {
  local row
  for row in "${@:2}"; do
    # shellcheck disable=SC2086 # several settings
    if one_in "$1"; then pick $row && GATES+=("$REPLY"); fi
  done
}

add_limits() {
  add_gates "$1" "${LIMIT_GATES[@]}"
  ((!HAS_ACCOUNTS)) || add_gates $(($1 - 2)) "${QOS_GATES[@]}"
}

# site_partition NAME NODES SETTING...
site_partition() {
  add_limits 6
  add_gates 1 'MaxTime=2:00:00 MaxTime=1-0 MaxTime=3-0 MaxTime=UNLIMITED' 'PriorityTier=1 PriorityTier=5 PriorityTier=10'
  add_gates 3 DefaultTime=1:00:00
  [[ $PREEMPTION != partition_prio ]] || add_gates 2 PreemptMode=OFF
  conf "PartitionName=$1 Nodes=$2 ${*:3} ${GATES[*]}"
  SITE_PARTITIONS+=("$1")
  note_door "$1" "$2" "${@:3}" "${GATES[@]}"
}

# note_door NAME NODES SETTING...: a partition door-NAME, with only the settings that say who may enter.
note_door() {
  local setting line="PartitionName=door-$1 Nodes=$2"
  for setting in "${@:3}"; do
    [[ ! $setting =~ ^(Allo|Deny|RootOnly|ReqResv|DisableRootJobs) ]] || line+=" $setting"
  done
  DOORS+=("$line")
}

open_partition() {
  GATES=()
  add_gates 6 "${ACCESS_GATES[@]}"
  ((!HAS_ACCOUNTS)) || add_gates 4 "${ACCOUNT_GATES[@]}"
  site_partition "$@"
}

# make_owner NAME NODES [KEY...]: by group or by account, with a generated or an adopted partition.
# An adopted one may have further gates, or only those.
make_owner() {
  local members="groups: [$1]" gate=AllowGroups=$1
  if ((HAS_ACCOUNTS)) && one_in 2; then members="accounts: [$1]" gate=AllowAccounts=$1; fi
  if one_in 3; then
    POLICY+=("  $1: {$members, nodes: '$2'${3-}}")
    note_door "$1" "$2" "$gate"
    return
  fi
  GATES=()
  add_gates 5 "${ACCESS_GATES[1]}"
  if ((HAS_ACCOUNTS)) && [[ $gate == AllowGroups* ]]; then add_gates 2 'DenyAccounts=public DenyAccounts=laba,laba_sub'; fi
  if one_in 2; then gate=''; fi
  site_partition "$1" "$2" "$gate"
  POLICY+=("  $1: {partition: $1${3-}}")
}

make_policy() {
  local qos='' options
  POLICY=('version: 1' owners:)
  make_owner laba 'n[3-4]'
  pick '' ', parent: laba' ', parent: laba'
  PARENT=$REPLY
  make_owner labb 'n[5-6]' "$PARENT"
  if ((HAS_ACCOUNTS)) && one_in 4; then qos=', qos: fast'; fi
  POLICY+=(classes: "  short: {max_time: 4h, runs_on: any$qos}" '  long: {max_time: 2d, runs_on: affiliated}')
  if [[ $PREEMPTION != none ]] && one_in 2; then
    [[ $PREEMPTION == qos ]] && qos=', qos: scavenge' || qos=''
    POLICY+=("  scavenge: {max_time: 3d, runs_on: any, preempt: requeue$qos}")
  fi
  GATES=()
  add_limits 7
  options=$(printf '%s, ' "${GATES[@]}" | sed -E 's/=([^ ]+), /: "\1", /g')
  ((${#GATES[@]} == 0)) || POLICY+=("partition_options: {steward-any: {${options%, }}}")
  ! one_in 4 || POLICY+=('default_time: 90m')
  make_guarantee
  make_rules
  printf '%s\n' "${POLICY[@]}" >"$CLUSTER/steward.yaml"
}

# Bob's, on nodes that are his own or everyone's.
make_guarantee() {
  one_in 2 || return 0
  pick 'count: 1, from: labb' 'cpus: 6, from: labb' 'gpus: 1, from: labb' 'count: 1, from: pool'
  POLICY+=("guarantees: {kept: {groups: labb, $REPLY}}")
}

# Sets MOST to the bounds that the rules put on a job's nodes, CPUs and minutes.
make_rules() {
  MOST=([nodes]=999 [cpus]=999 [time]=0)
  POLICY+=(rules:)
  if one_in 2; then pick 1 2 && MOST[nodes]=$REPLY && POLICY+=("  - {name: nodes, when: nodes > $REPLY, refuse: too wide}"); fi
  if one_in 2; then pick 6 9 12 && MOST[cpus]=$REPLY && POLICY+=("  - {name: cpus, when: cpus > $REPLY, refuse: too large}"); fi
  if one_in 2; then pick 100 500 && MOST[time]=$REPLY && POLICY+=("  - {name: time, when: time > ${REPLY}m, set: {time: ${REPLY}m}}"); fi
  if one_in 2; then POLICY+=('  - {name: other, when: partition == "other" and user == "gus", refuse: not for gus}'); fi
  [[ ${POLICY[-1]} != rules: ]] || unset 'POLICY[-1]'
}

# Notes each command, for the report of a difference.
accounting() {
  echo "sacctmgr $*" >>"$CLUSTER/accounts"
  sacctmgr -iQ "$@" >/dev/null
}

make_accounts() {
  local qos
  conf AccountingStorageTRES=gres/gpu
  pick associations associations,qos associations,qos,limits associations,qos,limits associations,qos,limits
  conf "AccountingStorageEnforce=$REPLY"
  accounting add qos fast,scavenge
  pick PartitionTimeLimit PartitionMaxNodes PartitionMinNodes PartitionTimeLimit,OverPartQOS
  accounting add qos lifted "flags=$REPLY"
  for qos in 'few_cpus MaxTRESPerJob=cpu=4' 'short_wall MaxWall=120' 'one_node MaxTRESPerJob=node=1' few_gpus needs_gpu; do
    pick '' flags=DenyOnLimit
    # shellcheck disable=SC2086 # several words
    accounting add qos $qos $REPLY
  done
  accounting add account sci,public
  accounting add account laba,labb parent=sci
  accounting add account laba_sub parent=laba
  for qos in 'ann account=laba,public defaultaccount=laba' 'sam account=laba_sub' 'bob account=labb' 'gus account=public'; do
    pick qos=normal,fast,lifted,scavenge qos=normal,fast,lifted,scavenge qos=normal,scavenge 'qos=normal,fast,lifted defaultqos=fast'
    [[ $REPLY == *defaultqos* ]] || REPLY+=' defaultqos=normal'
    # shellcheck disable=SC2086 # several words
    accounting add user $qos $REPLY
  done
  pick pool laba pool,laba
  accounting add user pia account=laba "partition=$REPLY" qos=normal,fast defaultqos=normal
}

# The database learns of GPUs only from a controller, so these limits come once one has started.
finish_accounts() {
  accounting modify qos few_gpus set MaxTRESPerJob=gres/gpu=1
  accounting modify qos needs_gpu set MinTRESPerJob=gres/gpu=1
  [[ $PREEMPTION != qos ]] || accounting modify qos normal,fast,lifted set preempt=scavenge
}

# Sets HAS_ACCOUNTS, which the caller must act on before make_site.
choose_kind_of_site() {
  HAS_ACCOUNTS=1
  ! one_in 4 || HAS_ACCOUNTS=0
  pick none partition_prio qos
  PREEMPTION=$REPLY
  [[ $PREEMPTION != qos ]] || HAS_ACCOUNTS=1
}

make_site() {
  add_user ann laba
  add_user sam laba
  add_user pia laba
  add_user bob labb
  add_user gus
  add_nodes 'n[1,3]' CPUs=4 RealMemory=8000 Features=old
  add_nodes 'n[2,4]' CPUs=8 RealMemory=16000 Features=new
  add_nodes 'n[5-6]' CPUs=8 RealMemory=16000 Features=new Gres=gpu:2
  echo 'NodeName=n[5-6] Name=gpu File=/dev/null,/dev/zero' >"$CLUSTER/gres.conf"
  pick NO ANY ALL
  conf GresTypes=gpu "EnforcePartLimits=$REPLY"
  pick CR_Core_Memory CR_Core_Memory CR_CPU_Memory CR_Core
  conf "SelectTypeParameters=$REPLY"
  [[ $PREEMPTION == none ]] || conf "PreemptType=preempt/$PREEMPTION" PreemptMode=REQUEUE
  ((!HAS_ACCOUNTS)) || make_accounts
  SITE_PARTITIONS=() DOORS=()
  open_partition pool 'n[1-2]' Default=YES
  pick 'n[1-2]' 'n[2-5]' ALL
  open_partition other "$REPLY"
  make_policy
}

# maybe ODDS CHOICE...: adds the words of one choice to JOB.
maybe() {
  local words
  one_in "$1" || return 0
  pick "${@:2}"
  read -ra words <<<"$REPLY"
  JOB+=("${words[@]}")
}

# Sets JOB_USER and JOB, with only the options that a partition's gates look at.
make_visitor() {
  JOB_USER=$1 JOB=(--time=30)
  ((HAS_ACCOUNTS)) || return 0
  maybe 2 --qos=fast --qos=lifted --qos=normal --qos=scavenge
  [[ $1 != ann ]] || maybe 2 --account=public
}

# Sets JOB_USER and JOB, in options that sbatch, salloc and `steward explain` all take.
make_job() {
  pick ann ann sam bob bob gus pia
  JOB_USER=$REPLY JOB=()
  one_in 5 || maybe 1 --time=30 --time=30 --time=180 --time=600 --time=2400 --time=4000
  if one_in 5; then
    maybe 1 --gpus=1 --gpus=3 --gres=gpu:2 '--nodes=2 --gpus-per-node=1' '--ntasks=2 --gpus-per-task=1' '--gpus=1 --mem-per-gpu=9000'
  else
    maybe 2 --nodes=1 --nodes=2 --nodes=3 --ntasks=6 --ntasks=14 --cpus-per-task=3 --cpus-per-task=7 \
      '--nodes=2 --ntasks-per-node=5' '--ntasks=3 --cpus-per-task=3' --nodelist=n3 --nodelist=n2 --exclude=n2,n4
    maybe 3 --mem=3000 --mem=7000 --mem=12000 --mem=0 --mem-per-cpu=1000 --mem-per-cpu=2500
  fi
  maybe 8 --exclusive
  maybe 10 --constraint=old --constraint=new
  ((HAS_ACCOUNTS)) || return 0
  maybe 3 --qos=fast --qos=lifted --qos=lifted --qos=normal
  maybe 10 --account=public --account=laba
}
