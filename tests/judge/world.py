"""The cluster as Slurm's records show it, and the policy as the manual reads."""

import copy
import re
from collections import Counter
from dataclasses import dataclass
from datetime import UTC, datetime

from people import is_member

START = 1_800_000_000
GPU_TYPES = ("gpu:old", "gpu:new")
KINDS = ("count", "cpus", "gpus", "memory", *GPU_TYPES)
QOS_LEVELS = {"spare": -1, "urgent": 1}
EDIT_ARRIVES_IN = 3


def minutes_of(time):
    return int(time[:-1]) * {"m": 1, "h": 60, "d": 1440}[time[-1]]


def date_of(seconds):
    return datetime.fromtimestamp(START + seconds, UTC).strftime("%Y-%m-%dT%H:%M:%S")


def seconds_of(date):
    return int(datetime.fromisoformat(date).replace(tzinfo=UTC).timestamp()) - START


def is_in_force(entry, time):
    return entry.get("since", "") <= date_of(time) < entry.get("until", "never")


def dates_in(entries, *keys):
    items = [item for entry in entries for item in (entry, *entry.get("purchases", ()))]
    return sorted({seconds_of(item[key]) for item in items for key in keys if key in item})


def amounts_in(entry):
    amounts = {kind: entry[kind] for kind in KINDS if kind in entry}
    if isinstance(amounts.get("gpus"), dict):
        amounts |= {f"gpu:{kind}": count for kind, count in amounts.pop("gpus").items()}
    return Counter(amounts)


@dataclass
class Job:
    """A job that runs or waits: one task of an array, or one component of a het job."""

    record: dict
    submission: dict
    partitions: list
    is_doomed: bool = False

    @property
    def id(self):
        return self.record["id"]

    @property
    def user(self):
        return self.submission["user"]

    @property
    def options(self):
        return self.submission["parts"][self.record["part"]]

    @property
    def is_het(self):
        return len(self.submission["parts"]) > 1

    @property
    def nodes(self):
        return self.record["nodes"]

    @property
    def size(self):
        return {
            key: value
            for key, value in self.options.items()
            if key not in ("time", "partition", "qos", "nice")
        }

    def total(self, kind):
        return sum(amounts[kind] for amounts in self.nodes.values())

    def __str__(self):
        return f"{self.user}'s job {self.id} (tag {self.record['tag']})"


class Guarantee:
    def __init__(self, name, entry, world, time):
        self.name, self.entry, self.world = name, entry, world
        purchases = entry.get("purchases") or [self.adopted() or entry]
        self.kinds = sum(map(amounts_in, purchases), Counter()).keys()
        self.amounts = dict(sum((amounts_in(each) for each in purchases if is_in_force(each, time)), Counter()))
        self.home = entry["from"]
        self.pool = set(world.partitions[self.home]["nodes"])

    def adopted(self):
        """Slurm itself then holds the QOS to that amount."""
        rows = [row for row in self.world.case.get("qos", ()) if row["name"] == self.entry.get("qos")]
        limits = re.findall(r"(\w+)=(\d+)", rows[0].get("grptres", "")) if rows else ()
        return {{"cpu": "cpus", "mem": "memory"}[name]: int(amount) for name, amount in limits}

    def capped_nodes(self):
        """All, but those of its holder's other guarantees."""
        user = self.name.split("-")[0]
        others = [g for g in self.world.guarantees if g is not self and g.name.startswith(user + "-")]
        return self.world.nodes.keys() - {node for other in others for node in other.pool}

    def drawn(self, kind):
        """What counts against its ceiling."""
        jobs, nodes = [job for job in self.world.running.values() if self.counts(job)], self.capped_nodes()
        if kind == "count":
            return len({node for job in jobs for node in job.nodes} & nodes)
        return sum(self.world.used(jobs, node, kind) for node in nodes)

    def may_preempt(self, job):
        name = self.entry.get("lend_to")
        others = [part for part in job.submission["parts"] if part is not job.options]
        return (
            name is not None
            and (job.record["qos"] == name or all(each.startswith(name) for each in job.partitions))
            and all(name in (part.get("qos"), part.get("partition")) for part in others)
        )

    def counts(self, job):
        return is_member(job.user, self.entry, job.record["qos"] or "") and not self.may_preempt(job)

    def lends_to(self, job):
        limit = minutes_of(self.entry.get("lend_up_to", "0m"))
        is_short = job.record["minutes"] <= limit and "time_min" not in job.options
        return self.may_preempt(job) or (is_short and not self.counts(job))

    def own_jobs(self):
        """In the order of their starts."""
        return [job for job in self.world.running.values() if self.counts(job) and self.pool & set(job.nodes)]

    def used_by(self, jobs, kind):
        if kind == "count":
            return len({node for job in jobs for node in job.nodes} & self.pool)
        return sum(self.world.used(jobs, node, kind) for node in self.pool)

    def holds(self, jobs):
        """Whether these jobs together lie within the guarantee."""
        return all(set(job.nodes) <= self.pool for job in jobs) and all(
            self.used_by(jobs, kind) <= amount for kind, amount in self.amounts.items()
        )

    def has_whole_nodes_for(self, job):
        """Whether the job lies within a count of nodes, if those shared with strangers do not count."""
        others = (other for other in self.world.running.values() if not self.counts(other) and not self.lends_to(other))
        shared = {node for other in others for node in other.nodes}
        whole = {node for own in self.own_jobs() for node in own.nodes} & self.pool - shared
        return set(job.nodes) <= whole and len(whole) <= self.amounts.get("count", 0)

    def left(self, kind):
        return max(0, self.amounts[kind] - self.used_by(self.own_jobs(), kind))


