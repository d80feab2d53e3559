"""Prints seeded jobs as `sacct -P` would, for a cluster of nodes with 8 CPUs.

Usage: workload.py NODES JOBS SECONDS LOAD [SEED]
The jobs arrive at random over SECONDS, and ask for LOAD times what the nodes can do in that time.
"""

import random
import sys
import time

FIRST_SUBMISSION = 1_800_000_000
SIZES = (1, 2, 4, 8, 16)


def main() -> None:
    nodes, jobs, seconds = map(int, sys.argv[1:4])
    load = float(sys.argv[4])
    dice = random.Random(int(sys.argv[5]) if len(sys.argv) > 5 else 1)
    mean_run = nodes * 8 * load * seconds / jobs / (sum(SIZES) / len(SIZES))
    print("JobID|User|Submit|ElapsedRaw|Timelimit|AllocTRES")
    for number, offset in enumerate(sorted(dice.randrange(seconds) for _ in range(jobs)), 1):
        submitted = time.strftime("%Y-%m-%dT%H:%M:%S", time.localtime(FIRST_SUBMISSION + offset))
        run = 1 + dice.randrange(int(2 * mean_run))
        minutes = run * dice.randint(1, 3) // 60 + 2
        print(f"{number}|u{dice.randrange(4)}|{submitted}|{run}|{minutes}|cpu={dice.choice(SIZES)}")


main()
