"""Rolling an environment back: to its earlier generation, or if that is gone, by building its lock again."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any

from ....module_utils._host.environment import prune
from ..._config.driver import DriverConfig
from ..._config.variables import Config
from ..._core.findings import Finding, GpulabError
from ..._hostinfo.host import Host
from ..._hostinfo.prefix import Generation
from .. import holds
from ..component import State, Undo
from ..generations import kept
from ..holds import ENVIRONMENT
from ..step import Action, Run, Step

LOCK_OF = "lock of "  # before a key of a rollback's target: the lock of a generation that is gone


@dataclass(frozen=True)
class Switch(Action):
    prefix: str
    name: str
    number: int
    replaces: int
    root: bool

    def apply(self, run: Run) -> list[Finding]:
        caller = run.remote.as_root(self.root)
        return kept.findings(caller.call(prune.switch, self.prefix, self.name, self.number, replaces=self.replaces))


def undo(key: str, target: State, host: Host, config: Config) -> Undo | None:
    name, lock = key.removeprefix(ENVIRONMENT), target.get(LOCK_OF + key)
    build, earlier = host.prefix.build(name), generation(host, key, target[key])
    if build.linked is None or (build.current and build.current.lock == lock):  # it has been built again
        return None
    if earlier:
        title = f"roll back {name} to {earlier.framework}, lock {earlier.lock}"
        switch = Switch(host.prefix.path, name, earlier.number, build.linked, config.scope == "system")
        before, after = f"generation {build.linked}", f"generation {earlier.number}"
        step = Step("framework", title, before, after, switch, independent=True, changes=key)
        return Undo(title, _hold(host, name, earlier.lock, target[key]), step)
    environments = tuple(each for each in config.environments if each.name == name and not each.absent)
    alone = replace(config, environments=environments, driver=DriverConfig(), upgrade=frozenset(), rebuild=frozenset())
    title = f"build {name} again from lock {lock}{kept.deleting(build)}"
    return Undo(title, _hold(host, name, str(lock), target[key]), alone, str(lock))


def generation(host: Host, key: str, number: str) -> Generation | None:
    """Return the generation of this number, unless it is gone or damaged."""
    generations = host.prefix.build(key.removeprefix(ENVIRONMENT)).generations
    return next((each for each in generations if str(each.number) == number and each.whole), None)


def gone(key: str, target: State) -> GpulabError:
    fix = "Put the earlier entry and its lock back into the inventory, and run `gpulab apply`."
    return GpulabError(f"Generation {target[key]} of {key.removeprefix(ENVIRONMENT)} has been pruned or damaged.", fix)


def _hold(host: Host, name: str, lock: str, number: str) -> dict[str, Any]:
    current, before = host.prefix.build(name).current, holds.of_lock(host, name) or holds.LockHold("")
    left = tuple({*before.left, *([current.lock] if current else [])} - {lock})
    # A host that is held does not have the build that the inventory asks for.
    asked = before.rolled_back or (current.id if current else None)
    return replace(before, lock=lock, rolled_back=asked, left=left).note(number)
