"""Nothing is preempted from within a guarantee, or for a job that then does not start."""

from dataclasses import dataclass, field

from people import is_member
from promises import Promise

# The main scheduler runs at least once a minute.
PREEMPTOR_STARTS_IN = 70


class Victims(Promise):
    def before(self, record):
        world = self.world
        if record["is"] != "preemption" or world.is_unsettled:
            return
        victim = world.running[record["id"]]
        submission = world.submissions[record["for"]["tag"]]
        preemptor = submission["user"]
        # A reservation outranks a guarantee.
        if "reservation" in submission["parts"][0] and any(map(world.reserved_cpus, victim.nodes)):
            return
        for guarantee in world.guarantees:
            # A guarantee of GPUs protects no job that has none.
            if not any(guarantee.used_by([victim], kind) for kind in guarantee.amounts):
                continue
            jobs = [job for job in guarantee.own_jobs() if not job.is_doomed]
            if victim not in jobs or is_member(preemptor, guarantee.entry):
                continue
            sentence = f"{victim} is preempted for {preemptor}, though it lies within {guarantee.name}"
            if guarantee.holds(jobs):
                self.judge("preempts-within-guarantee", False, sentence)
            else:
                self.judge(
                    "wrong-victim",
                    not guarantee.holds(jobs[: jobs.index(victim) + 1]),
                    sentence + " and a later job does not",
                )


@dataclass
class Debt:
    began: int
    victims: set[int] = field(default_factory=set)  # Those that still run.
    nodes: set[str] = field(default_factory=set)  # Of all victims.
    deadline: int | None = None


class Preemptors(Promise):
    def __init__(self, *arguments):
        super().__init__(*arguments)
        self.owed = {}  # By the preemptor's tag.

    def on_date(self):
        self.owed.clear()

    def before(self, record):
        # A guarantee needs other room once its holder's job has ended on a node that is out.
        job = self.world.running.get(record["id"]) if record["is"] == "end" else None
        if job and any(node in self.world.out for node in job.nodes):
            for guarantee in self.world.guarantees:
                if job in guarantee.own_jobs():
                    self.forgive_on(guarantee.pool)
        for tag, debt in list(self.owed.items()):
            if debt.deadline is not None and self.world.now > debt.deadline:
                del self.owed[tag]
                self.judge(
                    "kills-for-nothing",
                    False,
                    f"the job with tag {tag} still waits, though its victims are gone",
                )

    def after(self, record):
        world, kind = self.world, record["is"]
        # Without guarantees, Steward leaves preemption to Slurm, which does not keep this promise.
        if not world.guarantees:
            return
        # A het job with counted features is left to backfill, which preempts for a part at a time.
        parts = world.submissions[record["for"]["tag"]]["parts"] if kind == "preemption" else []
        if len(parts) > 1 and any("*" in part.get("constraint", "") for part in parts):
            return
        if kind == "preemption":
            debt = self.owed.setdefault(record["for"]["tag"], Debt(world.now))
            if debt.deadline is None or debt.began == world.now:  # Later victims buy no more time.
                debt.victims.add(record["id"])
                debt.nodes.update(world.running[record["id"]].nodes)
                debt.deadline = None
        elif kind == "end":
            for debt in self.owed.values():
                if record["id"] in debt.victims:
                    debt.victims.remove(record["id"])
                    debt.deadline = None if debt.victims else world.now + PREEMPTOR_STARTS_IN
        elif kind == "event" and world.disturbed_at == world.now:
            self.owed.clear()
        elif kind == "start" and self.owed.pop(record["tag"], None):
            self.judge("kills-for-nothing", True, "")
        if kind in ("start", "submission"):
            # As on stock Slurm, a job that comes meanwhile may have the better right to the room.
            self.owed = {
                tag: debt for tag, debt in self.owed.items() if not self.may_pass(record["tag"], tag)
            }
        if kind == "start" and world.is_within_a_guarantee(job := world.running[record["id"]]):
            self.forgive_on(job.nodes)

    def forgive_on(self, nodes):
        self.owed = {tag: debt for tag, debt in self.owed.items() if debt.nodes.isdisjoint(nodes)}

    def may_pass(self, tag, preemptor):
        def level(tag):
            options = self.world.submissions[tag]["parts"][0]
            names = options.get("qos"), options.get("partition")
            return ("urgent" in names) - ("spare" in names), -options.get("nice", 0)

        return tag != preemptor and level(tag) >= level(preemptor)
