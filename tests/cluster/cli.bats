#!/usr/bin/env bats
# The CLI without a controller.

setup() {
  load helpers
  new_cluster
  weights_cluster
  touch "$CLUSTER/log/slurmctld.out"
}

@test "--help and -V need no Slurm configuration" {
  contains "$(SLURM_CONF=/absent steward -V)" 'steward 0.'
  contains "$(SLURM_CONF=/absent steward explain --help)" --node-spec
  refused '/absent: No such file' env SLURM_CONF=/absent steward nodes
  run -1 steward nodes --wrong
}

@test "steward nodes prints tables, hostlists and JSON from slurm.conf" {
  prints 'n[1,3]' steward nodes --hostlist 'ib&weight>50'
  prints 'n[1,8]' steward nodes --hostlist '[weight>=80*1&weight<20*1]'
  prints $'n2|70|4000|4|4|0|0\nn1|80|4000|4|4|0|0' steward nodes -nP MinWeight=70,MaxCpus=4
  contains "$(steward nodes weight=80)" 'NAME  WEIGHT  MEMORY'
  same "$(steward --json nodes 'highest=weight' | jq -c '[.hostlist, .nodes[0].weight]')" '["n[1-8]",80]'
  refused 'no node matches' steward nodes --hostlist 'weight>80'
}

@test "a bad term is shown with its column and the nearest attribute" {
  run -1 --separate-stderr steward nodes 'ib&wieght>=4'
  same "$output" ''
  # shellcheck disable=SC2154 # set by run
  contains "$stderr" $'did you mean weight?\n  ib&wieght>=4\n     ^'
}

@test "slurm.conf is read as Slurm reads it" {
  printf '%s\n' ClusterName=x SlurmctldHost=localhost 'NodeName=DEFAULT weight=05' \
    'NodeName=r[1-2]i[0-1] Feature=a' 'NodeName=DEFAULT Weight=7' NodeName=z 'NodeSet=set Feature=a' \
    'PartitionName=p Nodes=set AllowGroups=root' >other.conf
  prints 'r1i[0-1],r2i[0-1]' steward nodes -f other.conf --hostlist weight=5
  echo '{version: 1, owners: {lab: {partition: p}}, classes: {s: {max_time: 1h, runs_on: any}}}' >other.yaml
  contains "$(steward config -f other.conf --policy other.yaml)" 'steward-any Nodes=r1i[0-1],r2i[0-1] '
}

@test "odd group names survive the generated configuration, and an unknown one is a warning" {
  policy <<'YAML'
version: 1
owners: {lab: {groups: ['DOM\lab users', 'a#b', '%s$(x)'], nodes: n1}}
YAML
  use_steward
  run -0 steward check --offline
  contains "$output" 'warning: '"$CLUSTER"'/steward.yaml:2:10: owners.lab: unknown group DOM\lab users'
  run -1 steward check --offline --strict
}

@test "input past a limit is refused quickly and in little memory" {
  # The limits are on processor time and memory, so a busy machine does not matter.
  capped() { (ulimit -t 1 -v 500000 && "$@"); }
  {
    echo 'version: 1'
    echo 'a0: &a0 [x, x, x, x, x, x, x, x, x]'
    for i in {1..12}; do echo "a$i: &a$i [$(printf "*a$((i - 1)), %.0s" {1..9})]"; done
  } | policy
  refused 'with its aliases written out' capped steward check --offline
  printf '[%.0s' {1..100000} | policy
  refused 'nested deeper than 16' capped steward check --offline
  truncate -s 10G "$CLUSTER/steward.yaml"
  refused 'at most 2 MiB' capped steward check --offline
  policy <<<'{version: 1, flavors: {a: {nodes: "n[1-999999999]"}}}'
  refused 'at most 200000' capped steward check --offline
  policy <<<'{version: 1, flavors: {a: {nodes: "r[1-65000]x[1,3,5]"}}}'
  refused 'unknown node r1x1 and 194999 more' capped steward check --offline
  policy <<<"{version: 1, flavors: {a: {match: '$(seq -s'&' -f 'weight>=%g' 90000)'}}}"
  refused 'at most 4096 characters' capped steward check --offline
  policy <<<'version: 1'
  refused 'at most 1000 characters' capped steward explain --offline --node-spec="$(seq -s+ 10000)"
}
