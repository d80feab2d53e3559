# A lab has five years of priority on as many nodes as it bought, wherever they are free. Its QOS's
# GrpTRES=node=N says how many, and caps it. Whatever it leaves idle goes to the preemptible QOS
# lowprio. The site preempts by QOS, and the lab's QOS has Preempt=lowprio.
version: 1

guarantees:
  geology: {qos: geology, since: 2025-04-01, until: 2030-03-31, lend_to: lowprio}

expect:
  - {at: 2027-03-01, qos: geology, nodes: 2, exclusive: true, refused: false}
  - {at: 2030-04-01, qos: normal, nodes: 6, exclusive: true, refused: false}
