#!/usr/bin/env bats
# Follows docs/tutorial.md on a condo that has been running without Steward.

setup() {
  load helpers
  new_cluster
}

# Stands in for systemd. The timer's part is to run the service's command once.
systemctl() {
  case $* in
    'restart slurmctld') restart_controller ;;
    'enable --now steward-metrics.timer')
      local service
      service=$(sed "s|@CMAKE_INSTALL_FULL_BINDIR@/||; s|/var/lib/prometheus/node-exporter|$PWD|" \
        "$CHECKOUT/etc/monitoring/steward-metrics.service.in")
      env "$(sed -n 's/^Environment=//p' <<<"$service")" sh -c "$(sed -n 's/^ExecStart=//p' <<<"$service")"
      ;;
    *) return 1 ;;
  esac
}

nothing_waits() { prints '' squeue -h -t PD; }

# Types a command. Only a submission may fail, and then the page must show its refusal.
type_in() {
  [[ $1 != squeue* ]] || wait_until nothing_waits
  SAID=$(eval "${1/#sudo -u/as}" 2>&1 </dev/null) || [[ $1 == *sbatch* && -n $2 ]] || same "$1: $SAID" 'success'
  local line
  while IFS= read -r line; do
    contains "$SAID" "$line"
    SAID=${SAID#*"$line"}
  done <<<"$2"
}

@test "the tutorial takes a condo to Steward in force" {
  condo_site
  cluster_start
  printf '#!/bin/sh\nexec sleep 1000\n' >job.sh
  # Last month's jobs.
  runs "$(job anna)" "$(job anna -p astro -t 3-0)" "$(job bea -t 10:00:00)" "$(job vic -p vision)" \
    "$(job vic -p vision --gpus=1)" "$(job gus -p bigmem)"
  end_all
  wait_until prints 6 bash -c 'sacct -aXn -S now-1hour -o State | grep -c CANCEL'

  # shellcheck disable=SC2016 # Markdown's backticks
  mapfile -t lines < <(sed -n '/^```console tutorial$/,/^```$/{/^```/!p}' "$CHECKOUT/docs/tutorial.md" |
    sed "s|/etc/slurm|$CLUSTER|g; s|/var/lib/prometheus/node-exporter|$PWD|")
  typed=true shown=''
  for line in "${lines[@]}" '$ true'; do
    case $line in
      '$ '*)
        type_in "$typed" "$shown"
        typed=${line#$ } shown=''
        ;;
      '> '*) typed+=$'\n'${line#> } ;;
      *) shown+=$line$'\n' ;;
    esac
  done
  contains "$(<report.html)" '>vision</th>'
  contains "$(<astro.html)" 'astro owns 2 nodes with 8 CPUs'
  contains "$(<what-if.html)" 'The candidate starts 1 job fewer.'
}
