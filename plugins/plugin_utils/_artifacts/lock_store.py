"""The lock files beside an inventory, and which of them serves a host."""

from __future__ import annotations

import hashlib
import json
import re
from collections.abc import Iterable
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass, replace
from glob import escape
from itertools import count
from pathlib import Path

from packaging.version import Version

from ...module_utils._host.lib.base import write_text
from .._core.findings import GpulabError, InputError
from .._rules.model import Stack
from .artifacts import Artifacts
from .cache import Cache
from .lock import DamagedLock, Lock, LockRequest
from .lock_files import EARLIER, ENDING, earlier_path, read_lock, replace_lock, save
from .lost_lock import LostLock


@dataclass(frozen=True)
class PendingLock:
    """A lock that is yet to be made, or with `afresh`, made again with the newest versions."""

    request: LockRequest
    previous: Lock | None = None
    afresh: bool = False
    fallback: LockRequest | None = None  # another way to the same build, for when the first cannot be locked
    warning: str = ""  # to give when it is made
    installed: str | None = None  # the id of the lock that the host has

    @property
    def lost(self) -> LostLock | None:
        """The installed lock, if this is only an attempt to get that back. The run goes on without it."""
        previous = self.previous
        return previous if isinstance(previous, LostLock) and previous.answers(self.request.wish) else None


