"""Judges seeded sites and kept cases, and fails on any kind of failure that is not listed as open."""

import argparse
import json
import os
import sys
import time
from collections import Counter, defaultdict
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from shrink import shrunk, text_of
from simulate import records_of
from verdict import verdict_on
from workloads import make_case

HERE = Path(__file__).parent
REPEAT_EVERY = 20


def case_named(name):
    if name.isdigit():
        case = make_case(int(name), int(os.environ["SLURM_RELEASE"]))
        return case | {"repeats": True} if int(name) % REPEAT_EVERY == 0 else case
    return json.loads(Path(name).read_text())


def verdict_for(name):
    return verdict_on(case_named(name))


def open_kinds():
    lines = (HERE / "open-failures.txt").read_text().splitlines()
    return {line.split()[0] for line in lines if line[:1].isalpha()}


def judge_all(names):
    """Gives the cases that show each kind of failure, with a sentence for each."""
    found, tally = defaultdict(dict), Counter()
    began = time.monotonic()
    with ProcessPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        for name, (failures, tests) in zip(names, pool.map(verdict_for, names)):
            tally += tests
            for kind, sentence in failures.items():
                found[kind][name] = sentence
    print(f"Judged {len(names)} cases in {time.monotonic() - began:.0f} s.")
    print("Put to the test:", ", ".join(f"{kind} {count}" for kind, count in sorted(tally.items())))
    return found


def main():
    parser = argparse.ArgumentParser(prog="tests/judge/run", description=__doc__)
    parser.add_argument("cases", nargs="*", metavar="CASE", help="a seed, or the file of a kept case")
    parser.add_argument("--seed", type=int, default=1, help="the first seed, if no case is named")
    parser.add_argument("--sites", type=int, default=200, help="how many seeds")
    parser.add_argument("--shrink", metavar="KIND", help="print the smallest form of a case that still fails so")
    parser.add_argument("--records", action="store_true", help="print a case, and Slurm's records of it")
    options = parser.parse_args()
    if options.shrink or options.records:
        if len(options.cases) != 1:
            parser.error("name one case")
        case = case_named(options.cases[0])
        if options.shrink and options.shrink not in verdict_on(case)[0]:
            parser.error("the case does not fail so")
        print(text_of(shrunk(case, options.shrink) if options.shrink else case), end="")
        for record in records_of(case) if options.records else ():
            print(json.dumps(record))
        return 0

    seeds = [str(options.seed + i) for i in range(options.sites)]
    found = judge_all(options.cases or seeds + sorted(map(str, HERE.glob("cases/*.json"))))
    known = open_kinds()
    for kind, cases in sorted(found.items()):
        name, sentence = next(iter(cases.items()))
        names = " ".join(Path(each).name for each in list(cases)[:12])
        print(f"{'open' if kind in known else 'FAILED'}: {kind}, in {len(cases)}: {names}\n  {Path(name).name}: {sentence}")
    new = sorted(found.keys() - known)
    if new and not options.cases:
        name = next(iter(found[new[0]]))
        print(f"Seed {name}, shrunk. To keep it, save it as tests/judge/cases/{new[0].replace(':', '-')}.json.", flush=True)
        print(text_of(shrunk(case_named(name), new[0])))
    # Other seeds need not show every kind.
    gone = sorted(known - found.keys()) if len(sys.argv) == 1 else []
    for kind in gone:
        print(f"FAILED: nothing shows {kind} any more; take it out of open-failures.txt")
    return 1 if new or gone else 0


if __name__ == "__main__":
    sys.exit(main())
