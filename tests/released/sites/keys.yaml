# The keys that the other policies lack, and every kind of generated partition.
version: 1
mode: audit
owners:
  science: {groups: [science], accounts: [sci], nodes: "s[1-2]", max_time: 7d}
  physics: {groups: [physics], accounts: [phys], nodes: "p[1-2]", parent: science}
  chemistry: {partition: lab}
  public: {groups: ALL, nodes: g1}
classes:
  short: {max_time: "4:00:00", runs_on: any, qos: quick}
  long: {max_time: 2-0, runs_on: affiliated}
guarantees:
  team: {groups: [physics], accounts: [phys], count: 1, from: physics}
expect:
  - {user: phys, time: 30h, partition: physics, nodes: 2, memory: 1G, owners: [physics]}
  - {account: sci, time: 6d, owners: [science], refused: false}
  - {accounts: [sci], time: UNLIMITED, refused: true}
