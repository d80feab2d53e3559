"""No start takes from a guarantee, and a holder's fitting job starts within status's MAX_WAIT."""

from functools import partial
from itertools import combinations

from people import is_member
from promises import Promise
from sites import MEMORY_PER_CPU
from world import GPU_TYPES, KINDS, Job

SLACK = 5


def gives_way(group, job):
    return job.is_doomed or any(g.lends_to(job) for g in group)


def left_once_gone(guarantee, kind, group):
    """What a holder's job has borrowed from another guarantee, its own needs back when it ends.
    Nodes that are out or reserved are nobody's to lend."""

    def borrows(job):
        is_lendable = any(guarantee.world.room(node, "cpus", lambda _: True) for node in job.nodes)
        return is_lendable and any(g.lends_to(job) for g in group)

    staying = [job for job in guarantee.own_jobs() if not borrows(job)]
    return max(0, guarantee.amounts[kind] - guarantee.used_by(staying, kind))


def room_for(group, kind):
    return sum(group[0].world.room(node, kind, partial(gives_way, group)) for node in group[0].pool)


def needed_back(other, kind, group):
    """What another guarantee takes of the group's room, once its holder's borrowing jobs have ended."""
    returning = left_once_gone(other, kind, group) - other.left(kind)
    if not returning:
        return 0
    lent_by_it_alone = room_for((*group, other), kind) - room_for(group, kind)
    return max(0, returning - max(0, lent_by_it_alone - other.left(kind)))


class NothingIsTaken(Promise):
    """For any guarantees of one kind and on the same nodes, what they lack must not grow by a start."""

    def __init__(self, *arguments):
        super().__init__(*arguments)
        self.vacated = {}  # By the tag of a preemptor that has yet to start: its victims' nodes.

    def cut_nodes_for(self, group):
        """A node with a reserved core cannot be held, but a holder's job may be about to run there."""
        world = self.world
        return {
            node
            for tag, nodes in self.vacated.items()
            if any(is_member(world.submissions[tag]["user"], g.entry) for g in group)
            for node in nodes & group[0].pool
            if world.reserved_cpus(node)
        }

    def lacks(self, world):
        lacks = {}
        for kind in KINDS:
            alike = [g for g in world.guarantees if kind in g.amounts]
            for group in (group for size in range(len(alike)) for group in combinations(alike, size + 1)):
                if len({g.home for g in group}) == 1:
                    room = room_for(group, kind) + len(self.cut_nodes_for(group)) * (kind == "count")
                    beside = [g for g in alike if g.home == group[0].home and g not in group]
                    owed = sum(left_once_gone(g, kind, group) for g in group)
                    needed = owed + sum(needed_back(g, kind, group) for g in beside)
                    lacks[kind, group] = min(owed, max(0, needed - room))
        return lacks

    def before(self, record):
        if record["is"] == "preemption":
            self.vacated.setdefault(record["for"]["tag"], set()).update(self.world.running[record["id"]].nodes)
        elif record["is"] in ("start", "end"):
            self.vacated.pop(record["tag"], None)
        if record["is"] == "start":
            self.earlier = self.lacks(self.world)

    def after(self, record):
        world = self.world
        if record["is"] != "start" or world.is_unsettled:
            return
        job = world.running[record["id"]]
        if "reservation" in job.options or world.is_within_a_guarantee(job):
            return
        for (kind, group), lack in self.lacks(world).items():
            if any(g.counts(job) for g in group):
                continue
            is_cut = any(
                0 < world.reserved_cpus(node) < world.nodes[node]["cpus"] for g in group for node in g.pool
            )
            self.judge(
                "takes-from-guarantee" + ":reserved-cores" * is_cut,
                lack <= self.earlier[kind, group],
                f"the start of {job} leaves {' and '.join(g.name for g in group)} short of {lack} ({kind})",
            )


class ComesOnTime(NothingIsTaken):
    """Within the notice, the same holds for each date on which a guarantee begins or grows."""

    def lacks_ahead(self):
        world = self.world
        return {
            (date, kind, tuple(g.name for g in group)): (lack, group)
            for date in world.starts
            if world.is_within_notice(date)
            for (kind, group), lack in self.lacks(world.on_date(date)).items()
        }

    def before(self, record):
        if record["is"] == "start":
            self.earlier = self.lacks_ahead()

    def after(self, record):
        world = self.world
        if record["is"] != "start" or world.is_unsettled or not world.is_whole(world.nodes):
            return
        job = world.running[record["id"]]
        if "reservation" in job.options or world.is_within_a_guarantee(job):
            return
        for (date, kind, names), (lack, group) in self.lacks_ahead().items():
            if not any(g.counts(job) for g in group):
                self.judge(
                    "comes-late",
                    lack <= self.earlier[date, kind, names][0],
                    f"the start of {job} leaves {' and '.join(names)} short of {lack} ({kind}) at {date} s",
                )


class Ceilings(Promise):
    def drawn(self):
        return {(g, kind): g.drawn(kind) for g in self.world.ceilings for kind in g.kinds}

    def before(self, record):
        if record["is"] == "start":
            self.earlier = self.drawn()

    def after(self, record):
        world = self.world
        if record["is"] != "start" or world.is_unsettled:
            return
        job = world.running[record["id"]]
        for (guarantee, kind), drawn in self.drawn().items():
            if guarantee.counts(job):
                self.judge(
                    "exceeds-ceiling",
                    drawn <= max(guarantee.amounts.get(kind, 0), self.earlier[guarantee, kind]),
                    f"the start of {job} lifts {guarantee.name} to {drawn} ({kind})",
                )


