"""The top job is not passed for ever, and what may be lent does not idle beside a borrower that fits."""

from promises import Promise
from world import GPU_TYPES

# Backfill plans in steps of a minute, and Slurm ends a job up to 30 s after its limit.
PLANS_SLIP_BY = 150
# Three passes of backfill's.
LENT_WITHIN = 100
WAITS_FOR_NODES = ("Resources", "Priority", "None", "Nodes ")


def waits_for_nodes(job):
    return job.record["reason"].startswith(WAITS_FOR_NODES)


class TopJobStarts(Promise):
    """Once the jobs that ran when it came to the top have reached their limits, no later one passes it."""

    top = None
    best_start = ()  # The highest rank that has started since the last look.

    def on_date(self):
        self.top = None

    def after(self, record):
        world = self.world
        if record["is"] == "look":
            top = max(world.queue, key=lambda job: (world.rank(job), -job.id), default=None)
            if not top or not self.fits_shared_part(top) or world.now == world.disturbed_at:
                self.top = None
            # Fair share may have put another job first between two looks.
            elif not self.top or self.top.id != top.id or self.best_start >= world.rank(top):
                ends = [
                    job.record["at"] + 60 * (job.record["minutes"] + ("OverTimeLimit=1" in world.case["conf"]))
                    for job in world.running.values()
                    if self.is_in_way(job, top)
                ]
                self.top, self.due = top, max(ends, default=world.now) + PLANS_SLIP_BY
            else:
                self.top = top
            self.best_start = ()
        elif record["is"] == "start" and self.top:
            self.see_start(world.running[record["id"]])

    def is_in_way(self, job, top):
        return bool(set(self.world.partitions[top.partitions[0]]["nodes"]) & set(job.nodes))

    def see_start(self, job):
        world = self.world
        self.best_start = max(self.best_start, world.rank(job))
        if job.record["tag"] == self.top.record["tag"]:
            self.judge("starves", True, "")
            self.top = None
        elif world.rank(job) >= world.rank(self.top) or any(g.counts(job) for g in world.guarantees):
            self.top = None
        elif world.now > self.due and self.is_in_way(job, self.top):
            self.judge(
                "starves", False, f"{job} passes {self.top}, which is the top job and was due at {self.due} s"
            )

    def fits_shared_part(self, job):
        """Whether it could start beside all guarantees, however they are laid out."""
        world = self.world
        nodes = set(world.partitions[job.partitions[0]]["nodes"])
        guarantees = [g for g in world.guarantees if g.pool & nodes]
        size = world.plain_size(job, nodes)
        if not size or job.is_het or len(job.partitions) > 1 or not waits_for_nodes(job) or not world.is_whole(nodes):
            return False
        if world.may_be_kept_back(job) or world.has_islands or any(g.pool != nodes or g.counts(job) for g in guarantees):
            return False
        [(kind, amount)] = size.items()
        if any(g.amounts.keys() != {kind} for g in guarantees):
            return False
        total = sum(1 if kind == "count" else world.nodes[node][kind] for node in nodes)
        return amount + sum(g.amounts[kind] for g in guarantees) <= total


class HeldIsLent(Promise):
    def __init__(self, *arguments):
        super().__init__(*arguments)
        self.idle_since = {}  # By the guarantee's name and the borrower's tag.

    def after(self, record):
        world = self.world
        if record["is"] == "start":
            job = world.running[record["id"]]
            if any(g.lends_to(job) and g.pool & set(job.nodes) for g in world.guarantees):
                self.judge("idle-though-lent", True, "")
                self.idle_since.clear()
        if record["is"] != "look":
            return
        idle = {
            (g.name, job.record["tag"]): job for g in world.guarantees if (job := self.borrower_that_fits(g))
        }
        self.idle_since = {key: self.idle_since.get(key, world.now) for key in idle}
        for key, since in self.idle_since.items():
            if world.now - max(since, world.disturbed_at) >= LENT_WITHIN:
                self.judge(
                    "idle-though-lent",
                    False,
                    f"{idle[key]} has waited since {since} s beside what {key[0]} would lend it",
                )

    def borrower_that_fits(self, guarantee):
        world, pool = self.world, guarantee.pool
        beside = [g for g in world.guarantees if g.pool & pool]
        borrowers = [job for job in world.queue if guarantee.lends_to(job)]
        if (
            not borrowers
            or not world.is_whole(pool)
            or any(g.counts(job) for g in beside for job in world.queue)
        ):
            return None
        job = max(borrowers, key=lambda job: (world.rank(job), -job.id))
        if (
            job.size not in ({"ntasks": 1}, {"cpus_per_task": 2}, {"gpus": "1"})
            or job.is_het
            or world.may_be_kept_back(job)
            or not waits_for_nodes(job)
        ):
            return None
        if not all(g.lends_to(job) for g in beside) or not pool <= set(
            world.partitions[job.partitions[0]]["nodes"]
        ):
            return None
        needs = {"count": 1, "cpus": 2, "memory": 1000, "gpus": int("gpus" in job.size)}
        needs |= dict.fromkeys(GPU_TYPES, needs["gpus"])
        if "flavors" in world.case["policy"] and world.nodes[min(pool)]["gpus"] and not needs["gpus"]:
            return None
        lent = [other for other in world.running.values() if guarantee.lends_to(other)]
        is_unlent = all(
            guarantee.left(kind) - guarantee.used_by(lent, kind) >= max(1, needs[kind])
            for kind in guarantee.amounts
        )
        gpu_kinds = guarantee.amounts.keys() & {"gpus", *GPU_TYPES}
        if "cpus" not in guarantee.amounts and gpu_kinds:
            # Each GPU keeps its share of the CPUs, and no more of those is lent.
            node = world.nodes[min(pool)]
            kept = sum(map(guarantee.left, gpu_kinds)) * node["cpus"] // node["gpus"]
            is_unlent = is_unlent and (needs["gpus"] or kept - guarantee.used_by(lent, "cpus") >= needs["cpus"])
        has_room = any(
            all(world.room(node, kind) >= needs[kind] for kind in ("cpus", "memory", "gpus", *gpu_kinds)) for node in pool
        )
        return job if is_unlent and has_room else None
