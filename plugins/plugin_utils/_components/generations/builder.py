"""Plans what conda, the tools and environments share: their locks, and the tools that install them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from ....module_utils._host.lib.recipe import Recipe
from ..._artifacts.lock import Lock, LockRequest
from ..._artifacts.lock_store import LockStore, PendingLock
from ..._artifacts.lost_lock import LostLock
from ..._config.variables import Config
from ..._core.findings import GpulabError
from ..._hostinfo.host import Host
from .. import holds
from ..step import Part, Step
from . import kept, prefix_system, retained_lock
from .installer import InstallCondaPackages, PrefixInstaller
from .system import PrefixSystem
from .wording import conda_versions, lock_detail, lock_label


@dataclass
class Builder:
    """Collects what one plan needs. It changes while the plan is made, so no action may hold it."""

    host: Host
    config: Config
    lock_store: LockStore
    running: str | None = None  # the role that runs now
    pending_locks: list[PendingLock] = field(default_factory=list)
    writes: bool = False  # whether a step installs into the prefix
    _tools_planned: bool = False
    _keeping: set[str] = field(default_factory=set)  # the names whose new lock starts from what is installed

    @property
    def root(self) -> bool:
        return self.config.scope == "system"

    @property
    def system(self) -> PrefixSystem:
        return prefix_system(self.host)

    @property
    def installer(self) -> PrefixInstaller:
        return PrefixInstaller(self.host, self.config)

    def lock(
        self, request: LockRequest, upgrade: bool, previous: Lock | None = None, fallback: LockRequest | None = None
    ) -> Lock | None:
        """Return the lock for a request, or None after adding it to `pending_locks`.

        `previous` is the lock whose versions a new one keeps. It may be one that the host stays at.
        """
        name, current = request.name, self.host.prefix.build(request.name).current
        afresh, installed = upgrade and not self.lock_store.refreshed(request), current.lock if current else None
        if previous and not upgrade and previous.answers(request.wish) and self._stays_at(previous):
            lock: Lock | None = previous
        else:
            lock = None if afresh else self.lock_store.find(request, installed)
        if isinstance(previous, LostLock):
            self._keeping.add(name)
        warning = "" if lock or upgrade else self.lost_lock_warning(name)
        pending = PendingLock(request, previous, afresh, fallback, warning, installed)
        missing = lock is None or (isinstance(lock, LostLock) and not self.lock_store.sought(lock))
        if missing and pending not in self.pending_locks:
            self.pending_locks.append(pending)
        return lock

    def _stays_at(self, lock: Lock) -> bool:
        """Tell whether this is a retained lock: one that is out of use, or that a hold names."""
        in_use, hold = self.lock_store.usable(lock.name, lock.platform, None), holds.of_lock(self.host, lock.name)
        return lock not in in_use or bool(hold and hold.lock == lock.id and (hold.failed or hold.rolled_back))

    def refuse_prefix(self, steps: Sequence[Step]) -> None:
        """Raise if the prefix cannot be used. A file of root's in a user's prefix would stop that user's own runs."""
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

    def lost_lock_warning(self, name: str) -> str:
        """Return a warning if what is installed has no lock here, so that it could not be built again."""
        current = self.host.prefix.build(name).current
        if (
            not (current and current.lock)
            or name in self._keeping
            or self.lock_store.usable(name, self.host.platform.subdir, None)
        ):
            return ""
        folder = self.lock_store.folder
        return f"The lock that {name.lstrip('_')} was built from is not in {folder}, so versions may change."

    def conda_packages(self, role: str, name: str, title: str, specs: Sequence[str], recipe: Recipe) -> Part:
        """Plan conda or the tools, which are conda packages with no framework."""
        request = LockRequest(
            name, {"packages": list(specs)}, None, self.host.platform.subdir, self.host.glibc, conda_specs=tuple(specs)
        )
        upgrade, rebuild = "conda" in self.config.upgrade, "conda" in self.config.rebuild
        retained = None if upgrade else self._retained(request, rebuild)
        lock = self.lock(request, upgrade, retained.lock if retained else None)
        findings = [replace(retained.finding, message=f"{title}: {retained.finding.message}")] if retained else []
        installed = self.host.prefix.build(name)
        current = installed.current
        if lock and current and current.whole and current.id == lock.id and not rebuild:
            return Part(findings=findings)

        # Not the helpers: cuda-driver-dev is a stub for tests, but in a plan it reads as a driver.
        shown = [spec for spec in specs if spec in title.split()]
        old = conda_versions(self.lock_store.by_id(name, current.lock), shown) if current else ""
        versions = {"Installs": conda_versions(lock, shown), "Replaces": old}
        step = Step(
            role,
            f"install {title}{kept.deleting(installed)}",
            f"lock {current.lock}" if current else "absent",
            lock_label(lock),
            InstallCondaPackages(self.installer, name, lock, recipe),
            (*(f"{label}: {text}." for label, text in versions.items() if text), lock_detail(lock)),
            lock=lock,
        )
        return Part([step], findings)

    def _retained(self, request: LockRequest, rebuild: bool) -> retained_lock.RetainedLock | None:
        host, name, wish = self.host, request.name, request.wish
        asked = [lock for lock in self.lock_store.current(name, host.platform.subdir, host.glibc) if lock.answers(wish)]
        lost = retained_lock.lost_lock(host, self.lock_store, name)
        # What is installed serves only if it has every package that is asked for.
        lost = replace(lost, wish=wish) if lost and set(request.conda_specs) <= {p.name for p in lost.conda} else None
        return retained_lock.retained(host, self.lock_store, name, wish, asked, lost, rebuild)

    def tools(self, role: str) -> list[Step]:
        """Plan the tools, once. Call this before any step that installs from a lock."""
        self.writes = True
        if self._tools_planned:
            return []
        self._tools_planned = True
        return self.system.installer_steps(self, "framework" if self.running == "framework" else role)
