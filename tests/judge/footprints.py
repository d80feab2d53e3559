"""Holds the footprint to the real controller. Run it as `tests/judge/run footprints`.

Each seed is a cluster and some hundreds of requests, of which the first half meet an idle cluster
and the rest one that is partly taken. What a job gets must lie within its footprint. Where Slurm
has no choice to make, it must get exactly the least on an idle cluster.
"""

import argparse
import json
import os
import random
import re
import sys
import tempfile
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from footprint_requests import make_cluster, make_request
from simulate import INSTALLED, LIBRARIES, START, run

REQUESTS = 500
SECONDS_EACH = 3
BUSY_FOR = 10 * SECONDS_EACH
LOOSE_OPTIONS = {
    "spread-job",
    "gpus-per-socket",
    "ntasks-per-socket",
    "cores-per-socket",
    "core-spec",
    "thread-spec",
    "gres-flags",
    "ntasks-per-gpu",
    "overcommit",
}
RELEASE = int(os.environ["SLURM_RELEASE"])


def words_of(options):
    return [f"--{name}" if value is None else f"--{name}={value}" for name, value in options.items()]


def fillers(dice, cluster):
    for at in range(REQUESTS // 2 * SECONDS_EACH, REQUESTS * SECONDS_EACH, BUSY_FOR):
        for node, kind in cluster.kinds.items():
            part = {
                "partition": "filler",
                "nodelist": node,
                "time": 5,
                "ntasks": max(1, kind["cpus"] - dice.randint(1, 5)),
            }
            part["mem"] = dice.choice([100, 100, kind["memory"] // 2, kind["memory"] - 1600])
            if kind["gres"] and dice.random() < 0.5:
                part["gres"] = f"gpu:{dice.randint(1, 3 if '4' in kind['gres'] else 1)}"
            if dice.random() < 0.8:
                yield {
                    "at": START + at,
                    "user": "filler",
                    "tag": "filler",
                    "runs": BUSY_FOR - 2,
                    "parts": [part],
                }


def play(cluster, requests, jobs):
    """Gives the probe's answer for each request, and the nodes of each job that started."""
    asks = [
        {"at": START + 2 + i * SECONDS_EACH, "do": "ask", "function": "steward_footprint"}
        for i in range(len(requests) + 1)
    ]
    scenario = {
        "start": START,
        "stop": asks[-1]["at"],
        "look_every": 10**6,
        "events": asks,
        "users": [{"name": "filler", "groups": ["filler"]}],
    }
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "slurm.conf").write_text("\n".join(cluster.conf) + "\n")
        for file, items in [
            ("scenario.json", [scenario]),
            ("jobs.jsonl", jobs),
            ("requests.jsonl", map(words_of, requests)),
        ]:
            (folder / file).write_text("".join(json.dumps(item) + "\n" for item in items))
        printed = run(
            Path(os.environ["STEWARD_BUILD"], "tests/drive"),
            folder,
            LIBRARIES[0],
            INSTALLED / "lib/footprint_probe.so",
        )
    records = [json.loads(line) for line in printed.splitlines()]
    answers = [record["answer"] for record in records if record["is"] == "answer"]
    return answers[: len(requests)], {
        record["id"]: record["nodes"] for record in records if record["is"] == "start"
    }


def size_of(cluster, nodes, by_threads):
    total, fullest = Counter(node=len(nodes)), Counter()
    for name, got in nodes.items():
        cpus = got["cpus"] if by_threads else got["cores"] * cluster.kinds[name]["threads"]
        amounts = Counter(cpu=cpus, mem=got["memory"], **got["gres"])
        total += amounts
        fullest |= amounts
    return {"total": total, "fullest": fullest}


def faults_in(cluster, footprint, size, has_least):
    if not footprint["is_possible"]:
        yield from ["it starts, though it is held impossible"] * has_least
        return
    there = footprint["on"].get(str(size["total"]["node"]))
    for scope, got in size.items():
        for least, most in [footprint["bounds"][scope]] + ([there[scope]] if there else []):
            for name in sorted({*got, *least} - ({"mem"} if "Memory" not in cluster.parameters else set())):
                if not least.get(name, 0) * has_least <= got[name] <= most.get(name, 0):
                    yield f"{scope} {name} is {got[name]}, not {least.get(name, 0)} to {most.get(name, 0)}"


def count_of(options, name):
    return int(str(options.get(name, 0)).split(":")[-1])


def is_shortchanged(options, line, nodes):
    """Slurm has given less than the job's own options say, by a fault of its own."""
    cpus, gpus = ([got[name] for got in nodes.values()] for name in ("cpus", "gpus"))
    if options.get("threads-per-core") == 1 or options.get("hint") in (
        "nomultithread",
        "compute_bound",
        "memory_bound",
    ):
        cpus = [got["cores"] for got in nodes.values()]
    default = re.search(r"DefCpuPerGPU=(\d+)", line) if "cpus-per-task" not in options else None
    per_gpu = (
        count_of(options, "cpus-per-gpu")
        or count_of(options, "ntasks-per-gpu")
        or (int(default[1]) if default else 0)
    )
    tasks, width = count_of(options, "ntasks"), max(count_of(options, "cpus-per-task"), 1)
    fewest = int(str(options.get("nodes", 1)).split("-")[0])
    return (
        ("overcommit" not in options and sum(each // width for each in cpus) < tasks)
        or (not tasks and len(nodes) < fewest)
        or any(got["cpus"] == 0 for got in nodes.values())
        or min(cpus) < max(count_of(options, "mincpus") * (not tasks), 1)
        or any(got["cpus"] < got["gpus"] * per_gpu for got in nodes.values())
        and options.get("exclusive", "no") is not None
        and "EXCLUSIVE" not in line
        or sum(gpus) < max(count_of(options, "gpus"), tasks * count_of(options, "gpus-per-task"))
        or min(gpus) < count_of(options, "gpus-per-socket")
    )


def breaks_a_limit(cluster, options, line, nodes):
    """Slurm has given too few tasks for the nodes, or more memory than the CPUs or the node allow."""
    tasks = sum(got["cpus"] // options.get("cpus-per-task", 1) for got in nodes.values())
    has_implied_tasks = str(options.get("nodes")).isdigit() and not options.keys() & {"ntasks", "overcommit"}
    limit = re.search(r"MaxMemPerCPU=(\d+)", line)
    memory = max(options.get("mem", 0), options.get("mem-per-cpu", 0))
    return (
        (has_implied_tasks and tasks < len(nodes) * options.get("sockets-per-node", 0))
        or (len(nodes) > options.get("ntasks", len(nodes)) and "ntasks-per-node" not in options)
        or any(got["memory"] > cluster.kinds[node]["memory"] for node, got in nodes.items())
        or (limit is not None and any(got["cpus"] * int(limit[1]) < memory for got in nodes.values()))
    )


def has_rival_options(options, line):
    """Two options or settings each decide the job's CPUs or GPUs. Slurm then drops one of them."""
    has_gpus = any("gpu" in name + str(value) for name, value in options.items())
    # sbatch turns --threads-per-core into a number of tasks, which then rivals the CPUs for memory.
    has_implied_tasks = 2311 <= RELEASE < 2411 and "threads-per-core" in options and "MaxMemPerCPU" in line
    deciders = [
        has_implied_tasks
        or options.keys() & {"ntasks", "ntasks-per-node", "ntasks-per-socket", "cpus-per-task", "gpus-per-task"},
        "ntasks-per-gpu" in options,
        "gpus-per-socket" in options,
        "mincpus" in options,
        "overcommit" in options,
        "cpus-per-gpu" in options or (has_gpus and "DefCpuPerGPU" in line),
        "MaxMemPerCPU" in line and options.get("mem-per-cpu", 2000) > 1000,
        "MaxCPUs" in line and ("mincpus" in options or "MaxMemPerCPU" in line or "DefCpuPerGPU" in line),
    ]
    return sum(map(bool, deciders)) > 1 or {"gpus", "gpus-per-task"} <= options.keys()


def has_choice(cluster, options, line, nodes):
    """The nodes differ, something prefers more of them, or the job's cores can be counted two ways."""
    kinds = {node[0]: cluster.kinds[node] for node in cluster.partitions[options["partition"]]}
    has_cpus_per_gpu = "cpus-per-gpu" in options or "DefCpuPerGPU" in line
    return (
        len(kinds) > 1
        or "LLN" in line
        or "CR_Socket" in line + cluster.parameters
        or ("-" in str(options.get("nodes")) and "use-min-nodes" not in options)
        or options.keys() & LOOSE_OPTIONS
        or (len(nodes) > 1 and ("gpus" in options or "MaxCPUsPerSocket" in line))
        or (len(nodes) > 1 and has_cpus_per_gpu)
        or (
            len(nodes) > 1
            and "MaxCPUsPerNode" in line
            and any(kind["has_system_core"] for kind in kinds.values())
        )
        or {"ntasks", "ntasks-per-node"} <= options.keys()
        or (
            (has_cpus_per_gpu or (len(nodes) > 1 and "ntasks" in options))
            and any(kind["threads"] > 1 for kind in kinds.values())
        )
    )


def faults_of(cluster, options, answer, nodes, is_idle, counts):
    line = next(line for line in cluster.conf if line.startswith(f"PartitionName={options['partition']} "))
    size = size_of(
        cluster,
        nodes,
        "CR_CPU" in cluster.parameters
        and "EXCLUSIVE" not in line
        and options.get("exclusive", "no") is not None,
    )
    least = answer["sent"]["bounds"]["total"][0]
    above = [
        name
        for name in ["node", "cpu", "gpu"] + ["mem"] * ("Memory" in cluster.parameters)
        if size["total"][name] > least.get(name, 0)
    ]
    counts["started on an idle cluster" if is_idle else "started on a busy cluster"] += 1
    counts["got the least on an idle cluster"] += is_idle and not above
    if is_shortchanged(options, line, nodes):
        counts["got less than it asked, and is not checked"] += 1
        return []
    has_least = not has_rival_options(options, line) and not breaks_a_limit(cluster, options, line, nodes)
    counts["is checked against the most only"] += not has_least
    faults = [
        f"{form}: {fault}"
        for form in ("sent", "stored")
        for fault in faults_in(cluster, answer[form], size, has_least)
    ]
    if is_idle and has_least and not has_choice(cluster, options, line, nodes):
        counts["had to get the least"] += 1
        faults += [
            f"idle: {name} is {size['total'][name]}, not the least, {least.get(name, 0)}" for name in above
        ]
    return faults


def judge(seed):
    dice = random.Random(seed)
    cluster = make_cluster(dice, RELEASE)
    requests = [make_request(dice, cluster, RELEASE) for _ in range(REQUESTS)]
    answers, starts = play(cluster, requests, list(fillers(dice, cluster)))
    counts, failures = Counter(requests=len(answers)), []
    for number, (options, answer) in enumerate(zip(requests, answers)):
        is_idle = number < REQUESTS // 2 - 1
        if answer["id"] not in starts:
            if is_idle and "sent" in answer and answer["sent"]["is_possible"]:
                counts["held possible, but did not start on an idle cluster"] += 1
            continue
        faults = faults_of(cluster, options, answer, starts[answer["id"]], is_idle, counts)
        if faults:
            failures.append(
                {
                    "seed": seed,
                    "fault": faults[0],
                    "request": " ".join(words_of(options)),
                    "got": starts[answer["id"]],
                    "is_idle": is_idle,
                    "conf": cluster.conf,
                }
            )
    return counts, failures


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first", type=int, default=1, help="the first seed")
    parser.add_argument("--seeds", type=int, default=10, help=f"how many, of {REQUESTS} requests each")
    arguments = parser.parse_args()
    counts = Counter(failures=0)
    with ProcessPoolExecutor() as pool:
        for some, failures in pool.map(judge, range(arguments.first, arguments.first + arguments.seeds)):
            counts.update(some, failures=len(failures))
            for failure in failures:
                print(json.dumps(failure))
    print("; ".join(f"{name}: {count}" for name, count in counts.items()), file=sys.stderr)
    return 1 if counts["failures"] or not counts["started on a busy cluster"] else 0


if __name__ == "__main__":
    sys.exit(main())
