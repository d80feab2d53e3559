# A job tries its own lab's nodes, then the pool, and then the other labs', where it is requeued when
# their owner comes. A lab may choose to wait for short guests instead. The site preempts by partition.
version: 1

owners:
  geology: {groups: geology, nodes: "a[1-2]", lend_to: [borrowed]} # It preempts.
  biology: {groups: biology, nodes: "b[1-2]", lend_to: [short]} # It waits.

classes:
  short: {max_time: 8h, runs_on: any}
  long: {max_time: 7d, runs_on: affiliated}
  borrowed: {max_time: 7d, runs_on: any, preempt: requeue, automatic: true}

expect:
  - {groups: biology, time: 7d, gets: {partition: "biology,borrowed"}}
  - {groups: geology, time: 7d, owners: [geology]}
  - {groups: geology, time: 8h, owners: [geology, biology]}
  - {groups: biology, time: 7d, requeue: false, owners: [biology]}
