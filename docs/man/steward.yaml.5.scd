steward.yaml(5)

# NAME

steward.yaml - the policy of Steward, a plugin set for Slurm

# DESCRIPTION

The file lies beside slurm.conf. The controller takes an edit within about two
seconds. If the edit is wrong, it logs why and keeps the last good policy. Without
the file, filters work and jobs are left alone.

Times are Slurm's (*4:00:00*, *2-0*, *UNLIMITED*) or have a unit (*30m*, *100h*,
*7d*). One name may stand for a list.

# KEYS

*version*
	Required: 1.

*mode*
	*enforce*, or *audit* to log what would happen and change nothing.

*owners*
	By name: *groups* or *accounts*; *nodes* (a hostlist) or *match* (a
	filter); *parent*, whose nodes its members may use too; *max_time*, for
	its members on its nodes; *partition*, to adopt one that exists.

*classes*
	By name: *max_time*; *runs_on*, which is *any* or *affiliated*; *qos*. A
	job's class is the shortest that holds its time limit.

*guarantees*
	By name: *users*, *groups* or *accounts*; *count* of nodes; *from*, an
	owner, flavor or filter to keep them on; *lend_up_to*, the longest job
	that may borrow them.

*flavors*
	By name: *nodes* or *match*; *only_for*, a test of the *memory*, *cpus*
	or *gpus* that a job needs per node.

*attributes*
	By name: a number for each hostlist.

*expect*
	A list of jobs, each with any of *user*, *groups*, *account*, *time*,
	*partition*, *nodes* and *memory*, and with either the *owners* on whose
	nodes it may run, in order, or *refused: true*.

# EXAMPLE

```
version: 1
owners:
  science: {groups: [science], nodes: "s[1-2]"}
  physics: {groups: [physics], nodes: "p[1-2]", parent: science}
classes:
  short: {max_time: 4h, runs_on: any}
  long: {max_time: 100h, runs_on: affiliated}
```

# SEE ALSO

*steward*(1), *slurm.conf*(5), and the manual in /usr/share/doc/slurm-steward.
