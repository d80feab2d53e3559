#!/usr/bin/env bats
# Dates take effect by themselves. Years pass on virtual time, and a restart needs a real controller.

setup() {
  load helpers
  load plays
}

in_seconds() { date -d "$1 seconds" +%FT%T; }
nodes_in() { sinfo -hN -p "$1" -o %N | paste -sd,; }

@test "long jobs keep off a coming purchase within the notice, and no running job is stopped" {
  deal_site gen1
  policy <<'YAML'
version: 1
notice: 1d
owners:
  geology: {groups: geology, purchases: [{nodes: a1, since: 2027-04-01, until: 2029-03-31}]}
  biology: {groups: biology, purchases: [{nodes: a1, since: 2029-04-01, until: 2029-04-01}]}
classes:
  short: {max_time: 1h, runs_on: any}
  long: {max_time: 2d, runs_on: affiliated}
YAML
  play <<'JOBS'
unwarned 2027-03-30T23:00 stu 10 {"nodelist": "a1", "time": 2880}
pool     2027-03-31T23:00 stu 120 {"nodelist": "gen1", "exclusive": true}
crossing 2027-03-31T23:01 stu 10 {"time": 120}
ending   2027-03-31T23:02 stu 10 {"time": 50}
guest    2027-03-31T23:30 stu 50 {"time": 60}
buyer    2027-03-31T23:31 geo 60 {"time": 2880}
seller   2029-03-31T23:00 geo 10 {"nodelist": "a1", "time": 120, "exclusive": true}
next     2029-04-01T08:00 bio 10 {"nodelist": "a1", "time": 2880}
former   2029-04-01T08:00 geo 10 {"nodelist": "a1", "time": 2880}
lasting  2029-04-01T23:50 bio 60 {"nodelist": "a1", "time": 2880}
JOBS
  fares unwarned '2027-03-30T23:00 steward-pool a1'
  fares crossing '2027-04-01T01:00 general gen1'
  fares ending '2027-03-31T23:02 steward-pool a1'
  fares guest '2027-03-31T23:30 steward-pool a1'
  fares buyer '2027-03-31T23:31 steward-pool a1'
  fares seller '2029-04-02T00:5? steward-pool a1'
  fares next '2029-04-01T08:00 biology a1'
  fares former refusal
  fares lasting '2029-04-01T23:50 biology a1'
}

@test "a guarantee for each spring term is met on time, and is gone in the summer" {
  deal_site ALL
  policy <<'YAML'
version: 1
guarantees:
  course:
    groups: students
    purchases:
      - {cpus: 8, since: 2027-01-11, until: 2027-04-30}
      - {cpus: 12, since: 10 Jan 2028, until: 28 Apr 2028}
      - {cpus: 4, since: 2029-01-08T08:00:00, until: 2029/04/27}
YAML
  play <<'JOBS'
over    2027-01-10T23:00 geo 120 {"ntasks": 16}
too_far 2027-01-10T23:01 geo 120 {"ntasks": 4}
before  2027-01-10T23:02 geo 30 {"ntasks": 8}
first   2027-01-11T00:00 stu 10 {"ntasks": 8}
summer  2027-05-01T00:01 geo 10 {"ntasks": 24}
spring  2028-01-10T00:01 geo 10 {"ntasks": 13}
rest    2028-01-10T00:01 geo 10 {"ntasks": 12}
waiting 2029-01-08T07:00 geo 120 {"ntasks": 20}
held    2029-01-08T07:01 geo 120
third   2029-01-08T08:00 stu 10 {"ntasks": 4}
JOBS
  fares over '2027-01-10T23:00 *'
  fares too_far '2027-01-11T01:00 *'
  fares before '2027-01-10T23:02 *'
  fares first '2027-01-11T00:00 *'
  fares summer '2027-05-01T00:01 *'
  fares spring refusal
  fares rest '2028-01-10T00:01 *'
  fares held '2029-01-08T09:00 *'
  fares third '2029-01-08T08:00 *'
}

@test "a visitor has the parent's nodes until the visit ends" {
  deal_site gen1
  policy <<'YAML'
version: 1
owners:
  geology: {groups: geology, nodes: a1}
  visit: {groups: biology, parent: geology, since: 2027-05-01, until: 2027-05-31}
YAML
  play <<'JOBS'
early  2027-04-30T08:00 bio 10 {"nodelist": "a1"}
during 2027-05-31T23:55 bio 10 {"nodelist": "a1"}
late   2027-06-01T00:01 bio 10 {"nodelist": "a1"}
JOBS
  fares early refusal
  fares during '2027-05-31T23:55 geology-affiliates-visit a1'
  fares late refusal
}

