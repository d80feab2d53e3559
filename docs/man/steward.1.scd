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
	partition first, and then the others. It warns if the reservation takes an
	owner's nodes or leaves a guarantee short.

	*--update* gives the reservation that *ReservationName=* names a new
	filter, and picks its nodes again. It takes terms, *NodeCnt=*, *Nodes=*
	and *PartitionName=*.

*config* [*--plugstack*] [*-o*, *--output* _file_]
	Prints the slurm.conf lines that the policy needs, or with *--plugstack*
	the line for plugstack.conf. *-o* replaces a file in one step. It keeps a
	partition that the policy no longer needs, drained, until the controller
	says that no job lists it. It also names the jobs that a reconfigure would
	end. Otherwise it needs no controller. Steward goes last among the
	job_submit plugins, unless slurm.conf or steward.conf has it elsewhere.

*check* [*--strict*] [*--nagios*] [*--terms*]
	Validates the policy, runs its expectations, and compares it with
	slurm.conf and the controller. Exits with 1 on an error, and with
	*--strict* on a warning too. *--terms* instead lists the jobs and
	reservations that use filter terms.

	It warns 60 days before a deal ends, and names the running jobs that will make
	one begin late. It also names the policy's side effects, the pending jobs that no longer
	route, and the jobs that list a partition which is to go. With *-f*, it
	works before steward.conf exists. With *--policy*, it passes a valid draft and
	prints the steps that put it in force. *--nagios* prints one line, and exits with 0 if all is
	well, 1 on a warning, 2 on an error or if the controller does not answer,
	and 3 if it cannot read slurm.conf.

*explain* _jobid_
	Shows the job's state, its reason in plain words, what blocks it, when
	Slurm expects it to start, and where it can be preempted. The id is as
	*squeue*(1) prints it, such as 42, 42\_7 or 42+1.

*explain* [_job options_] [_script_]
	Shows where such a job may run and in what order, which rules match, and
	which partitions are closed to it. A refusal is an answer, so the exit
	status is 0. It does not run other job_submit plugins, such as Lua.

	The job is *--user*'s, or that of someone in *--groups* (or *--group*).
	It takes every option of *sbatch*(1), such as *--time* or *--prefer*, and reads
	the script's *#SBATCH* lines.
	Steward adds *--node-spec*, *--flavor*, *--min-weight* and *--max-weight*.
	Here *-n* with a number is *--ntasks*. The JSON answer for a het job lists its
	*components*.

	*--interactive* stands for *srun* or *salloc*. *--set* _field_=_value_ gives
	any field that rules read.

*access* [*-u*, *--user* _user_] [*--closed*]
	Shows the partitions, classes, guarantees and limits that you have, or that
	_user_ has. *--closed* also lists the other partitions, with the reason.

*status* [*--prometheus* [*-o*, *--output* _file_]]
	Shows owners and guarantees: what is in use, held and lent, and the jobs
	that wait. With PrivateData=jobs, only an operator can run it.

	*--prometheus* prints metrics instead, also if the controller is down. *-o*
	replaces a file with them in one step, for node\_exporter to read.

*history* [*--at* _time_]
	Shows when each policy came into force, and what changed. *--at* prints the
	policy of that moment. It reads the controller's StateSaveLocation.

*import*
	Prints a draft policy for the controller's cluster, or with *-f* or
	*--offline* for that of slurm.conf. What it could not express is in
	comments.

*replay* *--start* _time_ [*--end* _time_]
	Puts the jobs that were submitted in the period through the policy, and
	counts those that it would have refused or changed, by rule, owner and
	user. It needs slurmdbd, and changes nothing.

*simulate* *--start* _time_ [*--end* _time_] | *--jobs* _file_
	Runs the jobs through this host's slurmctld twice, on virtual time, and
	compares the waits, use, refusals and preemptions. *--start* takes them from
	slurmdbd, and also shows what really happened. _file_ is the output of
	*sacct -P*, with its header, or - for standard input. The candidate is
	*--policy*, with the slurm.conf of *--candidate-conf* _file_ if that is
	given. The baseline is *--against* _file_: by default the policy in force,
	and with *none* stock Slurm. *--html* _file_ also writes a page with charts.
	It leaves a live controller alone.

	*--events* _file_ gives outages, reservations and edits of the policy, with their
	times. *--qos* _file_ and *--associations* _file_ take the output of
	*sacctmgr -P show*, instead of the site's own.

*report* *--start* _time_ [*--end* _time_] [*--owner* _name_] [*--html* _file_] [*--csv*]
	Shows the CPU-hours and GPU-hours that each owner used itself, lent,
	borrowed, left idle and lost to downtime, its waits, the pools, and whether
	each guarantee was kept. *--owner* reports one owner or guarantee, and names
	no other. *--html* writes a page with charts instead of the tables, and
	*--csv* prints them for a spreadsheet. It needs slurmdbd.

	Times are as for *sacct*(1), whose *-S*, *--starttime*, *-E* and
	*--endtime* also work. The period ends now at the latest.

# OPTIONS

*-f*, *--conf* _file_
	Another slurm.conf. Commands that can do without the controller then report
	on that file.

*--policy* _file_
	Another policy than steward.yaml beside slurm.conf.

*--at* _time_
	For *check*, *explain*, *access* and *nodes*: answer by the policy's dates at
	that moment, such as 2028-07-01 or now+30days.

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

*TMPDIR*
	Where *simulate* makes its temporary folder.

# SEE ALSO

*steward.yaml*(5), *scontrol*(1), and the manual in /usr/share/doc/slurm-steward.
