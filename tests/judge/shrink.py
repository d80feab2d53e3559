"""Cuts a failing case down to what its failure needs."""

import json

from verdict import verdict_on


def without_spans(items):
    """The list without each half, then without each quarter, down to each item."""
    width = len(items)
    while width:
        width //= 2
        for start in range(0, len(items), max(width, 1)):
            yield items[:start] + items[start + max(width, 1) :]
        if width == 1:
            return


def halved(job):
    first, last = map(int, job["array"].split("-"))
    last = (first + last) // 2
    runs = job["runs"]
    if isinstance(runs, dict):
        runs = {task: seconds for task, seconds in runs.items() if int(task) <= last}
    return job | {"array": f"{first}-{last}", "runs": runs}


def smaller_cases(case):
    for key in ("events", "jobs"):
        for rest in without_spans(case[key]):
            yield case | {key: rest}
    for number, job in enumerate(case["jobs"]):
        if "array" in job and halved(job) != job:
            yield case | {"jobs": [*case["jobs"][:number], halved(job), *case["jobs"][number + 1 :]]}
    policy = case["policy"]
    for key in ("rules", "flavors"):
        if key in policy:
            yield case | {"policy": {other: value for other, value in policy.items() if other != key}}
    guarantees = policy.get("guarantees", {})
    for name in guarantees if len(guarantees) > 1 else ():
        yield case | {
            "policy": policy | {"guarantees": {other: g for other, g in guarantees.items() if other != name}}
        }


def shrunk(case, kind):
    while smaller := next((each for each in smaller_cases(case) if kind in verdict_on(each)[0]), None):
        case = smaller
    return case


def text_of(case):
    """JSON, with a line for each item of a list."""

    def value_of(value):
        if isinstance(value, list) and value:
            return "[\n" + ",\n".join("    " + json.dumps(item) for item in value) + "\n  ]"
        return json.dumps(value)

    return "{\n" + ",\n".join(f'  "{key}": {value_of(value)}' for key, value in case.items()) + "\n}\n"
