#!/usr/bin/env bats
# A simulation with a production slurm.conf does no harm. Every target here is a mock in the sandbox.

setup() {
  load helpers
  load simulations
  small_site
  mkdir -m 1777 "$CLUSTER/tmp"
  ln -s /usr/bin/python3 "$CLUSTER/slurm-mock" # By this name, it ends with the cluster.
  export TMPDIR=$CLUSTER/tmp
  trace <<<'1|ana|08:00:00|600|20|cpu=4,node=1'
}

# listen PORT...: on every loopback address. Each connection adds its port to the file `calls`.
listen() {
  daemon listener "$CLUSTER/slurm-mock" -c 'import select, socket, sys
servers = [socket.create_server(("0.0.0.0", int(port))) for port in sys.argv[1:]]
open("calls", "w").close()
while True:
    for server in select.select(servers, [], [])[0]:
        print(server.getsockname()[1], file=open("calls", "a"))
        server.accept()[0].close()' "$@"
  wait_until test -e calls
}

files_now() { find "$CLUSTER"/{state,run,log,spool,site} "$CLUSTER"/*.* -type f -printf '%p %T@ %s %m\n' | sort; }

@test "the site's process, ports, programs and files are left alone, whoever runs it" {
  with_slurm_user
  mkdir -m 1777 "$CLUSTER/site"
  printf '#!/bin/sh\ntouch %s/site/ran\n' "$CLUSTER" >"$CLUSTER/program"
  chmod +x "$CLUSTER/program"
  echo "io.open('$CLUSTER/site/lua', 'w'); function slurm_job_submit() return 0 end; function slurm_job_modify() return 0 end" >"$CLUSTER/job_submit.lua"
  printf '%s\n' {prologslurmctld,EpilogSlurmctld}" = $CLUSTER/program" >"$CLUSTER/more.conf"
  conf "Include $CLUSTER/more.conf" 'SlurmctldHost=backup(127.0.0.2)' SlurmctldPort=7001 JobSubmitPlugins=lua \
    AccountingStorageType=accounting_storage/slurmdbd AccountingStorageHost=127.0.0.1 AccountingStoragePort=7002 \
    JobCompType=jobcomp/filetxt "JobCompLoc=$CLUSTER/site/jobs" "SlurmSchedLogFile=$CLUSTER/site/sched" SlurmSchedLogLevel=1 \
    SuspendTime=10 {SlurmctldPrimaryOnProg,ResumeProgram,SuspendProgram,MailProg}="$CLUSTER/program"
  listen 7001 7002 20000 20001
  # A controller kills the process that holds the lock on its pid file.
  daemon holder as slurm "$CLUSTER/slurm-mock" -c 'import fcntl, os, signal, sys
file = open(sys.argv[1], "w")
fcntl.lockf(file, fcntl.LOCK_EX)
print(os.getpid(), file=file, flush=True)
signal.pause()' "$CLUSTER/run/slurmctld.pid"
  wait_until test -s "$CLUSTER/run/slurmctld.pid"
  before=$(files_now)

  for user in root slurm ana; do
    # shellcheck disable=SC2034 # for `answer`
    ANSWER=$(as $user steward simulate --jobs jobs.txt --json)
    same "$(answer .candidate.cpu_seconds)" 2400
  done
  contains "$(notes)" 'Neither side runs JobSubmitPlugins=lua.'
  same "$(files_now)" "$before"
  prints '' cat calls
  prints '' ls -A "$TMPDIR"
  run ! is_gone "$(<"$CLUSTER/run/slurmctld.pid")"
}

@test "a live controller on the same host goes on as before" {
  conf "$EAGER_SCHEDULER"
  use_steward
  cluster_start
  id=$(job ana)
  runs "$id"
  controller=$(<"$CLUSTER/run/slurmctld.pid")
  simulate
  same "$(answer .candidate.cpu_seconds)" 2400
  same "$(<"$CLUSTER/run/slurmctld.pid")" "$controller"
  prints "$id RUNNING" squeue -ah -t all -o '%i %T'
  runs "$(job ben)"
}

@test "the kernel refuses whatever the simulated controller may still try" {
  listen 7003
  daemon victim setpriv --reuid nobody --regid nogroup --clear-groups sleep 1000
  mkdir run
  cp "$SLURM_CONF" run
  cp "$STEWARD_BUILD/tests/escapes.so" "$CLUSTER"
  echo precious >file
  chown nobody file
  echo "$(<"$CLUSTER/run/victim.id") 7003 $PWD/file" >run/targets
  echo '{"start": 1800000000, "events": [{"at": 1800000000, "do": "ask", "function": "try_escapes"}]}' >run/scenario.json
  echo '{"at": 1800000001, "tag": 1, "user": "root", "runs": 1, "parts": [{}]}' >run/jobs.jsonl
  run -0 "$STEWARD_BUILD/tests/drive" run "$SANDBOX/steward/lib/slurm-steward/simulator/virtual_time.so" "$CLUSTER/escapes.so"
  escaped=$(jq -r 'select(.is == "answer").answer' <<<"$output" | xargs)
  simulate
  if [[ $(notes) == *Landlock* ]]; then same "$escaped" 'write delete'; else same "$escaped" ''; fi

  # The same user can do all of it outside a simulation.
  echo precious >file
  chown nobody file
  cd run
  run -0 as nobody python3 -c 'import ctypes, sys
function = ctypes.CDLL(sys.argv[1]).try_escapes
function.restype = ctypes.c_char_p
print(function().decode())' "$CLUSTER/escapes.so"
  same "$(jq -r . <<<"$output" | xargs)" 'connect signal fork exec write chmod truncate delete'
}

simulated_controllers() { cat "$TMPDIR"/*/{baseline,candidate}/pid; }

@test "root is given up, and nothing is left after Ctrl-C or a kill" {
  trace <<<'1|ana|08:00:00|30000000|UNLIMITED|cpu=4,node=1'
  for signal in INT TERM KILL; do
    daemon simulate env --default-signal=INT steward simulate --jobs jobs.txt
    wait_until prints 2 sh -c "cat $TMPDIR/*/*/pid | wc -l"
    mapfile -t ids < <(simulated_controllers && cat "$CLUSTER/run/simulate.id")
    for id in "${ids[@]}"; do
      prints 'Uid: 65534 65534 65534 65534 Gid: 65534 65534 65534 65534 Groups:' sh -c "grep -E '^(Uid|Gid|Groups):' /proc/$id/status | xargs"
    done
    stop_daemon simulate "$signal"
    [[ $signal == KILL ]] || prints '' ls -A "$TMPDIR"
    wait_until prints '' ls -A "$TMPDIR"
    for id in "${ids[@]}"; do wait_until is_gone "$id"; done
  done
}
