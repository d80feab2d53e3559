"""Guarantees beside stock Slurm, on virtual time.

Usage: virtual.py use|loss|work [DAYS]
  use    How busy the cluster is, with `lend_to` and without any guarantee.
  loss   The work that is lost to preemption, with `lend_to`, with a QOS that preempts, and with neither.
  work   The controller's processor time, with guarantees and without.
"""

import random
import resource
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent / "judge"))
from simulate import records_of

DAY = 86400
HOLDERS = ("ana", "ben", "cleo", "amy", "fay")
COMMON = [
    "ClusterName=bench",
    "SlurmctldHost=localhost",
    "SelectType=select/cons_tres",
    "SelectTypeParameters=CR_Core_Memory",
    "DefMemPerCPU=500",
    "GresTypes=gpu",
    "MaxArraySize=100000",
    "MaxJobCount=200000",
    "AccountingStorageType=accounting_storage/slurmdbd",
    "AccountingStorageEnforce=associations,limits,qos",
]
# For each kind of guarantee: how much a node has, its name in a QOS, and a job of some size.
KINDS = {
    "count": (1, "node", lambda size: {"nodes": size, "exclusive": True}),
    "cpus": (8, "cpu", lambda size: {"ntasks": size}),
    "gpus": (4, "gres/gpu", lambda size: {"gpus": str(size)}),
}


class Workload:
    def __init__(self, days):
        self.dice, self.jobs, self.stop = random.Random(1), [], int(days * DAY)

    def add(self, at, user, hours, options, tasks=None):
        """It runs for up to twice so many hours. With `tasks` it is an array."""
        runs = {str(task): self.dice.randint(60, int(7200 * hours)) for task in range(tasks or 1)}
        job = {"at": int(at), "user": user, "parts": [{"time": int(120 * hours) + 1, **options}]}
        self.jobs.append(job | ({"runs": runs, "array": f"0-{tasks - 1}"} if tasks else {"runs": runs["0"]}))

    def add_stream(self, user, hours, busy, sizes, options_of):
        """Jobs at random times, which keep so much busy on average."""
        at = 0
        while (at := at + self.dice.expovariate(busy / (3600 * hours * sum(sizes) / len(sizes)))) < self.stop:
            self.add(at, user, hours, options_of(self.dice.choice(sizes)))

    def case(self, conf, guarantees, qos):
        jobs = [job | {"tag": tag} for tag, job in enumerate(sorted(self.jobs, key=lambda job: job["at"]))]
        policy = {"version": 1} | ({"guarantees": guarantees} if guarantees else {})
        case = {"conf": COMMON + conf, "topology": [], "policy": policy, "qos": qos}
        return case | {"jobs": jobs, "events": [], "stop": self.stop}