class LockStore:
    def __init__(self, folder: Path, run_dir: Path, cache: Path | None = None) -> None:
        """`run_dir` is shared by the processes of one run and by no other. `cache` keeps a copy of each lock."""
        self.folder = folder
        self._run_dir = run_dir
        self._cache = Cache(cache) if cache else None
        self._damaged: dict[Path, Lock] = {}  # with the copy that stands in until `fill` puts it back
        self.written: list[Path] = []

    @property
    def run_dir(self) -> Path:
        return self._run_dir

    def usable(self, name: str, platform: str, glibc: str | None) -> list[Lock]:
        """The locks of this name that can run on such a host, the one to prefer first."""
        locks = list(map(self._read, self._files(name)))
        fitting = [lock for lock in locks if lock.platform == platform and within_glibc(lock, glibc)]
        return sorted(fitting, key=lambda lock: (Version(lock.glibc or "0"), lock.locked), reverse=True)

    def by_id(self, name: str, identity: str) -> Lock | None:
        """Also among the locks that were replaced."""
        return next((lock for lock in self._known(name) if lock.id == identity), None)

    def find(self, request: LockRequest, installed: str | None = None) -> Lock | None:
        """Where several would serve, the one that this run made goes first, and then the one that is installed."""
        with suppress(FileNotFoundError):
            return read_lock(self._stamp(request, "trial"))
        preferred = self._stamp(request).read_text() if self.refreshed(request) else installed
        locks = self.current(request.name, request.platform, request.glibc)
        for lock in sorted(locks, key=lambda lock: lock.id != preferred):
            if lock.answers(request.wish) and build_of(lock) == build_of(request) and _is_complete(lock, request):
                return None if lock in self._damaged.values() else lock
        return None

    def current(self, name: str, platform: str, glibc: str | None) -> list[Lock]:
        """As `usable`, without a lock whose successor has a file of its own, as it needs another glibc."""
        locks = self.usable(name, platform, glibc)
        successors = [lock for lock in locks if lock.replaces]
        left = [
            lock
            for lock in locks
            if not any(each.replaces == lock.id and each.answers(lock.wish) for each in successors)
        ]
        return left or locks

    def refreshed(self, request: LockRequest) -> bool:
        return self._stamp(request).exists()

    def sought(self, lost: LostLock) -> bool:
        """Whether this run has tried to get it back."""
        return self._mark(lost.name, lost.id, "sought").exists()

    def fill(self, pending_locks: Iterable[PendingLock], artifacts: Artifacts, on_trial: bool = False) -> list[Path]:
        """Make each lock once, however many hosts want it. Returns the files that changed.

        With `on_trial`, an upgrade stays in the run's own folder until a host has verified it; see `confirm`.
        """
        before = len(self.written)
        for order in pending_locks:
            request = order.request
            with self._only_one(request.name):
                self._mend(request, artifacts)
                if order.lost:
                    self._recover(order, order.lost, artifacts)
                elif not self.refreshed(request) and (order.afresh or not self.find(request)):
                    self._fill(order, artifacts, on_trial)
        return self.written[before:]

    def confirm(self, name: str, identity: str | None = None) -> None:
        """A host has verified this lock, or without an id, has used this name's. If it was on trial, it is saved."""
        for trial in self._run_dir.glob(f"{escape(self._mark(name, '').name)}{'[0-9a-f]' * 8}.trial"):
            with self._only_one(name), suppress(FileNotFoundError):  # another host may have been quicker
                if identity in (None, (lock := read_lock(trial)).id):
                    self._write(lock)
                    trial.unlink()

    def _fill(self, order: PendingLock, artifacts: Artifacts, on_trial: bool) -> None:
        request, previous = order.request, order.previous
        artifacts.say(f"locking {request.name.lstrip('_')}" + (f". {order.warning}" if order.warning else ""))
        first = not order.afresh and (previous is None or previous.first or isinstance(previous, LostLock))
        if isinstance(previous, LostLock):
            copy = next(iter(self._copies(previous)), None)
            if not (copy or previous.conda):
                raise previous.refusal("its versions cannot be kept")
            order = replace(order, previous=copy or previous)
        lock = self._in_line(_make(order, artifacts), request, first, previous)
        if (old := self.find(request)) is None or old.id != lock.id:
            if on_trial and order.afresh and lock.id != order.installed:
                write_text(str(self._stamp(request, "trial")), lock.dumps())
            else:
                self._write(lock)
                if previous is None and first:
                    self._mark(lock.name, lock.id, "guessed").touch()
        write_text(str(self._stamp(request)), lock.id)

    def _recover(self, order: PendingLock, lost: LostLock, artifacts: Artifacts) -> None:
        """From a copy on this controller, or else by locking the installed versions."""
        request, name = order.request, lost.name.lstrip("_")
        if self.sought(lost):
            return
        copies = self._copies(lost)
        try:
            lock = next((each for each in copies if each.answers(request.wish)), None)
            if lock is None:
                artifacts.say(f"locking {name} as it is installed, since its lock is not in {self.folder}")
                lock = _make(replace(order, previous=copies[0] if copies else lost), artifacts)
            if changes := lost.changes_in(lock):
                raise GpulabError(f"A new one would change {changes}.")
            lock, other = self._in_line(lock, request, True, lost), self.find(request)
            # A new host of this run may have been quicker, and have locked the newest versions.
            if other and not self._mark(other.name, other.id, "guessed").exists():
                if other.id != lock.id:
                    save(earlier_path(self.folder, lock.name, lock.id), replace(lock, replaces=None).dumps())
            else:
                if other:
                    self._mark(other.name, other.id, "guessed").unlink()
                self._write(lock)
            artifacts.say(f"the lock of {name} is back in {self.folder}, with the versions that are installed")
        except GpulabError as error:
            artifacts.say(f"the lock of {name} cannot be made again. {error.message}")
        self._mark(lost.name, lost.id, "sought").touch()

    def _copies(self, lost: LostLock) -> list[Lock]:
        found = [self.by_id(lost.name, lost.id)]
        for text in self._cache.notes_with(lost.id) if self._cache else ():
            with suppress(InputError):
                found.append(Lock.loads(text, "in the cache"))
        return [lock for lock in found if lock and (lock.name, lock.id) == (lost.name, lost.id)]

    def _in_line(self, lock: Lock, request: LockRequest, first: bool, previous: Lock | None) -> Lock:
        """With what tells later runs which hosts may follow it."""
        known = {each.id for each in (*self._known(lock.name), previous) if each} - {lock.id}
        serving = self.current(request.name, request.platform, request.glibc)
        same = (each.id for each in serving if each.answers(request.wish) and build_of(each) == build_of(request))
        replaced = next((each for each in same if each != lock.id), None)
        return replace(lock, first=first, after=tuple(sorted(known)), replaces=replaced)

    def _known(self, name: str) -> list[Lock]:
        locks = list(map(self._read, self._files(name)))
        for path in sorted(self.folder.glob(f"{escape(name)}.{'[0-9a-f]' * 12}{EARLIER}")):
            with suppress(OSError, InputError):
                locks.append(read_lock(path))
        return locks

    def _files(self, name: str) -> list[Path]:
        return sorted(self.folder.glob(f"{escape(name)}.{'[0-9a-f]' * 8}{ENDING}"))

    def _only_one(self, name: str) -> AbstractContextManager[object]:
        from filelock import FileLock

        return FileLock(self._run_dir / f"gpulab-{name}.mutex")

    def _read(self, path: Path) -> Lock:
        try:
            text = path.read_text("utf-8-sig", "replace")
        except OSError as error:
            raise InputError(f"Could not read the lock {path}: {error.strerror}.", "Make it readable.") from None
        self._damaged.pop(path, None)
        try:
            lock = Lock.loads(text, path)
        except DamagedLock:
            copy = self._copy(path, text)
            if copy is None:
                raise
            return self._damaged.setdefault(path, copy)
        self._keep(path, text)
        return lock

    def _keep(self, path: Path, text: str) -> None:
        with suppress(OSError):
            if self._cache and self._cache.read_note(f"copy {path.absolute()}") != text:
                self._cache.write_note(f"copy {path.absolute()}", text)

    def _copy(self, path: Path, damaged: str) -> Lock | None:
        """The lock as it was last read, unless what is left shows that it was another, as after a merge."""
        with suppress(OSError, InputError):
            copy = Lock.loads((self._cache and self._cache.read_note(f"copy {path.absolute()}")) or "", path)
            if set(re.findall(r"^id: '?([0-9a-f]{12})", damaged, re.MULTILINE)) <= {copy.id}:
                return copy
        return None

    def _mend(self, request: LockRequest, artifacts: Artifacts) -> None:
        self.usable(request.name, request.platform, None)  # another process may have been quicker
        damaged = [(path, lock) for path, lock in self._damaged.items() if lock.name == request.name]
        for path, lock in damaged:
            stem = path.name.removesuffix(ENDING)
            names = (f"{stem}{f'-{number}' if number else ''}.damaged.txt" for number in count())
            aside = next(each for each in map(path.with_name, names) if not each.exists())
            save(aside, path.read_text("utf-8", "surrogateescape"), like=path)
            save(path, lock.dumps())
            self.written.append(path)
            artifacts.say(f"the lock {path} was damaged, and is restored from the cache; it was as {aside.name} is")

    def _write(self, lock: Lock) -> None:
        path, text = self.folder / f"{lock.name}.{_digest(lock, lock.glibc)}{ENDING}", lock.dumps()
        replace_lock(path, text)
        self._keep(path, text)
        self.written.append(path)

    def _stamp(self, request: LockRequest, kind: str = "") -> Path:
        return self._mark(request.name, _digest(request, request.glibc), kind)

    def _mark(self, name: str, key: str, kind: str = "") -> Path:
        """A file by which the hosts of this run tell each other of a lock."""
        folder = hashlib.sha256(bytes(self.folder)).hexdigest()[:8]
        hashed = key and hashlib.sha256(key.encode(errors="replace")).hexdigest()[:8]  # a host may have given the key
        return self._run_dir / f"gpulab-{folder}-{name}-{hashed}{kind and '.'}{kind}"


