version: 1
include: labs.d/*.yaml
guarantees:
  alpha: {qos: alpha}

--- # steward: included file labs.d/lab.yaml
owners: {lab: {groups: physics, purchases: [{nodes: n3}, {nodes: n4, since: 2027-01-01T23:47:18}]}}
