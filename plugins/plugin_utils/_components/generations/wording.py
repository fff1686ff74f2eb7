"""How a plan names a lock and its versions."""

from __future__ import annotations

from collections.abc import Collection

from ..._artifacts.lock import Lock


def lock_label(lock: Lock | None) -> str:
    return f"lock {lock.id}" if lock else "a new lock"


def lock_detail(lock: Lock | None) -> str:
    """Return the line of a step's details that says where its versions come from."""
    if lock is None:
        return "Lock: a new lock is made first, which chooses the exact versions."
    count = len(lock.packages)
    return f"Lock: {lock.id} of {lock.locked}, with {count} package{'' if count == 1 else 's'}."


def conda_versions(lock: Lock | None, names: Collection[str]) -> str:
    """List the versions that a lock has of these conda packages."""
    return ", ".join(f"{each.name} {each.version}" for each in (lock.conda if lock else ()) if each.name in names)
