"""Run trials, one line of JSON for each; or count such lines into the table of tests/faults/README.md."""

import argparse
import json
import re
import sys
from dataclasses import asdict
from pathlib import Path

from tests.hosts import LabError

from .faults import EVERY, KINDS
from .subjects import SUBJECTS
from .trials import schedule, trier


def run(subject, seed, only, through):
    trials = schedule(subject, seed)
    if through:  # one trial of each kind
        trials = list({trial.kind: trial for trial in reversed(trials)}.values())[::-1]
    waiting = [trial for trial in trials if not only or {trial.seed.rpartition("/")[2], trial.kind} & set(only)]
    sound = True
    while waiting:
        with trier(subject, {trial.operation for trial in waiting}) as made:
            while waiting:
                trial = waiting.pop(0)
                trial.way = through or "direct"
                try:
                    made.attempt(trial)
                except (AssertionError, LabError, TimeoutError) as error:
                    trial.violation, sound = str(error), False
                print(json.dumps(asdict(trial)), flush=True)
                if trial.violation and not re.match("the cause|a traceback", trial.violation):
                    break  # this host is no start for the next trial
    return sound


def table(paths):
    lines = [json.loads(line) for path in paths for line in Path(path).read_text().splitlines()]
    landed = [trial for trial in lines if trial["outcome"] != "missed"]
    columns = {name: lambda trial, name=name: trial["operation"] == name for name in EVERY}
    columns |= {
        "all": lambda trial: True,
        "through Ansible": lambda trial: trial["way"] != "direct",
        "came through": lambda trial: trial["outcome"] == "came through",
        "violations": lambda trial: bool(trial["violation"]),
    }
    print("| Fault | " + " | ".join(columns) + " |\n|---" + "|--:" * len(columns) + "|")
    for kind in (*KINDS, "**all**"):
        own = [trial for trial in landed if kind in (trial["kind"], "**all**")]
        print(f"| {kind} | " + " | ".join(str(sum(map(test, own))) for test in columns.values()) + " |")
    points = {(trial["operation"], trial["point"]) for trial in landed if trial["point"]}
    print(f"\n{len(points)} different points; {len(lines) - len(landed)} more trials missed.")


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.faults", description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)
    for name in SUBJECTS:
        each = commands.add_parser(name, help=f"try the faults on {name}")
        each.add_argument("seed")
        each.add_argument("only", nargs="*", help="only the trials of these numbers or kinds")
        each.add_argument("--through", choices=("playbook", "gpulab"), help="one trial of each kind, with Ansible")
    commands.add_parser("table", help="count the trials in these files").add_argument("files", nargs="+")
    given = parser.parse_args()
    if given.command == "table":
        return table(given.files)
    return 0 if run(SUBJECTS[given.command], given.seed, given.only, given.through) else 1


sys.exit(main())
