# A site whose QOSs are named after their partitions, such as cn_short, and where each job has a
# project's wckey. The behaviours are those of job_submit.lua in edf-hpc/slurm-llnl-misc-plugins.
version: 1

values:
  without_wckey: [root, monitor]
  fills_in_accounts: true
  gpu_partition: an

rules:
  - {name: time, default: {time: 1h}}
  - name: partition-of-qos
    when: given(qos) and qos matches "^(?P<start>[^_]+)_"
    default: {partition: "{start}"}
  - {name: one-whole-node, when: exclusive and not given(qos), default: {nodes: 1}}
  - {name: account, when: fills_in_accounts and account != "", default: {account: "{account}"}}

  - {name: wckey, when: wckey == "" and user not in without_wckey, refuse: name your project with --wckey}
  - name: name-characters
    when: not name matches "^[A-Za-z0-9_:.-]*$"
    refuse: "a job's name may have only letters, digits and _ : . -"
  - {name: name-length, when: len(name) > 40, refuse: "a job's name may have 40 characters, not {len(name)}"}
  - name: qos-without-partition
    when: given(qos) and not given(partition) and not qos ~ "*_*"
    refuse: "qos {qos} does not start with the name of a partition"
  - name: qos-of-partition
    when: given(qos) and given(partition) and qos matches "^(?P<start>[^_]+)" and partition != start
    refuse: "qos {qos} is not for partition {partition}"
  - {name: no-account, when: fills_in_accounts and account == "", refuse: "you have no default account; name one with --account"}
  - {name: needs-gpu, when: partition == gpu_partition and gpus == 0, refuse: "jobs in {partition} must ask for a GPU"}
