"""Seeded clusters and requests for footprints.py: every size option, under every partition setting."""

from dataclasses import dataclass, field


@dataclass
class Cluster:
    conf: list = field(default_factory=list)
    kinds: dict = field(default_factory=dict)  # Of each node.
    partitions: dict = field(default_factory=dict)  # The nodes of each.
    parameters: str = ""


def add_nodes(cluster, dice, letter, release):
    sockets, cores, threads = dice.choice([1, 2, 2]), dice.choice([2, 4, 4, 6]), dice.choice([1, 1, 2])
    cpus = sockets * cores * threads
    gres = dice.choice(["", "gpu:2", "gpu:4", "gpu:a100:4", "gpu:a100:2,gpu:t4:2", "gpu:4,nic:2"])
    kind = {"cpus": cpus, "threads": threads, "memory": cpus * dice.choice([1000, 2000, 4000]), "gres": gres}
    nodes = [f"{letter}{i}" for i in range(1, dice.randint(3, 5))]
    line = f"NodeName={','.join(nodes)} Sockets={sockets} CoresPerSocket={cores} ThreadsPerCore={threads}"
    line += f" RealMemory={kind['memory']} TmpDisk={dice.choice([100, 1000])} Weight={dice.choice([1, 1, 5])}"
    # Before 23.11 it is slurmd that picks the system's cores, and the simulator has none.
    kept = " CoreSpecCount=1" if release >= 2311 and sockets > 1 else ""
    line += f" Gres={gres}" * bool(gres) + dice.choice([""] * 6 + [" MemSpecLimit=500", kept])
    kind["has_system_core"] = "CoreSpecCount" in line
    cluster.conf.append(line)
    cluster.kinds.update(dict.fromkeys(nodes, kind))
    return nodes


def partition_settings(dice, release, parameters):
    choices = [
        ["OverSubscribe=EXCLUSIVE", "OverSubscribe=YES:2", "ExclusiveUser=YES"],
        ["DefMemPerCPU=300", "DefMemPerCPU=900", "DefMemPerNode=1500"],
        ["MaxMemPerCPU=1000", "MaxMemPerCPU=1500", "MaxMemPerNode=6000"],
        ["DefMemPerGPU=1200"],
        ["DefCpuPerGPU=2", "DefCpuPerGPU=3"],
        ["MinNodes=2", "MaxNodes=2", "MaxNodes=3"],
        ["MaxCPUsPerNode=4", "MaxCPUsPerNode=6"] + ["MaxCPUsPerSocket=2"] * (release >= 2311),
        ["LLN=YES"] + ["SelectTypeParameters=CR_Socket_Memory"] * (parameters == "CR_Core_Memory"),
    ]
    return [dice.choice(some) for some in choices if dice.random() < 0.15]


def make_cluster(dice, release):
    cluster = Cluster()
    cluster.parameters = dice.choice(
        ["CR_Core_Memory"] * 5
        + ["CR_CPU_Memory", "CR_CPU_Memory", "CR_Core", "CR_Socket_Memory"]
        + ["CR_Core_Memory,CR_ONE_TASK_PER_CORE", "CR_Core_Memory,CR_Pack_Nodes"]
    )
    cluster.conf += [
        "ClusterName=sized",
        "SlurmctldHost=localhost",
        "SelectType=select/cons_tres",
        f"SelectTypeParameters={cluster.parameters}",
        "GresTypes=gpu,nic",
        "SchedulerParameters=batch_sched_delay=0,sched_min_interval=0,bf_interval=-1",
        "MinJobAge=2",
        f"AllowSpecResourcesUsage={dice.choice(['YES', 'NO'])}",
        dice.choice(["DefMemPerCPU=500"] * 4 + ["DefMemPerNode=1000", ""]),
    ]
    racks = [add_nodes(cluster, dice, letter, release) for letter in "abc"]
    everything = [node for rack in racks for node in rack]
    cluster.conf.append(f"PartitionName=filler Nodes={','.join(everything)}")
    for number in range(12):
        nodes = dice.choice([*racks, *racks, racks[0] + racks[1], everything])
        settings = " ".join(partition_settings(dice, release, cluster.parameters))
        cluster.partitions[f"p{number}"] = nodes
        cluster.conf.append(f"PartitionName=p{number} Nodes={','.join(nodes)} {settings}")
    return cluster


