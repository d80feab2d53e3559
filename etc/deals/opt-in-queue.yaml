# Anyone borrows any idle node for four hours, and is never preempted. A lab may also opt in to a
# queue of 24 hours, whose jobs get two minutes' notice. The site preempts by partition.
version: 1

owners:
  geology: {groups: geology, nodes: "a[1-2]"} # It has opted in.
  biology: {groups: biology, nodes: "b[1-2]", lend_to: [secondary]}

classes:
  secondary: {max_time: 4h, runs_on: any}
  primary: {max_time: 7d, runs_on: affiliated}
  scavenger: {max_time: 24h, runs_on: any, preempt: requeue, grace: 2m}

expect:
  - {groups: students, time: 4h, owners: [geology, biology]}
  - {groups: students, time: 5h, owners: []}
  - {groups: students, partition: scavenger, time: 24h, owners: [geology]}
