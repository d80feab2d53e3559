# shellcheck shell=bash
# 1,000 guarantees at the largest sites.

no_holder_waits() { [[ -z $(squeue -h -t PD -u "$(seq -s, -f u%g "$1" $(($1 + 19)))") ]]; }

# twenty_holders FIRST: each allocates a node.
twenty_holders() {
  submit $((100000 + $1)) 20 allocate=1 users=20
  until no_holder_waits "$1"; do sleep 0.05; done
}

# Half of 50,000 nodes is guaranteed, and the other half is full. Stock Slurm would start a backlog
# on the idle half, so it has none.
bench_holders() {
  local out=$SANDBOX/holders nodes=${NODES:-50000} way round
  make_users 1200 10
  for way in stock steward; do
    big_cluster $way "$nodes" < <(guarantees_policy 1000 |
      sed "s/count: 10/count: $((nodes / 2000))/; 1~2s/},/, lend_up_to: 30m},/")
    submit 101000 50 allocate=1 users=200 nodes=$((nodes / 100)) >/dev/null
    [[ $way == stock ]] || submit 101000 200 users=200 >/dev/null
    for round in 0 1 2 3 4; do
      sleep 1
      timed "$out.$way" twenty_holders $((round * 20))
    done
    report "20 holders start, $nodes nodes, $way" ms "$out.$way"
    cluster_stop
  done
}

# Guarantee i is kept on the nodes with r>=i, so each pool lies within the one before.
nested_policy() {
  local i
  printf 'version: 1\nattributes:\n r:\n'
  for ((i = 0; i < 1000; ++i)); do echo "  \"n[$((i * 10 + 1))-$((i * 10 + 10))]\": $i"; done
  echo guarantees:
  for ((i = 0; i < $1; ++i)); do echo " g$i: {users: u$i, count: 5, from: \"r>=$((1000 - $1 + i))\"}"; done
}

bench_nested() {
  local out=$SANDBOX/nested count
  make_users 1000 10
  open nested
  conf 'NodeName=n[1-10000] NodeAddr=127.0.0.1 CPUs=4' 'PartitionName=main Nodes=ALL Default=YES'
  for count in 125 1000; do nested_policy $count >"nested.$count.yaml"; done
  for _ in {1..9}; do
    for count in 125 1000; do timed "$out.$count" steward --policy "nested.$count.yaml" config; done
  done
  for count in 125 1000; do report "load $count nested guarantees, 10,000 nodes" ms "$out.$count"; done
  ratio '1,000 / 125' "$out.1000" "$out.125"
}
