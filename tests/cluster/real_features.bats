#!/usr/bin/env bats
# Real features beside Steward: they fare as on a stock controller, and they win over flavors.

setup() {
  load helpers
  new_cluster
}

starts_now() {
  local said
  said=$(as ada sbatch --test-only -t 5 "$@" --wrap true 2>&1) || return
  said=${said#*to start at }
  (($(date -d "${said%% *}" +%s) < $(date +%s) + 600))
}

# Two nodes are partly busy, and the third wholly. Prints where jobs start, first at once and then behind a blocked job.
part_used_story() {
  local line options id i ids=()
  add_nodes a1 Features=a,x CPUs=16
  add_nodes b1 Features=b,x CPUs=16
  add_nodes both Features=a,b,x
  conf 'PartitionName=main Nodes=ALL Default=YES OverSubscribe=YES'
  add_user ada
  [[ $1 == stock ]] || use_steward
  cluster_start
  runs "$(job ada -w a1,b1 -t 60)" "$(job ada -w both --exclusive -t 60)"
  local jobs=('-N1 -C a*1' '-N2 -C a*1' '-N1 -C [b|a]' '-N2 -C [a*1&b*1]' '-N1 -C x&[a|b]'
    '-N2 -C [(a&x)*1&b*1]' '-N1 --prefer [a|b]')
  for line in "${jobs[@]}"; do
    read -ra options <<<"$line"
    if starts_now "${options[@]}"; then echo "$line: would start now"; fi
    echo "$line: at once on $(in_foreground ada srun -I2 -t 5 "${options[@]}" printenv SLURMD_NODENAME | sort | xargs)"
  done
  waits "$(job ada -N2 --exclusive -t 60)"
  for line in "${jobs[@]}"; do
    read -ra options <<<"$line"
    ids+=("$(job ada -t 5 "${options[@]}")")
  done
  for i in "${!jobs[@]}"; do echo "${jobs[i]}: backfilled on $(WAIT=15 nodes_of "${ids[i]}")"; done
  end "${ids[@]}"
  id=$(job ada -t 5 --exclusive -C '[a|b]')
  runs "$(job ada -t 5 -C a)"
  echo "exclusive: $(field "$id" %T)"

  # A feature that is available, but active nowhere.
  scontrol update node=b1 AvailableFeatures=b,x,off ActiveFeatures=b,x
  echo "inactive: $(lands ada -t 5 -C 'off|a')"
  cluster_stop
}

@test "counted and bracketed features are scheduled and backfilled as on stock Slurm" {
  stock=$(part_used_story stock)
  contains "$stock" '-N2 -C [a*1&b*1]: would start now'
  contains "$stock" '-N2 -C a*1: at once on a1 b1'
  contains "$stock" '-N1 -C [b|a]: backfilled on b1'
  contains "$stock" 'exclusive: PENDING'
  contains "$stock" 'inactive: a1'
  new_cluster
  diff <(echo "$stock") <(part_used_story steward)
}

@test "a flavor takes over from a real feature of its name, and gives way to a new one" {
  add_nodes f1 Weight=80 Features=fast,ib
  add_nodes f2 Weight=70 Features=ib
  add_nodes s1 Weight=20
  conf 'PartitionName=main Nodes=ALL Default=YES'
  add_user ada
  policy <<<$'version: 1\nflavors:\n  slow: {match: "weight<=20"}\n  fast: {match: "weight>=50"}'
  use_steward
  cluster_start
  prints f1 lands ada -C fast
  scontrol update node=f1 AvailableFeatures=ib ActiveFeatures=ib
  prints f2 lands ada -C fast
  prints 'f[1-2]' picks NodeCnt=2 Features=fast

  prints s1 lands ada -C slow
  scontrol update node=f2 AvailableFeatures=ib,slow ActiveFeatures=ib,slow
  prints f2 lands ada -C slow
  refused 'not available' job ada -N2 -C slow
  scontrol update node=f2 AvailableFeatures=ib ActiveFeatures=ib
  prints s1 lands ada -C slow
}

@test "a job goes on after its term has matched nothing for a while" {
  add_nodes n1 Weight=80
  add_nodes n2 Weight=10
  conf 'PartitionName=main Nodes=ALL Default=YES'
  add_user ada
  use_steward
  cluster_start
  filler=$(job ada -w n1 --exclusive)
  runs "$filler"
  id=$(job ada -C 'weight>=50')
  held=$(job ada --hold -C 'weight>=50')
  scontrol update node=n1 Weight=5
  wait_until prints BadConstraints field "$id" %r
  end "$filler"
  scontrol update node=n1 Weight=80
  # Slurm itself looks at such jobs once, half a minute after it starts.
  WAIT=15 prints n1 nodes_of "$id"
  prints JobHeldUser field "$held" %r
}
