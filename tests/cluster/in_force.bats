#!/usr/bin/env bats
# What the controller has in force when its file misbehaves, and what clients say about that.

setup() {
  load helpers
  new_cluster
  add_nodes 'n[1-4]'
  conf 'PartitionName=main Nodes=ALL Default=YES'
  add_user alpha
  add_user olga
  guarantee 1 | policy
}

guarantee() { echo "{version: 1, publish: ${2-true}, guarantees: {alpha: {users: alpha, count: $1}}}"; }
start() { use_steward && cluster_start; }

# enforces COUNT: the controller keeps that many of the 4 nodes for alpha.
enforces() { refused "ask for at most $((4 - $1)) node" job olga -N4 -t 60; }

# shows COUNT [PREFIX...]: `steward status` and `steward explain` say so too.
shows() {
  same "$("${@:2}" steward status --json | jq '.guarantees[0].count')" "$1" &&
    same "$("${@:2}" steward explain --json -u olga -t 60 | jq .most_nodes)" $((4 - $1))
}

@test "the last good policy survives a dangling link and a folder that is away" {
  mkdir "$CLUSTER/v1"
  mv "$CLUSTER/steward.yaml" "$CLUSTER/v1/policy"
  ln -s v1/policy "$CLUSTER/steward.yaml"
  start
  wait_until policy_is_current
  mv "$CLUSTER/v1" "$CLUSTER/away"
  wait_until logged 'it is a link to v1/policy, which does not exist; the last good policy stays'
  enforces 1
  shows 1
  refused 'it is a link to v1/policy' steward check
  restart_controller
  enforces 1

  guarantee 2 >"$CLUSTER/away/policy"
  mv "$CLUSTER/away" "$CLUSTER/v1"
  wait_until policy_is_current
  enforces 2
  prints 1 status_line StewardFailedReloads
  steward check --strict
  rm "$CLUSTER/steward.yaml"
  wait_until test ! -e "$CLUSTER/state/steward.last-good.yaml"
  prints none status_line StewardPolicy
  job olga -N4 -t 60
}

@test "a policy that is spoilt while the controller starts is still the last good one" {
  # Slurm runs this script once Steward has read its policy, and before it serves.
  conf JobSubmitPlugins=lua
  cat >"$CLUSTER/job_submit.lua" <<LUA
os.rename("$CLUSTER/spoilt.yaml", "$CLUSTER/steward.yaml")
function slurm_job_submit() return slurm.SUCCESS end
function slurm_job_modify() return slurm.SUCCESS end
LUA
  use_steward
  need_lua
  # At first there is no copy, and then there is an older one.
  for count in 1 2; do
    guarantee $count | tee good.yaml | policy
    echo 'owners: [' >"$CLUSTER/spoilt.yaml"
    start_controller
    wait_until prints 1 status_line StewardFailedReloads
    wait_until cmp good.yaml "$CLUSTER/state/steward.last-good.yaml"
    enforces $count
    stop_daemon slurmctld
  done
}

@test "a backup that takes over beside a spoilt file has the policy that the primary had last" {
  conf 'SlurmctldHost=backup(127.0.0.2)' SlurmctldTimeout=5 CommunicationParameters=NoCtldInAddrAny
  start
  start_backup
  guarantee 2 | edit_policy
  policy <<<'owners: ['
  stop_daemon slurmctld
  conf MessageTimeout=2
  WAIT=90 wait_until sinfo
  wait_until enforces 2
  prints "$(guarantee 2)" cat "$CLUSTER/state/steward.last-good.yaml"
}

@test "a failed save of the last good policy is reported, and tried again" {
  start
  wait_until policy_is_current
  mkdir "$CLUSTER/state/steward.last-good.yaml.new"
  guarantee 2 | policy
  wait_until logged 'steward.last-good.yaml: Is a directory; it is tried again'
  enforces 2
  refused 'would bring an older policy back' steward check --strict
  rmdir "$CLUSTER/state/steward.last-good.yaml.new"
  wait_until policy_is_current
  wait_until steward check --strict
  prints 1 times_logged 'cannot save'
  policy <<<'owners: ['
  restart_controller
  enforces 2
}

