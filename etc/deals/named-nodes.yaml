# A lab buys named nodes and has its own partition over them, for seven years at most. Everyone else
# may scavenge there, and is requeued when the lab needs its nodes. The site preempts by partition.
version: 1

owners:
  geology:
    groups: geology
    max_time: 30d
    purchases:
      - {nodes: "a[1-2]", since: 2022-03-01, until: 2029-02-28}
      - {nodes: "b[1-2]", since: 2027-06-01, until: 2034-05-31}

classes:
  scavenger: {max_time: 3d, runs_on: any, preempt: requeue}

expect:
  - {at: 2027-03-01, groups: geology, time: 30d, nodes: 2, owners: [geology]}
  - {at: 2027-05-31, groups: geology, time: 30d, nodes: 4, refused: true}
  - {at: 2027-06-01, groups: geology, time: 30d, nodes: 4, owners: [geology]}
  - {at: 2034-06-01, groups: geology, time: 30d, refused: true}
  - {at: 2027-03-01, groups: students, partition: scavenger, time: 3d, owners: [geology]}
