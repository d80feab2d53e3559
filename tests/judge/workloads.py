"""Makes up a case: a site, and the jobs and events of half an hour there."""

import random

from deals import Dealer
from people import GROUP_OF, is_member
from sites import OWNERS, edited_policy, make_site

SPAN = 1500
DEALS_EVERY = 3
OUTSIDERS = ("dev", "eve", "fay")
# How many of each part a workload may have. Some faults need many of one part, and few of the others.
MOODS = {
    "mixed": {
        "stream": (0, 1),
        "backlog": (0, 1, 2),
        "holders_job": (1, 2, 4),
        "big_job": (0, 1, 2),
        "urgent_job": (0, 1),
        "any_job": (6, 15),
    },
    "lending": {"backlog": (1, 2), "holders_job": (6, 10), "big_job": (0, 1), "odd_job": (0, 1, 2)},
    "crowded": {"stream": (1,), "backlog": (0, 1), "holders_job": (0, 0, 1), "big_job": (2, 3)},
    "urgent": {
        "holders_job": (1, 2),
        "holders_pair": (1, 2),
        "backlog": (0, 0, 1),
        "urgent_job": (3, 5),
        "any_job": (0, 2),
    },
}
TROUBLES = {"outage": (0, 1, 2), "reservation": (0, 1)}


