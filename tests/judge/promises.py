"""Each promise watches the records, and names the kinds of failure that it sees.

`before` gets a record while the world is as it was, and `after` once the world has taken it.
"""

from world import World


class Promise:
    def __init__(self, world, failures, tally):
        self.world, self.failures, self.tally = world, failures, tally

    def before(self, record):
        pass

    def after(self, record):
        pass

    def on_date(self):
        """A date of the policy has come."""

    def judge(self, kind, is_kept, sentence):
        self.tally[kind.partition(":")[0]] += 1
        if not is_kept:
            self.failures.setdefault(kind, f"at {self.world.now} s, {sentence}")


def watch(case, records, promises, tally):
    """Gives the first failure of each kind, and counts how often each promise was put to the test."""
    world, failures = World(case), {}
    watchers = [promise(world, failures, tally) for promise in promises]
    for record in records:
        if world.advance(record.get("at", world.now)):
            for watcher in watchers:
                watcher.on_date()
        for watcher in watchers:
            watcher.before(record)
        world.apply(record)
        for watcher in watchers:
            watcher.after(record)
    return failures
