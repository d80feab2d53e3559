"""Gives a case's owners and guarantees the terms of real deals. Its workload still suits them."""

import copy
import re

from people import GROUP_OF, account_of, qos_of
from world import KINDS, date_of

UNITS = {"count": 1, "gpus": 1, "cpus": 2, "memory": 1000}


class Dealer:
    def __init__(self, site, workload):
        self.site, self.workload, self.policy = site, workload, site.policy
        self.pick, self.chance = site.pick, site.chance
        self.guarantees = site.policy.get("guarantees", {})

    def dates(self):
        since = self.site.dice.randrange(200, 800)
        until = since + self.pick(200, 500)
        return self.pick(
            {"since": date_of(since)}, {"until": date_of(until)}, {"since": date_of(since), "until": date_of(until)}
        )

    def parts_of(self, group):
        return [part for job in self.workload.jobs if GROUP_OF[job["user"]] == group for part in job["parts"]]

    def need_qos(self, group):
        """The group's own QOS, which is like `normal`. Most of its jobs name it."""
        rows, name = self.site.qos, qos_of(group)
        if not any(row["name"] == name for row in rows):
            for row in rows:
                if "normal" in row.get("preempt", ""):
                    row["preempt"] += "," + name
            rows.append(rows[0] | {"name": name})
            for job in self.workload.jobs:
                if GROUP_OF[job["user"]] == group and self.chance(0.85):
                    job["parts"] = [{"qos": name} | part for part in job["parts"]]
        return next(row for row in rows if row["name"] == name)

    def change_holder(self, user, entries):
        group, entry = account_of(user), entries[0]
        is_only = len(entries) == 1
        if is_only and "groups" in self.policy.get("owners", {}).get(group, ()) and self.chance(0.6):
            for key in ("users", "groups", "accounts"):
                entry.pop(key, None)
            entry["owner"] = group
        elif self.site.qos and self.chance(0.6):
            row, is_alone = self.need_qos(group), entry["from"] in ("main", "gpu") and is_only and self.chance(0.7)
            for each in entries:
                each["qos"] = row["name"]
            for key in ("users", "groups", "accounts") if is_alone else ():
                entry.pop(key, None)
            if is_only and "cpus" in entry and "gpus" not in entry and self.chance(0.5):
                row["grptres"] = f"cpu={entry.pop('cpus')}" + (f",mem={entry.pop('memory')}" if "memory" in entry else "")

    def give_types(self):
        rack = self.site.racks["gpu"]
        half = rack.gpus // 2
        self.site.conf[:] = [re.sub(r"Gres=gpu:\d+", f"Gres=gpu:old:{half},gpu:new:{half}", line) for line in self.site.conf]
        for name, entry in self.guarantees.items():
            if "gpus" not in entry or not self.chance(0.8):
                continue
            kind = self.pick("old", "new")
            entry["gpus"] = {kind: max(1, entry["gpus"] // 2)}
            for part in self.parts_of(GROUP_OF[name.split("-")[0]]):
                if "gpus" in part and self.chance(0.85):
                    part["gpus"] = f"{kind}:{max(1, int(part['gpus']) // 2)}"
        for part in self.parts_of(None):
            if part.get("gpus") == "1" and self.chance(0.3):
                part["gpus"] = self.pick("old:1", "new:1")

    def change_terms(self, entry):
        amounts = {kind: entry[kind] for kind in KINDS if isinstance(entry.get(kind), int)}
        first = {kind: amount // (2 * UNITS[kind]) * UNITS[kind] for kind, amount in amounts.items()}
        if first and all(first.values()) and not isinstance(entry.get("gpus"), dict) and self.chance(0.3):
            rest = {kind: entry.pop(kind) - first[kind] for kind in amounts}
            entry["purchases"] = [first | self.pick({}, self.dates()), rest | self.dates()]
        elif self.chance(0.25):
            entry.update(self.dates())
        if self.chance(0.3):
            entry["ceiling"] = True
        if self.chance(0.12):
            entry["mode"] = "audit"

    def adopt_partitions(self, name, owner):
        nodes = owner.pop("nodes").split(",")
        owner.pop("max_time", None)
        owner["partition"] = [name, name + "-more"]
        for partition, hosts in zip(owner["partition"], (nodes[:1], nodes[1:])):
            self.site.conf.append(
                f"PartitionName={partition} Nodes={','.join(hosts)} AllowGroups={name} MaxTime=600 PriorityTier=9 PreemptMode=OFF"
            )

    def change_owner(self, name, owner):
        """Nothing is guaranteed on its nodes, or to its name."""
        classes, nodes = self.policy["classes"], owner["nodes"].split(",")
        if "groups" in owner and len(nodes) > 1 and self.chance(0.2):
            self.adopt_partitions(name, owner)
            return
        if self.chance(0.4):
            del owner["nodes"]
            owner["purchases"] = [{"nodes": node} | self.pick({}, self.dates(), self.dates()) for node in nodes]
        elif name != "science" and self.chance(0.3):
            owner.update(self.dates())
        if self.chance(0.4):
            owner["lend_to"] = [each for each in ("short", "spare") if each in classes and self.chance(0.5)]
        if "spare" in classes and self.chance(0.4):
            owner["grace"] = "45s"
        if self.chance(0.4):
            owner.pop("groups", None)
            owner.pop("accounts", None)
            if self.site.qos and self.chance(0.5):
                owner["qos"] = self.need_qos(name)["name"]
            else:
                owner["users"] = [user for user, group in GROUP_OF.items() if group == name]

    def add_edit(self):
        policy = copy.deepcopy(self.policy)
        entry = self.pick(*policy["guarantees"].values())
        if self.chance(0.5):
            entry["ceiling"] = not entry.get("ceiling")
        else:
            entry["mode"] = "enforce" if "mode" in entry else "audit"
        self.workload.events.append({"at": self.workload.moment(), "do": "edit", "policy": policy})

    def run(self):
        for user in GROUP_OF:
            entries = [entry for name, entry in self.guarantees.items() if name.startswith(user + "-")]
            if entries:
                self.change_holder(user, entries)
        if "gpu" in self.site.racks and not self.site.racks["gpu"].has_shards and self.chance(0.8):
            self.give_types()
        for entry in self.guarantees.values():
            self.change_terms(entry)
        for name, owner in self.policy.get("owners", {}).items():
            if not any(name in (entry["from"], entry.get("owner")) for entry in self.guarantees.values()):
                self.change_owner(name, owner)
        if "spare" in self.policy.get("classes", ()) and self.chance(0.4):
            self.policy["classes"]["spare"]["automatic"] = True
        if self.chance(0.2):
            self.policy["notice"] = "3m"
        if self.chance(0.3):
            self.policy["include"] = "lab-*.yaml"
        self.workload.events[:] = [event for event in self.workload.events if event["do"] != "edit"]
        if self.guarantees and self.chance(0.2):
            self.add_edit()
