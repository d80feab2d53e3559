# shellcheck shell=bash
# The replay's workload over an endless backlog of preemptible jobs: with `lend_to`, and with the
# usual stock design, where each holder has a QOS with GrpTRES that preempts everyone else's.

GRACE=2
# Seconds for each minute of the workload. At 1, Slurm's own second between two jobs weighs a minute.
PACE=${PACE:-1}

# join_accounting NAME: makes the open cluster one more of the first one's slurmdbd.
join_accounting() {
  grep ^AccountingStorage "${CLUSTERS[steward]}/slurm.conf" >>"$SLURM_CONF"
  conf "ClusterName=$1"
  sacctmgr -i add cluster "$1" >/dev/null
}

# preempting_cluster steward|stock|delay
preempting_cluster() {
  open "$1"
  guarantees_cluster
  own_ports
  conf "$EAGER_SCHEDULER" MinJobAge=1000 MessageTimeout=10 PreemptType=preempt/qos PreemptMode=CANCEL
  if [[ $1 == steward ]]; then
    start_accounting
    {
      sacctmgr -i add qos backlog Flags=NoReserve GraceTime=$GRACE
      sacctmgr -i add qos others GraceTime=$GRACE Preempt=backlog
      sacctmgr -i add qos alpha,beta GrpTRES=node=4 Priority=100 Preempt=backlog,others
      sacctmgr -i modify qos normal set Preempt=backlog
    } >/dev/null
    sed -i 's/count: 4.*}/count: 4, lend_to: backlog}/' "$CLUSTER/steward.yaml"
    use_steward
  else
    join_accounting "$1"
  fi
  conf AccountingStorageEnforce=associations,qos,limits
  local user qos name
  name=$(sed -n 's/^ClusterName=//p' "$SLURM_CONF" | tail -n 1)
  add_user idler
  sacctmgr -i add account all "cluster=$name" >/dev/null
  for user in alpha beta olga omar idler; do
    case $1.$user in
      *.idler) qos=backlog ;;
      steward.*) qos=normal ;;
      *.o*) qos=others ;;
      *) qos=$user ;;
    esac
    sacctmgr -i add user $user account=all "cluster=$name" qos=$qos defaultqos=$qos >/dev/null
  done
  cluster_start
  as idler sbatch -Q -o /dev/null --exclusive -t 60 --nice=10000 --array=1-300 --wrap "exec sleep $((60 * PACE))"
}

is_full() { [[ $(squeue -h -t R | wc -l) == 13 ]]; }

# How long stock Slurm takes beyond the grace time, on a cluster that is full of borrowers.
measure_delay() {
  local end=$((SECONDS + 80)) id start
  while ((SECONDS < end)); do
    wait_until is_full
    start=${EPOCHREALTIME/./}
    id=$(as alpha sbatch --parsable -o /dev/null -N2 --exclusive -t 60 --wrap 'exec sleep 1000')
    wait_until is_running "$id"
    echo "$((${EPOCHREALTIME/./} - start - GRACE * 1000000))e-6"
    scancel "$id"
    wait_until is_over alpha
  done
}

# Use and loss are over the time in which jobs arrive. Waits count as in `summarise`.
summarise_preemption() {
  awk -v name="$1" -v zero="$2" -v now="$EPOCHSECONDS" -v span=$((100 * PACE)) '
    $6 != "PENDING" || $1 ~ /^[ab]/ {
      ++jobs; who[jobs] = $1; size[jobs] = $2; sent[jobs] = $3 - zero; state[jobs] = $6
      from[jobs] = ($6 == "PENDING" ? now : $4) - zero; to[jobs] = ($6 == "PENDING" || $5 > now ? now : $5) - zero
    }
    END {
      for (j = 1; j <= jobs; ++j) for (t = from[j]; t < to[j]; ++t) {
        used[who[j], t] += size[j]
        if (t < 0 || t >= span) continue
        busy += size[j]
        if (state[j] == "PREEMPTED") lost[who[j] == "idler"] += size[j]
      }
      for (j = 1; j <= jobs; ++j) {
        if (who[j] !~ /^[ab]/) continue
        wait = 0
        for (t = sent[j]; t < from[j]; ++t) wait += used[who[j], t] + size[j] <= 4
        if (wait > worst) worst = wait
      }
      printf "%-8s utilisation %.1f%%  holders worst wait %2d s  node-seconds lost, of %d: backlog %d, other users %d\n", name, 100 * busy / 13 / span, worst, 13 * span, lost[1], lost[0]
    }'
}

replay_over_backlog() {
  wait_until is_full
  local zero=$EPOCHSECONDS
  submit_workload "$PACE"
  sleep $((zero + 100 * PACE + 1 - EPOCHSECONDS))
  SLURM_TIME_FORMAT=%s squeue -h -t all -o '%u %D %V %S %e %T' | summarise_preemption "$1" "$zero"
}

bench_preempt() {
  local way runs=()
  for way in steward stock delay; do preempting_cluster $way; done
  for way in steward stock; do
    (switch $way && replay_over_backlog $way >"$SANDBOX/$way.summary") &
    runs+=($!)
  done
  (switch delay && measure_delay >"$SANDBOX/delay") &
  wait "${runs[@]}" $!
  cat "$SANDBOX"/{steward,stock}.summary
  echo "grace time $GRACE s"
  report "stock's own delay beyond it" s "$SANDBOX/delay"
}
