"""Makes up an untidy site and its policy."""

import copy
from dataclasses import dataclass, field

from people import account_of

MEMORY_PER_CPU = 500
OWNERS = {"science": "cleo", "physics": "ana", "chemistry": "ben"}


@dataclass
class Rack:
    """Like nodes, with a partition of the same name."""

    name: str
    nodes: list
    cpus: int
    threads: int
    memory: int
    gpus: int = 0
    has_shards: bool = False

    def total(self, kind):
        return len(self.nodes) * (1 if kind == "count" else getattr(self, kind))


@dataclass
class Site:
    dice: object
    release: int
    mood: str
    conf: list = field(default_factory=list)
    topology: list = field(default_factory=list)
    policy: dict = field(default_factory=lambda: {"version": 1})
    qos: list = None
    racks: dict = field(default_factory=dict)
    spare: dict = None  # The options that make a job preemptible.
    urgent: dict = None  # The options that let it preempt ordinary jobs.
    has_licenses: bool = False

    def chance(self, probability):
        return self.dice.random() < probability

    def pick(self, *choices):
        return self.dice.choice(choices)

    @property
    def nodes(self):
        return [node for rack in self.racks.values() for node in rack.nodes]


def add_rack(site, name, count, gpus=0):
    threads = site.pick(1, 1, 2)
    cpus = 8 if gpus else site.pick(4, 8, 8, 12)
    rack = Rack(
        name,
        [f"{name[0]}{name[-1]}{i + 1}" for i in range(count)],
        cpus,
        threads,
        cpus * site.pick(1000, 2000),
        gpus,
        bool(gpus) and site.chance(0.3),
    )
    site.racks[name] = rack
    for number, node in enumerate(rack.nodes):
        features = [("odd", "even")[number % 2]] + ["fast"] * site.chance(0.5)
        site.conf.append(
            f"NodeName={node} Sockets=2 CoresPerSocket={cpus // threads // 2} ThreadsPerCore={threads}"
            f" RealMemory={rack.memory + site.pick(0, 0, 4000)} Weight={site.pick(1, 1, 10)}"
            f" Features={','.join(features)}" + f" Gres=gpu:{gpus}" * bool(gpus) + f",shard:{2 * gpus}" * rack.has_shards
        )


def add_scheduler(site):
    site.conf += [
        "ClusterName=judged",
        "SlurmctldHost=localhost",
        "SelectType=select/cons_tres",
        "SelectTypeParameters=" + site.pick("CR_Core_Memory", "CR_Core_Memory", "CR_Core_Memory,CR_LLN"),
        f"DefMemPerCPU={MEMORY_PER_CPU}",
        "GresTypes=gpu,shard",
        "EnforcePartLimits=" + site.pick("NO", "ANY", "ALL"),
    ]
    if site.chance(0.4):
        site.conf.append("MaxMemPerCPU=1000")
    if site.chance(0.4):
        site.conf.append(
            "SchedulerParameters=" + site.pick("bf_interval=10", "bf_continue,bf_resolution=30", "defer")
        )
    site.conf.append(f"KillWait={site.pick(1, 30)}")
    if site.chance(0.15):
        site.conf.append("OverTimeLimit=1")
    site.has_licenses = site.chance(0.2)
    if site.has_licenses:
        site.conf.append("Licenses=solver:2")


def add_database(site):
    site.qos = [{"name": "normal"}]
    site.conf += [
        "AccountingStorageType=accounting_storage/slurmdbd",
        "AccountingStorageEnforce=associations,limits,qos",
    ]
    if site.chance(0.5):
        site.conf += [
            "PriorityType=priority/multifactor",
            "PriorityWeightAge=1000",
            "PriorityWeightFairshare=10000",
        ]


def add_preemption(site, kind):
    """By partitions or by QOSs. Gives the name that `lend_to` takes."""
    mode, grace = site.pick("CANCEL", "REQUEUE"), site.pick(0, 0, 30, 90)
    site.conf += [f"PreemptType=preempt/{kind}", f"PreemptMode={mode}"]
    if site.chance(0.15):
        site.conf.append("PreemptExemptTime=2:00")
    has_urgent = (site.mood == "urgent" or site.chance(0.3)) and "owners" not in site.policy
    if kind == "qos":
        site.qos[0]["preempt"] = "spare"
        site.qos.append({"name": "spare", "gracetime": f"0:{grace}"})
        site.spare = {"qos": "spare"}
        if has_urgent:
            site.qos.append({"name": "urgent", "preempt": "spare,normal"})
            site.urgent = {"qos": "urgent"}
    elif "owners" in site.policy:
        site.policy["classes"]["spare"] = {
            "max_time": "7d",
            "runs_on": "any",
            "preempt": mode.lower(),
            "grace": f"{grace}s",
        }
        site.spare = {"partition": "spare"}
    else:
        site.conf.append(f"PartitionName=spare Nodes=ALL PriorityTier=1 GraceTime={grace}")
        site.spare = {"partition": "spare"}
        if has_urgent:
            site.conf.append("PartitionName=urgent Nodes=ALL PriorityTier=9 PreemptMode=OFF")
            site.urgent = {"partition": "urgent"}


def add_topology(site):
    kind = site.pick("tree", "islands", "block" if site.release >= 2405 else "tree")
    nodes = site.nodes
    halves = [",".join(nodes[0::2]), ",".join(nodes[1::2])]
    site.conf.append("TopologyPlugin=topology/" + ("block" if kind == "block" else "tree"))
    if kind == "block":
        site.topology = [f"BlockName=b{i} Nodes={half}" for i, half in enumerate(halves)]
        site.topology.append(f"BlockSizes={len(nodes) // 2}")
    else:
        site.topology = [f"SwitchName=s{i} Nodes={half}" for i, half in enumerate(halves)]
        site.topology += ["SwitchName=top Switches=s[0-1]"] * (kind == "tree")