@test "check fails, and status shows what is in force, beside a file that the controller does not take" {
  with_slurm_user
  start
  guarantee 2 | policy
  steward check --strict # It waits for a fresh edit to arrive.
  guarantee 3 >new.yaml
  steward check --strict --policy new.yaml
  install -m 600 new.yaml "$CLUSTER/steward.yaml"
  wait_until logged 'steward.yaml: Permission denied'
  refused 'controller: it does not take its policy file' steward check
  enforces 2
  shows 2
  shows 2 as olga
  contains "$(steward status 2>&1)" 'this is by the last good policy'
  same "$(steward status --json --policy new.yaml | jq '.guarantees[0].count')" 3
  chown slurm "$CLUSTER/steward.yaml"
  wait_until policy_is_current
  shows 3 as olga
}

# A host that has slurm.conf in a folder of its own, as configless mode gives it, and no policy.
on_login() { env "SLURM_CONF=$CLUSTER/login/slurm.conf" "$@"; }

@test "a host without the policy, or with a stale copy, answers by the controller's" {
  start
  mkdir -m 755 "$CLUSTER/login"
  cp "$SLURM_CONF" "$CLUSTER/login"
  shows 1 on_login
  contains "$(on_login steward check --strict)" '1 guarantee'
  status_line StewardPolicyBase64 | base64 -d | cmp - "$CLUSTER/steward.yaml"

  guarantee 2 >"$CLUSTER/login/steward.yaml"
  touch -d yesterday "$CLUSTER/login/steward.yaml"
  shows 1 on_login
  refused 'make its file and this one the same' on_login steward check

  rm "$CLUSTER/login/steward.yaml"
  { guarantee 2 && seq -f '# %0100g' 1500; } | edit_policy
  refused 'has at most 128 KiB' on_login steward explain -t 60
  shows 2
}

@test "without publish, the controller shows neither the policy's text nor the errors in it" {
  echo '{version: 1, guarantees: {alpha: {users: alpha, count: 1}}}' | policy
  start
  mkdir -m 755 "$CLUSTER/login"
  cp "$SLURM_CONF" "$CLUSTER/login"
  prints '' status_line StewardPolicyBase64
  shows 1 as olga
  for command in status explain nodes access check; do
    refused "this host has no steward.yaml, and the controller shows its policy" on_login steward $command
  done
  steward config -o "$CLUSTER/login/steward.conf"
  refused 'this host has no steward.yaml' on_login steward config -o "$CLUSTER/login/steward.conf"
  chmod 600 "$CLUSTER/steward.yaml"
  for command in status check; do refused "only if that says 'publish: true'" as olga steward $command; done

  guarantee 2 | edit_policy
  shows 2 on_login
  chmod 644 "$CLUSTER/steward.yaml"
  guarantee 3 false | edit_policy
  prints '' status_line StewardPolicyBase64
  for spoilt in '{version: 1, secret: 1}' '{version: 1, owners: {a: {groups: a, nodes: secret}}}'; do
    before=$(times_logged secret)
    policy <<<"$spoilt"
    wait_until eval "((\$(times_logged secret) > $before))"
    lacks "$(scontrol show config)" secret
    refused secret steward check
    shows 3
    refused "only if that says 'publish: true'" on_login steward status
  done
}

@test "under PrivateData a user is told what he cannot see" {
  conf PrivateData=jobs
  start
  runs "$(job alpha -N2 -t 60)"
  same "$(steward status --json | jq '.guarantees[0].in_use')" 2
  refused "PrivateData=jobs shows other users' jobs to operators only" as olga steward status
  same "$(as olga steward explain --json -t 60 | jq -c '[.most_nodes, .free_now]')" '[3,null]'
  conf PrivateData=nodes,partitions
  restart_controller
  refused 'to operators only' as olga steward status
  run -0 --separate-stderr as olga steward explain --json -N4 -t 60
  # shellcheck disable=SC2154 # set by run
  contains "$stderr" 'so this is by slurm.conf'
  contains "$output" 'ask for at most 3 nodes'
}