class World:
    def __init__(self, case):
        self.case = case
        self.submissions = {job["tag"]: job for job in case["jobs"]}
        self.nodes, self.partitions, self.running = {}, {}, {}
        self.guarantees, self.queue, self.out, self.reservations = [], [], [], []
        self.policy, self.dates, self.ceilings = case["policy"], [], []
        self.has_islands = bool(case["topology"]) and "Switches=" not in case["topology"][-1]
        self.now = 0
        self.disturbed_at = -1000  # The last outage, reservation, edit or cancellation.

    @property
    def is_unsettled(self):
        return self.now <= self.disturbed_at + EDIT_ARRIVES_IN

    def job_of(self, record):
        partitions = record.get("partitions", record.get("partition", "")).split(",")
        return Job(record, self.submissions[record["tag"]], partitions)

    def apply(self, record):
        kind = record["is"]
        if kind == "cluster":
            self.nodes, self.partitions = record["nodes"], record["partitions"]
            for node in self.nodes.values():
                node["gpus"] = sum(map(int, re.findall(r"gpu:(?:\w+:)?(\d+)", node["gres"])))
                node |= {kind: sum(map(int, re.findall(kind + r":(\d+)", node["gres"]))) for kind in GPU_TYPES}
            self.take(self.case["policy"])
        elif kind == "start":
            nodes = {name: dict.fromkeys(GPU_TYPES, 0) | got["gres"] | got for name, got in record["nodes"].items()}
            self.running[record["id"]] = self.job_of(record | {"nodes": nodes})
        elif kind == "end":
            self.running.pop(record["id"], None)
        elif kind == "preemption":
            self.running[record["id"]].is_doomed = True
        elif kind == "look":
            self.queue = [self.job_of(pending) for pending in record["queue"]]
            self.out, self.reservations = record["out"], record["reservations"]
        elif kind == "event" and record["event"]["do"] != "ask":
            self.disturbed_at = self.now
            if "policy" in record["event"]:
                self.take(record["event"]["policy"])

    def take(self, policy, time=None):
        time = self.now if time is None else time
        entries = {name: entry for name, entry in policy.get("guarantees", {}).items() if entry.get("mode") != "audit"}
        in_force = [Guarantee(name, entry, self, time) for name, entry in entries.items() if is_in_force(entry, time)]
        self.policy, self.guarantees = policy, [g for g in in_force if g.amounts]
        self.ceilings = [g for g in in_force if g.entry.get("ceiling")]
        self.starts = [date for date in dates_in(entries.values(), "since") if date > time]
        everything = [*entries.values(), *policy.get("owners", {}).values()]
        self.dates = [date for date in dates_in(everything, "since", "until") if date > time]

    def advance(self, time):
        """A date unsettles as an edit does. Gives whether one has come."""
        self.now = time
        if not self.dates or self.dates[0] > time:
            return False
        self.disturbed_at = max(self.disturbed_at, *(date for date in self.dates if date <= time))
        self.take(self.policy)
        return True

    def is_within_notice(self, date):
        return date - 60 * minutes_of(self.policy.get("notice", "14d")) + EDIT_ARRIVES_IN < self.now

    def on_date(self, date):
        """If every job runs to its limit."""
        later = copy.copy(self)
        later.running = {
            job.id: job for job in self.running.values() if job.record["at"] + 60 * job.record["minutes"] > date + 1
        }
        later.take(self.policy, date)
        return later

    def may_be_kept_back(self, job):
        """By a ceiling, a GrpTRES, or a date that is to come."""
        limited = [row["name"] for row in self.case.get("qos", ()) if "grptres" in row]
        return bool(self.dates) or job.record["qos"] in limited or any(g.counts(job) for g in self.ceilings)

    def rank(self, job):
        """The greater goes first in Slurm's queue."""
        tier = max(self.partitions[name]["tier"] for name in job.partitions)
        return QOS_LEVELS.get(job.record["qos"], 0), tier, job.record["priority"]

    def is_within_a_guarantee(self, job):
        own = (g for g in self.guarantees if job in g.own_jobs())
        return any(g.holds(g.own_jobs()) or g.has_whole_nodes_for(job) for g in own)

    def reserved_cpus(self, node, ahead=0):
        """Now, or in the next so many seconds."""
        cores = (
            r["cores"].get(node, 0)
            for r in self.reservations
            if r["start"] <= self.now + ahead and self.now < r["end"]
        )
        return min(self.nodes[node]["cpus"], sum(cores) * self.nodes[node]["threads"])

    def is_whole(self, nodes):
        """Whether none of the nodes is out, or has any reservation."""
        return not any(node in self.out or self.reserved_cpus(node, ahead=10**9) for node in nodes)

    def room(self, node, kind, ignoring=lambda job: False):
        """What a job could get of the node, if the jobs to ignore were gone."""
        size, reserved = self.nodes[node], self.reserved_cpus(node)
        jobs = [job for job in self.running.values() if node in job.nodes and not ignoring(job)]
        if node in self.out or reserved == size["cpus"]:
            return 0
        if kind == "count":
            return 0 if jobs or reserved else 1
        return max(0, size[kind] - self.used(jobs, node, kind) - reserved * (kind == "cpus"))

    def used(self, jobs, node, kind):
        """A GPU is used once any job has a shard of it."""
        jobs = [job for job in jobs if node in job.nodes]
        shared = {gpu for job in jobs if not job.options.get("exclusive") for gpu in job.nodes[node]["shared_gpus"]}
        return sum(self.taken(job, node, kind) for job in jobs) + len(shared) * (kind == "gpus")

    def taken(self, job, node, kind):
        """Slurm gives whole cores, and counts only the threads that the job may use."""
        if job.options.get("exclusive"):
            return self.nodes[node][kind]
        if kind == "cpus":
            return job.nodes[node]["cores"] * self.nodes[node]["threads"]
        return job.nodes[node][kind]

    def plain_size(self, job, nodes):
        """What a job takes that fits wherever so much is free, by kind. Nothing for any other job."""
        if not nodes:  # Between two purchases, an owner's partition is empty.
            return None
        size, node = job.size, self.nodes[min(nodes)]
        if job.is_het:
            parts = job.submission["parts"]
            are_whole = all(part.keys() == {"time", "partition", "nodes", "exclusive"} for part in parts)
            return {"count": sum(part["nodes"] for part in parts)} if are_whole else None
        if size.keys() == {"ntasks"}:
            return {"cpus": -(-size["ntasks"] // node["threads"]) * node["threads"]}
        if size.keys() == {"gpus"}:
            kind, _, count = size["gpus"].rpartition(":")
            return {f"gpu:{kind}" if kind else "gpus": int(count)}
        if size.keys() == {"nodes", "exclusive"}:
            return {"count": size["nodes"]}
        return None
