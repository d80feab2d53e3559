# A lab's partition takes jobs of 28 days, until the vendor's support ends. Its nodes then join the
# pool. Guests run for a day, and get no notice. The site preempts by partition.
version: 1

owners:
  geology: {groups: geology, nodes: "a[1-2]", max_time: 28d, until: 2029-09-30}

classes:
  scavenge: {max_time: 1d, runs_on: any, preempt: cancel, grace: 0}

expect:
  - {at: 2029-09-30, groups: geology, time: 28d, owners: [geology]}
  - {at: 2029-09-30, groups: geology, time: 29d, refused: true}
  - {at: 2029-10-01, groups: geology, time: 28d, refused: true}
  - {at: 2029-09-30, groups: students, partition: scavenge, time: 2d, refused: true}
  - {at: 2029-10-01, groups: students, time: 1h, gets: {partition: "general,steward-pool"}}
