"""Nobody runs where the policy keeps them out, or with more than a rule allows."""

from people import is_member
from promises import Promise
from world import dates_in, is_in_force, minutes_of


class Access(Promise):
    def after(self, record):
        if record["is"] != "start":
            return
        job, policy = self.world.running[record["id"]], self.world.case["policy"]
        owners = policy.get("owners", {})
        end = self.world.now + 60 * record["minutes"]
        coming = [date for date in dates_in(owners.values(), "since") if self.world.now < date < end - 1]
        for name, owner in owners.items() if not self.world.is_unsettled else ():
            nodes = self.nodes_of(owner, self.world.now)
            self.judge_stay("runs-where-kept-out", job, name, nodes, self.world.now)
            for date in filter(self.world.is_within_notice, coming) if "reservation" not in job.options else ():
                arriving = self.nodes_of(owner, date) - self.nodes_of(owner, date - 1)
                self.judge_stay("stays-past-purchase", job, name, arriving, date)
            if nodes & job.nodes.keys() and job.partitions[0].startswith("spare") and "spare" in policy["classes"]:
                grace = "spare-" + owner["grace"] if "grace" in owner else "spare"
                self.judge("wrong-grace", job.partitions == [grace], f"{job} borrows {name}'s nodes in {job.partitions[0]}")
        if (
            "flavors" in policy
            and "reservation" not in job.options
            and any(self.world.nodes[node]["gpus"] for node in job.nodes)
        ):
            self.judge(
                "runs-where-kept-out:only-for",
                job.total("gpus") > 0 or any(got["shared_gpus"] for got in job.nodes.values()),
                f"{job} starts on a node that is only for GPU jobs",
            )
        got = {
            "cpus": job.total("cpus"),
            "gpus": job.total("gpus"),
            "nodes": len(job.nodes),
            "time": record["minutes"],
        }
        for rule in policy.get("rules", ()):
            field, _, bound = rule["when"].split()
            most = minutes_of(bound) if field == "time" else int(bound)
            self.judge(
                f"exceeds-rule:{field}",
                got[field] <= most,
                f"{job} gets {got[field]}, and a rule refuses {rule['when']}",
            )

    def nodes_of(self, owner, time):
        if "partition" in owner:
            return {node for name in owner["partition"] for node in self.world.partitions[name]["nodes"]}
        purchases = owner.get("purchases", [owner]) if is_in_force(owner, time) else ()
        return {node for each in purchases if is_in_force(each, time) for node in each["nodes"].split(",")}

    def judge_stay(self, kind, job, name, nodes, time):
        if nodes & job.nodes.keys():
            minutes, allowed = job.record["minutes"], self.minutes_allowed(job, name, time)
            sentence = f"{job} starts on {name}'s nodes of {time} s for {minutes} minutes, and may have {allowed}"
            self.judge(kind, minutes <= allowed, sentence)

    def minutes_allowed(self, job, name, time):
        policy = self.world.case["policy"]
        owners = policy["owners"]
        own = [
            each
            for each, owner in owners.items()
            if is_member(job.user, owner, job.record["qos"]) and is_in_force(owner, time)
        ]
        is_affiliated = name in own or any(owners[each].get("parent") == name for each in own)

        def is_open(class_name, job_class):
            is_lent = job_class["runs_on"] == "any" and class_name in owners[name].get("lend_to", [class_name])
            if "preempt" in job_class:
                return is_lent and job.partitions[0].startswith(class_name)
            return is_lent or is_affiliated

        limits = [each["max_time"] for class_name, each in policy["classes"].items() if is_open(class_name, each)]
        if name in own and "max_time" in owners[name]:
            limits.append(owners[name]["max_time"])
        return max(map(minutes_of, limits), default=0)
