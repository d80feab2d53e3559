# shellcheck shell=bash
# Writes a past into slurmdbd's tables, which a controller would need weeks to make. Times are hours
# after ORIGIN, which is a midnight 20 days ago.

export TZ=UTC
ORIGIN=$(((EPOCHSECONDS / 86400 - 20) * 86400))

at() { date -d "@$((ORIGIN + 3600 * $1))" +%FT%T; }
period() { echo "--start=$(at "$1") --end=$(at "$2")"; }
sql() { mariadb --no-defaults -NS "$CLUSTER/run/db" slurm_acct_db -e "set sql_mode = ''; $1"; }

# Each line of input is ID USER ACCOUNT PARTITION NODE CPUS SUBMIT START END [STATE [RESERVATION_ID]].
past_jobs() {
  local id user account partition node cpus submit start end state reservation rows=''
  while read -r id user account partition node cpus submit start end state reservation; do
    rows+="(round($id * 10000 + $submit), $id, 'job', '$account', $(id -u "$user"), $(id -g "$user"), 1, ${state:-3}, '$partition',
      ($end - $start) * 60 + 5, $ORIGIN + 3600 * $submit, $ORIGIN + 3600 * $submit, $ORIGIN + 3600 * $start, $ORIGIN + 3600 * $end,
      '$node', 1, $cpus, '1=$cpus,4=1', '1=$cpus,4=1', 4294967294, ${reservation:-0},
      (select id_assoc from sandbox_assoc_table where user = '$user' and acct = '$account')),"
  done
  sql "insert into sandbox_job_table (job_db_inx, id_job, job_name, account, id_user, id_group, id_qos, state, \`partition\`,
    timelimit, time_submit, time_eligible, time_start, time_end, nodelist, nodes_alloc, cpus_req, tres_alloc, tres_req,
    het_job_offset, id_resv, id_assoc) values ${rows%,}"
}

# past_outage NODE FROM TO [STATE]: by default, down.
past_outage() {
  sql "insert into sandbox_event_table (node_name, time_start, time_end, state, tres)
    values ('$1', $ORIGIN + 3600 * $2, $ORIGIN + 3600 * $3, ${4:-1}, '1=4')"
}

# past_reservation ID NODE FROM TO [FLAGS]: 1 is MAINT.
past_reservation() {
  sql "insert into sandbox_resv_table (id_resv, resv_name, nodelist, time_start, time_end, flags, tres)
    values ($1, 'course', '$2', $ORIGIN + 3600 * $3, $ORIGIN + 3600 * $4, ${5:-0}, '1=4')"
}

# Makes the controller's first policy, and its first word to slurmdbd, as old as ORIGIN.
backdate_controller() {
  wait_until test -e "$CLUSTER/state/steward.history/00000001.record"
  sed -i "s/^since .*/since $ORIGIN/" "$CLUSTER/state/steward.history/00000001.record"
  wait_until prints 1 sql "select count(*) from sandbox_event_table where node_name = ''"
  sql "update sandbox_event_table set time_start = $ORIGIN where node_name = ''"
}

restart_database_with() {
  stop_daemon slurmdbd
  printf '%s\n' "$@" >>"$CLUSTER/slurmdbd.conf"
  daemon slurmdbd slurmdbd -D
  wait_until sacctmgr show cluster
}
