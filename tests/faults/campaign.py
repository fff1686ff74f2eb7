"""Many trials, kept in one file that has a line of JSON for each. Several processes may work on the same file."""

import fcntl
import json
import re
import time
from dataclasses import asdict, replace
from pathlib import Path

from tests.hosts import LabError

from .schedule import Trial
from .subjects import SUBJECTS
from .trials import trier


def read(*paths):
    return [Trial(**json.loads(line)) for path in paths for line in Path(path).read_text().splitlines()]


def run(trials, path):
    """Runs the trials that the file does not have yet. A subject that another process has taken is left to it."""
    with open(path, "ab", buffering=0) as stream, open(f"{path}.lock", "w") as claims:
        for number, subject in enumerate(SUBJECTS):
            if not (own := [trial for trial in trials if trial.subject == subject]):
                continue
            try:
                fcntl.lockf(claims, fcntl.LOCK_EX | fcntl.LOCK_NB, 1, number)
            except OSError:
                continue
            done = {trial.seed for trial in read(path)}
            for trial in attempts([trial for trial in own if trial.seed not in done]):
                stream.write(f"{json.dumps(asdict(trial))}\n".encode())
                verdict = f"VIOLATION: {trial.violation.splitlines()[0]}" if trial.violation else trial.outcome
                print(f"{trial.seed} {trial.operation}, {trial.kind}, {trial.seconds:g} s: {verdict}", flush=True)


def attempts(waiting):
    """Yields each of one subject's trials when it has ended."""
    while waiting:
        with trier(waiting[0].subject) as made:
            while waiting:
                trial = waiting.pop(0)
                if not trial.point and trial.operation not in made.points:
                    made.rehearse(trial.operation)
                again = replace(trial, seed=f"{trial.seed}+")
                began, usable = time.monotonic(), True
                try:
                    made.attempt(trial)
                except (AssertionError, LabError, TimeoutError) as error:
                    trial.violation, usable = str(error) or repr(error), _leaves_a_start(error, made.bench.saved)
                trial.seconds = round(time.monotonic() - began, 1)
                yield trial
                if trial.outcome == "missed" and not (trial.violation or again.point or trial.seed.endswith("++")):
                    waiting.insert(0, again)  # at another point
                if not usable:
                    break


def _leaves_a_start(error, saved):
    """Whether the next trial can use this host: it does not hang, and its disks are saved or only a message was bad."""
    return isinstance(error, AssertionError) and bool(saved or re.match("the cause|a traceback", str(error)))
