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


def kept_cases():
    """A case may name the first release that has what it needs, as `"since": 2405`."""
    names = sorted(map(str, HERE.glob("cases/*.json")))
    return [name for name in names if case_named(name).get("since", 0) <= int(os.environ["SLURM_RELEASE"])]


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


def report(found):
    """Gives the kinds that are not open."""
    for kind, cases in sorted(found.items()):
        names = [Path(name).name for name in cases]
        print(
            f"{'open' if kind in open_kinds() else 'FAILED'}: {kind}, in {len(names)}: {' '.join(names[:12])}"
        )
        print(f"  {names[0]}: {next(iter(cases.values()))}")
    return sorted(found.keys() - open_kinds())


def blind_spots(found):
    """Each open kind must still show. So must the kind that each sabotaged case is named after."""
    spots = [
        f"nothing shows {kind}; take it out of open-failures.txt"
        for kind in sorted(open_kinds() - found.keys())
    ]
    for file in sorted(HERE.glob("sabotaged/*.json")):
        if not any(kind.startswith(file.stem) for kind in verdict_for(str(file))[0]):
            spots.append(f"the judge does not see the sabotage in {file.name}")
    for spot in spots:
        print("FAILED:", spot)
    return spots


def main():
    parser = argparse.ArgumentParser(prog="tests/judge/run", description=__doc__)
    parser.add_argument("cases", nargs="*", metavar="CASE", help="a seed, or the file of a kept case")
    parser.add_argument("--seed", type=int, default=1, help="the first seed, if no case is named")
    parser.add_argument("--sites", type=int, default=200, help="how many seeds")
    parser.add_argument(
        "--shrink", metavar="KIND", help="print the smallest form of a case that still fails so"
    )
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
    found = judge_all(options.cases or seeds + kept_cases())
    faults = report(found)
    if faults and not options.cases:
        name = next(iter(found[faults[0]]))
        print(f"{Path(name).name}, shrunk. To keep it, save it in tests/judge/cases.", flush=True)
        print(text_of(shrunk(case_named(name), faults[0])))
    # Other seeds need not show every kind.
    if len(sys.argv) == 1:
        faults += blind_spots(found)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