def _make(order: PendingLock, artifacts: Artifacts) -> Lock:
    previous = None if order.afresh else order.previous
    try:
        return artifacts.lock(order.request, previous)
    except GpulabError as first:
        if order.fallback is None or not first.findings:  # a broken network is no reason to take another build
            raise
        try:
            return artifacts.lock(order.fallback, previous)
        except GpulabError as second:
            message = f"{first.message}\nThe vendor's own index did not serve either: {second.message}"
            raise GpulabError(message, first.fix, first.findings) from None


def _is_complete(lock: Lock, request: LockRequest) -> bool:
    """False where the build has been found to need more since it was locked. A new lock keeps the versions."""
    if not (lock.stack and request.stack) or request.stack.device == "cpu":  # one lock serves every way to the CPU
        return True
    return set(request.stack.requirements) <= set(lock.stack.requirements)


def within_glibc(lock: Lock, glibc: str | None) -> bool:
    return not glibc or Version(lock.glibc or "0") <= Version(glibc)


def build_of(subject: Lock | LockRequest) -> str:
    """What tells apart the locks of one wish: one for each GPU build, and one for all hosts without a GPU."""
    return "" if subject.stack is None else build_key(subject.stack)


def build_key(stack: Stack) -> str:
    # The constraints count, because an older GPU may need an older cuDNN under the same framework.
    return "cpu" if stack.device == "cpu" else " ".join([stack.framework, *stack.constraints])


def _digest(subject: Lock | LockRequest, glibc: str | None) -> str:
    key = json.dumps([subject.wish, build_of(subject), subject.platform, glibc], sort_keys=True)
    return hashlib.sha256(key.encode()).hexdigest()[:8]
