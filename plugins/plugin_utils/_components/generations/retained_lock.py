"""Keeps a host at its own lock: after a rollback, after the inventory's lock failed there, or when a lock was lost."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from typing import Any

from packaging.utils import canonicalize_name
from packaging.version import VERSION_PATTERN

from ..._artifacts.lock import CondaPackage, Lock, PipPackage
from ..._artifacts.lock_store import LockStore
from ..._artifacts.lost_lock import LostLock, way_out
from ..._core.findings import About, Code, Finding, GpulabError, Subject
from ..._hostinfo.host import Host
from .. import holds

_WORD = r"\w[\w.+!-]{0,99}"
_CONDA = re.compile(rf"({_WORD})-({_WORD})-({_WORD})\.json", re.ASCII)
_VERSION = re.compile(VERSION_PATTERN, re.VERBOSE | re.IGNORECASE)
_PIP = re.compile(r"([A-Za-z0-9](?:[\w.]{0,99}[A-Za-z0-9])?)(?:-|==)([\w.+!]{1,99}?)(?:\.dist-info)?", re.ASCII)


@dataclass(frozen=True)
class RetainedLock:
    lock: Lock
    finding: Finding


def lost_lock(host: Host, lock_store: LockStore, name: str) -> LostLock | None:
    """Describe what gpulab installed, if its lock is none of those in use. The result has no settings yet."""
    current = host.prefix.build(name).current
    if not (current and current.lock) or current.lock in (
        lock.id for lock in lock_store.usable(name, host.platform.subdir, None)
    ):
        return None
    conda = [
        CondaPackage(found[1], found[2], found[3], host.platform.subdir, "", "", "", 0)
        for found in map(_CONDA.fullmatch, current.packages)
        if found and f"{found[1]}=={found[2]}" not in current.added
    ]
    # A fork may have the name and the version of the package that it replaced.
    added = set(current.added) - set(current.missing)
    wheels = (*(each for each in current.packages if each.endswith(".dist-info")), *current.missing)
    pip = [
        PipPackage(canonicalize_name(found[1]), found[2], "", "", 0, "pypi")
        for found in map(_PIP.fullmatch, wheels)
        if found and _VERSION.fullmatch(found[2]) and f"{found[1]}=={found[2]}" not in added
    ]
    # Of a package that was removed or replaced, the record does not say who installed it.
    gone = (each.partition("==") for each in current.missing if conda)
    conda += [CondaPackage(name, version, "", host.platform.subdir, "", "", "", 0) for name, _, version in gone]
    return LostLock(
        name, {}, date.today(), host.platform.subdir, None, None, tuple(conda), tuple(pip), lost_id=current.lock
    )


def retained(
    host: Host,
    lock_store: LockStore,
    name: str,
    wish: Mapping[str, Any],
    asked: Sequence[Lock],
    lost: LostLock | None,
    rebuild: bool,
) -> RetainedLock | None:
    """Return the lock that the host stays at, if it does not follow the inventory's.

    `wish` holds the inventory's settings, and `asked` are its locks for them. `lost` is given if the host has the
    framework and the Python that are asked for. It carries the settings if it meets all of them.
    """
    if (hold := holds.of_lock(host, name)) and (
        held := _held(host, lock_store, name, wish, asked, lost, rebuild, hold)
    ):
        return held
    if lost is None:
        return None
    alike = [lock for lock in asked if _same_framework(lock, lost)]
    if not alike:
        message = f"Lock {lost.id}, which it was built from, is not in {lock_store.folder}. It stays as it is."
        fix = f"`gpulab lock` makes it again, if the indexes still have these versions. {way_out(name)}"
        finding = Finding(Code.DRIFT, "warning", message, fix, "the locks", Subject(About.LOCK, name))
        return RetainedLock(lost, finding) if lost.answers(wish) else None
    had = {each.lock for each in host.prefix.build(name).generations}
    if any(not lock.first or lost.id in lock.after or lock.id in had or not lost.changes_in(lock) for lock in alike):
        return None
    why = f"lock {alike[0].id} was made without it, and would change {lost.changes_in(alike[0])}"
    if not lost.answers(wish):
        raise lost.refusal(why)
    message = f"It stays at lock {lost.id}, which it was built from. The inventory's {why}."
    known = lock_store.by_id(name, lost.id)
    finding = Finding(Code.DRIFT, "warning", message, way_out(name), "the locks", Subject(About.LOCK, name))
    return RetainedLock(known if known and known.answers(wish) else lost, finding)


def _held(
    host: Host,
    lock_store: LockStore,
    name: str,
    wish: Mapping[str, Any],
    asked: Sequence[Lock],
    lost: LostLock | None,
    rebuild: bool,
    hold: holds.LockHold,
) -> RetainedLock | None:
    current = host.prefix.build(name).current
    lock = lock_store.by_id(name, hold.lock) or (lost if lost and lost.id == hold.lock and lost.answers(wish) else None)
    failed = next((each for each in asked if each.id in hold.failed), None)
    if failed and lock and lock.answers(wish):
        message = f"Lock {failed.id} failed on this host, which stays at lock {lock.id}."
        upgrade = "conda" if name.startswith("_") else name
        fix = f"To try again, run with `-e gpulab_upgrade={upgrade}`, or after `gpulab rollback --release`."
        return RetainedLock(
            lock, Finding(Code.DRIFT, "warning", message, fix, "an earlier run", Subject(About.HOLD, name))
        )
    unknown = not (lock or asked or lock_store.usable(name, host.platform.subdir, None))
    if not (hold.rolled_back and (unknown or any(map(hold.is_against, asked)))):
        return None
    intact = current and current.lock == hold.lock and current.whole and not (current.missing and not current.added)
    if intact and not (rebuild or unknown):
        return None  # it needs no lock to be left alone
    if lock is None:
        raise GpulabError(
            f"{name} was rolled back to lock {hold.lock}, which is not in {lock_store.folder}.",
            "Restore the locks from version control, or run `gpulab rollback --release` to follow the inventory.",
        )
    framework = f"{lock.stack.framework}, " if lock.stack else ""
    notice = holds.notice(f"It was rolled back, and stays at {framework}lock {lock.id}", lock.name)
    return RetainedLock(lock, replace(notice, subject=Subject(About.HOLD, name)))


def _same_framework(lock: Lock, lost: Lock) -> bool:
    """Hosts without a GPU share one lock, whichever release each has."""
    return not (lock.stack and lost.stack) or lock.stack.device == "cpu" or lock.stack.framework == lost.stack.framework
