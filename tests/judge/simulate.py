"""Runs a case on the real controller, and gives Slurm's records of it.

A case is plain JSON, so that it can be kept. Its times count from zero.
  conf, topology   The lines of slurm.conf and topology.conf.
  policy           The policy. With `include`, each owner and guarantee gets a file of its own.
  qos              Rows of `sacctmgr show qos`; absent if the site has no database.
  jobs, events     As in docs/simulator.md. An event may also be {"do": "edit", "policy": ...}.
  stop             When the run ends.
  repeats          If true, the case runs again, and must not differ.
  sabotage         Another policy, which the controller gets while the judge goes by `policy`.
"""

import json
import os
import subprocess
import tempfile
from pathlib import Path

from people import GROUP_OF, account_of, is_member
from world import START

LOOK_EVERY = 20
INSTALLED = Path(os.environ["SANDBOX"], "steward")
LIBRARIES = [INSTALLED / "lib/slurm-steward/simulator/virtual_time.so", INSTALLED / "lib/status_probe.so"]
TIME_KEYS = ("at", "start", "end")


class BrokenRun(Exception):
    """The controller died or hung, or the case was refused."""


def shifted(item, seconds):
    return {key: value + seconds if key in TIME_KEYS else value for key, value in item.items()}


def run(*command, timeout=300):
    try:
        done = subprocess.run(command, capture_output=True, text=True, timeout=timeout, check=False)
    except subprocess.TimeoutExpired as hang:
        raise BrokenRun("the run does not end") from hang
    if done.returncode != 0:
        raise BrokenRun(done.stderr.strip())
    return done.stdout


def events_of(case, folder):
    events = []
    for number, event in enumerate(case["events"]):
        if event["do"] == "edit":
            (folder / f"edit{number}").write_text(json.dumps({k: v for k, v in event["policy"].items() if k != "include"}))
            event = {**event, "do": "replace", "file": "steward.yaml", "with": f"edit{number}"}
        events.append(event)
    guarantees = case["policy"].get("guarantees", {}).values()
    moments = {job["at"] for job in case["jobs"] if any(is_member(job["user"], g) for g in guarantees)}
    events += [{"at": at, "do": "ask", "function": "steward_status"} for at in moments]
    return [shifted(event, START) for event in sorted(events, key=lambda event: event["at"])]


def scenario_of(case, folder):
    scenario = {
        "start": START,
        "stop": START + case["stop"],
        "look_every": LOOK_EVERY,
        "users": [
            {"name": user, "groups": [user] + [group] * bool(group)} for user, group in GROUP_OF.items()
        ],
        "events": events_of(case, folder),
    }
    if "qos" in case:
        rows = [{"user": user, "account": account_of(user)} for user in GROUP_OF]
        scenario["database"] = {"qos": case["qos"], "associations": rows}
    return scenario


def policy_files(policy):
    sections = ("owners", "guarantees") if "include" in policy else ()
    files = {"steward.yaml": {key: value for key, value in policy.items() if key not in sections}}
    for section in sections:
        for name, entry in policy.get(section, {}).items():
            files[f"lab-{len(files):02}.yaml"] = {section: {name: entry}}
    return {name: [json.dumps(content)] for name, content in files.items()}


def records_of(case, stock=False, timeout=300, **settings):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        files = {
            "slurm.conf": case["conf"],
            "topology.conf": case["topology"],
            **policy_files(case["policy"]),
            "scenario.json": [json.dumps(scenario_of(case, folder) | settings)],
            "jobs.jsonl": [json.dumps(shifted(job, START)) for job in case["jobs"]],
        }
        for file, lines in files.items():
            (folder / file).write_text("".join(line + "\n" for line in lines))
        if not stock:
            (folder / "more.conf").write_text(run("steward", "config", "-f", folder / "slurm.conf"))
        printed = run(Path(os.environ["STEWARD_BUILD"], "tests/drive"), folder, *LIBRARIES, timeout=timeout)
    records = [shifted(json.loads(line), -START) for line in printed.splitlines()]
    for record in records:
        if record["is"] == "look":
            record["reservations"] = [shifted(each, -START) for each in record["reservations"]]
    return records
