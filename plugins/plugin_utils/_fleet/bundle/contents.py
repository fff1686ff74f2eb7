"""What one host's plan downloads. It is found by rehearsing each step."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from ..._artifacts.artifacts import Artifacts
from ..._artifacts.cache import CachedFile
from ..._artifacts.lock import Lock, LockRequest
from ..._artifacts.lock_store import LockStore
from ..._components.driver.debian.installed import apt_name
from ..._components.environment.plan import Planned
from ..._components.environment.wheels import read_given_wheels
from ..._components.holds import DRIVER
from ..._components.step import Step
from ..._config.variables import Config
from ..._core.findings import Code, Finding, GpulabError, errors
from ..._core.redact import redact
from ..._engine.plan import Plan, make_plan
from ..._engine.rollback import driver_alone
from ..._facts import Facts
from ..._hostinfo.host import Host, Package
from ..._systems.packages import Move
from .archive import Contents, key_of
from .rehearsal import AptState, NoApt, Rehearsal, Steady, rehearsing


class Collector(Steady):
    """Downloads as usual, and remembers what it was asked for."""

    def __init__(self, config: Config, say: Callable[[str], None], run_dir: Path) -> None:
        super().__init__(config, say, run_dir)
        self.contents = Contents()
        self.sources: dict[str, str] = {}

    def download(self, url: str, checksum: str | None, *, fresh: bool = False) -> CachedFile:
        file = super().download(url, checksum, fresh=fresh)
        self.contents.downloads[redact(url)] = self._listed(file)
        return file

    def lock(self, request: LockRequest, previous: Lock | None = None) -> Lock:
        lock = super().lock(request, previous)
        self.contents.requests[key_of(request)] = key_of(lock.dumps())
        return lock

    def gather(self, lock: Lock, *, wish: Mapping[str, Any] | None = None, base_dir: Path = Path()) -> list[CachedFile]:
        files = super().gather(lock, wish=wish, base_dir=base_dir)
        self.contents.locks[key_of(lock.dumps())] = lock.dumps()
        self.contents.packages[lock.id] = list(map(self._listed, files))
        return files

    @property
    def share(self) -> dict[str, Any]:
        """As plain data, for `archive.pack`."""
        return {"contents": vars(self.contents), "sources": self.sources}

    def _listed(self, file: CachedFile) -> str:
        self.sources[file.sha256] = str(file.path)
        return f"{file.sha256}/{file.name}"


def collect(
    name: str, host: Host, apt: AptState, config: Config, facts: Facts, lock_store: LockStore, collector: Collector
) -> list[Finding]:
    """Conda and the environments go in whole, whatever the host has. Returns what cannot go in."""
    for environment in (each for each in config.environments if each.build and not each.absent):
        fix = "Apply it to one host first, and name the wheel that the summary gives as its `framework`."
        raise GpulabError(f"A bundle cannot hold the `build` of {environment.name}.", fix)
    host = replace(host, gpu_processes=())
    config = replace(config, rebuild=frozenset({"conda", *(each.name for each in config.environments)}))
    wheels = read_given_wheels(config, collector)

    def planned(config: Config, host: Host = host) -> Plan:
        plan = make_plan(host, config, facts, lock_store, wheels)
        if errors(plan.findings):
            raise plan.refusal()
        return plan

    lock_store.fill(planned(config).pending_locks, Artifacts(config.cache, config.mirrors, collector.say))
    given = [text for each in config.environments if not each.absent for text in (each.framework, *each.packages)]
    plan, actions = planned(config), []
    gaps = [] if config.containers.archive else [_no_image(each) for each in plan.environments if each.container]
    with rehearsing(collector, apt, fetching=True) as rehearsal:
        for step in plan.steps:
            if step.lock:
                collector.gather(step.lock, wish={**step.lock.wish, "given": given}, base_dir=config.base_dir)
            elif gap := _rehearse(step, rehearsal):
                collector.contents.own_apt[name] = gap.message
                gaps.append(gap)
            elif step.changes == DRIVER and rehearsal.sandbox:
                actions = rehearsal.sandbox.actions
        if actions and host.driver.origin == "packages" and name not in collector.contents.own_apt:
            back = driver_alone(config, host.driver.version or "", host.driver.flavor, update=True)
            gaps += _way_back(host, actions, partial(planned, back), rehearsal)
        if rehearsal.unseen and name not in collector.contents.own_apt:
            message = f"The apt packages were chosen without {', '.join(rehearsal.unseen)}, which could not be read."
            fix = "If the host should take any from there, make the bundle where that answers."
            gaps.append(Finding(Code.NOT_COVERED, "warning", message, fix, "apt"))
    return gaps


def _no_image(environment: Planned) -> Finding:
    base = environment.container and environment.container.base
    message = f"The bundle lacks the image {base}, on which {environment.name} is built."
    fix = "Unless the host has it, name what `docker save` wrote in gpulab_container_archive."
    return Finding(Code.NOT_COVERED, "warning", message, fix, "the plan")


def _rehearse(step: Step, rehearsal: Rehearsal) -> Finding | None:
    try:
        rehearsal.run(step)
        return None
    except NoApt as error:
        why, fix = error.args
    except GpulabError:
        if not rehearsal.unseen:
            raise
        why, fix = f"they cannot be worked out without {', '.join(rehearsal.unseen)}", "Make it where that answers."
    message = f'The bundle lacks the apt packages for "{step.title}": {why}.'
    return Finding(
        Code.NOT_COVERED, "warning", message, f"{fix} Otherwise the host uses its own apt sources.", "the plan"
    )


def _way_back(host: Host, actions: Sequence[Move], plan: Callable[[Host], Plan], rehearsal: Rehearsal) -> list[Finding]:
    """A canary that fails installs the old driver again, from the packages that the change has left."""
    assert rehearsal.sandbox
    old, touched = host.driver.version, {action.name for action in actions}
    kept = (each for each in host.packages if apt_name(each) not in touched)
    new = (Package(each.name.partition(":")[0], each.new, "ii", each.name.partition(":")[2]) for each in actions)
    try:
        rehearsal.sandbox.pretend(actions)
        for step in plan(replace(host, packages=(*kept, *(each for each in new if each.version)))).steps:
            if step.changes == DRIVER:
                rehearsal.run(step)
    except GpulabError as error:
        message = f"The bundle lacks driver {old}, so a rollback cannot bring it back. {error.message}"
        return [Finding(Code.NOT_COVERED, "warning", message, "Try the change on a host that can be spared.", "apt")]
    return []
