#!/usr/bin/env bats
# `steward status --prometheus`, and the alert rules.

setup() {
  load helpers
  new_cluster
}

metric() { steward status --prometheus 2>/dev/null | awk -v name="steward_$1" '$1 == name { print $2 + 0 }'; }
value() { awk -v name="steward_$1" '$1 == name { print $2 + 0 }' steward.prom; }
scrape() { steward status --prometheus --output steward.prom && promtool check metrics <steward.prom; }

@test "the metrics follow jobs, guarantees, refusals and the policy" {
  add_nodes 'a[1-2],n[1-2]'
  add_nodes b1 Gres=gpu:2
  touch "$CLUSTER"/gpu{0,1}
  echo "NodeName=b1 Name=gpu File=$CLUSTER/gpu[0-1]" >"$CLUSTER/gres.conf"
  conf GresTypes=gpu 'PartitionName=main Nodes=n[1-2] Default=YES'
  add_user anna astro
  add_user bea bio
  add_user gus
  policy <<YAML
version: 1
owners: {astro: {groups: [astro], nodes: "a[1-2]"}, bio: {groups: [bio], nodes: b1}}
classes: {short: {max_time: 4h, runs_on: any}, long: {max_time: 7d, runs_on: affiliated}}
guarantees: {gus: {users: [gus], count: 2, from: main, until: $(date -d '100 days' +%F)}}
rules: [{name: no-coins, when: name == "miner", refuse: no mining}]
YAML
  use_steward
  cluster_start
  scontrol update node=a2,n2 state=drain reason=test
  runs "$(job anna -w a1 -c2)" "$(job bea -w a1)" "$(job anna -w b1 --gpus=1)" "$(job gus -p main --exclusive)"
  waits "$(job gus -p main --exclusive)"
  refused 'no mining' job anna -J miner
  scrape
  while read -r name expected; do same "$name $(value "$name")" "$name $expected"; done <<'END'
controller_up 1
policy_in_force 1
policy_failed_reloads_total 0
directory_state{state="ok"} 1
jobs_accepted_total 5
jobs_routed_total 3
jobs_refused_total{rule="no-coins"} 1
owner_cpus{owner="astro",state="own"} 2
owner_cpus{owner="astro",state="lent"} 1
owner_cpus{owner="astro",state="idle"} 1
owner_cpus{owner="astro",state="unavailable"} 4
owner_gpus{owner="bio",state="lent"} 1
owner_gpus{owner="bio",state="idle"} 1
guarantee_in_use{guarantee="gus",resource="nodes"} 1
guarantee_lacking{guarantee="gus",resource="nodes"} 1
guarantee_waiting_jobs{guarantee="gus"} 1
END
  days=$(awk '/^steward_deal_remaining_seconds{kind="guarantee",name="gus"}/ { print int($2 / 86400) }' steward.prom)
  ((days >= 99 && days <= 101))
  has_waited() { (($(metric 'guarantee_longest_wait_seconds{guarantee="gus"}') > 0)); }
  wait_until has_waited
  # The alerts and the manual use no name but these.
  while read -r name; do
    grep -q "^${name}[ {]" steward.prom
  done < <(grep -o 'steward_[a-z_]*' "$CHECKOUT/etc/monitoring/steward-alerts.yaml")
  while read -r _ _ name _; do
    contains "$(<"$CHECKOUT/docs/monitoring.md")" "\`${name#steward_}"
  done < <(grep '^# TYPE' steward.prom)

  echo 'ownres: {}' >>"$CLUSTER/steward.yaml"
  wait_until prints 1 metric policy_failed_reloads_total
  scrape
  prints 0 value policy_in_force
  prints 2 value 'owner_cpus{owner="astro",state="own"}'

  stop_daemon slurmctld
  conf MessageTimeout=1
  scrape
  prints 0 value controller_up
  prints 0 value policy_in_force
}

@test "each alert fires in its own trouble only" {
  promtool test rules "$CHECKOUT/tests/cluster/alerts.yaml"
}
