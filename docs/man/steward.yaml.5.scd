steward.yaml(5)

# NAME

steward.yaml - the policy of Steward, a plugin set for Slurm

# DESCRIPTION

The file lies beside slurm.conf. The controller takes an edit within about two
seconds. If the edit is wrong, it logs why and keeps the last good policy. Without
the file, filters work and jobs are left alone.

Times are Slurm's (*4:00:00*, *2-0*, *UNLIMITED*) or have a unit (*30m*, *100h*,
*7d*). One name may stand for a list. Dates are local, such as *2027-01-11* or
*2027-01-11T08:00:00*. *since* begins with its day, and *until* includes its day.

# KEYS

*version*
	Required: 1.

*mode*
	*enforce*, or *audit* to log what would happen and change nothing.

*publish*
	*true* lets every user read the policy from the controller, so that
	*steward*(1) works on hosts without a copy. It is off by default.

*include*
	More files in this one's folder or below it, such as *labs.d/\*.yaml*. All are
	taken together or not at all.

*notice*
	How long before a start date jobs keep clear of it. The default is *14d*.

*owners*
	By name: *groups*, *accounts*, *users* or *qos*; *nodes* (a hostlist) or
	*match* (a filter), or *purchases* of those, each with *since* and *until*;
	its own *since* and *until*; *parent*, whose nodes its members may use too;
	*max_time*, for its members on its nodes; *partition*, to adopt one or more
	that exist; *lend_to*, the classes that may borrow; *grace*, its own notice
	for preemptible guests. An owner without nodes is only a parent.

*classes*
	By name: *max_time*; *runs_on*, which is *any* or *affiliated*; *qos*. A
	job's class is the shortest that holds its time limit. A class with
	*preempt* (*requeue* or *cancel*) is never chosen by time: it is a
	partition below all others, whose jobs owners may preempt after *grace*.
	Its *partition* adopts one that exists. With *automatic: true*, routed jobs
	list it last.

*pools*
	The public partitions that routed jobs may use. A job gets the first that
	admits it and has nodes to suit it. By default, it is the default partition.

*default_time*
	The limit of a job that names neither a time, a class nor a partition.

*partition_options*
	By name or glob: more slurm.conf settings for the generated partitions.

*ignore_partitions*
	Partitions that are meant to overlap owners' nodes, so that *steward
	check* does not warn about them.

*guarantees*
	By name: *users*, *groups*, *accounts*, *qos* or an *owner*; either a *count* of whole nodes,
	or any of *cpus*, *gpus* and *memory*; *from*, an owner, flavor, partition
	or filter to keep them on; *lend_up_to*, the longest job that may borrow
	them; *lend_to*, the classes, partitions or QOSs whose preemptible jobs may
	borrow them for any time.

	*gpus* may go by type, as in *{h100: 4}*. *purchases* lists amounts with
	*since* and *until*, which the guarantee takes too. Without any amount, it
	adopts the GrpTRES of its QOS or account. With *ceiling: true*, its jobs get no
	more than the amount. With *mode: audit*, it only shows what it would hold.

*flavors*
	By name: *nodes* or *match*; *only_for*, a test of the *memory*, *cpus*
	or *gpus* that a job needs per node, written as a filter or as an
	expression.

*attributes*
	By name: a number for each hostlist.

*values*
	By name: a constant, a list or a table for the rules' expressions. A
	table's keys may be globs.

*exempt*
	A condition. A job for which it holds skips all rules.

*rules*
	A list of rules; see RULES.

*expect*
	A list of jobs, each described by any of the fields below, with what must
	become of it: the fields that it *gets*, the *owners* on whose nodes it
	may run, *refused: true*, the rule that it is *refused_by*, the rules that
	it is *warned_by*, or words that Steward *says*. With *update*, the job is
	submitted and then updated with those fields. With *at*, it is for that date.

# RULES

A rule has a *name*, a condition under *when*, and one or more actions. With
*mode: audit* it only logs what it would do. The rules that change jobs run in
the order of the file, then the job is routed, and then the rules that only
refuse or warn run.

*default*, *set*, *unset*
	Fill fields that the job lacks, overwrite fields, or clear them. A value
	may have *{expression}* holes.

*add*, *remove*
	Add to *partition*, *constraint*, *exclude*, *licenses* or
	*admin_comment*, unless the item is there, or take an item out.

*choose*
	For *qos* or *partition*: candidates, each with a condition. A job that
	names none gets the first QOS, or every partition, that holds and that
	Slurm would admit. A job that names one that fails, or fits none, is
	refused.

*refuse*, *warn*
	The words that the user sees, with holes. A job that Slurm could give more
	than a rule allows is narrowed, if it can comply.

Expressions have *and*, *or*, *not*, comparisons, *in*, *~* for globs, *matches*
for RE2 patterns, *c ? a : b*, arithmetic, *min*, *max*, *ceil*, *floor*,
*len*, *table[key]*, *given(field)*, *changed(field)*, *was(field)*, and units such as *4h* and *64G*.

A field reads as what the job would get, defaults included. The fields are
*user*, *groups*, *owners*, *uid*, *account*, *qos*, *partition*, *class*,
*time*, *nodes*, *max_nodes*, *tasks*, *tasks_per_node*, *cpus*,
*cpus_per_task*, *cpus_per_node*, *threads_per_core*, *memory*, *mem_per_cpu*,
*gpus*, *gpus_per_node*, *gpu_type*, *exclusive*, *interactive*, *requeue*,
*array_size*, *name*, *comment*, *admin_comment*, *wckey*, *constraint*,
*licenses*, *reservation*, *nodelist*, *exclude*, *work_dir*, *output*, *error*,
*mail_user*, *wants_mail*, *argument_count*, *argument_length*,
*partition.max_time*, *updating*, *gres*, *cpus_per_gpu*, *mem_per_gpu*,
*gpus_per_job*, *gres_flags*, *time_min*, *dependency*, *network*, *switches*,
*cluster_constraint*, *prefer*, *spank*, *primary_group* and *het_component*.

# EXAMPLE

```
version: 1
owners:
  science: {groups: [science], nodes: "s[1-2]"}
  physics: {groups: [physics], nodes: "p[1-2]", parent: science}
classes:
  short: {max_time: 4h, runs_on: any}
  long: {max_time: 100h, runs_on: affiliated}
rules:
  - {name: interactive, when: interactive and time > 8h, set: {time: 8h}}
```

# SEE ALSO

*steward*(1), *slurm.conf*(5), and the manual in /usr/share/doc/slurm-steward.
