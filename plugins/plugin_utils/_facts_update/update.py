"""Writes what the wheels said into a file of facts."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import fields
from datetime import date
from pathlib import Path

from packaging.version import Version

from .._core.files import replace_at_once
from .._core.findings import GpulabError
from .._core.versions import within
from .._facts import Build, files
from .._facts.base import Entry
from .._facts.schema import problems
from .compare import Change

_FIELDS = {field.name: field.default for field in fields(Build)}
_LAST = ("note", "source")
# What describes one release only, and so is never handed down to the next.
_OWN = ("released", "sass", "ptx", "glibc", "requires", "files", "cudnn_tested", "note", "checked", "source")


def update(path: Path, changes: Sequence[Change], today: date) -> None:
    """Write the changes, replacing the file whole. It is read only now, because a comparison can take an hour."""
    document = files.read(path)
    for change in changes:
        entries: list[Entry] = document.setdefault(change.build.TABLE, [])
        key = {name: getattr(change.build, name) for name in Build.KEY}
        entry = _find(entries, key)
        if entry is None and not change.build.source:  # it follows no other build
            entry = _insert(entries, {name: value for name, value in key.items() if value != _FIELDS[name]})
        if entry is None:
            raise GpulabError(f"{change.label} has gone from {path} meanwhile.", "Run the command again.")
        values = {name: value for name, value in change.values.items() if value != []}
        if change.new and change.build.source:
            inherited = {name: value for name, value in entry.items() if name not in _OWN} | values
            # A release that was only announced, or only at the vendor's, has an entry that may be more exact.
            entry = _find(entries, inherited) or _insert(entries, inherited)
            if "cudnn" in values and within(entry.get("cudnn", "0"), values["cudnn"]):
                del values["cudnn"]
            values |= {"origin": "pypi", "status": values.get("status", "published")}
        sources = [files.cite(document, change.citation, today.isoformat()), *entry.get("source", "").split()]
        merged = entry | values | {"source": " ".join(dict.fromkeys(sources))}
        entry.clear()
        order = [*(each.name for each in fields(change.build) if each.name not in _LAST), *_LAST]
        entry.update((name, merged[name]) for name in order if name in merged)
        if entry.get("status") == "published":
            del entry["status"]

    for cause, _ in problems(document):
        raise GpulabError(f"{path} is left as it was, because {cause}", "Enter that release by hand.")
    try:
        with replace_at_once(path) as stream:
            stream.write(files.dump(document).encode())
    except OSError as error:
        raise GpulabError(f"Cannot write {path}: {error.strerror}.", "Run this in a checkout of gpulab.") from error


def _find(entries: list[Entry], wanted: Entry) -> Entry | None:
    def key(entry: Entry) -> list[object]:
        return [entry.get(name, _FIELDS[name]) for name in Build.KEY]

    return next((entry for entry in entries if key(entry) == key(wanted)), None)


def _insert(entries: list[Entry], values: Entry) -> Entry:
    """Insert a new entry after the last one of its distribution that is no newer."""
    version = Version(values["version"])
    before = [
        at for at, old in enumerate(entries) if old["name"] == values["name"] and Version(old["version"]) <= version
    ]
    entry = dict(values)
    first = next((at for at, old in enumerate(entries) if old["name"] == values["name"]), len(entries))
    entries.insert(max(before, default=first - 1) + 1, entry)
    return entry