def lending_case(kind, design, days, is_crowded):
    """16 nodes, with a quarter each for two holders who use half of it. There is always a backlog of
    preemptible jobs. Ordinary ones have a backlog too, or else keep a third of the cluster busy."""
    per_node, tres, options_of = KINDS[kind]
    quarter, work = 4 * per_node, Workload(days)
    sizes = (1, 2) if kind == "count" else (1, 2, per_node, 2 * per_node)
    for user in HOLDERS[:2]:
        qos = {"qos": user} if design == "qos" else {}
        work.add_stream(user, 2, quarter / 2, sizes, lambda size, qos=qos: options_of(size) | qos)
    tasks = int(days * 10 * 16 * per_node) + 200
    work.add(1, "eve", 4, options_of(1) | {"qos": "spare"}, tasks)
    if is_crowded:
        work.add(1, "dev", 4, options_of(2), tasks // 2)
    else:
        work.add_stream("dev", 4, 16 * per_node / 3, sizes, options_of)
    conf = [
        "NodeName=n[1-16] CPUs=8 RealMemory=8000" + " Gres=gpu:4" * (kind == "gpus"),
        "PartitionName=main Nodes=ALL Default=YES",
        "PreemptType=preempt/qos",
        "PreemptMode=CANCEL",
        "SchedulerParameters=bf_max_job_array_resv=2,preempt_youngest_first",
    ]
    qos = [{"name": "normal", "preempt": "spare"}, {"name": "spare"}]
    qos += [{"name": user, "preempt": "spare,normal", "grptres": f"{tres}={quarter}"} for user in HOLDERS[:2]]
    guarantees = {user: {"users": [user], kind: quarter, "lend_to": "spare"} for user in HOLDERS[:2]}
    return work.case(conf + ["AccountingStorageTRES=gres/gpu"], guarantees if design == "steward" else {}, qos)


def run_lending(kind, design, days, is_crowded):
    """The part of the cluster's time that was used, and the part that was lost to preemption."""
    case = lending_case(kind, design, days, is_crowded)
    running, doomed, used, lost = {}, set(), 0, 0
    for record in records_of(case, stock=design != "steward", timeout=None, look_every=10 * DAY):
        if record["is"] == "start":
            size = sum(1 if kind == "count" else got[kind] for got in record["nodes"].values())
            running[record["id"]] = record["at"], size
        elif record["is"] == "preemption":
            doomed.add(record["id"])
        elif record["is"] == "end" and record["id"] in running:
            at, size = running.pop(record["id"])
            used += (record["at"] - at) * size
            lost += (record["at"] - at) * size * (record["id"] in doomed)
    used += sum((case["stop"] - at) * size for at, size in running.values())
    whole = case["stop"] * 16 * KINDS[kind][0]
    return used / whole, lost / whole


def run_work(guarantees, is_stock, days):
    """500 nodes with a queue. A quarter of the CPUs is guaranteed, and the holders use half of that."""
    work, sizes, share = Workload(days), (1, 2, 4, 8, 16), 1000 // guarantees
    for _ in range(750):
        work.add(1, "dev", 4, {"ntasks": work.dice.choice(sizes)})
    work.add_stream("dev", 4, 3500, sizes, KINDS["cpus"][2])
    for user in HOLDERS[:guarantees]:
        work.add_stream(user, 4, share / 2, sizes, KINDS["cpus"][2])
    conf = ["NodeName=n[1-500] CPUs=8 RealMemory=8000", "PartitionName=main Nodes=ALL Default=YES"]
    held = {user: {"users": [user], "cpus": share} for user in HOLDERS[:guarantees]}
    case = work.case(conf + ["SchedulerParameters=bf_max_job_test=30"], held, [{"name": "normal"}])
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    records_of(case, stock=is_stock, timeout=None, look_every=10 * DAY, asks_again=True, events=[])
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def compare(pool, part, kind, days, is_crowded):
    # Under a backlog of ordinary jobs and without a guarantee, the holders wait and nothing is lost.
    baselines = ["stock"] if part == "use" else ["qos"] if is_crowded else ["qos", "stock"]
    runs = [pool.submit(run_lending, kind, design, days, is_crowded) for design in ["steward", *baselines]]
    ours, *others = (run.result()[part == "loss"] for run in runs)
    setting = "with a backlog of ordinary jobs" if is_crowded else "with few ordinary jobs"
    for name, other in zip(baselines, others):
        print(f"{kind}, {setting}: {name} {other:.2%}, Steward {ours:.2%}, {ours / other:.3f} times", flush=True)


def main():
    part = sys.argv[1]
    days = float(sys.argv[2]) if len(sys.argv) > 2 else 1 if part == "work" else 7
    with ProcessPoolExecutor(2) as pool:
        if part == "work":
            for count in 1, 5:
                stock, ours = pool.map(run_work, [count] * 2, (True, False), [days] * 2)
                print(f"{count} guarantees: stock {stock:.1f} s, Steward {ours:.1f} s, {ours / stock:.2f} times")
            return
        for is_crowded in (True,) if part == "use" else (True, False):
            for kind in KINDS:
                compare(pool, part, kind, days, is_crowded)


if __name__ == "__main__":
    main()
