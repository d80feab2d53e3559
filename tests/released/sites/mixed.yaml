# Owners, guarantees, flavors and attributes together. The saved state is this site's.
version: 1
owners:
  science: {groups: [science], nodes: "s[1-2]"}
  physics: {groups: [physics], match: "linpack>=100&weight=10", parent: science, max_time: 200h}
classes:
  short: {max_time: 4h, runs_on: any}
  long: {max_time: 100h, runs_on: affiliated}
guarantees:
  alpha: {users: [alpha], count: 1, from: slow, lend_up_to: 30m}
flavors:
  fast: {match: "weight>=60"}
  slow: {nodes: "n[6-8]"}
  himem: {match: "memory>=256G", only_for: "memory>=64G"}
attributes:
  linpack: {"p[1-2]": 120, "n[1-8]": 80}
