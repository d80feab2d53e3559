# A lab's members are those who have its QOS, and may run for seven days. Only the partners borrow
# from each other: for 24 hours, with two minutes' notice. The site preempts by partition.
version: 1

owners:
  geology: {qos: geology, nodes: "a[1-2]", max_time: 7d}
  biology: {qos: biology, nodes: "b[1-2]", max_time: 7d}

classes:
  preemptable: {max_time: 24h, runs_on: any, preempt: requeue, grace: 120s}

partition_options:
  preemptable: {AllowQos: "geology,biology"}

expect:
  - {qos: geology, time: 7d, owners: [geology]}
  - {qos: normal, time: 7d, refused: true}
  - {qos: biology, partition: preemptable, time: 24h, owners: [geology, biology]}
  - {qos: biology, partition: preemptable, time: 25h, refused: true}
