"""Runs a case, and holds it to every promise."""

from collections import Counter
from itertools import zip_longest

from access import Access
from fairness import HeldIsLent, TopJobStarts
from holding import Ceilings, ComesOnTime, HolderStarts, NothingIsTaken
from preempting import Preemptors, Victims
from promises import watch
from simulate import BrokenRun, records_of

PROMISES = (Access, NothingIsTaken, ComesOnTime, Ceilings, HolderStarts, Victims, Preemptors, TopJobStarts, HeldIsLent)


def first_difference(ours, theirs):
    def fates(records):
        return [record for record in records if record["is"] in ("start", "refusal")]

    return next((f"{a} against {b}" for a, b in zip_longest(fates(ours), fates(theirs)) if a != b), None)


def changes_nothing(case):
    """Whether the policy is empty, or has only guarantees that are audited."""
    policies = [case["policy"], *(event["policy"] for event in case["events"] if "policy" in event)]
    return all(
        policy.keys() <= {"version", "guarantees", "notice", "include"}
        and all(entry.get("mode") == "audit" for entry in policy.get("guarantees", {}).values())
        for policy in policies
    )


def verdict_on(case):
    """Gives a sentence for each kind of failure, and how often each promise was put to the test."""
    tally = Counter()
    try:
        records = records_of(case | {"policy": case.get("sabotage", case["policy"])})
        others = {}
        if changes_nothing(case):
            others["differs-from-stock"] = records_of(case, stock=True)
        if case.get("repeats"):
            others["differs-on-repeat"] = records_of(case)
    except BrokenRun as fault:
        return {"broken-run": str(fault)}, tally
    try:
        failures = watch(case, records, PROMISES, tally)
    except KeyError as key:
        return {"broken-records": f"they name {key}, which the judge does not know of"}, tally
    if "differs-from-stock" in others:
        # Stock Slurm is the oracle, so a promise that it breaks asks too much.
        on_stock = watch(case, others["differs-from-stock"], PROMISES, Counter())
        failures |= {f"judge-faults-stock:{kind}": sentence for kind, sentence in on_stock.items()}
    for kind, other in others.items():
        tally[kind] += 1
        if difference := first_difference(records, other):
            failures[kind] = difference
    for error in records[-1]["errors"]:
        if error.startswith("steward:"):
            failures.setdefault("logs-an-error", error)
    return failures, tally