def gpu_options(dice, gres, options):
    count = f"{dice.choice(['', '', 'a100:']) if 'a100' in gres else ''}{dice.choice([1, 1, 2, 2, 3, 4])}"
    way = dice.choice(
        ["gres"] * 3 + ["gpus"] * 3 + ["gpus-per-node", "gpus-per-task", "gpus-per-socket", "both"]
    )
    if way == "both":
        options |= {
            "gpus": dice.choice([2, 4]),
            dice.choice(["gpus-per-node", "gpus-per-task"]): dice.choice([1, 2]),
        }
    else:
        options[way] = f"gpu:{count}" if way == "gres" else count
    if way == "gpus-per-socket":
        options["sockets-per-node"] = dice.choice([1, 2])
    if way == "gpus-per-task":
        options.setdefault("ntasks", dice.randint(1, 4))
    if "nic" in gres and dice.random() < 0.3:
        options["gres"] = ",".join(filter(None, [options.get("gres"), "nic:1"]))
    if "cpus-per-task" not in options and dice.random() < 0.2:
        options["cpus-per-gpu"] = dice.randint(1, 3)
    if way in ("gres", "gpus") and "ntasks-per-node" not in options and dice.random() < 0.1:
        options["ntasks-per-gpu"] = dice.randint(1, 3)
    if not options.keys() & {"mem", "mem-per-cpu"} and dice.random() < 0.2:
        options["mem-per-gpu"] = dice.choice([500, 3000])
    if dice.random() < 0.05:
        options["gres-flags"] = dice.choice(["enforce-binding", "disable-binding"])


def make_request(dice, cluster, release):
    """Gives sbatch's options, with None for a flag."""
    partition = dice.choice(list(cluster.partitions))
    nodes = cluster.partitions[partition]
    kind = cluster.kinds[dice.choice(nodes)]
    options = {"partition": partition}

    def sometimes(chance, *alternatives):
        if dice.random() < chance:
            name, values = dice.choice(alternatives)
            options[name] = dice.choice(values)

    sometimes(0.4, ("nodes", [1, 1, 2, 2, 3, "1-2", "1-3", "2-4"]))
    sometimes(0.5, ("ntasks", [1, 2, 3, 4, 5, 6, 8, 12, kind["cpus"], kind["cpus"] + 1]))
    sometimes(0.15, ("ntasks-per-node", [1, 2, 3, 4]))
    sometimes(0.3, ("cpus-per-task", [1, 2, 2, 3, 4]))
    sometimes(0.5, ("mem", [0, 500, 2000, 5000, 9000]), ("mem-per-cpu", [200, 1000, 2500, 5000]))
    sometimes(0.05, ("mincpus", [2, 3, 6]))
    sometimes(0.1, ("exclusive", [None, None, None, "user"]), ("oversubscribe", [None]))
    sometimes(
        0.15,
        ("hint", ["nomultithread", "multithread", "compute_bound", "memory_bound"]),
        ("threads-per-core", [1, 1, 2]),
        ("ntasks-per-core", [1, 1, 2]),
    )
    sometimes(0.05, ("ntasks-per-socket", [1, 2]))
    if "hint" not in options:
        sometimes(0.05, ("sockets-per-node", [1, 2]), ("cores-per-socket", [1, 2, 4]))
    sometimes(0.04, ("spread-job", [None]))
    sometimes(0.04, ("use-min-nodes", [None]))
    sometimes(0.03, ("overcommit", [None]))
    sometimes(0.02, ("core-spec", [1]), ("thread-spec", [1]))
    sometimes(0.02, ("tmp", [500]), ("contiguous", [None]))
    sometimes(0.03, ("distribution", ["cyclic", "block:block", "block,Pack", "block,NoPack"]))
    sometimes(0.06, ("nodelist", [nodes[0], ",".join(nodes[-2:])]), ("exclude", [nodes[0]]))
    if kind["gres"] and dice.random() < 0.5:
        gpu_options(dice, kind["gres"], options)
    if release == 2411 and options.keys() & {"gpus", "gpus-per-task"}:
        options.pop("spread-job", None)  # Stock 24.11 crashes on that.
    return options
