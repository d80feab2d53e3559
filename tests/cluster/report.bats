#!/usr/bin/env bats
# `steward report`, against a real slurmdbd and beside sacct.

setup() {
  load helpers
  new_cluster
  add_nodes 'a[1-2],pool1'
  add_nodes b1 CPUs=8 Gres=gpu:2
  touch "$CLUSTER"/gpu{0,1}
  echo "NodeName=b1 Name=gpu File=$CLUSTER/gpu[0-1]" >"$CLUSTER/gres.conf"
  conf GresTypes=gpu 'PartitionName=all Nodes=ALL Default=YES'
  add_user anna astro
  add_user bea bio
  add_user gus
  # The report needs no plugin, so a site can have it before it enables anything.
  policy <<'YAML'
version: 1
owners:
  astro: {groups: [astro], nodes: "a[1-2]"}
  bio:   {groups: [bio], nodes: b1}
classes: {short: {max_time: 4h, runs_on: any}}
guarantees: {anna: {users: [anna], count: 1, from: astro}}
YAML
}

# sacct_total TRES START END [OPTION...]: its seconds in the period, by sacct.
sacct_total() {
  sacct -aXDTnP -S "uts$2" -E "uts$3" -o ElapsedRaw,AllocTRES "${@:4}" |
    sed -nE "s#^([0-9]+)\|(.*,)?$1=([0-9]+).*#\1 \3#p" | awk '{ n += $1 * $2 } END { print n + 0 }'
}
figure() { jq "$1" <<<"$REPORT"; }
figure_of() { figure ".owners[] | select(.owner == \"$1\") | .$2"; }
has_come() { ((EPOCHSECONDS >= $1)); }
let_run() { wait_until has_come $((EPOCHSECONDS + 2)); }
all_records_ended() { prints "$1" bash -c 'sacct -aXDnP -S now-1hour -o End | grep -c T'; }

@test "the report counts requeued, resized, suspended and straddling jobs once, as sacct does" {
  start_accounting
  conf AccountingStorageTRES=gres/gpu
  sacctmgr -iQ add account all
  sacctmgr -iQ add user anna,bea,gus account=all
  cluster_start
  begin=$((EPOCHSECONDS - 5000)) # Long enough ago for several slices.
  own=$(job anna -w a1)
  both=$(job gus -w a2,b1 --ntasks-per-node=2 -N2)
  gpu=$(job anna -w b1 --gpus=1)
  requeued=$(job bea -w pool1)
  resized=$(job bea -w 'a[1-2]' -N2)
  suspended=$(job bea -w b1 -c3)
  runs "$own" "$both" "$gpu" "$requeued" "$resized" "$suspended"
  let_run
  scontrol suspend "$suspended"
  scontrol requeue "$requeued"
  scontrol update job "$resized" NodeList=a1
  let_run
  middle=$EPOCHSECONDS
  wait_until state_is "$requeued" PENDING
  scontrol update job "$requeued" StartTime=now
  let_run
  scontrol resume "$suspended"
  runs "$requeued"
  let_run
  end_all
  wait_until all_records_ended 8
  finish=$EPOCHSECONDS

  for period in "$begin $middle" "$middle $finish" "$begin $finish"; do
    read -r from to <<<"$period"
    REPORT=$(steward report --json --start "uts$from" --end "uts$to")
    same "$(figure .total.cpu_seconds.used)" "$(sacct_total cpu "$from" "$to")"
    same "$(figure .total.gpu_seconds.used)" "$(sacct_total gres/gpu "$from" "$to")"
  done
  cpus_of() { sacct_total cpu "$begin" "$finish" -j "$1"; }
  same "$(figure .records)" 8
  same "$(figure_of astro cpu_seconds.own)" "$(cpus_of "$own")"
  same "$(figure_of astro cpu_seconds.lent)" $(($(cpus_of "$both") / 2 + $(cpus_of "$resized")))
  same "$(figure_of astro 'cpu_seconds | .own + .lent + .idle')" $((8 * (finish - begin)))
  same "$(figure_of bio cpu_seconds.own)" "$(cpus_of "$suspended")"
  same "$(figure_of bio cpu_seconds.borrowed)" "$(cpus_of "$resized")"
  same "$(figure_of bio cpu_seconds.pool)" "$(cpus_of "$requeued")"
  same "$(figure_of bio gpu_seconds.lent)" "$(cpus_of "$gpu")"
  same "$(figure_of astro gpu_seconds.borrowed)" "$(cpus_of "$gpu")"
  same "$(figure ".guarantees[0].used_seconds == ($(cpus_of "$own") / 4 | round)")" true
  same "$(figure '[.total.waits.jobs, (.owners[] | .waits.jobs)]' | xargs)" '[ 6, 2, 3 ]'
  simulated=$(steward simulate --json --start "uts$begin" --end "uts$finish")
  same "$(jq .actual.cpu_seconds <<<"$simulated")" "$(figure .total.cpu_seconds.used)"
  same "$(jq -c '[.actual.waits.jobs, .baseline.waits.jobs, .baseline.gpu_seconds > 0]' <<<"$simulated")" '[6,6,true]'

  contains "$(as gus steward report -nP -S "uts$begin")" 'bio||gpu-hours|0.00|'
  steward report -S "uts$begin" --html page.html
  contains "$(<page.html)" '<h2>GPU-hours</h2>'
  run ! grep -E '<script|https?:|src=|href=' page.html
  contains "$(script -qc "steward report -S uts$begin" /dev/null)" 'Reading jobs: '
  contains "$(steward report -S 2020-01-01 -E '2020-02-01 12:00' 2>&1)" \
    'no job ran from 2020-01-01T00:00:00 to 2020-02-01T12:00:00'

  stop_daemon slurmdbd
  refused 'this needs slurmdbd, which does not answer' steward report -S today
  echo PrivateData=jobs >>"$CLUSTER/slurmdbd.conf"
  conf PrivateData=jobs
  daemon slurmdbd slurmdbd -D
  wait_until steward report -S "uts$begin"
  refused 'only an operator can make this report' as gus steward report -S "uts$begin"
}

@test "without slurmdbd, or without a period, the report says so" {
  refused 'this needs slurmdbd, but slurm.conf has no' steward report --offline -S now-1day
  refused "--start: 'last month' is not a time" steward report -S 'last month'
  refused 'the period is empty' steward report -S 2020-02-01 -E 2020-01-01
  refused 'which is not before now' steward report -S now+1day
}
