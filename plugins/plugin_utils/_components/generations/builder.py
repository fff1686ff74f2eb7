"""The steps that conda, the tools and environments share: from a lock to a generation on the host."""

from __future__ import annotations

import tempfile
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from ....module_utils._host import journal
from ....module_utils._host.environment import generations
from ....module_utils._host.lib import layout
from ..._artifacts.cache import CachedFile
from ..._artifacts.lock import Lock, LockRequest
from ..._artifacts.lock_store import LockStore, PendingLock
from ..._artifacts.lost_lock import LostLock
from ..._config.variables import Config
from ..._core.findings import Code, Finding, GpulabError
from ..._hostinfo.host import Host
from ..._remote.calls import Remote
from .. import holds
from ..step import Closure, Part, Step
from . import kept, staying

# micromamba and uv install the rest. The last is NVIDIA's stub of libcuda, for verifying where there is no driver.
_TOOLS = ("micromamba", "uv", "cuda-driver-dev_linux-64")
# Unpacked beside its download, a package takes about this many times the download's size.
GROWTH = 3


@dataclass
class Builder:
    host: Host
    config: Config
    lock_store: LockStore
    running: str | None = None  # the role that runs now
    pending_locks: list[PendingLock] = field(default_factory=list)
    writes: bool = False  # whether a step installs into the prefix
    _tools_planned: bool = False
    _locks: dict[str, Lock] = field(default_factory=dict)  # that steps may build from, by name
    _keeping: set[str] = field(default_factory=set)  # the names whose new lock starts from what is installed

    @property
    def root(self) -> bool:
        return self.config.scope == "system"

    def lock(
        self, request: LockRequest, upgrade: bool, previous: Lock | None = None, fallback: LockRequest | None = None
    ) -> Lock | None:
        """The lock for a request, or None after ordering it. `previous` may be one that the host stays at."""
        name, current = request.name, self.host.prefix.build(request.name).current
        afresh, installed = upgrade and not self.lock_store.refreshed(request), current.lock if current else None
        if previous and not upgrade and previous.answers(request.wish) and self._stays_at(previous):
            lock: Lock | None = previous
        else:
            lock = None if afresh else self.lock_store.find(request, installed)
        if isinstance(previous, LostLock):
            self._keeping.add(name)
        order = PendingLock(
            request, previous, afresh, fallback, "" if lock or upgrade else self.lost_lock(name), installed
        )
        if (
            lock is None or (isinstance(lock, LostLock) and not self.lock_store.sought(lock))
        ) and order not in self.pending_locks:
            self.pending_locks.append(order)
        if lock:
            self._locks[name] = lock
        return lock

    def _stays_at(self, lock: Lock) -> bool:
        """See staying.py. No other lock of the wish is chosen that is out of use, or that a hold names."""
        in_use, hold = self.lock_store.usable(lock.name, lock.platform, None), holds.of_lock(self.host, lock.name)
        return lock not in in_use or bool(hold and hold.lock == lock.id and (hold.failed or hold.rolled_back))

    def refuse_prefix(self, steps: Sequence[Step]) -> None:
        """Before the first file is written: one of root's in a user's prefix would stop that user's own runs."""
        host, prefix = self.host, self.host.prefix
        as_root = self.root or host.uid == 0
        if as_root and prefix.open_to_others and any(step.role in ("miniconda", "framework") for step in steps):
            raise GpulabError(
                f"Root would run programs from {prefix.path}, but another user can change {prefix.open_to_others}.",
                "Connect as that user, with `gpulab_scope: user` and no `become`; "
                "or choose a prefix that only root can write.",
            )
        in_use = self.writes or any(not environment.absent for environment in self.config.environments)
        if prefix.noexec and (in_use or (self.config.toolkits.present and not self.root)):
            raise GpulabError(
                f"No program can run from {prefix.path}, because {prefix.noexec} is mounted noexec.",
                "Set gpulab_prefix to a folder on a file system that allows programs (`findmnt -O nonoexec` lists "
                f"them), or have an administrator mount {prefix.noexec} without noexec.",
            )
        if not self.root and not prefix.writable and self.writes:
            fix = "Choose another gpulab_prefix, or write `gpulab_scope: system` to install as root for everyone."
            raise GpulabError(f"{host.user} may not write to {prefix.path}.", fix)

    def lost_lock(self, name: str) -> str:
        """A warning if another build replaces one that has no lock here, to which a rebuild could then not go back."""
        current = self.host.prefix.build(name).current
        if (
            not (current and current.lock)
            or name in self._keeping
            or self.lock_store.usable(name, self.host.platform.subdir, None)
        ):
            return ""
        folder = self.lock_store.folder
        return f"The lock that {name.lstrip('_')} was built from is not in {folder}, so versions may change."

    def conda_only(self, role: str, name: str, title: str, specs: Sequence[str], recipe: Mapping[str, Any]) -> Part:
        """Conda or the tools: conda packages with no framework."""
        request = LockRequest(
            name, {"packages": list(specs)}, None, self.host.platform.subdir, self.host.glibc, conda_specs=tuple(specs)
        )
        upgrade, rebuild = "conda" in self.config.upgrade, "conda" in self.config.rebuild
        stay = None if upgrade else self._conda_stay(request, rebuild)
        lock = self.lock(request, upgrade, stay.lock if stay else None)
        findings = [replace(stay.finding, message=f"{title}: {stay.finding.message}")] if stay else []
        current = self.host.prefix.build(name).current
        if lock and current and current.whole and current.id == lock.id and not rebuild:
            return Part(findings=findings)

        def run(remote: Remote) -> list[Finding]:
            assert lock is not None
            record = {"id": lock.id, "lock": lock.id, "framework": ""}
            return self.build(remote, name, record, {**recipe, **self.send(remote, lock, name == layout.TOOLS)})

        after = f"lock {lock.id}" if lock else "a new lock"
        before = f"lock {current.lock}" if current else "absent"
        title += kept.deleting(self.host.prefix.build(name))
        return Part([Step(role, f"install {title}", before, after, Closure(run), lock=lock)], findings)

    def _conda_stay(self, request: LockRequest, rebuild: bool) -> staying.Stay | None:
        host, name, wish = self.host, request.name, request.wish
        asked = [lock for lock in self.lock_store.current(name, host.platform.subdir, host.glibc) if lock.answers(wish)]
        lost = staying.lost_lock(host, self.lock_store, name)
        # A later gpulab may need more tools.
        lost = replace(lost, wish=wish) if lost and set(request.conda_specs) <= {p.name for p in lost.conda} else None
        return staying.stay(host, self.lock_store, name, wish, asked, lost, rebuild)

    def tools(self, role: str) -> Part:
        """Call this before any step that installs from a lock. The first role to need the tools installs them."""
        self.writes = True
        if self._tools_planned or self.host.windows:  # there, every step needs them; see windows.plan_tools
            return Part()
        self._tools_planned = True
        recipe = {"vital": ["bin/micromamba", "bin/uv"], "smoke_test": "bin/uv"}
        return self.conda_only(
            "framework" if self.running == "framework" else role, layout.TOOLS, "micromamba and uv", _TOOLS, recipe
        )

    def send(self, remote: Remote, lock: Lock, bootstrap: bool = False, given: Sequence[str] = ()) -> dict[str, Any]:
        """Bring a lock's files to the host, and return the part of a recipe that names them."""
        wish, base_dir, store = {**lock.wish, "given": list(given)}, self.config.base_dir, self.host.prefix.store
        if self.config.fleet.host_downloads and not (bootstrap or self.config.fleet.bundle):
            from ..._remote.host_downloads import gather_on_host

            files = gather_on_host(remote, lock, wish, base_dir, store, self.root, GROWTH)
        else:
            files = remote.artifacts.gather(lock, wish=wish, base_dir=base_dir)
        if not self.host.windows:
            return send_lock(remote, lock, files, store, self.root, bootstrap)
        from . import windows_paths

        measured = windows_paths.measure(self.host, lock, files)
        if measured.beyond:
            remote.say(
                f"Python cannot open {len(measured.beyond)} of the data files, whose paths are too long for Windows. "
                f"If a package misses one, choose a shorter gpulab_prefix. The first is {measured.beyond[0]}"
            )
        return send_lock(remote, lock, files, store, self.root, bootstrap) | {"longest_in_cache": measured.in_cache}

    def build(
        self,
        remote: Remote,
        name: str,
        record: Mapping[str, str],
        recipe: Mapping[str, Any],
        check: Mapping[str, Any] | None = None,
    ) -> list[Finding]:
        build, rebuild = (
            self.host.prefix.build(name),
            ("conda" if name.startswith("_") else name) in self.config.rebuild,
        )
        how = {"everyone": self.root, "rebuild": rebuild, "delete": [each.number for each in kept.to_delete(build)]}
        remote.say(f"installing {name.lstrip('_')}" + (", then verifying it" if check else ""))
        try:
            answer = remote.as_root(self.root).call(
                generations.build,
                prefix=self.host.prefix.path,
                name=name,
                record=dict(record),
                recipe={"compile": self.root, **how, **recipe},
                check=None if check is None else dict(check),
                replaces=build.linked,
            )
        except GpulabError as error:
            with suppress(GpulabError):
                self._note_failure(remote, name, error)
            raise
        self._note_success(remote, name, record["lock"], "image" in recipe)
        return kept.findings(answer)

    def _note_success(self, remote: Remote, name: str, lock: str, in_image: bool) -> None:
        """Only now does an upgrade reach the inventory. A hold passes on to the new generation, or ends."""
        self.lock_store.confirm(name, lock)
        for helper in (f"_bazel-{name}", f"_python-{name}", *([layout.IMAGE] if in_image else [])):
            self.lock_store.confirm(helper)
        if holds.ENVIRONMENT + name in self.host.prefix.notes:
            hold = holds.of_lock(self.host, name)
            self._set_note(remote, name, hold.note(holds.REBUILT) if hold and hold.lock == lock else None)

    def _note_failure(self, remote: Remote, name: str, error: GpulabError) -> None:
        """If an earlier lock serves the same wish, later runs use that one on this host."""
        lock, build = self._locks.get(name), self.host.prefix.build(name)
        if lock is None or any(each.code == Code.DISK_FULL for each in error.findings):
            return
        earlier = build.current.lock if build.current else lock.replaces
        known = self.lock_store.by_id(name, earlier or "")
        # The upgrade of an environment that is compiled brings a new wheel, which is part of its lock's wish.
        same_wish = name in self.config.upgrade or (known.answers(lock.wish) if known else build.current)
        if not earlier or earlier == lock.id or not same_wish:
            return
        hold = holds.of_lock(self.host, name)
        hold = hold if hold and hold.lock == earlier else holds.LockHold(earlier)
        by_chance = "run again" in error.fix.lower() or "(exit status -9)" in error.message
        if by_chance and lock.id not in hold.doubted:
            hold = replace(hold, doubted=(*hold.doubted, lock.id))
        elif lock.id not in hold.failed:
            hold = replace(hold, failed=(*hold.failed, lock.id))
        self._set_note(remote, name, hold.note(build.linked))

    def _set_note(self, remote: Remote, name: str, note: dict[str, Any] | None) -> None:
        arguments: dict[str, Any] = {"prefix": self.host.prefix.path, "name": holds.ENVIRONMENT + name, "note": note}
        remote.as_root(self.root).call(journal.set_note, **arguments)


