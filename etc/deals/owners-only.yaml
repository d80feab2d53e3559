# A lab has whole nodes for four years, and may add one more. Only the other owners may borrow them,
# and are requeued when the lab comes. The site preempts by partition.
version: 1

owners:
  geology:
    groups: geology
    max_time: 7d
    purchases:
      - {nodes: "a[1-2]", since: 2024-01-01, until: 2027-12-31}
      - {nodes: "a[1-2]", since: 2028-01-01, until: 2028-12-31} # The fifth year.
  biology: {groups: biology, nodes: "b[1-2]", max_time: 7d, since: 2026-07-01, until: 2030-06-30}

classes:
  # The site's partition of this name has all owners' nodes, and their groups in its AllowGroups.
  owners: {partition: owners, max_time: 2d, runs_on: any, preempt: requeue}

expect:
  - {at: 2028-06-01, groups: geology, time: 7d, owners: [geology]}
  - {at: 2029-01-01, groups: geology, time: 7d, refused: true}
  - {at: 2028-06-01, groups: biology, partition: owners, time: 2d, owners: [geology, biology]}
