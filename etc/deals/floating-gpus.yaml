# A lab buys GPUs of one type, or MIG slices, for five years. Its QOS preempts the QOS lowprio up to
# that amount, and gets no more. A buyer of whole nodes may keep them private. The site preempts by QOS.
version: 1

guarantees:
  geology: {qos: geology, gpus: {a100: 2}, ceiling: true, lend_to: lowprio, until: 2031-12-31}
  biology: {qos: biology, gpus: {1g.10gb: 1}, ceiling: true, lend_to: lowprio, until: 2031-12-31}

owners:
  clinic: {users: [cleo], nodes: "b[1-2]", lend_to: []}

classes:
  short: {max_time: 4h, runs_on: any}
  long: {max_time: 7d, runs_on: affiliated}

expect:
  - {at: 2027-03-01, qos: geology, gpus: 2, gpu_type: a100, time: 1d, refused: false}
  - {at: 2027-03-01, qos: geology, gpus: 3, gpu_type: a100, time: 1d, refused: true, says: the ceiling}
  - {at: 2027-03-01, qos: normal, gpus: 2, gpu_type: 1g.10gb, time: 1d, refused: true}
  - {at: 2027-03-01, user: cleo, time: 7d, owners: [clinic]}
  - {at: 2027-03-01, groups: students, time: 1h, owners: []}
