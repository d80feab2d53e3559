#!/usr/bin/env bats
# The settings in docs/workflows.md, with the Slurm commands that each tool issues.
# shellcheck disable=SC2030,SC2031,SC2317 # each test has its own id, and calls poll through a helper

setup() {
  load helpers
  new_cluster
  add_nodes c1 Weight=80
  add_nodes p1
  add_nodes s1 Weight=20
  add_user chem chemistry
  add_group physics
  add_group science
  sed 's/\[1-2\]/1/; /^expect/,$d' "$EXAMPLES/owners.yaml" | policy
  echo 'flavors: {fast: {match: weight>=50}, slow: {nodes: s1}}' >>"$CLUSTER/steward.yaml"
}

with_accounts() {
  start_accounting
  sacctmgr -i add account lab
  sacctmgr -i add user chem account=lab
}

# manual_block LANGUAGE FIRST_LINE: the block of the manual that begins so.
manual_block() {
  sed -n "/^\`\`\`$1\$/,/^\`\`\`\$/p" "$CHECKOUT/docs/workflows.md" | sed -n "\|^$2|,/^\`\`\`/p" | grep -v '^```'
}

@test "Debian's snakemake runs a workflow with the manual's profile" {
  command -v snakemake || skip "snakemake is not installed"
  [[ $(snakemake --version) == 7.* ]] || skip "this profile is for Snakemake 7"
  with_accounts
  use_steward
  cluster_start
  mkdir profile
  manual_block yaml '# profile/config.yaml' >profile/config.yaml
  {
    printf '%s\n' 'rule all:' '    input: "aligned.txt", "quick.txt"'
    manual_block python 'rule align'
    printf '%s\n' 'rule quick:' '    output: "quick.txt"' '    resources: slurm_extra="--flavor=slow"' \
      '    shell: "printenv SLURMD_NODENAME >{output}"'
  } | sed 's/"aligner /"printenv SLURMD_NODENAME /' >Snakefile
  as chem HOME="$PWD" timeout 300 snakemake --profile profile --max-status-checks-per-second 1
  same "$(cat aligned.txt quick.txt | xargs)" 'c1 s1'
  prints '01:00:00 2-02:00:00' xargs < <(sacct -aXn -o timelimit | sort)
}

@test "Snakemake names the starred partition, and its jobs are still routed" {
  use_steward
  cluster_start
  starred=$(as chem sinfo -o %P | sed -n 's/\*$//p')
  # As the executor plugin of Snakemake 8 submits and polls.
  submit() {
    as chem sbatch --parsable --job-name run-1 --output "$PWD/%j.log" --export=ALL --comment rule_align \
      --mem 1000 --ntasks=1 --cpus-per-task=1 -D "$PWD" "$@" --wrap 'exec sleep 1000'
  }
  first=$(submit -p "$starred" -t 600)
  second=$(submit -p long -t 3000 -C 'MaxWeight=20')
  prints c1 nodes_of "$first"
  prints s1 nodes_of "$second"
  prints "$first|RUNNING $second|RUNNING" xargs < <(as chem squeue '--format=%i|%T' --states=all --noheader --name run-1 | sort -n)
}

@test "Nextflow finds its job when it polls without the queue, and only then" {
  use_steward
  cluster_start
  manual_block groovy '// nextflow.config' >nextflow.config
  setting() { sed -nE "s/^ *$1 = '?([^']*)'?$/\1/p" nextflow.config; }
  printf '%s\n' '#!/bin/bash' '#SBATCH -J nf-align' "#SBATCH -o $PWD/.command.log" '#SBATCH --no-requeue' \
    '#SBATCH --signal B:USR2@30' '#SBATCH -t 50:00:00' '#SBATCH --mem 1024M' "#SBATCH -p $(setting queue)" \
    "#SBATCH $(setting clusterOptions)" 'exec sleep 1000' >.command.run
  [[ $(as chem sbatch .command.run) =~ ^Submitted\ batch\ job\ ([0-9]+)$ ]]
  id=${BASH_REMATCH[1]}
  prints c1 nodes_of "$id"
  poll() { as chem squeue --noheader -o '%i %t' -t all "$@" -u chem; }
  prints '' poll -p "$(setting queue)"
  prints true setting executor.queueGlobalStatus
  prints "$id R" poll
  as chem scancel "$id"
  wait_until prints "$id CA" poll
}

@test "Open OnDemand submits, holds, polls and cancels a session" {
  with_accounts
  use_steward
  cluster_start
  mapfile -t native < <(manual_block yaml '# submit.yml.erb' | sed -nE 's/^ *- "(.*)"$/\1/p' | sed 's/<%= flavor %>/slow/')
  same "${#native[@]}" 2
  session() {
    as chem sbatch -D "$PWD" -J sys/dashboard/sys/desktop -o "$PWD/output.log" -A lab "$@" --export NONE \
      "${native[@]}" --parsable -M sandbox <<<$'#!/bin/bash\nexec sleep 1000'
  }
  poll() { as chem squeue --all --states=all --noconvert -O 'JobID:|,StateCompact:|,NodeList:|' -j "$id" -M sandbox | tail -n 1; }
  id=$(session -H -t 50:00:00)
  id=${id%;sandbox}
  prints "$id|PD||" poll
  as chem scontrol release "$id" -M sandbox
  wait_until prints "$id|R|s1|" poll
  as chem scancel "$id" -M sandbox
  wait_until prints "$id|CA|s1|" poll
  refused 'members of chemistry may run 100:00:00 at most' session -t 150:00:00
  # The automatic menu of queues has Steward's partitions, and none of its classes.
  queues=$(as chem scontrol show part -o -M sandbox)
  contains "$queues" PartitionName=steward-any
  lacks "$queues" PartitionName=long
  session -p long -t 50:00:00
}