class Workload:
    def __init__(self, site):
        self.site, self.dice, self.pick, self.chance = site, site.dice, site.pick, site.chance
        self.guarantees = list(site.policy.get("guarantees", {}).values())
        self.jobs, self.events = [], []

    def moment(self):
        return self.dice.randrange(30, SPAN - 400)

    def rack(self):
        if self.guarantees and self.chance(0.8):
            return self.site.racks[self.pick(*self.guarantees)["from"]]
        return self.pick(*self.site.racks.values())

    def outsider(self, rack):
        """No holder, where the rack has such users."""
        return "amy" if rack.name == "physics" else OWNERS.get(rack.name) or self.pick(*OUTSIDERS)

    def length(self):
        minutes = self.pick(3, 5, 10, 30, 60, 600, 900)
        return minutes, self.pick(
            minutes * 90, minutes * 60 - 5, self.dice.randint(5, min(minutes * 60, 400))
        )

    def brief_length(self):
        return (self.pick(3, 60, 300), self.dice.randint(10, 60)) if self.chance(0.9) else self.length()

    def submit(self, at, user, length, *parts, **more):
        minutes, runs = length
        parts = [{"time": minutes, **part} for part in parts]
        self.jobs.append({"at": at, "user": user, "runs": runs, "parts": parts, **more})
        return self.jobs[-1]

    def small(self, rack):
        if rack.has_shards and self.chance(0.4):
            return {"gres": "shard:1"}
        return (
            {"gpus": "1"}
            if rack.gpus
            else self.pick({"ntasks": 1}, {"cpus_per_task": 2}, {"cpus_per_task": 2})
        )

    def plain(self, rack, most):
        """Up to so many CPUs, and often just so many."""
        size = max(1, self.pick(most, most, most - rack.threads, self.dice.randint(1, max(1, most))))
        if rack.gpus:
            return {"gpus": str(max(1, size * rack.gpus // rack.cpus))}
        if size >= rack.cpus and self.chance(0.15):
            return {"nodes": size // rack.cpus, "exclusive": True}
        return {"ntasks": size}

    def stretched(self, rack, cpus):
        """Shapes for which Slurm may give about so many CPUs, though they ask for fewer."""
        return [
            {"nodes": 1, "ntasks": max(1, cpus // rack.threads), "threads_per_core": 1},
            {"mem": cpus * 1000},
            {"ntasks": max(1, cpus // 2), "mem_per_cpu": 2000},
        ]

    def odd(self, rack):
        nodes, cpus = self.dice.randint(1, min(3, len(rack.nodes))), self.dice.randint(1, rack.cpus)
        shapes = [
            *self.stretched(rack, cpus),
            {"nodes": nodes, "ntasks_per_node": cpus},
            {"nodes": 1, "max_nodes": nodes},
            {"ntasks": nodes, "cpus_per_task": cpus},
            {"exclusive": True, "ntasks": cpus},
            {"nodelist": self.pick(*rack.nodes)},
            {"ntasks": cpus, "time_min": 2},
            {"ntasks": cpus, "constraint": self.pick("fast", "odd&fast", "even|fast")},
            {"nodes": 2, "constraint": self.pick("[odd|even]", "[odd*1&even*1]")},
        ]
        shapes += [{"ntasks": cpus, "licenses": "solver"}] * self.site.has_licenses
        shapes += (
            [{"ntasks": cpus + rack.cpus // 2, "gres": "gpu:2"}, {"gpus": "1", "cpus_per_task": cpus}]
            * 3
            * bool(rack.gpus)
        )
        return self.pick(*shapes)

    def guaranteed_cpus(self, rack, guarantee):
        shares = [
            guarantee[kind] / rack.total(kind)
            for kind in ("count", "cpus", "gpus", "memory")
            if kind in guarantee
        ]
        return round(max(shares) * rack.total("cpus"))

    def shared_cpus(self, rack):
        own = [guarantee for guarantee in self.guarantees if guarantee["from"] == rack.name]
        return rack.total("cpus") - sum(self.guaranteed_cpus(rack, guarantee) for guarantee in own)

    def add_stream(self):
        """Small jobs of low priority, which end at odd times."""
        rack, limit = self.rack(), self.pick(3, 3, 3, 6)
        tasks = min(rack.total("cpus") * 6, 300)
        runs = {str(task): self.dice.randint(40, 170) for task in range(tasks)}
        part = {"partition": rack.name, "nice": 100_000, **self.small(rack)}
        if self.site.spare and self.chance(0.2):
            part |= self.site.spare
        self.submit(self.pick(0, 5), self.outsider(rack), (limit, runs), part, array=f"0-{tasks - 1}")

    def add_backlog(self):
        """Small jobs that outlast the run; preemptible ones, if the site has such."""
        rack = self.rack()
        part = {"partition": rack.name, **self.small(rack)}
        if self.site.spare and self.chance(0.85):
            part |= self.site.spare
        self.submit(
            self.pick(0, 10, 10, self.moment()),
            self.outsider(rack),
            (600, 30_000),
            part,
            array=f"1-{rack.total('cpus')}",
        )

    def add_holders_job(self, length=None):
        """One that fits its guarantee, if that is unused."""
        if not self.guarantees:
            return self.add_any_job()
        guarantee = self.pick(*self.guarantees)
        rack = self.site.racks[guarantee["from"]]
        user = self.pick(*(user for user in GROUP_OF if is_member(user, guarantee)))
        size = self.plain(rack, self.guaranteed_cpus(rack, guarantee))
        if "count" in guarantee:
            size = {
                "nodes": self.pick(guarantee["count"], self.dice.randint(1, guarantee["count"])),
                "exclusive": True,
            }
        parts = [{"partition": rack.name, **size}]
        if size.get("nodes", 0) > 1 and self.chance(0.5):
            parts = [parts[0] | {"nodes": 1}, parts[0] | {"nodes": size["nodes"] - 1}]
        return self.submit(self.moment(), user, length or self.brief_length(), *parts)

    def add_holders_pair(self):
        """A long job, and then one that may reach beyond the guarantee."""
        first = self.add_holders_job((300, 10_000))
        first["at"] //= 3
        rack = self.site.racks.get(first["parts"][0].get("partition")) or self.rack()
        self.submit(
            first["at"] + 40, first["user"], (300, 10_000), {"partition": rack.name, **self.small(rack)}
        )

    def add_big_job(self):
        rack = self.rack()
        part = {"partition": rack.name, **self.plain(rack, self.shared_cpus(rack))}
        self.submit(self.moment() // 2 + 20, self.outsider(rack), self.brief_length(), part)

    def add_urgent_job(self):
        rack = self.rack()
        part = {
            "partition": rack.name,
            **self.plain(rack, self.shared_cpus(rack)),
            **(self.site.urgent or {}),
        }
        self.submit(self.moment() + 200, self.pick(*OUTSIDERS), self.brief_length(), part)

    def add_odd_job(self):
        """One on the edge of what is not guaranteed."""
        rack = self.rack()
        size = self.pick(*self.stretched(rack, min(rack.cpus, self.shared_cpus(rack) + self.pick(1, 2))))
        self.submit(
            self.moment() + 200, self.outsider(rack), self.brief_length(), {"partition": rack.name, **size}
        )

    def add_any_job(self):
        racks = [self.rack() for _ in range(self.pick(*[1] * 9, 2))]
        parts = [self.odd(rack) | ({"partition": rack.name} if self.chance(0.6) else {}) for rack in racks]
        if self.site.spare and self.chance(0.15):
            parts[-1] |= self.site.spare
            parts[0] |= self.pick({}, self.site.spare)
        return self.submit(self.moment(), self.pick(*GROUP_OF), self.length(), *parts)

    def add_outage(self):
        at, node = self.moment(), self.pick(*self.site.nodes)
        self.events.append({"at": at, "do": self.pick("down", "drain"), "nodes": node})
        self.events.append({"at": at + self.pick(60, 300), "do": "resume", "nodes": node})

    def add_reservation(self):
        at, rack = self.moment(), self.rack()
        start, name = at + self.pick(0, 120), f"r{len(self.events)}"
        event = {
            "at": at,
            "do": "reserve",
            "name": name,
            "start": start,
            "end": start + self.pick(300, 3000),
            "users": "fay",
        }
        if self.chance(0.5):
            self.events.append(event | {"nodes": self.pick(*rack.nodes), "flags": "ignore_jobs"})
            self.submit(at + 1, "fay", (3, 100), {"reservation": name, "partition": rack.name})
        else:
            self.events.append(
                event | {"at": 0, "start": 0, "nodes": self.pick(*rack.nodes), "core_count": 1}
            )
            # docs/filters.md lists this pair among the cases in which Slurm plans otherwise.
            self.jobs = [
                job
                for job in self.jobs
                if not any("[" in part.get("constraint", "") for part in job["parts"])
            ]

    def fill(self):
        has_troubles = self.chance(0.7 if self.site.mood == "mixed" else 0.15)
        for part, counts in (MOODS[self.site.mood] | (TROUBLES if has_troubles else {})).items():
            for _ in range(self.pick(*counts)):
                getattr(self, "add_" + part)()
        self.jobs.sort(key=lambda job: job["at"])
        for tag, job in enumerate(self.jobs):
            job["tag"] = tag
        if self.chance(0.3):
            job = self.pick(*self.jobs)
            self.events.append({"at": job["at"] + self.pick(1, 100), "do": "cancel", "tag": job["tag"]})
        if self.guarantees and self.chance(0.2):
            self.events.append({"at": self.moment(), "do": "edit", "policy": edited_policy(self.site)})


def make_case(seed, release):
    dice = random.Random(seed)
    site = make_site(dice, release, dice.choices(list(MOODS), weights=(3, 3, 2, 1))[0])
    workload = Workload(site)
    workload.fill()
    if seed % DEALS_EVERY == 0 and len(site.policy) > 1:
        Dealer(site, workload).run()
    case = {"conf": site.conf, "topology": site.topology, "policy": site.policy}
    if site.qos:
        case["qos"] = site.qos
    return case | {"events": workload.events, "jobs": workload.jobs, "stop": SPAN}
