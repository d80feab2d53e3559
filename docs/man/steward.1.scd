steward(1)

# NAME

steward - choose Slurm nodes by their numbers, owners and guarantees

# SYNOPSIS

*steward* _command_ [_options_]

# COMMANDS

*nodes* [*--hostlist*] [_filter_]
	Lists the nodes that match, in the order in which a reservation takes
	them. *--hostlist* prints one hostlist, and fails if no node matches.

*reserve* [*--dry-run*] [*--update*] _Key=Value_...
	Runs *scontrol create reservation*, and says why if it fails. It also
	takes filter terms as arguments (*MinWeight=40*, *owner=physics*, a flavor
	or a feature), *NodeCnt=all* and *NodeSpec=*. With *Nodes=*, the filter
	applies to that list. Without *PartitionName=*, it tries the default
	partition first, and then the others.

	*--update* gives the reservation that *ReservationName=* names a new
	filter, and picks its nodes again. It takes terms, *NodeCnt=*, *Nodes=*
	and *PartitionName=*.

*config* [*--plugstack*] [*-o*, *--output* _file_]
	Prints the slurm.conf lines that the policy needs, or with *--plugstack*
	the line for plugstack.conf. *-o* replaces a file in one step. Needs no
	controller.

*check* [*--strict*] [*--terms*]
	Validates the policy, runs its expectations, and compares it with
	slurm.conf and the controller. Exits with 1 on an error, and with
	*--strict* on a warning too. *--terms* instead lists the jobs and
	reservations that use filter terms.

*explain* _jobid_ | [_job options_]
	Shows where a job may run, in what order, and how many nodes each rule
	takes away. A refusal is an answer, so the exit status is 0.

	The job is *--user*'s, or that of someone in *--groups* (or *--group*).
	These options are as for *sbatch*(1): *--account*, *--time*,
	*--partition*, *--qos*, *--nodes*, *--ntasks*, *--ntasks-per-node*,
	*--cpus-per-task*, *--mem*, *--mem-per-cpu*, *--mem-per-gpu*, *--gpus*,
	*--gpus-per-node*, *--gpus-per-task*, *--gres*, *--constraint*,
	*--nodelist*, *--exclude*, *--reservation*, *--exclusive*, *--node-spec*,
	*--flavor*, *--min-weight* and *--max-weight*.

*status*
	Shows owners and guarantees: nodes in use, held and lent, and jobs that
	wait. With PrivateData=jobs, only an operator sees the whole picture.

*report* *--start* _time_ [*--end* _time_] [*--html* _file_]
	Shows the CPU-hours and GPU-hours that each owner used itself, lent,
	borrowed and left idle, and each guarantee's use. *--html* writes a page
	with charts instead of the table. It needs slurmdbd.

	Times are as for *sacct*(1), whose *-S*, *--starttime*, *-E* and
	*--endtime* also work. The period ends now at the latest.

# OPTIONS

*-f*, *--conf* _file_
	Another slurm.conf. *nodes*, *check* and *explain* then report on that
	file, not on the controller.

*--policy* _file_
	Another policy than steward.yaml beside slurm.conf.

*--offline*
	Do not ask the controller.

*--json*
	Print JSON.

*-n*, *--noheader*; *-P*, *--parsable2*
	Print tables without a header; separate their columns with |.

*-V*, *--version*; *-h*, *--help*
	These work without a Slurm configuration.

# FILTERS

A term compares a node's *weight*, *memory*, *cpus*, *sockets*, *tmpdisk*, *gpus*
or a site attribute with a number: *weight>=40*, or *MinWeight=40*. A flavor's
name is a term too. In a reservation, *lowest=weight* and *highest=weight* set the
order. Terms and real features combine as in Slurm's *--constraint*.

# ENVIRONMENT

*SLURM_CONF*
	The slurm.conf to read.

# SEE ALSO

*steward.yaml*(5), *scontrol*(1), and the manual in /usr/share/doc/slurm-steward.
