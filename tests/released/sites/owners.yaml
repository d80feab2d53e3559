# A science faculty bought a cluster, and physics and chemistry added their own nodes.
# Save as steward.yaml beside slurm.conf, and include the output of `steward config`.
version: 1
mode: enforce # or audit: log what would happen to each job, and change nothing

owners: # Members by groups (primary or not) or by accounts.
  science: {groups: [science], nodes: "s[1-2]"}
  # Members of an owner are affiliated with its parents too.
  # Its max_time holds for its own members on its own nodes.
  physics: {groups: [physics], nodes: "p[1-2]", parent: science, max_time: 200h}
  chemistry: {groups: [chemistry], nodes: "c[1-2]", parent: science}

classes: # A job's class is the shortest that holds its time limit.
  short: {max_time: 4h, runs_on: any}
  medium: {max_time: 24h, runs_on: affiliated}
  long: {max_time: 100h, runs_on: affiliated}

expect: # Run by `steward check`, and before each reload.
  - {groups: [chemistry], time: 1h, owners: [chemistry, science, physics]}
  - {groups: [chemistry], time: 50h, owners: [chemistry, science]}
  - {groups: [chemistry], time: 150h, refused: true}
  - {groups: [physics], time: 150h, owners: [physics]}
