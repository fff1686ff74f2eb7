"""From a host's record to what a rollback brings back."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from typing import Any

from ...module_utils._host.journal import FORMAT
from .._core.records import refuse_newer

Entry = Mapping[str, Any]


def last_run(entries: Sequence[Entry]) -> dict[str, str]:
    """How things were before the last run that replaced any. Rollbacks do not count, so a second one does nothing."""
    changes = [entry for entry in _changes(entries) if entry.get("job") == "apply"]
    was: dict[str, str] = {}
    for entry in reversed(changes):
        if entry.get("run") == changes[-1].get("run"):
            was |= entry["was"]
    return was


def last_change(entries: Sequence[Entry], key: str, now: str | None) -> dict[str, str]:
    """The same for one thing, however long ago it changed."""
    for entry in reversed([entry for entry in _changes(entries) if key in entry["was"]]):
        if entry.get("job") != "apply":
            if entry.get("outcome") == "done":
                break
        elif entry["was"][key] != now:
            return {name: value for name, value in entry["was"].items() if name in (key, "flavor")}
    return {}


def lock_of(entries: Sequence[Entry], key: str, generation: str) -> str | None:
    """The id of the lock that an environment's generation had when a build replaced it."""
    for entry in reversed(_changes(entries)):
        steps = entry.get("steps") if entry["was"].get(key) == generation else None
        for step in (each for each in steps if isinstance(each, Mapping)) if isinstance(steps, list) else ():
            record = (
                step["record"]
                if step.get("record") and isinstance(step["record"], Mapping)
                else _record_from_words(step)
            )
            if record.get("environment") == key.partition("-")[2] and isinstance(record.get("lock_before"), str):
                return str(record["lock_before"])
    return None


def _record_from_words(step: Entry) -> dict[str, str]:
    """Migrate a step that has no `record`. In the journal of release 0.2, only the words tell what was built."""
    name = re.match(r"build ([^\s,]+)(,|$)", str(step.get("title")))
    lock = re.search(r"\block ([0-9a-f]{12})\b", str(step.get("before")))
    return {"environment": name[1], "lock_before": lock[1]} if name and lock else {}


def _changes(entries: Sequence[Entry]) -> list[Entry]:
    """A role's last line tells what it did. Where it was cut off, its first line tells what it may have done."""
    runs: list[Entry] = []
    for entry in entries:
        refuse_newer(entry, FORMAT, "this host's journal")
        if entry.get("outcome") == "cut off" or not isinstance(entry.get("was"), Mapping):
            continue
        same = [at for at, each in enumerate(runs) if all(each.get(key) == entry.get(key) for key in ("run", "role"))]
        if entry.get("outcome") != "started" and same and runs[same[-1]].get("outcome") == "started":
            del runs[same[-1]]
        runs.append(
            {**entry, "was": {key: value for key, value in entry["was"].items() if isinstance(value, str | None)}}
        )
    return [entry for entry in runs if entry["was"]]
