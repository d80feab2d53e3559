# A site of GPU nodes, where features switch modes on them and a network option needs its own
# partitions. The behaviours are those of NVIDIA/slurm-lua-jobsubmit-framework.
version: 1

values:
  without_gpus: ["*cpu*", "*admin*", "*debug*"]
  no_batch_jobs: [interactive]
  longest_batch_job: {"*debug*": 30m}
  with_sharp: [large, backfill]

rules:
  - {name: note-dependency, when: given(dependency), add: {admin_comment: "dependency={dependency}"}}
  - {name: note-network, when: given(network), add: {admin_comment: "network={network}"}}
  - {name: note-switches, when: given(switches), add: {admin_comment: "switches={switches}"}}
  - {name: mig-off, when: not constraint ~ "mig=*", add: {constraint: mig=off}}
  - {name: gsp-off, when: not constraint ~ "gsp=*", add: {constraint: gsp=off}}

  - {name: name-an-account, when: not given(account), refuse: name an account with --account}
  - name: needs-gpu
    when: gpus == 0 and not partition ~ without_gpus
    refuse: "jobs in {partition} must ask for a GPU"
  - name: no-batch-jobs
    when: not interactive and partition in no_batch_jobs
    refuse: "{partition} is for srun and salloc"
  - name: short-batch-jobs
    when: not interactive and time > longest_batch_job[partition]
    refuse: "a batch job in {partition} may run {longest_batch_job[partition]} at most"
  - name: sharp
    when: '"sharp" in network and partition not in with_sharp'
    refuse: "--network=sharp is only for {with_sharp}"
  - {name: mig, when: '"mig=on" in constraint and nodes > 1', refuse: mig=on is for one node}
  - name: gsp
    when: '"gsp=on" in constraint and nodes > 16 and account != "drivers"'
    refuse: gsp=on is for 16 nodes at most
