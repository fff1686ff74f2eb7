"""How a plan names a lock and its versions."""

from __future__ import annotations

from collections.abc import Collection, Iterator

from ..._artifacts.lock import Lock
from ..._core.findings import some


def lock_label(lock: Lock | None) -> str:
    return f"lock {lock.id}" if lock else "a new lock"


def lock_detail(lock: Lock | None) -> str:
    """Return the line of a step's details that says where its versions come from."""
    if lock is None:
        return "Lock: a new lock is made first, which chooses the exact versions."
    count = len(lock.packages)
    return f"Lock: {lock.id} of {lock.locked}, with {count} package{'' if count == 1 else 's'}."


def package_changes(old: Lock, new: Lock) -> Iterator[str]:
    """Yield the lines of a step's details that say how the packages of two locks differ."""
    before, after = ({each.name: each.version for each in lock.packages} for lock in (old, new))
    names = sorted({*before, *after})
    both = [name for name in names if name in before and name in after]
    changes = {
        "changed": [f"{name} {before[name]} to {after[name]}" for name in both if before[name] != after[name]],
        "added": [f"{name} {after[name]}" for name in names if name not in before],
        "removed": [f"{name} {before[name]}" for name in names if name not in after],
    }
    yield from (f"Packages {how}: {some(packages)}." for how, packages in changes.items() if packages)


def conda_versions(lock: Lock | None, names: Collection[str]) -> str:
    """List the versions that a lock has of these conda packages."""
    return ", ".join(f"{each.name} {each.version}" for each in (lock.conda if lock else ()) if each.name in names)
