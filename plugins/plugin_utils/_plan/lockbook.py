"""The lock files beside an inventory, and which of them serves a host."""

from __future__ import annotations

import hashlib
import json
import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from glob import escape
from pathlib import Path

from packaging.version import Version

from ...module_utils._host.base import write_text
from .._findings import GpulabError, InputError
from .._rules.model import Stack
from .._supply.cache import Cache
from .._supply.lock import DamagedLock, Lock, LockRequest
from .._supply.supplier import Supplier

# Ansible reads every file of an inventory folder, except those with a few endings such as this one.
_ENDING = ".lock.txt"


@dataclass(frozen=True)
class Order:
    """A lock that is yet to be made, or with `afresh`, made again with the newest versions."""

    request: LockRequest
    previous: Lock | None = None
    afresh: bool = False
    fallback: LockRequest | None = None  # another way to the same build, for when the first cannot be locked
    warning: str = ""  # to give when it is made


class Lockbook:
    def __init__(self, folder: Path, run_dir: Path, cache: Path | None = None) -> None:
        """`run_dir` is shared by the processes of one run and by no other. `cache` keeps a copy of each lock."""
        self.folder = folder
        self._run_dir = run_dir
        self._cache = Cache(cache) if cache else None
        self._damaged: dict[Path, Lock] = {}  # with the copy that stands in until `fill` puts it back

    @property
    def run_dir(self) -> Path:
        return self._run_dir

    def usable(self, name: str, platform: str, glibc: str | None) -> list[Lock]:
        """The locks of this name that can run on such a host, the one to prefer first."""
        locks = [self._read(path) for path in sorted(self.folder.glob(f"{escape(name)}.{'[0-9a-f]' * 8}{_ENDING}"))]
        fitting = [
            lock
            for lock in locks
            if lock.platform == platform and (not glibc or Version(lock.glibc or "0") <= Version(glibc))
        ]
        return sorted(fitting, key=lambda lock: (Version(lock.glibc or "0"), lock.locked), reverse=True)

    def find(self, request: LockRequest, installed: str | None = None) -> Lock | None:
        """Where several would serve, the one that this run made goes first, and then the one that is installed."""
        preferred = self._stamp(request).read_text() if self.refreshed(request) else installed
        locks = self.usable(request.name, request.platform, request.glibc)
        for lock in sorted(locks, key=lambda lock: lock.id != preferred):
            if lock.answers(request.wish) and build_of(lock) == build_of(request) and _is_complete(lock, request):
                return None if lock in self._damaged.values() else lock
        return None

    def refreshed(self, request: LockRequest) -> bool:
        return self._stamp(request).exists()

    def fill(self, orders: Iterable[Order], supplier: Supplier) -> list[Path]:
        """Make each lock once, however many hosts want it. Returns the files that changed."""
        from filelock import FileLock

        changed = []
        for order in orders:
            request = order.request
            with FileLock(self._run_dir / f"gpulab-{request.name}.mutex"):
                changed += self._mend(request, supplier)
                if self.refreshed(request) or (not order.afresh and self.find(request)):
                    continue
                supplier.say(f"locking {request.name.lstrip('_')}" + (f". {order.warning}" if order.warning else ""))
                lock, old = _make(order, supplier), self.find(request)
                if old is None or old.id != lock.id:
                    changed.append(self._write(lock))
                write_text(str(self._stamp(request)), lock.id)
        return changed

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

    def _mend(self, request: LockRequest, supplier: Supplier) -> list[Path]:
        self.usable(request.name, request.platform, None)  # another process may have been quicker
        damaged = [(path, lock) for path, lock in self._damaged.items() if lock.name == request.name]
        for path, lock in damaged:
            aside = path.with_name(path.name.removesuffix(_ENDING) + ".damaged.txt")
            self._save(aside, path.read_text("utf-8", "surrogateescape"))
            self._save(path, lock.dumps())
            supplier.say(f"the lock {path} was damaged, and is restored from the cache; it was as {aside.name} is")
        return [path for path, _ in damaged]

    def _write(self, lock: Lock) -> Path:
        path, text = self.folder / f"{lock.name}.{_digest(lock, lock.glibc)}{_ENDING}", lock.dumps()
        self._save(path, text)
        self._keep(path, text)
        return path

    def _save(self, path: Path, text: str) -> None:
        try:
            write_text(str(path), text)
        except OSError as error:
            fix = "Make the inventory's folder writable and free some space there, or name another in gpulab_locks."
            raise GpulabError(f"Could not write the lock {path}: {error.strerror}.", fix) from None

    def _stamp(self, request: LockRequest) -> Path:
        folder = hashlib.sha256(bytes(self.folder)).hexdigest()[:8]
        return self._run_dir / f"gpulab-{folder}-{request.name}-{_digest(request, request.glibc)}"


def _make(order: Order, supplier: Supplier) -> Lock:
    previous = None if order.afresh else order.previous
    try:
        return supplier.lock(order.request, previous)
    except GpulabError as first:
        if order.fallback is None or not first.findings:  # a broken network is no reason to take another build
            raise
        try:
            return supplier.lock(order.fallback, previous)
        except GpulabError as second:
            message = f"{first.message}\nThe vendor's own index did not serve either: {second.message}"
            raise GpulabError(message, first.fix, first.findings) from None


def _is_complete(lock: Lock, request: LockRequest) -> bool:
    """False where the build has been found to need more since it was locked. A new lock keeps the versions."""
    if not (lock.stack and request.stack) or request.stack.device == "cpu":  # one lock serves every way to the CPU
        return True
    return set(request.stack.requirements) <= set(lock.stack.requirements)


def build_of(subject: Lock | LockRequest) -> str:
    """What tells apart the locks of one wish: one for each GPU build, and one for all hosts without a GPU."""
    return "" if subject.stack is None else build_key(subject.stack)


def build_key(stack: Stack) -> str:
    # The constraints count, because an older GPU may need an older cuDNN under the same framework.
    return "cpu" if stack.device == "cpu" else " ".join([stack.framework, *stack.constraints])


def _digest(subject: Lock | LockRequest, glibc: str | None) -> str:
    key = json.dumps([subject.wish, build_of(subject), subject.platform, glibc], sort_keys=True)
    return hashlib.sha256(key.encode()).hexdigest()[:8]