class HolderStarts(Promise):
    def __init__(self, *arguments):
        super().__init__(*arguments)
        self.status = {}
        self.rooms_left = {}  # By guarantee and kind: each node's room when the holder's last job ended.
        self.waiting = {}  # By tag: the users' jobs that have neither started nor ended.
        self.promised = {}  # By tag: the guarantee, the deadline and the kind of failure.

    def on_date(self):
        self.promised.clear()

    def before(self, record):
        for tag, (guarantee, deadline, kind) in list(self.promised.items()):
            if self.world.now > deadline:
                del self.promised[tag]
                self.judge(
                    kind, False, f"the job with tag {tag} still waits, though it fits {guarantee.name}"
                )

    def after(self, record):
        kind, tag = record["is"], record.get("tag")
        if kind == "answer":
            self.status = {row["guarantee"]: row["max_wait"] for row in record["answer"]}
        elif kind == "event" and self.world.disturbed_at == self.world.now:
            self.promised.clear()
        elif kind == "submission":
            self.consider(self.world.submissions[tag])
            self.waiting[tag] = self.world.submissions[tag]
        elif kind in ("start", "end"):
            if kind == "end":
                self.note_rooms(self.world.submissions[tag]["user"])
            if "array" not in self.world.submissions[tag]:
                self.waiting.pop(tag, None)
            if kind == "start" and tag in self.promised:
                self.judge(self.promised.pop(tag)[2], True, "")
            elif kind == "start":
                # Another job of the same holder's may have had the better right.
                job = self.world.running[record["id"]]
                self.promised = {
                    tag: terms for tag, terms in self.promised.items() if not terms[0].counts(job)
                }

    def note_rooms(self, user):
        for guarantee in self.world.guarantees:
            for kind in guarantee.amounts if is_member(user, guarantee.entry) else ():
                rooms = (self.world.room(node, kind, guarantee.lends_to) for node in guarantee.pool)
                self.rooms_left[guarantee, kind] = sorted(rooms, reverse=True)

    def consider(self, submission):
        world, options = self.world, submission["parts"][0]
        job = Job({"part": 0, "qos": options.get("qos")}, submission, [options.get("partition", "")])
        if any(part.get("partition") != options.get("partition") or part.get("qos") != options.get("qos") for part in submission["parts"][1:]):
            return
        queued = [*self.waiting.values(), *(pending.submission for pending in world.queue)]
        for guarantee in world.guarantees:
            if not guarantee.counts(job) or job.partitions != [guarantee.home] or "array" in submission:
                continue
            if any(is_member(other["user"], guarantee.entry) for other in queued) or not self.fits(
                job, guarantee
            ):
                continue
            wait = self.status.get(guarantee.name)
            if wait is None or world.is_unsettled:
                continue
            hours, minutes, seconds = map(int, wait.split(":"))
            deadline = world.now + 3600 * hours + 60 * minutes + seconds + SLACK
            has_borrowers = any(
                g.lends_to(other) for g in world.guarantees for other in world.running.values()
            )
            cause = ":topology" if world.has_islands else ":borrowers" if has_borrowers else ""
            self.promised[submission["tag"]] = guarantee, deadline, "holder-waits" + cause

    def fits(self, job, guarantee):
        world = self.world
        size = world.plain_size(job, guarantee.pool)
        if not size or any(
            r["end"] > world.now and guarantee.pool & r["cores"].keys() for r in world.reservations
        ):
            return False
        # Each GPU needs a core, and each CPU its memory.
        size.setdefault("cpus", sum(size.get(kind, 0) for kind in ("gpus", *GPU_TYPES)) * world.nodes[min(guarantee.pool)]["threads"])
        # Its holder's jobs elsewhere count against a ceiling too.
        if guarantee in world.ceilings or guarantee.adopted():
            if any(guarantee.drawn(kind) > guarantee.used_by(guarantee.own_jobs(), kind) for kind in guarantee.kinds):
                return False
        # Whole cores could take the job past a rule's bound, so the rule fixes its tasks on each node.
        bounds = dict(rule["when"].split(" > ") for rule in world.case["policy"].get("rules", ()))
        spare_threads = sum(world.nodes[node]["threads"] - 1 for node in guarantee.pool)
        if spare_threads and size["cpus"] + spare_threads > int(bounds.get("cpus", 10**6)):
            return False
        # A hold may lie on as many nodes as it needs of the smallest, which a rule may not allow.
        for kind in guarantee.amounts.keys() - {"count"}:
            smallest = min(world.nodes[node][kind] for node in guarantee.pool)
            left, most_nodes = guarantee.left(kind), int(bounds.get("nodes", 10**6))
            if smallest and size.get(kind, 0) * -(-left // smallest) > left * most_nodes:
                return False
            # The holder's own job may have left it on more nodes than that.
            rooms = self.rooms_left.get((guarantee, kind), [])
            if sum(rooms[:most_nodes]) < size.get(kind, 0) <= sum(rooms):
                return False
        main_kind = next(iter(size))
        size["memory"] = size["cpus"] * MEMORY_PER_CPU
        return main_kind in guarantee.amounts and all(
            size.get(kind, 0) <= guarantee.left(kind) for kind in guarantee.amounts
        )
