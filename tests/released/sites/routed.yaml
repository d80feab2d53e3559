# An adopted and a generated partition beside a pool. Its saved jobs were routed.
version: 1
owners:
  chemistry: {partition: chem}
  physics: {groups: [physics], nodes: p1}
classes:
  long: {max_time: UNLIMITED, runs_on: affiliated}
