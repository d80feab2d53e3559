"""Nobody runs where the policy keeps them out, or with more than a rule allows."""

from people import is_member
from promises import Promise
from world import minutes_of


class Access(Promise):
    def after(self, record):
        if record["is"] != "start":
            return
        job, policy = self.world.running[record["id"]], self.world.case["policy"]
        for name, owner in policy.get("owners", {}).items():
            if set(owner["nodes"].split(",")) & set(job.nodes):
                allowed = self.minutes_allowed(job, name, policy)
                sentence = (
                    f"{job} starts on {name}'s nodes for {record['minutes']} minutes, and may have {allowed}"
                )
                self.judge("runs-where-kept-out", record["minutes"] <= allowed, sentence)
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

    @staticmethod
    def minutes_allowed(job, name, policy):
        owners = policy["owners"]
        own = [each for each, owner in owners.items() if is_member(job.user, owner)]
        is_affiliated = name in own or any(owners[each].get("parent") == name for each in own)
        limits = [
            job_class["max_time"]
            for class_name, job_class in policy["classes"].items()
            if (
                job.partitions == [class_name]
                if "preempt" in job_class
                else is_affiliated or job_class["runs_on"] == "any"
            )
        ]
        if name in own and "max_time" in owners[name]:
            limits.append(owners[name]["max_time"])
        return max(map(minutes_of, limits), default=0)