def send_lock(
    remote: Remote, lock: Lock, files: Sequence[CachedFile], store: str, root: bool, bootstrap: bool
) -> dict[str, Any]:
    """With `bootstrap`, the lock's own micromamba goes along to install it."""
    from rattler import Channel

    first = [_micromamba(remote, lock, files)] if bootstrap else []
    windows_paths = remote.send([*files, *first], store, root=root, growth=GROWTH)
    channel = str(Channel("conda-forge").base_url).rstrip("/")
    conda = [
        {"path": path, "url": f"{channel}/{package.subdir}/{package.file}", "md5": package.md5}
        for package, path in zip(lock.conda, windows_paths, strict=False)
    ]
    return {
        "conda": conda,
        "wheels": windows_paths[len(conda) : len(files)],
        "micromamba": windows_paths[-1] if first else None,
    }


def _micromamba(remote: Remote, lock: Lock, files: Sequence[CachedFile]) -> CachedFile:
    """The program itself: a host's Python cannot unpack every conda package."""
    from rattler.package_streaming import extract

    package = next(file for each, file in zip(lock.conda, files, strict=False) if each.name == "micromamba")
    with tempfile.TemporaryDirectory() as scratch:
        named = Path(scratch, package.name)  # its name tells its format
        named.symlink_to(package.path)
        try:
            extract(named, Path(scratch, "unpacked"))
        except Exception as error:  # rattler's errors have no common base
            raise GpulabError(f"Could not unpack {package.name}: {error}", "Check the free space in TMPDIR.") from None
        return remote.artifacts.add(Path(scratch, "unpacked", "bin", "micromamba"))
