# A lab buys cores and GPUs, each purchase with its own dates. Its QOS draws on them, up to their sum,
# and starts within the hour. Its burst QOS, geology-b, is not named here, so those jobs wait their turn.
version: 1

guarantees:
  geology:
    qos: geology
    ceiling: true
    lend_up_to: 55m
    purchases:
      - {cpus: 4, since: 2024-07-01, until: 2029-06-30}
      - {cpus: 4, gpus: 1, since: 2027-09-01, until: 2032-08-31}

expect:
  - {at: 2027-09-01, qos: geology, tasks: 8, time: 1d, refused: false}
  - {at: 2029-07-01, qos: geology, tasks: 8, time: 1d, refused: true, says: the ceiling}
  - {at: 2029-07-01, qos: geology-b, tasks: 16, time: 1d, refused: false}