def add_owners(site):
    owners = {}
    for name, user in OWNERS.items():
        add_rack(site, name, site.dice.randint(1, 3))
        members = {"accounts": [account_of(user)]} if site.qos and site.chance(0.3) else {"groups": [name]}
        owners[name] = {**members, "nodes": ",".join(site.racks[name].nodes)}
        if name != "science" and site.chance(0.5):
            owners[name]["parent"] = "science"
    if site.chance(0.5):
        owners["physics"]["max_time"] = "1200m"
    classes = {"long": {"max_time": "600m", "runs_on": "affiliated"}}
    if site.chance(0.8):
        classes["short"] = {"max_time": "30m", "runs_on": "any"}
    site.policy |= {"owners": owners, "classes": classes}


def add_rules(site):
    bounds = {"cpus": site.pick(8, 12, 16), "nodes": site.pick(2, 3), "gpus": site.pick(2, 4), "time": "300m"}
    site.policy["rules"] = [
        {"name": f"most-{name}", "when": f"{name} > {bounds[name]}", "refuse": "too much"}
        for name in site.dice.sample(sorted(bounds), 2)
    ]


def lending(site):
    terms = {}
    if site.spare and site.chance(0.9 if site.mood == "lending" else 0.6):
        terms["lend_to"] = "spare"
    if site.chance(0.3):
        terms["lend_up_to"] = site.pick("5m", "10m")
    return terms


def amount(site, rack, share):
    """About this share of the rack."""
    kinds = site.pick(("count",), ("count",), *[("cpus",)] * 6, ("cpus", "memory"), ("memory",))
    if rack.gpus:
        kinds = site.pick(("gpus",), ("gpus",), ("gpus", "cpus"))
    unit = {"count": 1, "gpus": 1, "cpus": rack.threads, "memory": 1000}
    amounts = {kind: int(rack.total(kind) * share) // unit[kind] * unit[kind] for kind in kinds}
    return amounts if all(amounts.values()) else None


def holder(site, user):
    """Steward takes a guarantee on an owner's nodes only if the owner names its holder in a like way."""
    owner = site.policy.get("owners", {}).get(account_of(user), {})
    by_account = [{"accounts": [account_of(user)]}] * (bool(site.qos) and "groups" not in owner)
    by_user = [{"users": [user]}, {"groups": [account_of(user)]}] * ("accounts" not in owner)
    return site.pick(*by_account, *by_user)


def add_guarantees(site):
    guarantees = {}
    holders = {user: holder(site, user) for user in OWNERS.values()}
    for rack in site.racks.values():
        if rack.name in OWNERS:
            users = [OWNERS[rack.name]] * site.chance(0.3)
        else:
            users = ["ana", "ben"][: site.pick(1, 2, 2 if site.mood == "lending" else 1)]
        for user in users:
            amounts = amount(
                site,
                rack,
                site.dice.uniform(*(0.7, 1) if site.mood == "lending" else (0.35, 0.8)) / len(users),
            )
            if amounts:
                guarantees[f"{user}-{rack.name}"] = {
                    **holders[user],
                    **amounts,
                    "from": rack.name,
                    **lending(site),
                }
    if guarantees:
        site.policy["guarantees"] = guarantees


def edited_policy(site):
    """With one guarantee halved, or lending otherwise."""
    policy = copy.deepcopy(site.policy)
    guarantee = site.pick(*policy["guarantees"].values())
    if site.chance(0.5):
        guarantee.pop("lend_to", None)
        guarantee.pop("lend_up_to", None)
        guarantee.update(lending(site))
    else:
        for kind, unit in {"count": 1, "gpus": 1, "cpus": 2, "memory": 1000}.items():
            if guarantee.get(kind, 0) >= 2 * unit:
                guarantee[kind] = guarantee[kind] // (2 * unit) * unit
    return policy


def make_site(dice, release, mood):
    site = Site(dice, release, mood)
    has_policy = site.chance(0.75 if mood == "mixed" else 0.92)
    preemption = site.pick(
        "partition_prio", "partition_prio", "qos", *[None] * 2 * (mood in ("mixed", "crowded"))
    )
    add_scheduler(site)
    if preemption == "qos" or site.chance(0.3):
        add_database(site)
    add_rack(site, "main", dice.randint(2, 6))
    if site.chance(0.35):
        add_rack(site, "gpu", dice.randint(1, 3), gpus=site.pick(2, 4))
    pools = list(site.racks.values())
    if has_policy and site.chance(0.5 if mood == "mixed" else 0.1):
        add_owners(site)
    if preemption:
        add_preemption(site, preemption)
    for rack in pools:
        is_safe = preemption == "partition_prio" and not site.urgent
        site.conf.append(
            f"PartitionName={rack.name} Nodes={','.join(rack.nodes)} PriorityTier=5 MaxTime=7-0"
            + " Default=YES" * (rack.name == "main")
            + " PreemptMode=OFF" * is_safe
        )
    if site.chance(0.3 if mood == "mixed" else 0.1):
        add_topology(site)
    if has_policy:
        add_guarantees(site)
        if site.chance(0.6 if mood == "mixed" else 0.1):
            add_rules(site)
        if "gpu" in site.racks and site.chance(0.3):
            site.policy["flavors"] = {"cards": {"match": "gpus>=1", "only_for": "gpus>=1"}}
    return site