@test "dated nodes come back after a restart and a reconfigure, and are closed without the plugins" {
  new_cluster
  add_nodes 'gen1,a[1-2]'
  conf 'PartitionName=general Nodes=gen1 Default=YES'
  add_user geo geology
  add_user stu
  policy <<<"{version: 1, owners: {geology: {groups: geology, purchases: [{nodes: a1, until: 2099-01-01}, {nodes: a2, since: 2098-01-01}]}}}"
  use_steward
  cluster_start
  steward check --strict
  prints a1 nodes_in geology
  prints a2 nodes_in steward-pool
  running=$(job geo -p geology --exclusive)
  queued=$(job geo -p geology --exclusive)
  runs "$running"
  for change in reconfigure restart_controller; do
    $change
    prints a1 nodes_in geology
    state_is "$running" RUNNING
    waits "$queued"
  done

  # The date passes while the controller is down.
  soon=$(in_seconds 6)
  sed -i "s/2098-01-01/$soon/" "$CLUSTER/steward.yaml"
  wait_until policy_is_current
  stop_daemon slurmctld
  wait_until sh -c "test \$(date +%s) -gt $(date -d "$soon" +%s)"
  start_controller
  prints a1,a2 nodes_in geology
  prints a2 nodes_of "$queued"

  # An end stops no job.
  sed -i "s/2099-01-01/$(in_seconds 4)/" "$CLUSTER/steward.yaml"
  wait_until prints a2 nodes_in geology
  prints a1 nodes_in steward-pool
  restart_controller
  state_is "$running" RUNNING
  end_all

  sed -i '/^\(PluginDir\|NodeFeaturesPlugins\|JobSubmitPlugins\)=/d' "$CLUSTER/steward.conf"
  restart_controller
  prints '' nodes_in geology,steward-pool
}

@test "check warns of an end and of the jobs that make a start late, and --at answers for any moment" {
  new_cluster
  add_nodes 'gen[1-2],a1'
  conf 'PartitionName=general Nodes=gen[1-2] Default=YES'
  add_user geo geology
  add_user stu students
  day() { date -d "$1 days" +%F; }
  policy <<YAML
version: 1
owners:
  geology: {groups: geology, nodes: a1, since: $(day 20), until: $(day 90)}
guarantees:
  course: {groups: students, count: 1, since: $(day 20), until: $(day 50)}
YAML
  use_steward
  cluster_start
  long=$(job root -N2 --exclusive -t 30-0)
  on_lab=$(job root -w a1 -t 30-0)
  runs "$long" "$on_lab"
  run -0 steward check
  contains "$output" "guarantees.course: it lasts until $(day 50), which is 50 days from now"
  contains "$output" "guarantees.course: on $(day 20) it will lack 1 node, because of job $long, which may run until $(day 30)"
  contains "$output" "owners.geology: on $(day 20) it will have to wait for a1, because of job $on_lab"
  lacks "$output" 'geology: it lasts'
  refused "geology: it lasts until $(day 90)" steward check --strict --at now+31days
  left=$(steward status --prometheus | sed -n 's/^steward_deal_remaining_seconds{kind="owner",name="geology"} //p')
  same "$(jq -n "$left / 86400 | floor")" 90

  refused 'no node matches' steward nodes --hostlist owner=geology
  prints a1 steward nodes --hostlist owner=geology --at "$(day 20)"
  same "$(steward access -u geo --json | jq -c .member_of)" '[]'
  same "$(steward access -u geo --json --at "$(day 90) 23:59" | jq -c .member_of)" '["geology"]'
  same "$(steward explain -u geo -N2 --exclusive -p general --json --at "$(day 51)" | jq .accepted)" true
  same "$(steward explain -u geo -N2 --exclusive -p general --json --at "$(day 50)" | jq .accepted)" false
  refused 'is ambiguous' steward nodes --at 03/04/2027

  end_all
  edit_policy < <(sed 's/^version: 1/&\nnotice: 30d/' "$CLUSTER/state/steward.last-good.yaml")
  kept_off=$(job stu -w a1 -t 30-0)
  waits "$kept_off"
  contains "$(steward explain "$kept_off")" "purchase: geology gets a1 on $(day 20), before the job would end"
}
